import json
import sys
import time

import pytest

from hindbrain_store.learning.asking import invented
from hindbrain_store.learning.spending import model_use
from hindbrain_store.memory import Memory
from tests.histories import ChatServer, days_ago, roots, small_sessions, summarising, take_in
from tests.support import SHOP, assistant, bash, user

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
        (b"<html>", "malformed"),
        (b'{"choices": [{"message": {"content": null}}]}', "malformed"),
        ("", "empty"),
        ("User: add the topic0x report\nAgent: The topic0x report is in.", "repeated"),
        (400, "HTTP 400"),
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
    small_sessions(client, 4)
    store.settings.model_daily_tokens = 1500
    with ChatServer(store, summarising(WORDING)):
        take_in(memory, client)
        assert [each.author for each in memory.summaries()] == ["model", "model", "extract", "extract"]
        tomorrow = store.now() + 86_400_000
        store.now = lambda: tomorrow
        memory.maintain()
    assert {each.author for each in memory.summaries()} == {"model"}
    assert (model_use(store).tokens_today, model_use(store).tokens) == (1000, 2000)


def test_what_is_forgotten_while_the_model_writes_does_not_come_back(store, memory, leaf):
    def answer(body):
        with Memory.open(store.home) as other:
            other.forget(leaf.sources[:1])
        return summarising(WORDING)(body)

    with ChatServer(store, answer):
        memory.maintain()
    assert "admin pages" not in memory.summaries()[0].text


def test_a_distilled_fact_needs_a_real_quote_and_is_only_proposed(store, memory, client):
    said = "invoices get rounded half to even around here"
    calls = bash("cat NOTES", "the admin password is rotated by the intern")
    client.transcript(user(f"fix the totals; {said}") + calls + assistant("Fixed."), at=days_ago(1))
    facts = [
        {"text": "Invoices are rounded half to even", "kind": "convention", "quote": said},
        {"text": "Rounding lives in billing/round.py", "kind": "stack", "quote": said},
        {"text": "Deploys are on weekdays", "kind": "convention", "quote": "we only deploy on weekdays"},
        {"text": "The intern rotates it", "kind": [], "quote": "the admin password is rotated by the intern"},
        "nonsense",
    ]
    with ChatServer(store, lambda body: json.dumps({"facts": facts}) if "response_format" in body else "It was fixed."):
        take_in(memory, client)
    [fact] = [fact for fact in memory.facts(project=SHOP, status="all") if fact.origin == "distilled"]
    assert (fact.text, fact.status) == (facts[0]["text"], "proposed") and said in fact.evidence[0].quote


def test_the_models_audit_findings_are_checked_and_wait_for_a_person(store, memory):
    texts = ("Releases go out on the first of the month", "We ship whenever main is green", "The build is red")
    old, new, passing = (memory.remember(text, project=SHOP, at=days_ago(9 - n)) for n, text in enumerate(texts))
    findings = [
        {"fact": 1, "finding": "SUPERSEDED", "kept": 2, "reason": "Shipping is now continuous."},
        {"fact": 2, "finding": "REDUNDANT", "kept": 2, "reason": "It repeats itself."},
        {"fact": 3, "finding": "LOW-VALUE", "kept": 0, "reason": "It was fixed in ci/build.yml."},
        {"fact": 9, "finding": "LOW-VALUE", "kept": 0, "reason": "There is no such fact."},
    ]
    with ChatServer(store, lambda _: json.dumps({"findings": findings})) as server:
        assert memory.maintain() == memory.maintain() == []
    [proposal] = [each for each in memory.proposals() if each.reason.startswith("The model")]
    assert (proposal.targets, proposal.kept, len(server.requests)) == ([old.id], new.id, 1)
    assert {fact.id for fact in memory.facts()} == {old.id, new.id, passing.id}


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
