from datetime import UTC, datetime

import pytest

from tests.support import BLOG, user
from tests.tui.screenshots import VIEWS, demo_app, go_to
from tests.tui.support import NOW, User, demo_store, make_app

LOOKS = {"small-dark": ((80, 24), "hindbrain-dark"), "wide-light": ((200, 50), "hindbrain-light")}
ON_EMPTY = {f"tab-{number}": [number] for number in "1234568"} | {"search": ["/"]}
every_look = pytest.mark.parametrize("look", LOOKS)


@pytest.fixture
def matches(snap_compare, store):
    store.now = lambda: NOW

    def compare(app, look, story):
        size, app.theme = LOOKS[look]
        return snap_compare(app, terminal_size=size, run_before=lambda pilot: story(User(pilot)))

    return compare


def june(day):
    return datetime(2026, 6, day, 9, tzinfo=UTC)


@every_look
@pytest.mark.parametrize("view", VIEWS)
def test_view(matches, tmp_path, view, look):
    with demo_store(tmp_path) as store:
        assert matches(demo_app(store), look, lambda person: go_to(person, VIEWS[view]))


@pytest.mark.parametrize("view", ON_EMPTY)
def test_empty(matches, store, view):
    assert matches(make_app(store, demo=True), "small-dark", lambda person: go_to(person, ON_EMPTY[view]))


@every_look
def test_conflict(matches, client, store, memory, look):
    client.transcript(user("we use pnpm", uuid="first"), session="first", at=june(1))
    client.transcript(user("we use yarn", uuid="second"), session="second", at=june(8))
    memory.import_paths()
    memory.maintain()
    assert matches(make_app(store, demo=True), look, lambda person: go_to(person, ["4"]))


@every_look
def test_erasing(matches, store, memory, look):
    memory.remember("Ann Müller signs off refunds", project=BLOG)

    async def story(person):
        await go_to(person, ["ctrl+x"])
        await person.type("Ann Müller")
        await person.press("enter")
        await person.sees("replace it in 1 place")

    assert matches(make_app(store, BLOG, demo=True), look, story)


@every_look
def test_first_run(matches, client, store, look):
    client.transcript(user("fix the cart"), at=june(1))
    client.transcript(user("write a post"), BLOG, at=june(8))
    assert matches(make_app(store), look, lambda person: person.sees("Found 2 sessions"))


@every_look
def test_what_was_found(matches, tmp_path, look):
    async def story(person):
        await person.app.run_action("show_findings")
        await person.settle()

    with demo_store(tmp_path) as store:
        assert matches(demo_app(store), look, story)
