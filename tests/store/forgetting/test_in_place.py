"""A phrase is replaced where it stands, and what was said around it stays."""

import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hindbrain_store import Memory
from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.facts.writing import claim
from hindbrain_store.forgetting.phrases import Phrase
from tests.histories import days_ago
from tests.store.forgetting import test_planted_word as planted
from tests.store.forgetting.test_erasing_phrases import take_in
from tests.support import BLOG, SHOP, assistant, bash, new_id, said, send, snapshot, tool, user

WORD = planted.WORD
STORY = [
    *user(f"{WORD.title()} cannot log in since the persimmon upgrade"),
    *bash(f"grep {WORD} log", f"42 lines of {WORD.upper()}"),
    *assistant(f"{WORD} has an old client."),
    *user("Thanks, now tidy the marigold page"),
]
REPLACED = [
    ("prompt", "[erased] cannot log in since the persimmon upgrade"),
    ("Bash", "42 lines of [erased]"),
    ("reply", "[erased] has an old client."),
    ("prompt", "Thanks, now tidy the marigold page"),
]


def replace(memory, text=WORD, project=SHOP):
    found = memory.containing(text, project=project)
    return memory.forget([item.id for item in found], text=text, project=project, in_place=True)


def purge(memory):
    receipt = memory.purge(item.id for item in memory.trash())
    assert receipt.verified, receipt.notes


@pytest.mark.parametrize(
    ("phrase", "text", "left"),
    [
        ("Ann Müller", "ask ANN MÜLLER, or ann\n  müller", "ask [erased], or [erased]"),
        ("acme", "acmeCorp and the mac menu", "[erased]Corp and the mac menu"),
        ("acme", "the mac menu of ac%6De, and more", "the mac menu of [erased], and more"),
        ("Ann Müller", "to=Ann+M%C3%BCller&x=1 'Ann M\\u00fcller'", "to=[erased]&x=1 '[erased]'"),
        ("Ann Müller", "by Ann Mu\u0308ller.", "by [erased]."),
        ("acme", "a \x1b[1mac\x1b[0mme b", "a \x1b[1m[erased] b"),
        ("erase", "do erase it", "do ███ it"),
        ("a.c", "abc a.c", "abc [erased]"),
    ],
)
def test_every_spelling_is_replaced_and_nothing_else(phrase, text, left):
    assert Phrase(phrase).erased_from(text) == left


@given(st.lists(st.sampled_from(["ab", "AB", "a", "b", "%61", "\\x62", " ", "\n> ", "**", "é", "[", "&#97;"])))
def test_no_spelling_is_left(pieces):
    phrase = Phrase("ab")
    erased = phrase.erased_from("start " + "".join(pieces))
    assert not phrase.is_in(erased)
    assert erased.startswith("start")


def test_messages_keep_their_place_and_a_new_import_brings_nothing_back(client, store, memory):
    session = take_in(client, memory, STORY)
    replace(memory)
    assert said(memory, session) == REPLACED
    assert memory.sessions()[0].title.startswith("[erased] cannot log in")
    assert len(memory.summaries()) == 1
    assert memory.containing(WORD) == []
    assert len(memory.trash()) == 3

    purge(memory)
    shutil.copy(client.path(session), client.root / "copy.jsonl")
    memory.import_paths([client.config, client.root / "copy.jsonl"])
    assert memory.maintain() == []
    assert said(memory, session) == REPLACED
    assert len(memory.search("persimmon kind:prompt")) == 1
    assert planted.TAIL.encode() not in client.stored_bytes().lower()


def test_the_indexes_of_hashes_and_the_vectors_follow(client, store, memory, embeddings):
    write = tool("Write", {"file_path": f"{SHOP}/{WORD}.py", "content": f"customer_name_for_login = '{WORD}'\n"})
    take_in(client, memory, [*STORY, *write])
    originals = json.dumps([memory.browser.find(item.id).key for item in memory.containing(WORD)])
    hashes = "SELECT term FROM stretch_terms UNION SELECT added FROM edits UNION SELECT name FROM edits"
    before = set(store.db.column(hashes))
    replace(memory)
    purge(memory)
    assert memory.maintain() == []

    with Memory.open(client.root / "never") as never:
        text = client.path(memory.sessions()[0].session_id).read_text()
        (client.root / "clean.jsonl").write_text(Phrase(WORD).erased_from(text))
        never.import_paths(client.root / "clean.jsonl")
        never.maintain()
        assert set(store.db.column(hashes)) == set(never._store.db.column(hashes)) != before
        assert store.db.value("SELECT count(*) FROM vectors") == never._store.db.value("SELECT count(*) FROM vectors")
    assert not store.db.column("SELECT 1 FROM chunks WHERE record IN (SELECT value FROM json_each(?))", originals)


def test_what_a_hook_saw_does_not_return_with_its_transcript(client, memory):
    session = new_id()
    send(client, "UserPromptSubmit", session, prompt=f"{WORD} cannot log in")
    replace(memory)
    purge(memory)
    client.transcript(user(f"{WORD} cannot log in") + assistant("Looking."), session=session, at=days_ago(0))
    memory.import_paths([client.config])
    assert said(memory, session) == [("prompt", "[erased] cannot log in"), ("reply", "Looking.")]


def test_undo_puts_all_back_and_it_can_be_done_again(client, store, memory):
    session = take_in(client, memory, [*STORY, *user(f"We use PostgreSQL because {WORD} asked for it.")])
    memory.remember(f"{WORD} pays yearly", project=SHOP)
    before = snapshot(store), memory.facts(status="all"), [each.text for each in memory.summaries()]
    for _ in range(2):
        replace(memory)
        assert said(memory, session)[:4] == REPLACED
        memory.undo()
        assert memory.maintain() == []
        assert (snapshot(store), memory.facts(status="all"), [each.text for each in memory.summaries()]) == before
        assert memory.trash() == []


def test_restoring_an_original_drops_its_copy_even_after_a_second_phrase(client, memory):
    session = take_in(client, memory, STORY)
    before = said(memory, session)
    [original] = [item.id for item in replace(memory) if item.kind == "prompt"]
    replace(memory, "persimmon")
    assert said(memory, session)[0] == ("prompt", "[erased] cannot log in since the [erased] upgrade")
    memory.restore(original)
    assert said(memory, session) == [before[0], *REPLACED[1:]]


def test_facts_keep_their_standing(client, store, memory):
    take_in(client, memory, [*user(f"We use PostgreSQL because {WORD} asked for it."), *STORY])
    [stated] = memory.facts()
    prompt = memory.search("persimmon kind:prompt")[0].id
    options = {"actor": "agent", "origin": "distilled", "event_id": prompt, "quote": "since the persimmon upgrade"}
    learnt = claim(store, "The persimmon upgrade broke old clients", SHOP, **options)
    memory.approve(learnt.id)
    pinned = memory.remember(f"{WORD} pays yearly", project=SHOP)
    memory.pin(pinned.id)
    memory.exclude(pinned.id)
    memory.record_lesson(f"Seed {WORD} first", project=SHOP, kind="solution", error=f"no {WORD}")

    replace(memory)
    purge(memory)
    assert memory.maintain() == []
    facts = {fact.id: fact for fact in memory.facts()}
    assert [each.quote for each in facts.pop(stated.id).evidence] == [
        "We use PostgreSQL because [erased] asked for it."
    ]
    assert facts.pop(learnt.id).evidence[0].event_id == memory.search("persimmon kind:prompt")[0].id
    assert [(fact.text, fact.pinned) for fact in facts.values()] == [("[erased] pays yearly", True)]
    assert "pays yearly" not in memory.context(project=SHOP)
    assert [lesson.statement for lesson in memory.lessons()] == ["Seed [erased] first"]


def test_a_word_planted_through_every_feature_leaves_no_byte_and_loses_no_message(client, store, memory):
    planted.plant_in_sessions(client, memory)
    planted.plant_in_commits(client, memory)
    planted.plant_in_what_is_derived(store, memory)
    planted.plant_in_error_messages(store)
    planted.plant_in_files(client, memory)
    memory.containing(WORD)
    before = memory.stats()
    replace(memory, project=None)
    assert memory.containing(WORD) == []
    purge(memory)
    assert memory.maintain() == []
    assert planted.columns_holding(store) == set()
    assert planted.TAIL.encode() not in client.stored_bytes().lower()
    assert memory.stats() == before


def test_another_machine_follows(client, memory):
    session = take_in(client, memory, STORY)
    export = client.root / "export.jsonl"
    stale = client.root / "stale.jsonl"
    with Memory.open(client.root / "other") as other:
        other.import_paths([client.config])
        before = said(other, session)
        replace(memory)
        memory.export(export)
        other.import_paths(export)
        assert said(other, session) == REPLACED

        other.export(stale)
        memory.undo()
        memory.import_paths(stale)
        memory.export(export)
        other.import_paths(export)
        assert said(memory, session) == said(other, session) == before


def test_other_projects_are_counted_and_left_alone(client, memory):
    here = take_in(client, memory, STORY)
    there = take_in(client, memory, user(f"write about {WORD}"), BLOG)
    clean = client.transcript(user("tidy the page"), at=days_ago(3))
    memory.import_paths([client.config])
    history = client.config / "history.jsonl"
    history.write_text(json.dumps({"display": WORD.upper()}))
    found = memory.browser.survey(WORD, SHOP)
    assert [(each.project, each.kinds, each.sessions) for each in found.holders] == [
        (SHOP, {"prompt": 1, "tool": 1, "reply": 1}, 1),
        (BLOG, {"prompt": 1}, 1),
    ]
    assert set(found.files) == {str(history), str(client.path(here)), str(client.path(there, BLOG))}
    assert str(client.path(clean)) not in found.files
    replace(memory)
    assert said(memory, there) == [("prompt", f"write about {WORD}")]


def test_the_command_shows_first_and_needs_a_text(client, memory):
    session = take_in(client, memory, STORY)
    shown = client.run("forget", WORD, "--in-place", "--project", SHOP).stderr
    assert "would be replaced in 1 prompt, 1 reply, 1 tool call" in shown
    assert str(client.path(session)) in shown
    assert memory.trash() == []
    client.run("forget", "--in-place", "--since", "2020-01-01", "--yes", status=1)
    with pytest.raises(InvalidInputError):
        memory.forget([memory.sessions()[0].id], in_place=True)
    client.run("forget", WORD, "--in-place", "--project", SHOP, "--yes")
    assert said(memory, session) == REPLACED
