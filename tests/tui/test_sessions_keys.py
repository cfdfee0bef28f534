import pytest

from tests.support import BLOG, SHOP, assistant, user
from tests.tui.support import demo_store, drive, make_app

AWKWARD = "[/bold] list[int] [A=1 b [@click=app.quit]x[/] <div>&amp;</div> \x1b]0;retitled\x07\x1b[31m"


@pytest.fixture
def app(tmp_path):
    with demo_store(tmp_path) as store:
        yield make_app(store, demo=True)


def test_moving_in_the_list_shows_each_card_and_enter_its_transcript(app):
    async def story(user):
        await user.press("j")
        assert "Some carts are a cent off" in user.page
        assert "Ended" in user.page and "Round cart totals once" in user.page
        await user.press("j", "enter")
        assert "You, refusing" in user.page
        await user.press("escape")
        assert "Asked" in user.page and "You, refusing" not in user.page
        await user.press("G")
        assert "4,000 passwords" in user.page
        await user.press("g", "y")
        assert app.clipboard.startswith(f"cd {SHOP} && claude --resume ")

    drive(app, story)


def test_calls_unfold_to_diffs_failures_and_subagents(app):
    async def story(user):
        await user.press("j", "enter")
        assert "✗ failed" in user.page
        assert "AssertionError" not in user.page
        await user.press("j", "j", "j", "enter")
        assert "AssertionError" in user.page
        await user.press("enter", "j", "enter")
        assert "│ ▸ Read 1 file, searched once" in user.page
        await user.press("enter", "j", "enter")
        assert "+     return to_cents" in user.page
        assert "│ ▸ Read" not in user.page

    drive(app, story)


def test_find_steps_through_matches_even_inside_a_subagent(app):
    async def story(user):
        await user.press("j", "enter", "f")
        await user.type("quantize")
        await user.press("enter")
        assert "Match 1 of 3" in user.screen
        assert "│   ▾ Grep" in user.page
        await user.press("N")
        assert "Match 3 of 3" in user.screen

    drive(app, story)


def test_p_switches_between_this_project_and_all(app):
    async def story(user):
        assert "Atom feed" not in user.screen
        await user.press("p")
        assert "Atom feed" in user.screen

    drive(app, story)


def test_marked_sessions_are_trashed_together_and_one_undo_returns_them(app):
    async def story(user):
        await user.press("space", "space", "d")
        assert "17 sessions" in user.screen
        await user.press("u")
        assert "19 sessions" in user.screen

    drive(app, story)


def test_one_event_can_be_trashed_from_its_transcript(app):
    async def story(user):
        await user.press("j", "enter", "d")
        assert "Some carts are a cent off" not in user.page
        await user.press("6")
        assert "Some carts are a cent off" in user.page

    drive(app, story)


def test_the_mouse_selects_rows_and_tabs(app):
    async def story(user):
        await user.pilot.click("LazyList", offset=(5, 4))
        await user.sees("keeps flickering")
        await user.pilot.click("#tabs", offset=(user.app.window.tab_bar.text.index("Facts"), 0))
        await user.sees("Learnt")

    drive(app, story)


def test_a_key_that_does_not_apply_says_why(app):
    async def story(user):
        await user.press("a")
        assert "Only what waits in Review" in user.screen

    drive(app, story)


def test_a_long_session_opens_at_once_and_jumps_to_its_end(client, memory, store):
    client.transcript([record for n in range(1500) for record in user(f"question {n}") + assistant(f"answer {n}")])
    memory.import_paths()

    async def story(user):
        await user.press("enter", "G")
        assert "answer 1499" in user.page
        await user.press("N", "N", "pageup", "g")
        assert "question 0" in user.page

    drive(make_app(store), story)


def test_what_hooks_store_appears_without_moving_the_selection(client, memory, store):
    client.transcript(user("the session being read"))
    memory.import_paths()

    async def story(user):
        client.hook("UserPromptSubmit", "live", prompt="typed in another terminal")
        await user.sees("typed in another terminal")
        assert "the session being read" in user.page
        assert "● recording" in user.screen

    drive(make_app(store), story)


def test_a_folder_without_history_shows_all_projects(client, memory, store):
    client.transcript(user("write about herons"), BLOG)
    memory.import_paths()

    async def story(user):
        assert "all projects" in user.screen
        assert "write about herons" in user.page

    drive(make_app(store, "/somewhere/else"), story)


def test_stored_text_stays_text_in_every_view(client, memory, store):
    client.transcript(user(AWKWARD, gitBranch=AWKWARD) + assistant(AWKWARD))
    memory.import_paths()
    memory.remember(AWKWARD, project=SHOP)
    shown = "[/bold] list[int] [A=1 b [@click=app.quit]x[/] <div>&amp;</div>"

    async def story(user):
        await user.press("enter")
        assert user.page.count(shown) == 2
        await user.press("escape", "escape")
        for keys in (
            ["2"],
            ["e"],
            ["escape", "5"],
            ["2", "d", "6"],
            ["x"],
            ["escape", "7", "j"],
            ["/", "b", "o", "l", "d"],
        ):
            await user.press(*keys)
            assert "[/bold] list[int]" in user.screen
            assert "\x1b" not in user.screen

    drive(make_app(store), story)
