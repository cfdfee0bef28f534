"""Hooks and transcripts see the same session, and store it once."""

import json
from collections import Counter

import pytest

from hindbrain_hooks.handling import handle
from hindbrain_store.base.times import parse_timestamp
from hindbrain_store.database.store import Store
from hindbrain_store.events import spool
from hindbrain_store.ledger.tombstones import purged_key
from hindbrain_store.memory import Memory
from tests.support import RECORDED, assistant, bash, new_id, ran, said, send, tool, user

TURN = [("prompt", "run the tests"), ("Bash", "3 passed"), ("reply", "They pass.\n\nAll three.")]


def by_hook(client, session):
    send(client, "UserPromptSubmit", session, prompt="run the tests", prompt_id="p1")
    send(client, "PostToolUse", session, **ran("pytest", "3 passed", "toolu_1", prompt_id="p1"))
    send(client, "Stop", session, last_assistant_message="They pass.\nAll three.", prompt_id="p1")


def by_transcript(client, memory, session):
    records = user("run the tests", promptId="p1") + bash("pytest", "3 passed", call_id="toolu_1")
    client.transcript(records + assistant("They pass.", "m1") + assistant("All three.", "m1"), session=session)
    memory.import_paths()


def purge(store, where):
    """The rows that a purge leaves."""
    rows = store.db.rows(
        f"SELECT r.id, alias, s.id, digest FROM records r JOIN sessions s ON s.key = session WHERE {where}"
    )
    for event_id, alias, session_id, digest in rows:
        for key in filter(None, (event_id, alias, purged_key(session_id, digest))):
            store.db.run("INSERT OR IGNORE INTO tombstones (id, state, at) VALUES (?, 'purged', 1)", key)
        store.db.run("DELETE FROM records WHERE id = ?", event_id)


def test_the_transcript_adopts_what_hooks_stored_and_ids_stay(client, memory):
    by_hook(client, session := new_id())
    by_hook(client, session)  # Installed twice.
    ids = [event.id for event in memory.events(session)]
    by_transcript(client, memory, session)
    assert said(memory, session) == TURN
    assert [event.id for event in memory.events(session)] == ids


def test_hooks_that_come_late_add_nothing(client, memory):
    by_transcript(client, memory, session := new_id())
    by_hook(client, session)
    assert said(memory, session) == TURN


def test_the_same_words_in_two_turns_are_two_prompts(client, memory):
    session = new_id()
    for turn in ("p1", "p2"):
        send(client, "UserPromptSubmit", session, prompt="yes", prompt_id=turn)
        client.transcript(user("yes", promptId=turn), session=session)
    memory.maintain()
    assert said(memory, session) == [("prompt", "yes")] * 2


@pytest.mark.parametrize("hooks_first", [True, False])
def test_the_real_clients_payloads_add_nothing_to_its_transcripts(tmp_path, memory, monkeypatch, hooks_first):
    def census(opened):
        return Counter((event.kind, event.form) for found in opened.sessions() for event in opened.events(found.id))

    transcripts = {path.stem: path.read_text() for path in RECORDED.glob("transcripts/*/*/*.jsonl")}
    if not hooks_first:
        memory.import_paths([RECORDED / "transcripts"])
    for path in sorted(RECORDED.glob("payloads/*.json")):
        payload = json.loads(path.read_bytes()) | {"transcript_path": ""}
        lines = map(json.loads, transcripts.get(payload["session_id"], "").splitlines())
        if times := [line["timestamp"] for line in lines if line.get("promptId", "") == payload.get("prompt_id")]:
            monkeypatch.setattr("hindbrain_store.events.spool.system_clock", lambda at=times[0]: parse_timestamp(at))
            handle(str(tmp_path / "store"), payload)
    assert memory.stats().tool_calls > 5
    memory.import_paths([RECORDED / "transcripts"])
    with Memory.open(tmp_path / "alone") as alone:
        alone.import_paths([RECORDED / "transcripts"])
        assert census(memory) == census(alone)


@pytest.mark.parametrize("first", ["hook", "transcript"])
def test_what_was_purged_returns_by_neither_road(client, memory, store, first):
    session = new_id()
    by_hook(client, session) if first == "hook" else by_transcript(client, memory, session)
    purge(store, "kind != 'summary'")
    store.db.run("DELETE FROM sources")
    by_hook(client, session)
    by_transcript(client, memory, session) if first == "hook" else memory.import_paths()
    send(client, "PostToolUse", session, **ran("pytest", "4 passed"))
    assert said(memory, session) == [("Bash", "4 passed")]


def test_a_fork_read_before_its_original_doubles_nothing_that_hooks_stored(client, memory):
    send(client, "UserPromptSubmit", session := new_id(), prompt="go", prompt_id="p1")
    client.transcript(user("go", uuid="u1", promptId="p9", turnPromptId="p1") + user("other way"))
    memory.import_paths()
    client.transcript(user("go", uuid="u1", promptId="p1"), session=session)
    memory.import_paths()
    assert (said(memory, session), memory.stats().prompts) == ([("prompt", "go")], 2)


def test_a_purged_session_does_not_return(client, memory, store):
    by_hook(client, session := new_id())
    store.db.run("INSERT INTO tombstones (id, state, at) SELECT id, 'purged', 1 FROM sessions")
    store.db.run("DELETE FROM records; DELETE FROM sessions")
    by_hook(client, session)
    by_transcript(client, memory, session)
    assert store.db.value("SELECT (SELECT count(*) FROM sessions) + (SELECT count(*) FROM usage)") == 0


def test_a_forgotten_prompt_stays_forgotten_when_the_transcript_brings_it(client, memory):
    by_hook(client, session := new_id())
    memory.forget(ids=[memory.events(session)[0].id])
    by_transcript(client, memory, session)
    assert said(memory, session) == TURN[1:]


def test_a_bad_spool_file_is_set_aside_and_holds_up_no_other(client, memory):
    with Store(str(client.home)) as other, other.db.transaction():
        send(client, "UserPromptSubmit", session := new_id(), prompt="kept \ud800", prompt_id="\ud800")
    [path] = spool.waiting(str(client.home))
    with open(path) as file:
        (client.home / "spool" / f"{10**18}-1.json").write_text(file.read().replace('"kind": "prompt"', '"kind": null'))
    (client.home / "spool" / f"{10**18}-2.json").write_text("{")
    assert memory.maintain() == []
    assert said(memory, session) == [("prompt", "kept ?")]
    assert len(list(client.home.glob("spool/*.unreadable"))) == 2


def test_relevance_ranks_calls_by_what_they_may_teach(client, memory):
    read = {"file_path": "cart.py"}
    records = user("add a footer") + tool("Edit", read) + bash("make", "Exit code 2", failed=True)
    records += tool("Read", read, "x") + tool("Read", read, "x") + tool("Read", {"file_path": "tsconfig.json"}, "x")
    records += tool("Grep", {"pattern": "x"}, "No matches found") + bash("make a", "ok")
    session = client.transcript(records + user("fix this bug") + bash("make b", "ok"))
    memory.import_paths()
    scores = [event.relevance for event in memory.events(session) if event.kind == "tool"]
    edit, failure, first_read, second_read, config, empty_search, plain, focused = scores
    assert 1 >= min(edit, failure, focused) >= 0.7 > plain >= first_read > 0.3 > max(second_read, config, empty_search)
