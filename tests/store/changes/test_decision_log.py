"""Answers, accepted plans and commit bodies, as dated quotes tied to their files."""

import pytest

from hindbrain_store.base.projects import path_in_project
from tests.histories import take_in
from tests.support import SHOP, bash, tool, user
from tests.tui.support import drive, make_app

PLAN = "# Pool connections\n\n## Context\n\nEach request opens its own connection.\n\n## Steps\n\n1. Add a pool"
BODY = "The default of five starved the workers."


def edit(path, **options):
    return tool("Edit", {"file_path": f"{SHOP}/{path}", "old_string": "a", "new_string": "b"}, "ok", **options)


def commit(message, flags="", **options):
    return bash(
        f"git add -A && git commit {flags} -m \"$(cat <<'EOF'\n{message}\nEOF\n)\"", "[main 1a2b3c4]", **options
    )


def answered(question, answer):
    return tool("AskUserQuestion", {"questions": []}, "answered", toolUseResult={"answers": {question: answer}})


@pytest.fixture
def session(client, memory):
    records = [
        *user("the database is slow"),
        *answered("Pool in the app or in a proxy?", "In the app"),
        *tool("ExitPlanMode", {"plan": PLAN}, "User has approved your plan."),
        *edit("db/pool.py"),
        *edit("db/broken.py", failed=True),
        *tool("Write", {"file_path": "/tmp/notes.md", "content": ""}, "ok"),
        *commit("Add a pool"),
        *user("make it bigger"),
        *edit("config/pool.py"),
        *commit(f"Allow twenty connections\n\n{BODY}\n\nCo-Authored-By: Someone <someone@example.com>"),
    ]
    session = client.transcript(records)
    take_in(memory, client)
    return session


def test_each_source_is_quoted_with_the_files_that_carried_it_out(client, session):
    logged = client.ask("decisions", "--project", SHOP)
    assert [(each["source"], each["text"], each["files"]) for each in logged] == [
        ("commit", f"Allow twenty connections\n\n{BODY}", ["config/pool.py"]),
        ("plan", "Pool connections\n\nEach request opens its own connection.", ["db/pool.py"]),
        ("answer", "Pool in the app or in a proxy?\n→ In the app", ["db/pool.py"]),
    ]
    assert {each["session_id"] for each in logged} == {session}


@pytest.mark.parametrize(
    ("file", "sources"),
    [
        ("pool.py", ["commit", "plan", "answer"]),
        ("./config/pool.py", ["commit"]),
        (f"{SHOP}/config/pool.py", ["commit"]),
        ("db/", ["plan", "answer"]),
        ("ool.py", []),
    ],
)
def test_a_file_or_folder_narrows_the_log(memory, session, file, sources):
    assert [each.source for each in memory.decisions(project=SHOP, file=file)] == sources


def test_what_was_refused_failed_or_amended_is_not_logged(client, memory):
    refusal = "The user doesn't want to proceed with this tool use. The tool use was rejected."
    records = [
        *user("plan it"),
        *tool("ExitPlanMode", {"plan": PLAN}, refusal, failed=True),
        *edit("one.py"),
        *commit("Rejected by a hook\n\nThis one never went in.", failed=True),
        *commit("Retry twice\n\nThe first wording of the reason."),
        *edit("two.py"),
        *commit("Retry twice\n\nThe gateway drops one call in fifty.", "--amend"),
    ]
    client.transcript(records)
    take_in(memory, client)
    [only] = memory.decisions()
    assert (only.text, only.files) == ("Retry twice\n\nThe gateway drops one call in fifty.", ["one.py", "two.py"])


def test_the_log_is_searched_and_is_never_a_fact(memory, session):
    [hit] = memory.search("is:decision starved", project=SHOP)
    assert hit.id == memory.decisions()[0].id
    assert memory.search("is:decision bigger", project=SHOP) == []
    assert memory.facts() == []
    assert memory.decisions(project="/home/dev/other") == []


def test_an_entry_goes_and_returns_with_its_event(memory, session):
    before = memory.decisions()
    memory.forget([before[1].id])
    assert [each.source for each in memory.decisions()] == ["commit", "answer"]
    memory.undo()
    assert memory.decisions() == before
    memory.purge([item.id for item in memory.forget([before[0].session])])
    assert memory.decisions() == []


def test_the_log_is_a_view_of_facts_that_leads_to_the_turn(store, session):
    async def story(person):
        await person.press("2", "v", "end", "enter")
        assert "decision log" in person.screen and "1/3" in person.screen
        assert BODY in person.page and "config/pool.py" in person.page
        await person.press("enter", "j", "j", "enter")
        assert "make it bigger" in person.page

    drive(make_app(store), story)


@pytest.mark.parametrize(
    ("path", "inside"),
    [
        ("/code/shop/.claude/worktrees/fix/src/a.py", "src/a.py"),
        ("/code/shop-fix/src/a.py", "src/a.py"),
        ("/code/shopping/a.py", None),
    ],
)
def test_a_worktrees_file_has_the_same_path_as_the_checkouts(path, inside):
    assert path_in_project(path, "/code/shop", folder="/code/shop-fix") == inside
