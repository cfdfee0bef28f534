import subprocess
import sys

import pytest

from hindbrain_store import Memory, OutOfDateError
from hindbrain_store.review.proposals import propose
from tests.support import user

TOPIC = "---\nname: Style\ndescription: Tabs are for Makefiles only\n---\nThe body, with its reasons.\n"
INDEX = "# Index\n\n## Notes\n- Deploys need two approvals\n- The build is slow today\n- [Style](style.md) — tabs\n"
NAMES = [f"{letter}oak" for letter in "abcdefghijklmnopqrstuvwxyz"]


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def with_files(client, memory):
    def write(files):
        client.transcript(user("hello"))
        folder = client.memory_files(files)
        memory.import_paths()
        return folder

    return write


def fact_with(memory, words):
    [fact] = [fact for fact in memory.facts() if words in fact.text]
    return fact


def crowded(count, extra=""):
    """With 26 entries it has 180 lines, which is near the client's limit."""
    first, *rest = (f"- [{name}]({name}.md) — {name}host\n" for name in NAMES[:count])
    return "".join(["## Hosts\n", first, "\n" * 153, *rest, extra])


def topics(count):
    return {f"{name}.md": f"---\ndescription: {name}host {name}port\n---\n{name}\n" for name in NAMES[:count]}


@pytest.mark.parametrize(
    "saved",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: (text + "caf\xe9 and more").encode("cp1252"),
    ],
    ids=["plain", "CRLF and BOM", "UTF-16", "Windows-1252 without a final newline"],
)
def test_an_edit_keeps_every_other_byte_and_undo_returns_them_all(with_files, memory, saved):
    folder = with_files({"MEMORY.md": saved(INDEX), "style.md": TOPIC})
    before = contents(folder)
    [proposal] = memory.audit()
    assert contents(folder) == before
    run = memory.approve([proposal.id])
    assert (folder / "MEMORY.md").read_bytes() == saved(INDEX.replace("- The build is slow today\n", ""))
    assert (run.complete, run.entries_before - run.entries_after) == (True, 1)
    assert run.tokens_after < run.tokens_before
    memory.undo()
    assert contents(folder) == before
    assert fact_with(memory, "slow today")


def test_a_retired_file_goes_to_the_trash_with_its_pointer_and_comes_back(with_files, memory, store):
    folder = with_files({"MEMORY.md": INDEX, "style.md": TOPIC})
    before, fact = contents(folder), fact_with(memory, "Tabs")
    memory.approve([propose(store, "REMOVE", "STALE", [fact.id], "No Makefile is left").id])
    assert contents(folder) == {"MEMORY.md": INDEX.replace("- [Style](style.md) — tabs\n", "").encode()}
    assert [item.id for item in memory.trash()] == [fact.id]
    memory.restore([fact.id])
    assert contents(folder) == before
    assert fact_with(memory, "Tabs").id == fact.id


def test_an_out_of_date_proposal_is_refused_and_the_others_go_on(with_files, memory, store):
    folder = with_files({"MEMORY.md": INDEX, "style.md": TOPIC})
    stale = propose(store, "REMOVE", "STALE", [fact_with(memory, "Tabs").id], "No Makefile is left")
    ids = [each.id for each in memory.audit()]
    (folder / "style.md").write_text(TOPIC + "A new and important line.\n")
    run = memory.approve(ids)
    assert {row.id == stale.id: row.outcome for row in run.rows} == {True: "refused", False: "done"}
    assert not run.complete
    assert (folder / "style.md").exists()


def test_undo_refuses_once_the_file_has_been_edited(with_files, memory):
    folder = with_files({"MEMORY.md": INDEX, "style.md": TOPIC})
    memory.approve(each.id for each in memory.audit())
    (folder / "MEMORY.md").write_text("- Something else entirely\n")
    with pytest.raises(OutOfDateError):
        memory.undo()
    assert (folder / "MEMORY.md").read_text() == "- Something else entirely\n"


def test_a_crowded_section_moves_behind_one_pointer_and_keeps_its_facts(with_files, memory):
    folder = with_files({"MEMORY.md": crowded(26), **topics(26)})
    before, facts = contents(folder), {fact.id for fact in memory.facts()}
    [proposal] = memory.audit()
    memory.approve([proposal.id])
    assert (folder / "MEMORY.md").read_text() == "## Hosts\n- [Hosts](clusters/hosts.md) — 26 entries\n"
    assert "- [aoak](../aoak.md) — aoakhost\n" in (folder / "clusters" / "hosts.md").read_text()
    assert ({fact.id for fact in memory.facts()}, memory.audit()) == (facts, [])
    memory.undo()
    assert contents(folder) == before
    assert not (folder / "clusters").exists()


@pytest.mark.parametrize(("count", "outcome"), [(25, "not needed"), (26, "done")])
def test_clustering_is_worked_out_on_what_removal_leaves(with_files, memory, count, outcome):
    folder = with_files({"MEMORY.md": crowded(count, "- The build is slow today\n"), **topics(count)})
    run = memory.approve(each.id for each in memory.audit())
    assert [(row.action, row.outcome) for row in run.rows] == [("REMOVE", "done"), ("CLUSTER", outcome)]
    assert b"slow today" not in b"".join(contents(folder).values())


def test_a_link_out_of_the_memory_folder_is_not_followed(with_files, memory, tmp_path):
    folder = with_files({"MEMORY.md": "- Deploys need two approvals\n"})
    (outside := tmp_path / "notes.md").write_text("- The build is slow today\n")
    (folder / "linked.md").symlink_to(outside)
    [row] = memory.approve(each.id for each in memory.audit()).rows
    assert (row.outcome, outside.read_text()) == ("refused", "- The build is slow today\n")


def test_private_text_in_a_file_never_enters_the_store_for_undo(with_files, client, memory):
    kept = "- Deploys <private>by quillfeather</private> need approval\n- Slow today <private>for marigold</private>\n"
    folder = with_files({"MEMORY.md": kept + "- The build is slow today\n"})
    run = memory.approve(each.id for each in memory.audit())
    assert sorted(row.outcome for row in run.rows) == ["done", "refused"]
    assert (folder / "MEMORY.md").read_text() == kept
    assert b"quillfeather" not in client.stored_bytes()
    assert b"marigold" not in client.stored_bytes()


def test_forgetting_a_fact_names_its_file_and_can_edit_it(with_files, memory):
    folder = with_files({"MEMORY.md": INDEX, "style.md": TOPIC})
    fact = fact_with(memory, "two approvals")
    assert memory.effects([fact.id]).files == [str(folder / "MEMORY.md")]
    memory.forget([fact.id], edit_files=True)
    assert "two approvals" not in (folder / "MEMORY.md").read_text()
    memory.restore([fact.id])
    assert (folder / "MEMORY.md").read_text() == INDEX


DIE_AT_STEP = """
import os, signal, sys
from hindbrain_store import Memory
memory, steps = Memory.open(), int(sys.argv[1])
ids = [each.id for each in memory.proposals()]
def count(event, arguments):
    global steps
    creates = event == "open" and arguments[2] & os.O_CREAT
    writes = event in ("os.rename", "os.remove", "os.mkdir", "os.chmod") or creates
    if writes and "__pycache__" not in str(arguments[0]) and (steps := steps - 1) < 0:
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(count)
memory.approve(ids)
"""


def test_an_approval_killed_at_any_step_is_whole_or_undone_at_the_next_start(with_files, memory, store):
    folder = with_files({"MEMORY.md": crowded(26) + INDEX, "style.md": TOPIC, **topics(26)})
    propose(store, "REMOVE", "STALE", [fact_with(memory, "Tabs").id], "No Makefile is left")
    waiting, before, outcomes = len(memory.audit()), contents(folder), []
    for step in range(100):
        killed = subprocess.run([sys.executable, "-c", DIE_AT_STEP, str(step)]).returncode
        with Memory.open() as restarted:
            outcomes.append(applied := len(restarted.proposals()) < waiting)
            if applied:
                assert "style.md" not in contents(folder)
                assert "clusters/hosts.md" in contents(folder)
                restarted.undo()
            assert contents(folder) == before
            assert len(restarted.audit()) == waiting
        if not killed:
            break
    assert outcomes.count(False) > 8
    assert outcomes[-2:] == [True, True]
