"""A forgotten phrase goes from every field, in every spelling, and a merge does not bring it back."""

import json
import os
import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from hindbrain_store import Memory
from hindbrain_store.base.settings import load_settings
from hindbrain_store.database.store import Store, no_progress
from hindbrain_store.forgetting.phrases import Phrase
from hindbrain_store.pipeline import DERIVERS
from hindbrain_store.transfer import recovery
from tests.support import BLOG, SHOP, Client, assistant, bash, new_id, send, tool, user

WORD = "quillfeatherx"
TRACE = WORD[3:].encode()
EARLIER = datetime.now(UTC) - timedelta(days=2)


def forget(memory, text=WORD, project=SHOP):
    found = memory.containing(text, project=project)
    return memory.forget([item.id for item in found], text=text, project=project)


def erase(memory, text=WORD, project=SHOP):
    forget(memory, text, project)
    return memory.purge(item.id for item in memory.trash(project=project))


def take_in(client, memory, records, project=SHOP, at=EARLIER):
    session = client.transcript(records, project, at=at)
    memory.import_paths(client.path(session, project))
    assert memory.maintain() == []
    return session


@pytest.mark.parametrize(
    "text",
    [
        "by ANN\n\t MÜLLER.",
        "Ann\u00a0Mu\u0308ller",
        "\uff21nn Mül\u200bler",
        "(AnnMüller)",
        "Ann Mül\nler",
        "> Ann\n> Müller",
        "  7\tAnn\n  8\tMüller",
        json.dumps("Ann\nMüller"),
        json.dumps(json.dumps("Ann Müller")),
        "?q=Ann+M%C3%BCller",
        "Ann%2520M%25C3%25BCller",
        "Ann&nbsp;M&uuml;ller",
        "Ann M&amp;#xFC;ller",
        "Ann M=C3=BCller",
        r"Ann\ M\303\274ller",
        r"b'Ann M\xc3\xbcller'",
        "\x1b[01;31m\x1b[KAnn\x1b[m\x1b[K Mül\x1b[0mler",
        json.dumps("Ann M\x1b[1müller"),
        "<b>Ann</b> Müller",
        "Joann Müllers",
    ],
)
def test_a_phrase_and_its_hash_are_found_in_any_spelling(text):
    phrase = Phrase("Ann Müller")
    assert (phrase.is_in(text), phrase.hashed().is_in(text)) == (True, True)


@pytest.mark.parametrize(
    ("typed", "text"),
    [("acme", "the mac menu"), ("a b", "cab"), ("Ann Müller", "Ann Miller"), ("acme", "ac"), (" ", "a")],
)
def test_letters_that_only_happen_to_meet_are_not_the_phrase(typed, text):
    assert not Phrase(typed).is_in(text)


@pytest.mark.parametrize("typed", [r"C:\new\table", "100%25 sure", "a+b@example.com", "R&amp;D"])
def test_a_phrase_that_looks_escaped_is_taken_as_typed(typed):
    assert Phrase(typed).is_in(f"see {typed}.")
    assert Phrase(typed).is_in(json.dumps(typed))


@pytest.mark.parametrize(
    ("text", "records"),
    [
        ("4155550123", tool("mcp__crm__set", {"phone": 4155550123})),
        (WORD, tool("mcp__crm__set", {"accounts": {WORD: True}})),
        (WORD, tool(f"mcp__{WORD}__list", {})),
        (WORD, user("and now the cart", gitBranch=f"fix/{WORD}")),
        (WORD, user("We always use pnpm here.", gitBranch=f"fix/{WORD}")),
        (WORD, [{"type": "custom-title", "customTitle": f"Work for {WORD}"}]),
        (WORD, bash("make", f"Error: no host {WORD}", failed=True) + bash("make hosts") + bash("make", "ok")),
    ],
)
def test_any_field_is_erased(client, memory, text, records):
    take_in(client, memory, user("look at the marigold page") + assistant("It renders.") + records)
    assert text[3:].encode() in client.stored_bytes()
    receipt = erase(memory, text)
    assert receipt.verified, receipt.notes
    assert any("phrase itself" in note for note in receipt.notes)
    assert memory.maintain() == []
    assert text[3:].encode() not in client.stored_bytes()
    assert memory.search("marigold")


def test_wordings_and_reasons_go_though_no_record_holds_it(client, memory):
    take_in(client, memory, user("tidy the cart module please") + assistant("Done."))
    [summary] = memory.summaries()
    memory.edit_summary(summary.id, f"Work for {WORD}")
    memory.edit_summary(summary.id, "Work for a customer")
    fact = memory.remember("Refunds need approval", project=SHOP)
    memory.forget(fact.id, reason=f"{WORD} asked")
    memory.restore(fact.id)
    said = client.run("forget", WORD, "--project", SHOP, "--yes").stderr
    assert "wording of a summary, journal entry" in said
    assert "forgotten phrase" in client.run("purge", "--project", SHOP).stderr
    assert "not found" in client.run("purge", "--project", SHOP, "--yes").stdout
    assert TRACE not in client.stored_bytes()
    assert [each.text for each in memory.summaries()] == ["Work for a customer"]
    assert memory.facts() == [fact]


def test_the_spool_and_unread_lines_go_and_what_was_said_since_is_reported(client, memory):
    session = take_in(client, memory, user(f"about {WORD} today"))
    with Store(str(client.home)) as other, other.db.transaction():
        send(client, "UserPromptSubmit", new_id(), prompt=f"spooled {WORD}")
    client.transcript(assistant(f"unread {WORD}"), session=session, at=EARLIER + timedelta(hours=1))
    assert len(forget(memory)) == 2
    take_in(client, memory, user(f"said again: {WORD}"), at=datetime.now(UTC) + timedelta(seconds=5))
    receipt = memory.purge(item.id for item in memory.trash())
    assert [item.text for item in memory.containing(WORD)] == [f"said again: {WORD}"]
    assert (len(receipt.erased), receipt.verified) == (3, False)
    assert "still in 1 record of the project shop" in receipt.notes[-1]


@pytest.mark.parametrize("way_back", ["undo", "restore one"])
def test_going_back_drops_the_phrase(client, memory, store, way_back):
    take_in(client, memory, user(f"about {WORD} today", gitBranch=WORD) + assistant(f"{WORD} it is", gitBranch=WORD))
    first, _ = forget(memory)
    if way_back == "undo":
        memory.undo()
    else:
        memory.restore(first.id)
    memory.purge(item.id for item in memory.trash())
    assert memory.containing(WORD)
    assert memory.sessions()[0].branch == WORD
    assert store.db.rows("SELECT 1 FROM waiting_phrases UNION SELECT 1 FROM barred_phrases") == []


def test_a_phrase_that_was_never_stored_is_not_stored_by_forgetting_it(client, memory):
    assert forget(memory) == memory.log() == []
    assert TRACE not in client.stored_bytes()


def test_other_projects_and_files_are_named_and_left(client, memory, tmp_path):
    shop = tmp_path / "shop"
    shop.mkdir()
    (shop / "CLAUDE.md").write_text(f"```\nping {WORD.upper()}\n```\n")
    take_in(client, memory, user(f"about {WORD} today"), str(shop))
    take_in(client, memory, user(f"post on {WORD}", gitBranch=WORD), BLOG)
    said = client.run("forget", WORD, "--project", shop, "--yes").stderr
    assert "1 record of the project blog" in said
    assert f"{shop / 'CLAUDE.md'} says it too" in said
    receipt = client.ask("purge", "--project", shop, "--yes")
    assert not receipt["verified"]
    assert "project blog" in receipt["notes"][-1]
    assert f"Your file {shop / 'CLAUDE.md'}" in receipt["out_of_reach"]
    assert memory.sessions(project=BLOG)[0].branch == WORD


def test_a_published_file_is_named_only_while_it_says_it(client, memory, tmp_path):
    shop = tmp_path / "shop"
    shop.mkdir()
    memory.remember(f"Refunds go through {WORD}", project=shop)
    client.run("publish", "--project", shop)
    [published] = shop.rglob("*.md")
    assert str(published) in client.run("forget", WORD, "--project", shop).stderr
    said = client.run("forget", WORD, "--project", shop, "--yes").stderr
    assert (str(published) in said, "also in" in said, WORD in published.read_text()) == (False, False, False)


@pytest.fixture
def laptop(tmp_path):
    """Another machine, with records that this one never had."""
    other = Client(tmp_path / "laptop")
    with Memory.open(other.home) as memory:
        turns = user(f"We always use {WORD} for billing.") + bash("curl", "quill%66eatherx is up")
        take_in(other, memory, turns + user("tidy the marigold module", gitBranch=WORD))
        memory.edit_summary(memory.summaries()[0].id, f"Work for {WORD}")
        memory.remember(f"Refunds go through {WORD}", project=SHOP)
        memory.export("laptop.jsonl")
        yield memory


def test_a_merge_does_not_bring_it_back_even_after_a_rebuild(laptop, client, memory):
    take_in(client, memory, user(f"about {WORD} today"))
    erase(memory)
    memory.close()
    recovery.rebuild(str(client.home), load_settings(str(client.home)), DERIVERS, no_progress)
    with Memory.open() as here:
        result = here.import_paths("laptop.jsonl")
        assert (result.skipped, result.notes) == (0, ["Left out 3 records with a phrase that was purged here."])
        assert here.maintain() == []
        assert here.search("marigold")
        assert here.containing(WORD) == []
        assert TRACE not in client.stored_bytes()
        here.export("here.jsonl")
    laptop.import_paths("here.jsonl")
    assert laptop.containing(WORD)


def test_the_bar_keeps_to_its_project_and_to_the_past_once_both_machines_know(laptop, client, memory):
    take_in(client, memory, user(f"about {WORD} today"))
    erase(memory)
    memory.export("here.jsonl")
    laptop.import_paths("here.jsonl")
    laptop.remember(f"We are back with {WORD}", project=SHOP)
    laptop.remember(f"Write about {WORD}", project=BLOG, at=EARLIER)
    laptop.export("laptop.jsonl")
    memory.import_paths("laptop.jsonl")
    assert {item.text for item in memory.containing(WORD)} == {f"We are back with {WORD}", f"Write about {WORD}"}


def test_a_merge_before_the_purge_sends_it_to_the_trash(laptop, client, memory):
    take_in(client, memory, user(f"about {WORD} today"))
    forget(memory)
    memory.import_paths("laptop.jsonl")
    assert memory.containing(WORD) == []
    assert memory.purge(item.id for item in memory.trash()).verified
    assert TRACE not in client.stored_bytes()


KILLED_PURGE = """
import os, sys
from hindbrain_store import Memory

def count(*_):
    global left
    left -= 1
    if left < 0:
        os._exit(9)
    return False

left = int(sys.argv[1])
with Memory.open() as memory:
    ids = [item.id for item in memory.trash()]
    memory._store.db.connection.set_commit_hook(count)
    sys.addaudithook(lambda event, _: event == "os.remove" and count())
    memory.purge(ids)
"""


def test_a_purge_killed_before_any_commit_or_deletion_is_whole_or_not_begun(client, memory, tmp_path):
    take_in(client, memory, user(f"We always use {WORD} for billing.", gitBranch=WORD))
    memory.backup()
    memory.backup()
    forget(memory)
    memory.close()
    finished_later = 0
    for steps in range(50):
        copy = Client(tmp_path / str(steps))
        shutil.copytree(client.home, copy.home)
        env = os.environ | {"HINDBRAIN_HOME": str(copy.home)}
        status = subprocess.run([sys.executable, "-c", KILLED_PURGE, str(steps)], env=env).returncode
        with Memory.open(copy.home) as later:
            assert later.maintain() == []
            assert bool(later.trash()) == (TRACE in copy.stored_bytes())
            finished_later += status == 9 and not later.trash()
        if status != 9:
            break
    assert status == 0
    assert finished_later >= 3
