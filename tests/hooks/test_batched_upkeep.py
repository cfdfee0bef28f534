"""Most turns start no run of `maintain`, and a run after a turn leaves the embedding model alone."""

import os

import pytest

from hindbrain_hooks import background
from hindbrain_store.memory import maintain_for
from hindbrain_store.search import embedder
from hindbrain_store.search.vectors import vector_backlog
from tests.support import assistant, new_id, send, user


@pytest.fixture
def runs(monkeypatch):
    """The arguments of each process that a hook detaches."""
    started = []
    monkeypatch.setenv("HINDBRAIN_BACKGROUND", "on")
    monkeypatch.setattr(background, "_TRANSCRIPT_LAG_SECONDS", 0)
    monkeypatch.setattr(os, "posix_spawn", lambda program, command, *rest, **options: started.append(command[5:]))
    return started


def turn(client, prompt):
    turn_id = new_id()
    send(client, "UserPromptSubmit", "live", prompt=prompt, prompt_id=turn_id)
    send(client, "Stop", "live", last_assistant_message="Done.", prompt_id=turn_id)


def test_a_run_waits_for_time_a_statement_or_the_sessions_end(client, memory, runs):
    turn(client, "fix the footer")
    turn(client, "and the header")
    assert runs == [["--after-turn"]]
    turn(client, "We always use pnpm in this repo, never npm.")
    assert len(runs) == 2
    memory.maintain()
    turn(client, "and the menu")
    assert len(runs) == 2
    os.utime(client.home / "maintain.started", (1, 1))
    turn(client, "and the logo")
    send(client, "SessionEnd", "live", reason="other")
    assert runs[2:] == [["--after-turn"], []]


def test_another_sessions_start_has_the_waiting_prompts_read(client, memory, runs):
    turn(client, "fix the footer")
    turn(client, "payments go through stripe")
    send(client, "SessionStart", "next", source="startup")
    assert len(runs) == 2
    memory.maintain()
    send(client, "SessionStart", "later", source="startup")
    assert len(runs) == 2


def test_the_model_is_loaded_only_for_enough_new_records(client, embeddings, memory, store):
    session = client.transcript([*user("why is the cart slow"), *assistant("An index is missing.")])
    memory.import_paths()
    embedder.release_model()
    assert maintain_for(memory, 60, after_turn=True) == []
    assert embedder._load.cache_info().currsize == 0
    client.transcript([line for number in range(50) for line in user(f"question {number}")], session=session)
    maintain_for(memory, 60, after_turn=True)
    assert vector_backlog(store) == 0
