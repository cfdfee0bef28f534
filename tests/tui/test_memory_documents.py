"""The Facts tab shows a file as that file, and editing a line edits it."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.support import SHOP, user
from tests.tui.support import drive, make_app

INDEX = """# Notes

## Queues

- The staging queue is called **quince**
- Deploys need two approvals
- The build is slow today

```sh
make queue
```
"""


@pytest.fixture
def index(client, memory):
    client.transcript(user("our database is mysql"), at=datetime.now(UTC) - timedelta(days=30))
    client.transcript(user("we migrated from mysql to postgres"), at=datetime.now(UTC) - timedelta(days=3))
    folder = client.memory_files({"MEMORY.md": INDEX})
    memory.import_paths()
    memory.maintain()
    return folder / "MEMORY.md"


def test_what_was_learnt_comes_first_and_a_file_is_one_row(store, index):
    async def story(person):
        await person.press("2")
        assert person.screen.index("PostgreSQL") < person.screen.index("MEMORY.md")
        assert "quince" not in person.screen
        await person.press("j")
        for shown in ("5   • The staging queue is called quince", "7 ▲ • The build is slow today", "make queue"):
            assert shown in person.page
        await person.press("o", "j")
        assert "Queues: Deploys need two approvals" in person.screen
        await person.press("o")
        assert "Queues: Deploys" not in person.screen
        await person.press("f")
        await person.type("approvals")
        assert "Queues: Deploys need two approvals" in person.screen

    drive(make_app(store), story)


def test_editing_a_line_edits_the_file_with_a_diff_and_undo(store, memory, index):
    async def story(person):
        await person.press("2", "j", "enter", "j", "j", "j", "e", *["backspace"] * len("two approvals"))
        await person.type("a review")
        await person.press("enter")
        assert index.read_text() == INDEX.replace("two approvals", "a review")
        assert "- - Deploys need two approvals" in person.page
        assert "+ - Deploys need a review" in person.page
        assert "Queues: Deploys need a review" in [fact.text for fact in memory.facts()]
        await person.press("u", "escape")
        assert index.read_text() == INDEX
        assert "Deploys need two approvals" in person.page

    drive(make_app(store), story)


def test_a_fact_or_a_whole_file_is_edited_from_the_list(store, index):
    async def story(person):
        await person.press("2", "j", "e", "ctrl+j", "ctrl+j")
        await person.type("Ask Robin.")
        await person.press("enter", "escape", "escape", "o", "j", "e", "!", "enter")
        assert index.read_text() == INDEX.replace("**\n", "**!\n") + "\nAsk Robin.\n"

    drive(make_app(store), story)


def test_a_marked_line_is_found_and_mended(store, index):
    async def story(person):
        await person.press("2", "j", "enter", "n", "a")
        assert index.read_text() == INDEX.replace("- The build is slow today\n", "")

    drive(make_app(store), story)


def test_a_file_that_has_gone_says_so(store, index):
    index.unlink()

    async def story(person):
        await person.press("2", "j")
        assert "MEMORY.md" in person.page.replace("\n", "").replace(" ", "")
        await person.press("e", "enter", "e")

    drive(make_app(store, SHOP), story)


def test_looking_back_to_a_typed_date_and_what_changed_since(store, index):
    async def story(person):
        await person.press("2", "@")
        await person.type("someday")
        await person.press("enter")
        assert "cannot be read as a date" in person.screen
        await person.press("ctrl+u")
        await person.type("2 weeks ago")
        await person.press("enter")
        assert "1 on " in person.screen
        await person.press("c")
        assert "- Our database is mysql" in person.page
        assert "+ The database is PostgreSQL" in person.page
        assert "3 added · 1 replaced" in person.page

    drive(make_app(store), story)
