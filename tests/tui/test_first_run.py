from datetime import UTC, datetime, timedelta

from hindbrain_store.database.store import Store
from hindbrain_tui.app.background import Lane
from tests.support import BLOG, SHOP, assistant, bash, user
from tests.tui.support import drive, make_app


def test_ticked_projects_are_imported_and_the_hooks_are_offered_in_a_row(client, memory, store):
    client.transcript(user("fix the cart") + user("and the checkout"))
    client.transcript(user("write a post"), BLOG)

    async def story(user):
        await user.sees("Found 2 sessions in 2 projects")
        await user.press("j", "space")
        assert "skipped" in user.screen
        await user.press("enter")
        await user.sees("fix the cart")
        await user.press("j", "enter")
        await user.sees("Record new sessions?")
        assert not (client.config / "settings.json").exists()
        await user.press("y")
        await user.sees("● recording")
        assert "Record new sessions" not in user.screen
        assert [session.project for session in memory.sessions()] == [SHOP]
        assert "hindbrain-hook" in (client.config / "settings.json").read_text()

    drive(make_app(store), story)


def test_browsing_during_the_first_import_meets_no_dialog_and_it_ends_on_what_was_found(client, store):
    for day, work in enumerate(["cart", "search", "footer", "invoice", "refunds"]):
        failure = bash("pytest", "Exit code 1\nModuleNotFoundError: No module named 'yaml'", failed=True)
        records = user(f"Tidy the {work} page") + failure + assistant("Tidied.")
        records += user("commit, push and open a draft PR") + (assistant("Opened.") if day else [])
        client.transcript(records, at=datetime.now(UTC) - timedelta(days=day + 1))

    async def story(user):
        await user.sees("Found 5 sessions")
        await user.press("enter", "2")
        background = user.app.window.background
        await user.until(lambda: not background.busy(Lane.IMPORT, Lane.MAINTAIN), seconds=180)
        assert len(user.app.screen_stack) == 1
        assert user.app.window.panes.view.TITLE == "Facts"
        await user.press("1")
        for found in ("No module named 'yaml'", "open a draft PR", "5 sessions", "Tidy the cart page", "cut off"):
            assert found in user.page
        assert "Learn more, with a model" in user.screen
        await user.press("enter", "enter")
        assert "pytest" in user.page

    drive(make_app(store), story)


def test_without_any_history_the_demo_is_offered(store):
    app = make_app(store)

    async def story(user):
        await user.sees("open the demo")
        await user.pilot.press("enter")
        await user.until(lambda: app.return_value)

    drive(app, story)
    assert app.return_value is True


def test_each_empty_view_says_what_will_fill_it(store):
    async def story(user):
        await user.sees("open the demo")
        await user.press("escape")
        await user.sees("Record new sessions?")
        await user.press("escape")
        for tab, view in zip("123456", user.app.window.tabs, strict=False):
            await user.press(tab)
            assert view.EMPTY[:12] in user.screen

    drive(make_app(store), story)


def test_keys_and_theme_come_from_the_settings_and_the_app_opens_on_sessions(client, memory):
    memory.remember("Deploys need two approvals", project=SHOP)
    memory.remember("Refunds go by card", project=SHOP)
    (client.home / "config.toml").write_text('theme = "light"\n[keys]\ntrash = "D"\ntrsah = "z"\n')

    async def first_visit(user):
        assert user.app.theme == "hindbrain-light"
        await user.sees("there is no action 'trsah'")
        assert "did you mean trash?" in user.app.window.warnings[0]
        await user.press("2", "d")
        assert (len(memory.facts()), "D trash" in user.screen) == (2, True)
        await user.press("D")
        assert len(memory.facts()) == 1

    async def second_visit(user):
        assert "Sessions · by day" in user.screen

    for story in (first_visit, second_visit):
        with Store(str(client.home)) as store:
            drive(make_app(store), story)
