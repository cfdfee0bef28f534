"""The Sessions tab as the answer to "where was I?"."""

import os
import time
from datetime import UTC, datetime, timedelta

import pytest

from hindbrain_store.database.store import Store
from tests.support import SHOP, assistant, bash, ran, send, tool, user
from tests.tui.support import drive, make_app

TODOS = tool("TodoWrite", {"todos": [{"content": "Round refunds", "status": "pending"}] * 2})
INTERRUPT = user("[Request interrupted by user]")


def session(client, asked, rest=None, *, days=0, branch="main", **fields):
    records = user(asked) + (assistant("Done.") if rest is None else rest)
    at = datetime.now(UTC) - timedelta(days=days, seconds=10)
    return client.transcript([record | {"gitBranch": branch} | fields for record in records], at=at)


def listed(user):
    """The list's headings, and its rows' titles."""
    listing = user.app.window.panes.view.listing
    rows = {row.id: row.title.plain for row in listing.fetch(listing.ids)}
    lines = []
    for item in listing.ids:
        lines += [listing.headings[item].plain] if item in listing.headings else []
        lines.append(rows[item])
    return lines


@pytest.mark.parametrize(
    ("rest", "loose_end"),
    [
        (assistant("Done."), ""),
        (TODOS + assistant("Half done."), "2 todos"),
        (TODOS + tool("TodoWrite", {"todos": []}) + assistant("Done."), ""),
        (bash("ls") + INTERRUPT, "stopped"),
        (bash("ls"), "cut off"),
        ([], "cut off"),
        (TODOS + tool("ExitPlanMode", {"plan": "# Round once"}, failed=True) + INTERRUPT, ""),
        (assistant("Done.") + user("<private>my own affair</private>"), ""),
    ],
)
def test_what_is_left_undone(client, memory, rest, loose_end):
    given = session(client, "Totals are a cent off", rest)
    memory.import_paths()
    assert memory.browser.loose_end(given) == loose_end
    assert len(memory.browser.unfinished_sessions(None)) == bool(loose_end)


def test_unfinished_work_is_of_the_last_working_week_and_not_taken_over(client, memory):
    session(client, "long abandoned", TODOS, days=60)
    session(client, "taken over later", TODOS, days=33, branch="rounding")
    session(client, "the one that took over", days=32, branch="rounding")
    session(client, "left before the holiday", TODOS, days=31)
    session(client, "something else on main", days=30)
    session(client, "a script's run", TODOS, days=30, entrypoint="sdk-cli")
    memory.import_paths()
    found = memory.browser.get_sessions(memory.browser.unfinished_sessions(SHOP))
    assert [each.title for each in found] == ["left before the holiday"]


def test_what_needs_the_person_comes_first_and_the_grouping_is_remembered(client, memory, store):
    session(client, "fix the footer", branch="footer")
    session(client, "round the totals", TODOS, days=2)
    session(client, "start on the footer", days=1, branch="footer")
    memory.import_paths()
    send(client, "UserPromptSubmit", "live", prompt="retry the webhooks")
    first = ["Now", "● retry the webhooks", "Unfinished", "◐ round the totals"]

    async def story(user):
        assert listed(user) == [*first, "Today", "· fix the footer", "Yesterday", "· start on the footer"]
        assert "2 todos" in user.screen
        await user.press("v")

    async def next_visit(user):
        assert listed(user) == [*first, "footer", "· fix the footer", "· start on the footer"]

    drive(make_app(store), story)
    with Store(str(client.home)) as again:
        drive(make_app(again), next_visit)


def test_automated_runs_are_folded_and_the_filter_finds_them(client, memory, store):
    session(client, "fix the footer", branch="quince")
    for number in range(3):
        session(client, f"nightly check {number}", entrypoint="sdk-cli")
    memory.import_paths()
    folded = ["Today", "· fix the footer", "▸ 3 automated runs"]

    async def story(user):
        assert listed(user) == folded
        await user.press("j", "d")
        assert len(memory.sessions()) == 4
        await user.press("enter")
        assert len(listed(user)) == len(folded) + 3
        await user.press("G", "o")
        assert listed(user) == folded
        await user.press("f", *"2 NIGHT")
        assert listed(user) == ["Today", "· nightly check 2"]
        await user.press("escape", "f", *"quin")
        assert listed(user) == ["Today", "· fix the footer"]

    drive(make_app(store), story)


def test_a_session_is_renamed_and_starred_and_both_are_undone(client, memory, store):
    session(client, "fix the footer")
    session(client, "look at this", days=1)
    memory.import_paths()

    async def story(user):
        before = listed(user)
        await user.press("j", "e", "ctrl+u", *"[/b] Quince", "enter", "P")
        assert listed(user) == ["Starred", "★ [/b] Quince", "Today", "· fix the footer"]
        assert "look at this" in user.page
        await user.press("u", "u")
        assert listed(user) == before

    drive(make_app(store), story)


def test_a_running_session_shows_its_state_and_the_preview_follows_until_it_ends(client, store):
    send(client, "UserPromptSubmit", "live", prompt="retry the webhooks")

    async def story(user):
        assert "● working" in user.page
        for number in range(40):
            send(client, "PostToolUse", "live", **ran(f"make part{number}"))
        send(client, "Stop", "live", last_assistant_message="Lines of talk.\n\n" * 30 + "They are retried now.")
        await user.sees("They are retried now.")
        await user.sees("waiting for you")
        await user.press("enter")
        send(client, "SessionEnd", "live", reason="other")
        await user.until(lambda: "Now" not in listed(user))
        assert "Lines of talk." in user.page and "Asked" not in user.page

    drive(make_app(store), story)


def test_a_running_sessions_calls_come_from_its_transcript_while_the_app_watches(client, store):
    session = client.transcript(user("retry the webhooks"))
    send(client, "UserPromptSubmit", session, prompt="retry the webhooks", transcript_path=str(client.path(session)))

    async def story(user):
        client.transcript(bash("make webhooks"), session=session)
        await user.sees("make webhooks")

    drive(make_app(store), story)


def test_a_client_that_was_killed_goes_quiet_and_then_is_no_longer_running(client, memory, store):
    send(client, "UserPromptSubmit", "live", prompt="retry the webhooks")
    [mark] = (client.home / "running").iterdir()
    for hours, states in ((1, ["quiet"]), (13, [])):
        then = time.time() - hours * 3600
        os.utime(mark, (then, then))
        store.db.run("UPDATE sessions SET updated_at = ?", int(then * 1000))
        assert [each.state for each in memory.browser.running_sessions(SHOP).values()] == states
