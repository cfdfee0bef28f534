import sys
import time

import pytest

from hindbrain_store.learning.asking import invented
from hindbrain_store.learning.spending import model_use
from hindbrain_store.memory import Memory
from tests.histories import ChatServer, roots, small_sessions, summarising, take_in

WORDING = "Goal: a report for the admin pages\nOutcome: it is in"


@pytest.fixture
def leaf(memory, client):
    small_sessions(client, 1)
    take_in(memory, client)
    return memory.summaries()[0]


def test_no_model_is_called_unless_one_is_on(store, memory, client):
    with ChatServer(store, summarising(WORDING)) as server:
        store.settings.model_backend = "off"
        small_sessions(client, 1)
        take_in(memory, client)
        memory.draft_rewrite(memory.summaries()[0].id)
    assert server.requests == []


def test_each_depth_has_its_own_prompt_and_each_summary_is_paid_for_once(store, memory, client, monkeypatch):
    small_sessions(client, 32)
    monkeypatch.setenv("MY_KEY", "dummy")
    store.settings.model_key_variable = "MY_KEY"
    with ChatServer(store, summarising(WORDING)) as server:
        take_in(memory, client)
        memory.maintain()
    assert {(each.author, each.text) for each in memory.summaries()} == {("model", WORDING)}
    prompts = [body["messages"][0]["content"] for body in server.requests if "response_format" not in body]
    assert (len(prompts), len(set(prompts)), set(server.keys)) == (37, 3, {"Bearer dummy"})
    assert model_use(store).tokens_today == 500 * len(server.requests)
    memory.forget(next(each for each in memory.summaries() if not each.depth).sources[:1])
    assert roots(memory)[0].author == "extract"


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("word " * 900, "too long"),
        ("Outcome: committed as 9f8e7d6c", "not in its input"),
        (b'{"choices": [{"message": {"content": null}}]}', "empty"),
        ("", "empty"),
        ("User: add the topic0x report\nAgent: The topic0x report is in.", "repeated"),
    ],
)
def test_a_bad_summary_is_retried_tersely_then_falls_back_and_can_be_repaired(store, memory, leaf, reply, reason):
    with ChatServer(store, summarising(reply)) as server:
        assert reason in memory.maintain()[0]
        assert memory.maintain() == []
        first, second = (body["max_tokens"] for body in server.requests if "response_format" not in body)
        assert second < first and memory.summaries()[0].text == leaf.text
        server.answer = summarising(WORDING)
        assert [(each.kind, reason in each.detail) for each in memory.repair_summaries()] == [("fallback", True)]
    assert memory.summaries()[0].text == WORDING
    memory.undo()
    assert memory.summaries()[0].text == leaf.text


@pytest.mark.parametrize(("status", "message"), [(429, "rate limited"), (401, "key was refused"), (302, "HTTP 302")])
def test_an_unavailable_model_is_reported_and_left_alone_for_a_while(store, memory, leaf, status, message):
    with ChatServer(store, lambda _: status) as server:
        assert message in memory.maintain()[0]
        memory.maintain()
        assert (len(server.requests), memory.summaries()) == (1, [leaf])
        later, server.answer = store.now() + 3_600_000, summarising(WORDING)
        store.now = lambda: later
        assert memory.maintain() == []
    assert memory.summaries()[0].text == WORDING and message in model_use(store).problems[0]


def test_a_timeout_ends_the_run_and_loses_nothing(store, memory, leaf):
    store.settings.model_timeout_seconds = 1
    with ChatServer(store, lambda _: time.sleep(1.3) or WORDING):
        assert "within 1 s" in memory.maintain()[0]
    assert memory.summaries()[0].text == leaf.text


def test_the_daily_cap_is_never_passed_and_work_goes_on_the_next_day(store, memory, client):
    small_sessions(client, 3)
    store.settings.model_daily_tokens = 1500
    with ChatServer(store, summarising(WORDING)):
        take_in(memory, client)
        assert [each.author for each in memory.summaries()] == ["extract", "model", "model", "extract"]
        tomorrow = store.now() + 86_400_000
        store.now = lambda: tomorrow
        memory.maintain()
    assert {each.author for each in memory.summaries()} == {"model"}
    assert (model_use(store).tokens_today, model_use(store).tokens) == (1000, 2000)


def test_what_is_forgotten_while_the_model_writes_does_not_come_back(store, memory, leaf):
    def answer(body):
        if "response_format" not in body:  # It is the summary that is being written.
            with Memory.open(store.home) as other:
                other.forget(leaf.sources[:1])
        return summarising(WORDING)(body)

    with ChatServer(store, answer):
        memory.maintain()
    assert "admin pages" not in memory.summaries()[0].text


def test_names_paths_and_hashes_must_be_in_the_input():
    material = "User: fix src/cart.py with Redis\nCall: git commit → commit 1a2b3c4d5 parse_total"
    assert invented("Fixed `cart.py` and/or src/cart.py, e.g. in Redis (1a2b3c4), via parse_total.", material) == []
    answer = "Moved lib/cart.py to Kafka with `retry` in deadbe3f, see #12, add_tax and art.py."
    assert invented(answer, material) == ["lib/cart.py", "Kafka", "retry", "deadbe3f", "#12", "add_tax", "art.py"]


@pytest.mark.parametrize(
    ("script", "message"), [("import time; time.sleep(60)", "within 1 s"), ("print('unknown option')", "no JSON")]
)
def test_a_command_that_hangs_or_babbles_is_reported(store, memory, leaf, tmp_path, script, message):
    command = tmp_path / "model"
    command.write_text(f"#!{sys.executable}\n{script}\n")
    command.chmod(0o700)
    settings = store.settings
    settings.model_backend, settings.model_command, settings.model_timeout_seconds = "claude", str(command), 1
    assert message in memory.maintain()[0]
    assert memory.summaries()[0].text == leaf.text


def test_the_plural_of_an_acronym_is_no_new_name():
    assert invented("Open the PRs for the APIs", "open a PR") == ["APIs"]
