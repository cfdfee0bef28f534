"""Model servers as they really behave, on loopback."""

import threading
import time
from email.utils import formatdate

import pytest

from hindbrain_store import HindbrainError, Memory
from hindbrain_store.learning.spending import model_use
from tests.histories import ChatServer, Response, days_ago, small_sessions, summarising, take_in
from tests.support import assistant, user

NOTHING = '{"items": []}'
WORDING = "Goal: a report for the admin pages\nOutcome: it is in"


@pytest.fixture
def unread(memory, client):
    client.transcript(user("add the report to the admin pages") + assistant("It is in."), at=days_ago(3))
    memory.import_paths([client.config])


def completion(content, finish="stop", usage=None, **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish}
    return Response(200, {"choices": [choice], "usage": usage})


def refusal(message, status=400):
    return Response(status, {"error": {"message": message}})


def pass_minutes(store, minutes):
    later = store.now() + minutes * 60_000
    store.now = lambda: later


def test_parameters_that_the_server_refuses_are_given_up(store, memory, unread):
    complaints = {
        "max_tokens": "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
        "temperature": "Unsupported value: 'temperature' does not support 0 with this model.",
        "response_format": "This response_format type is unavailable now",
    }

    def answer(body):
        return next((refusal(words) for name, words in complaints.items() if name in body), NOTHING)

    with ChatServer(store, answer) as server:
        assert memory.learn().batches == 1
    assert set(server.requests[-1]) == {"model", "messages", "max_completion_tokens"}
    assert (model_use(store).tokens, model_use(store).problems) == (500, [])


@pytest.mark.parametrize(
    "overrun",
    [
        completion("<think>Let me see", "length"),
        completion(None, "length", reasoning_content="Let me see"),
        completion("Goal: a rep", "length", {"completion_tokens_details": {"reasoning_tokens": 530}}),
    ],
)
def test_a_model_that_thinks_gets_room_for_it_after_one_overrun(store, memory, client, overrun):
    small_sessions(client, 2)

    def answer(body):
        if body["max_tokens"] < 2000:
            return overrun
        return f"<think>Let me see.</think>\n{summarising(WORDING)(body)}"

    with ChatServer(store, answer) as server:
        take_in(memory, client)
    assert [each.text for each in memory.summaries()] == [WORDING] * 3
    assert sum(body["max_tokens"] < 2000 for body in server.requests) == 1


@pytest.mark.parametrize("window", [2050, 4096])
def test_a_request_that_was_silently_cut_is_not_read(store, memory, client, window):
    turns = [record for step in range(40) for record in user(f"step {step}: " + "tidy the cart, " * 35)]
    client.transcript(turns, at=days_ago(3))
    memory.import_paths([client.config])
    with ChatServer(store, lambda _: completion(NOTHING, usage={"prompt_tokens": window})) as server:
        with pytest.raises(HindbrainError, match="OLLAMA_CONTEXT_LENGTH"):
            memory.learn()
        server.answer = lambda body: completion(NOTHING, usage={"prompt_tokens": len(str(body)) // 5})
        assert memory.learn().sessions == 1


@pytest.mark.parametrize(
    ("failure", "message"),
    [
        (500, "HTTP 500"),
        (400, "HTTP 400"),
        (refusal("max_tokens is too large for the maximum context length"), "too long for the model"),
        (refusal("the key sk-secret ran out", 200), "reported an error"),
        (Response(200, {"error": {"code": 429, "message": "slow down"}}), "rate limited"),
        (completion("Goal: a rep", "error"), "reported an error"),
        (completion("<think>Let me see", "length"), "did not finish"),
        (b"<html>", "check model_url"),
    ],
)
def test_a_failed_call_leaves_both_digest_and_summary_to_do(store, memory, unread, failure, message):
    with ChatServer(store, lambda _: failure) as server:
        [problem] = memory.maintain()
        assert message in problem and "sk-secret" not in problem
        assert (memory.learn(dry_run=True).sessions, memory.summary_problems()) == (1, [])
        server.answer = summarising(WORDING)
        pass_minutes(store, 16)
        assert memory.maintain() == []
    assert (memory.learn(dry_run=True).sessions, memory.summaries()[0].text) == (0, WORDING)


def test_a_failure_that_goes_on_is_tried_less_and_less_often(store, memory, unread):
    with ChatServer(store, lambda _: 500) as server:
        for _ in range(9):
            memory.maintain()
            pass_minutes(store, 16)
    assert len(server.requests) == 4


def test_a_short_retry_after_is_waited_out(store, memory, unread):
    answers = iter([Response(429, retry_after="1"), NOTHING])
    started = time.monotonic()
    with ChatServer(store, lambda _: next(answers)):
        assert memory.learn().batches == 1
    assert time.monotonic() - started >= 1


@pytest.mark.parametrize("as_date", [False, True])
def test_no_call_is_made_during_a_long_retry_after(store, memory, unread, as_date):
    wait = formatdate(time.time() + 3600, usegmt=True) if as_date else "3600"
    with ChatServer(store, lambda _: Response(429, retry_after=wait)) as server:
        assert "60 minutes" in memory.maintain()[0]
        pass_minutes(store, 40)
        memory.maintain()
        with pytest.raises(HindbrainError, match="20 minutes"):
            memory.learn()
        assert len(server.requests) == 1
        server.answer = summarising(WORDING)
        pass_minutes(store, 21)
        assert memory.learn().batches == 1


def test_two_runs_at_once_pay_for_a_batch_once(store, memory, unread, monkeypatch):
    def learn_too():
        with Memory.open(store.home) as other:
            other.learn()

    with ChatServer(store, lambda _: time.sleep(0.5) or NOTHING) as server:
        monkeypatch.setenv("HINDBRAIN_MODEL_BACKEND", "openai")
        monkeypatch.setenv("HINDBRAIN_MODEL_URL", server.url)
        second = threading.Thread(target=learn_too)
        second.start()
        memory.learn()
        second.join()
    assert len(server.requests) == 1
