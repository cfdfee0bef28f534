"""A secret that a session has shown is redacted when it comes again. Every value is invented."""

import pytest

from hindbrain_store.privacy.known_secrets import find_traced, traces_of
from tests.support import assistant, bash, new_id, ran, said, send, user

SECRET = "Heron&reed_42"
TOLD = f"the password is {SECRET} for now"


def is_stored(client, memory):
    assert memory.maintain() == []
    return SECRET.encode() in client.stored_bytes()


@pytest.mark.parametrize("repeat", ["./login §", "login -p§", "x=§;y", "'§'", "a\\n§.", "\x1b[1m§\x1b[0m"])
def test_by_hook(client, memory, repeat):
    session = new_id()
    repeat = repeat.replace("§", SECRET)
    send(client, "UserPromptSubmit", session, prompt=TOLD, prompt_id="p1")
    send(client, "PostToolUse", session, **ran(repeat, repeat, "toolu_1", prompt_id="p1"))
    send(client, "Stop", session, last_assistant_message=repeat, prompt_id="p1")
    assert not is_stored(client, memory)
    assert len(said(memory, session)) == 3


@pytest.mark.parametrize("first", [TOLD, f"log in <private>{TOLD}</private>", f"<private> {TOLD}"])
def test_by_import_even_when_first_said_in_private(client, memory, first):
    client.transcript(user(first) + user("go on") + bash(f"./login {SECRET}", "in") + assistant(f"Used {SECRET}."))
    memory.import_paths()
    assert not is_stored(client, memory)


def test_when_a_calls_input_gives_away_its_output(client, memory):
    send(client, "PostToolUse", new_id(), **ran(f"DB_PASSWORD='{SECRET}' ./show", f"got {SECRET}", "toolu_1"))
    assert not is_stored(client, memory)


def test_by_an_import_that_resumes_and_in_a_subagent(client, memory):
    session = client.transcript(user(TOLD))
    memory.import_paths()
    client.transcript(assistant(f"Used {SECRET}."), session=session)
    subagent = client.path(session).with_suffix("") / "subagents" / "agent-a1.jsonl"
    subagent.parent.mkdir(parents=True)
    subagent.write_text("".join(client.lines(user(f"try {SECRET}") + bash(f"./login {SECRET}", "in"), session)))
    assert not is_stored(client, memory)
    assert ("reply", "Used [REDACTED:SECRET].") in said(memory, session)
    assert b"./login [REDACTED:SECRET]" in client.stored_bytes()


def test_a_password_that_is_a_word_stays_elsewhere(client, memory):
    session = client.transcript(user("DB_PASSWORD=postgres") + assistant("Start postgres."))
    memory.import_paths()
    assert said(memory, session) == [("prompt", "DB_PASSWORD=[REDACTED:PASSWORD]"), ("reply", "Start postgres.")]


def test_what_is_kept_cannot_confirm_a_guess():
    traces = frozenset(traces_of("Heron000042", [(0, 11, "PASSWORD")], "salt"))
    guesses = " ".join(f"Heron{number:06}" for number in range(300_000))
    fitting = [guesses[start:end] for start, end, _ in find_traced(guesses, traces, "salt")]
    assert "Heron000042" in fitting
    assert 1 < len(fitting) < 20


def test_purging_a_session_erases_the_traces_of_its_secrets(memory, client):
    session = client.transcript(user("the token is gbx_live_9f8e7d6c5b4a") + assistant("Noted."))
    memory.import_paths([client.config])
    [marks] = (client.home / "private").iterdir()
    assert "secret" in marks.read_text()
    memory.purge([item.id for item in memory.forget([session])])
    assert marks.read_text() == ""
