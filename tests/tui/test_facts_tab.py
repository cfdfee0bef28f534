from datetime import UTC, datetime, timedelta

import pytest

from tests.support import SHOP, user
from tests.tui.support import drive, make_app

SAID = ["our database is mysql", "we migrated from mysql to postgres", "we use pnpm", "we use yarn"]


@pytest.fixture(autouse=True)
def history(client, memory):
    for age, text in enumerate(reversed(SAID), 1):
        client.transcript(user(text), at=datetime.now(UTC) - timedelta(days=2 * age))
    memory.import_paths()
    memory.maintain()


def test_pin_promote_and_reject_can_each_be_undone(store, memory):
    async def story(person):
        before = memory.facts()
        for key, changed in (("P", "pinned"), ("^", "project")):
            await person.press("2", key)
            assert getattr(memory.facts()[0], changed) != getattr(before[0], changed)
            await person.press("u")
            assert memory.facts() == before
        await person.press("r")
        assert [fact.object for fact in memory.facts()] == ["MySQL"]
        await person.press("u")
        assert memory.facts() == before

    drive(make_app(store), story)


def test_stepping_through_time(store):
    async def story(person):
        await person.press("2", "<", "<", "<")
        assert "1 on " in person.screen
        assert "this one" in person.page.partition("Our database is mysql")[2].partition("PostgreSQL")[0]
        await person.press(">", ">", ">")
        assert "1 active" in person.screen

    drive(make_app(store), story)


def test_a_conflict_is_compared_and_settled(store, memory):
    async def story(person):
        await person.press("2", "v", *["down"] * 5, "enter")
        assert "conflicts: 2" in person.screen
        await person.press("enter", "j", "enter")
        assert any("We use pnpm" in line and "We use yarn" in line for line in person.page.splitlines())
        await person.press("s", "down", "enter")
        assert sorted(fact.object for fact in memory.facts()) == ["PostgreSQL", "Yarn"]

    drive(make_app(store), story)


def test_filtering_by_state(store):
    async def story(person):
        await person.press("2", "V", "enter", *["down"] * 4, "enter")
        assert "1 superseded" in person.screen

    drive(make_app(store), story)


def test_the_commands(client):
    [old] = client.ask("facts", "--project", SHOP, "--as-of", "7 days ago")
    told = client.run("explain", old["id"]).stdout
    assert "“our database is mysql”" in told
    assert "The database is PostgreSQL" in told
    assert "(was: Our database is mysql)" in client.run("changes", "--project", SHOP).stdout
    [conflict] = client.ask("conflicts", "--project", SHOP)
    assert "keep one of those" in client.run("resolve", conflict["id"], "--keep", old["id"], status=1).stderr
    [third] = client.ask("resolve", conflict["id"], "--write", "We use Bun")
    promoted = client.ask("promote", third["id"])
    client.run("pin", promoted["id"])
    assert [fact["text"] for fact in client.ask("facts", "--view", "pinned", "--scope", "global")] == ["We use Bun"]
    assert client.run("explain", "f00000", status=1).stderr.count("\n") == 1


def test_escape_returns_from_the_past(store):
    async def story(person):
        await person.press("2", "<", "<", "<", "escape")
        assert "1 active" in person.screen

    drive(make_app(store), story)
