from threading import Event

import pytest

from hindbrain_store import Memory
from tests.histories import ChatServer, days_ago, mended_migration, roots, small_sessions, summarising, take_in
from tests.support import BLOG, SHOP, assistant, tool
from tests.tui.support import drive, make_app

USAGE = {"input_tokens": 100, "output_tokens": 50, "cache_read_input_tokens": 800, "cache_creation_input_tokens": 100}


@pytest.fixture
def tree(memory, client):
    small_sessions(client, 8)
    small_sessions(client, 1, BLOG)
    take_in(memory, client)
    return roots(memory, SHOP)[0]


@pytest.fixture
def work(memory, client):
    for days in (3, 1):
        pool = {"file_path": f"{SHOP}/db/[red]pool.py"}
        turn = tool("Read", pool, "x" * 400) + tool("Edit", pool, "done") + assistant("Done.", usage=USAGE)
        client.transcript(mended_migration() + turn, at=days_ago(days))
    take_in(memory, client)


def test_the_tree_unfolds_and_opens_down_to_the_turn(store, tree):
    async def story(user):
        await user.press("3")
        assert "Work log · Week of 3 Mar 2025" in user.page and "• Looked into: add the topic7x" in user.page
        await user.press("j")
        assert "▸ Week of 3 Mar 2025" in user.screen and "8 summaries · 16 events" in user.page
        await user.press("o", "j")
        assert "├ · add the topic7x" in user.screen and "Ended" in user.page
        await user.press("o")
        assert "├" not in user.screen
        await user.press("enter", "j", "enter", "j", "enter")
        assert "The topic0x report is in." in user.page and "Ended" not in user.page

    drive(make_app(store), story)


def test_edit_rewrite_dissolve_and_transplant_by_key_each_undone(store, memory, tree):
    async def story(user):
        await user.press("3", "j", "e")
        await user.type("q1")
        await user.press("ctrl+s")
        assert roots(memory, SHOP)[0].text == "q1" + tree.text
        await user.press("w")
        await user.sees("- q1Week")
        await user.press("a")
        assert roots(memory, SHOP) == [tree]
        await user.press("u", "u", "D")
        assert len(roots(memory, SHOP)) == 8
        await user.press("u", "t", "enter")
        assert (memory.summaries(project=SHOP), len(roots(memory, BLOG))) == ([], 2)
        await user.press("u")
        assert roots(memory, SHOP) == [tree]

    drive(make_app(store), story)


def test_fallbacks_are_listed_and_repaired_by_key(store, memory, client):
    small_sessions(client, 1)
    memory.import_paths([client.config])

    async def story(user):
        await user.press("3")
        assert "1 problem" in user.screen and "too long" in user.page
        await user.press("H")
        await user.sees("Mended 1 problem")
        assert "by the model" in user.screen

    with ChatServer(store, summarising("word " * 900)) as server:
        memory.maintain()
        server.answer = summarising("Outcome: the report is in")
        drive(make_app(store), story)


def test_each_change_is_a_command(client, memory, tree):
    assert client.run("summaries", "--tree", "--project", SHOP).stdout.count("├ add the topic") == 7
    assert client.ask("edit-summary", tree.id, "Mine.")["author"] == "person"
    assert "-Mine." in client.run("rewrite", tree.id).stdout and memory.show(tree.id).text == "Mine."
    assert client.ask("rewrite", tree.id, "--yes")["new"] == memory.show(tree.id).text == tree.text
    assert client.ask("dissolve", tree.id) == tree.sources
    assert client.ask("condense", "--project", SHOP) == {"made": 1}
    assert client.ask("transplant", tree.id, "--to", BLOG) == {"moved": 9}
    assert client.ask("repair-summaries", "--all-projects") == {"mended": [], "left": []}
    assert "already" in client.run("transplant", tree.id, "--to", BLOG, status=1).stderr
    assert "cannot be empty" in client.run("edit-summary", tree.id, " ", status=1).stderr


def test_insights_on_the_command_line(client, work):
    found = client.ask("insights", "--project", SHOP, "--days", 3)
    assert [day["prompts"] for day in found["days"]] == [1, 0, 1]
    assert found["files"] == [{"path": f"{SHOP}/db/[red]pool.py", "edits": 2, "reads": 2, "sessions": 2}]
    assert [(use["name"], use["cache_read"], use["cache_hits"]) for use in found["models"]] == [("test", 1600, 0.8)]
    assert {use["tool"]: (use["calls"], use["failures"]) for use in found["tools"]}["Bash"] == (8, 2)
    text = client.run("insights", "--project", SHOP).stdout
    assert "[red]pool.py in db" in text and "80%" in text and "█" in text
    history = client.ask("insights", "--project", SHOP, "--file", "[red]pool.py")
    assert [(visit["edits"], visit["reads"]) for visit in history["visits"]] == [(1, 1), (1, 1)]
    assert client.ask("insights", "--project", SHOP, "--file", "ool.py")["visits"] == []
    assert client.ask("insights", "--project", BLOG)["errors"] == []


def test_insights_in_the_app_lead_to_the_lesson_and_the_file(store, work):
    async def story(user):
        await user.press("7", "v", "j")
        assert "Failed calls  2 in all" in user.page
        await user.press("j", "enter", "enter")
        assert "docker compose up -d db" in user.page and "2× in 2 sessions, fix worked 2×" in user.page
        await user.press("escape", "escape", "j", "j")
        assert "80%" in user.page
        await user.press("F", "enter")
        assert user.page.count("1 edit · 1 read") == 2
        await user.press("C")
        await user.sees("Gave back")
        await user.press("S")
        await user.sees("0 outputs evicted")

    drive(make_app(store), story)


def test_a_slow_page_does_not_hold_up_the_keys(store, memory, monkeypatch):
    memory.remember("Deploys need two approvals", project=SHOP)
    counting = Event()
    count = Memory.stats
    monkeypatch.setattr(Memory, "stats", lambda own, **options: counting.wait(60) and count(own, **options))

    async def story(user):
        await user.pilot.press("7")
        await user.sees("Counting…")
        await user.pilot.press("2", "7")
        await user.sees("Counting…")
        counting.set()
        await user.sees("1 active")

    drive(make_app(store), story)
