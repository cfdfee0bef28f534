"""Work in the background: what fails there is shown, what was not expected is logged, and the app goes on."""

from threading import Event

import pytest

from hindbrain_store import Memory, StoreError
from hindbrain_store.base.paths import read_faults
from hindbrain_store.browsing import Browser
from tests.support import SHOP
from tests.tui.support import drive, make_app


@pytest.fixture(autouse=True)
def some_history(memory):
    memory.remember("Deploys need two approvals", project=SHOP)


def raising(error):
    def fail(*arguments, **options):
        raise error

    return fail


@pytest.mark.parametrize(
    ("owner", "method", "keys", "lane"),
    [
        (Memory, "stats", "7", "pages"),
        (Memory, "compact", "7C", "actions"),
        (Browser, "search_by_session", "/", "words"),
        (Browser, "client_projects", "i", "discovery"),
    ],
)
def test_an_unexpected_error_is_shown_and_logged_without_its_text(store, monkeypatch, owner, method, keys, lane):
    monkeypatch.setattr(owner, method, raising(KeyError("a private word")))

    async def story(user):
        await user.press(*keys)
        await user.sees("Something went wrong (KeyError)")
        assert user.app.is_running

    drive(make_app(store), story)
    _, place, message = read_faults(store.home)[0]
    assert place == f"app: {lane}"
    assert "KeyError" in message
    assert "private" not in message


def test_a_refusal_is_shown_but_not_logged_and_the_next_task_is_done(store, monkeypatch):
    monkeypatch.setattr(Memory, "compact", raising(StoreError("The disk is full")))

    async def story(user):
        await user.press("7", "C")
        await user.sees("The disk is full")
        await user.press("S")
        await user.sees("0 outputs evicted")

    drive(make_app(store), story)
    assert read_faults(store.home) == []


def test_slow_work_holds_up_neither_search_nor_quitting_and_is_not_started_twice(store, monkeypatch):
    released = Event()
    finished = Event()

    def compact(own):
        released.wait(60)
        finished.set()

    monkeypatch.setattr(Memory, "compact", compact)

    async def story(user):
        await user.press("7", "C", "C")
        await user.sees("Wait for the work under way")
        await user.press("/", *"deploys")
        await user.sees("1 result")

    drive(make_app(store), story)
    assert not finished.is_set()
    released.set()
