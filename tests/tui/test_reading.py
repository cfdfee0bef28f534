"""Reading a long session: its outline, the levels of detail, the keys that move through it, and what they take."""

import sys

import pytest

from tests.support import SHOP, assistant, bash, tool, user
from tests.tui.support import drive, make_app

PASTE = "\n".join(f"log line {number}" for number in range(60))


def edit(path, old, new):
    return tool("Edit", {"file_path": f"{SHOP}/{path}", "old_string": old, "new_string": new})


def read(path):
    return tool("Read", {"file_path": f"{SHOP}/{path}"}, f"1\tinside {path}")


@pytest.fixture
def app(client, memory, store):
    records = user(f"Totals are off\n```\n{PASTE}\n```\nCan you see why?")
    records += read("cart.py") + tool("Grep", {"pattern": "round"}, "cart.py") + read("tax.py")
    records += tool("ExitPlanMode", {"plan": "# Round once\n\nSum the lines **first**."})
    records += edit("cart.py", "round(line)", "round(total)") + bash("pytest", "AssertionError: 1 cent", failed=True)
    records += assistant("Invoices round the sum once.")
    records += user("Now the refunds") + edit("refund.py", "per_line", "per_order") + edit("cart.py", "old", "new")
    records += bash("git commit -m 'Round once'", "[main abc1234] Round once") + assistant("Committed.")
    records += user("Thanks") + assistant("Gladly.")
    client.transcript(records)
    memory.import_paths()
    memory.maintain()
    return make_app(store)


def test_plans_are_open_and_pastes_and_runs_of_reads_are_folded(app):
    async def story(person):
        await person.press("enter")
        assert "Sum the lines first." in person.page
        assert "Can you see why?" in person.page and "log line 30" not in person.page
        assert "Read 2 files, searched once cart.py, tax.py" in person.page and "Grep" not in person.page
        await person.press("j", "enter", "j", "enter")
        assert "Grep round" in person.page and "inside cart.py" in person.page
        await person.press("k", "enter", "j", "enter")
        assert "Grep" not in person.page and "Sum the lines" not in person.page
        await person.press("g", "enter")
        assert "log line 20" in person.page

    drive(app, story)


def test_the_outline_marks_each_turn_and_goes_to_it(app):
    async def story(person):
        await person.press("enter", ".")
        rows = {row.title.plain[:6]: row.cells[0].plain for row in outline()}
        assert rows == {"Totals": "±✗ ◆", "Now th": "± ✓ ", "Thanks": "    "}
        assert "± ✓" in person.screen
        await person.press("j", "enter", "y")
        assert app.clipboard == "Now the refunds"

    def outline():
        listing = app.window.panes.side.listing
        return listing.fetch(listing.ids)

    drive(app, story, (80, 24))


def test_three_levels_of_detail_keep_the_place_and_outlast_the_app(app, store):
    async def story(person):
        await person.press("enter", "J", "v", "y")
        assert app.clipboard == "Now the refunds"
        assert "talk only" in person.page and "Edit" not in person.page and "Bash" not in person.page
        await person.press("v")
        assert "+ per_order" in person.page and "git commit" in person.page and "pytest" not in person.page

    async def later(person):
        await person.press("enter")
        assert "talk and edits" in person.page
        await person.press(")")
        assert "AssertionError: 1 cent" in person.page
        await person.press("v")
        assert "everything" in person.page

    drive(app, story)
    drive(make_app(store), later)


def test_keys_step_through_prompts_edits_and_failures_from_the_list_too(app):
    async def story(person):
        await person.press("}", "}")
        assert "Edit 2 of 3" in person.screen and "+ per_order" in person.page
        await person.press("(", "y")
        assert app.clipboard == "$ pytest\nAssertionError: 1 cent"
        await person.press("J", "J", "J")
        assert "Prompt 1 of 3" in person.screen

    drive(app, story, (80, 24))


def test_y_copies_a_folded_edits_path_and_an_unfolded_edits_diff(app):
    async def story(person):
        await person.press("enter", "J", "j", "y")
        assert app.clipboard == f"{SHOP}/refund.py"
        await person.press("enter", "y")
        assert app.clipboard == f"--- {SHOP}/refund.py\n+++ {SHOP}/refund.py\n@@\n-per_line\n+per_order"

    drive(app, story)


def test_changes_are_files_that_open_to_diffs_that_lead_to_their_turns(app):
    async def story(person):
        await person.press("c")
        assert "2 files · 3 edits · +3 −3" in person.page and "per_order" not in person.page
        await person.press("enter", "y")
        assert "+ round(total)" in person.page and "+ new" in person.page
        assert app.clipboard == "--- cart.py\n+++ cart.py\n@@\n-round(line)\n+round(total)\n@@\n-old\n+new"
        await person.press("J", "j", "enter")
        assert "Now the refunds" in person.page and "+ per_order" in person.page
        await person.press("escape")
        assert "2 files" in person.page and "+ per_order" in person.page

    drive(app, story)


@pytest.mark.parametrize(("key", "variable"), [("E", "VISUAL"), ("|", "PAGER")])
def test_the_editor_and_the_pager_get_all_of_a_folded_call(app, tmp_path, monkeypatch, key, variable):
    program = tmp_path / "program.py"
    program.write_text(f"import shutil, sys; shutil.copy(sys.argv[1], {str(tmp_path)!r})")
    monkeypatch.setenv(variable, f"{sys.executable} {program}")

    async def story(person):
        await person.press("enter", "J", "j", key)
        assert (tmp_path / "hindbrain.diff").read_text().endswith("-per_line\n+per_order\n")

    drive(app, story)


def test_export_writes_what_is_shown(app, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    async def story(person):
        await person.press("enter", "v", "ctrl+s", "1")
        [page] = tmp_path.glob("*.html")
        assert "Now the refunds" in page.read_text() and "per_order" not in page.read_text()

    drive(app, story)


def test_a_turn_is_remembered_with_itself_as_evidence(app, memory):
    async def story(person):
        await person.press("enter", "J", "k", "+", "enter")
        [fact] = [fact for fact in memory.facts() if fact.origin == "remembered"]
        assert fact.text == memory.show(fact.evidence[0].event_id).text == "Invoices round the sum once."

    drive(app, story)


def test_a_session_without_talk_edits_or_failures_says_so(client, memory, store):
    client.transcript(user("look") + bash("ls"))
    memory.import_paths()
    memory.forget([hit.id for hit in memory.search("look")])

    async def story(person):
        await person.press("enter", "c")
        assert "edited no files" in person.screen
        await person.press("v", ")", "J", ".", "j", "escape", "+", "|", "j", "enter")
        assert app.is_running
        await person.press("enter", "v", "v")
        assert "Bash ls" in person.page

    app = make_app(store)
    drive(app, story)
