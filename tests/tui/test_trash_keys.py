import os

from tests.support import SHOP, user
from tests.tui.support import drive, make_app


def test_the_trash_tells_who_and_why_and_restores_singly_or_by_batch(store, memory):
    ids = [memory.remember(f"Dock {name} is closed", project=SHOP).id for name in "ABC"]
    memory.forget(ids, reason="they reopened")

    async def story(user):
        await user.press("6")
        assert "by you · they reopened" in user.page
        await user.press("b")
        assert len(memory.trash()) == 2
        await user.press("B")
        assert "The trash is empty" in user.screen

    drive(make_app(store), story)


def test_only_a_confirmed_purge_erases(client, store, memory):
    memory.forget([memory.remember("Refunds go through quillfeather", project=SHOP).id])

    async def story(user):
        await user.press("6", "x", "enter", "escape")
        assert len(memory.trash()) == 1
        await user.press("X", "y")
        await user.sees("Checked: those records are in none")
        assert b"llfeather" not in client.stored_bytes()

    drive(make_app(store), story)


def test_the_purge_dialog_lists_the_backups_that_will_go(store, memory):
    memory.forget([memory.remember("Refunds need approval", project=SHOP).id])
    backup = os.path.basename(memory.backup())

    async def story(user):
        await user.press("6", "x")
        assert backup in user.screen

    drive(make_app(store), story)


def test_forgetting_a_fact_from_a_file_offers_the_edit(client, store, memory):
    folder = client.memory_files({"MEMORY.md": "# Notes\n- Deploys need two approvals\n"})
    client.transcript(user("hello"))
    memory.import_paths()

    async def story(user):
        await user.press("2", "d")
        assert "MEMORY.md says this too" in user.screen
        await user.press("j", "enter")
        assert (folder / "MEMORY.md").read_text() == "# Notes\n"

    drive(make_app(store), story)


def test_a_chosen_change_is_undone_from_activity(store, memory):
    memory.remember("The first", project=SHOP)
    memory.remember("The second", project=SHOP)

    async def story(user):
        await user.press("7", "G", "U")
        assert [fact.text for fact in memory.facts()] == ["The second"]

    drive(make_app(store), story)
