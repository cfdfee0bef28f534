"""A model reads digests, and what it answers is checked and waits for review."""

import json
import re

import pytest

from hindbrain_store import InvalidInputError, Memory
from hindbrain_store.learning import answers, batches
from hindbrain_store.learning.calls import ModelError
from tests.histories import ChatServer, days_ago
from tests.support import SHOP, assistant, bash, tool, user

SAID = "invoices get rounded half to even around here"
ROUNDING = "Invoices are rounded half to even"
PLAN = "# Retry refunds\n\n## Context\nThe gateway drops refunds under load.\n\n## Steps\n1. Edit the worker\n"
COMMIT = (
    "git commit -m \"$(cat <<'EOF'\nRetry refunds\n\nThey were lost in bursts.\n\nCo-Authored-By: A <a@b.c>\nEOF\n)\""
)


@pytest.fixture
def history(memory, client):
    records = (
        user(f"fix the totals; {SAID}")
        + bash("cat NOTES", "the admin password is rotated by the intern")
        + assistant("The root cause is that floats drift when they are summed.")
        + bash("pytest", "3 passed")
        + assistant("The totals are summed in cents now.")
        + user("now the refunds")
        + tool("ExitPlanMode", {"plan": PLAN}, "approved")
        + bash(COMMIT, "[main 1a2b3c4] Retry refunds")
    )
    session = client.transcript(records, at=days_ago(3))
    memory.import_paths([client.config])
    return session


def line_with(text, words):
    return next(line.split()[0] for line in text.splitlines() if words in line)


def item(request, words=SAID, text=ROUNDING, kind="rule", **fields):
    return {"kind": kind, "text": text, "line": line_with(request, words), "quote": words, **fields}


def submit(memory, *items):
    return memory.submit_answer(json.dumps({"items": items}), project=SHOP)


def later(memory, client, words, days=1):
    client.transcript(user(words) + assistant("Done."), at=days_ago(days))
    memory.import_paths([client.config])
    return memory.next_batch(project=SHOP).text


def test_a_digest_has_turns_causes_plans_and_commits_but_no_tool_output(memory, history):
    digest = memory.next_batch(project=SHOP).text.partition("## Session of")[2]
    assert [line.partition(" ")[2] for line in digest.splitlines()[1:]] == [
        f"owner: fix the totals; {SAID}",
        "agent: The root cause is that floats drift when they are summed.",
        "agent: The totals are summed in cents now.",
        "owner: now the refunds",
        "accepted plan: Retry refunds … The gateway drops refunds under load.",
        "commit: Retry refunds They were lost in bursts.",
    ]


def test_scripts_the_trash_and_other_projects_are_not_in_a_digest(memory, client):
    client.transcript(user("write a commit message", entrypoint="sdk-cli"), at=days_ago(2))
    client.transcript(user("this is about the blog"), "/home/dev/blog", at=days_ago(2))
    trashed = client.transcript(user("this is forgotten"), at=days_ago(2))
    memory.import_paths([client.config])
    memory.forget([trashed])
    assert memory.next_batch(project=SHOP) is None


def test_an_answer_waits_for_review_with_its_event_and_its_batch_is_read(memory, history):
    request = memory.next_batch(project=SHOP)
    assert memory.next_batch(project=SHOP) == request
    reason = item(request.text, "drops refunds under load", "Refunds are retried: the gateway drops them", "decision")
    result = submit(memory, item(request.text), reason)
    assert (result.accepted, result.refused, memory.facts()) == (2, [], [])
    waiting = {fact.kind: fact.evidence[0] for fact in memory.facts(status="proposed")}
    assert (waiting["rule"].quote, waiting["rule"].speaker, waiting["rule"].session_id) == (SAID, "user", history)
    assert waiting["decision"].speaker == "assistant"
    assert "## Session" not in memory.next_batch(project=SHOP).text, "what is left is the audit"
    submit(memory)
    assert memory.next_batch(project=SHOP) is None


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"quote": "we only deploy on weekdays"}, "quote is not in the line"),
        ({"line": "e000000"}, "cites no line"),
        ({"text": "Rounding lives in billing/round.py"}, "not in the batch"),
        ({"text": "Staging is wiped every night before dawn"}, "little to do"),
        ({"text": "rounded " * 60}, "300 characters"),
        ({"text": f"{ROUNDING}\0"}, "control characters"),
        ({"kind": ["rule"]}, "its kind"),
        ({"replaces": ["f000000"]}, "not held"),
    ],
)
def test_an_item_that_fails_a_check_is_refused_and_the_batch_stays_unread(memory, history, change, reason):
    request = memory.next_batch(project=SHOP)
    result = submit(memory, item(request.text) | change)
    assert (result.accepted, len(result.refused)) == (0, 1)
    assert result.refused[0].startswith("item 1: ") and reason in result.refused[0]
    assert memory.next_batch(project=SHOP) == request


def test_a_rule_needs_the_owners_quote_and_a_tools_output_cannot_be_quoted(memory, history):
    text = memory.next_batch(project=SHOP).text
    agents = item(text, "totals are summed in cents", "Totals are summed in cents")
    printed = item(text, "They were lost", "Refunds were lost in bursts", "gotcha") | {"quote": "main 1a2b3c4 Retry"}
    first, second = submit(memory, agents, printed).refused
    assert "owner's own words" in first and "quote is not in the line" in second


def test_a_malformed_answer_is_refused_line_by_line(memory, history):
    text = memory.next_batch(project=SHOP).text
    with pytest.raises(InvalidInputError, match="not JSON"):
        memory.submit_answer("I could not do that.", project=SHOP)
    broken = f'```json\n{{"items": [\n{{"kind": "rule", "text": "cut\n{json.dumps(item(text))},\n'
    result = memory.submit_answer(broken, project=SHOP)
    assert (result.accepted, result.refused) == (1, ["line 3: it is not a JSON object"])


def test_a_reversal_makes_a_chain_and_a_refinement_takes_the_place_of_the_suggestion(memory, client, history):
    submit(memory, item(memory.next_batch(project=SHOP).text))
    text = later(memory, client, "credit notes get rounded half to even too", 2)
    both = "Invoices and credit notes are rounded half to even"
    submit(memory, item(text, "credit notes get rounded", both, replaces=[line_with(text, ROUNDING)]))
    [refined] = memory.facts(status="all")
    assert (refined.text, len(refined.evidence)) == (both, 2)

    text = later(memory, client, "finance wants them rounded down instead")
    down = "Invoices and credit notes are rounded down, for finance"
    submit(memory, item(text, "wants them rounded down", down, replaces=[line_with(text, both)], reversal=True))
    assert [(fact.text, fact.status) for fact in memory.chain(refined.id)] == [(both, "superseded"), (down, "proposed")]


def test_what_was_accepted_holds_until_its_successor_is(memory, client, history):
    submit(memory, item(memory.next_batch(project=SHOP).text))
    memory.approve([fact.id for fact in memory.facts(status="proposed")])
    text = later(memory, client, "finance wants invoices rounded down instead")
    down = "Invoices are rounded down"
    submit(memory, item(text, "invoices rounded down", down, replaces=[line_with(text, ROUNDING)], reversal=True))
    assert [fact.text for fact in memory.facts()] == [ROUNDING]
    memory.approve([fact.id for fact in memory.facts(status="proposed")])
    assert [fact.text for fact in memory.facts()] == [down]


def test_a_full_memory_drops_what_is_worth_least(memory, history, monkeypatch):
    monkeypatch.setattr(answers, "MOST_LEARNT", 2)
    text = memory.next_batch(project=SHOP).text
    worths = {"a": 2, "b": 4, "c": 5, "d": 1}
    result = submit(memory, *(item(text, text=f"{ROUNDING} ({name})", worth=worth) for name, worth in worths.items()))
    assert "worth more" in result.refused[0]
    assert sorted(fact.text[-2] for fact in memory.facts(status="all")) == ["b", "c"]


def test_what_was_rejected_or_forgotten_does_not_return(memory, client, history):
    submit(memory, item(memory.next_batch(project=SHOP).text))
    memory.reject([fact.id for fact in memory.facts(status="proposed")])
    text = later(memory, client, f"again, {SAID}")
    assert f"turned these down\n{ROUNDING}" in text
    assert "turned down" in submit(memory, item(text)).refused[0]


def test_a_learnt_fact_goes_with_its_source(memory, history):
    submit(memory, item(memory.next_batch(project=SHOP).text))
    memory.purge([each.id for each in memory.forget([history])])
    assert memory.facts(status="all") == []


def test_an_audit_whose_findings_are_all_refused_is_not_asked_for_again(memory):
    for text in ("Releases go out monthly", "The build is red"):
        memory.remember(text, project=SHOP)
    memory.next_batch(project=SHOP)
    assert submit(memory, {"kind": "retire", "facts": ["f000000"], "finding": "LOW-VALUE"}).refused
    assert memory.next_batch(project=SHOP) is None


def test_audit_findings_become_proposals(memory):
    texts = ("Releases go out on the first of the month", "We ship whenever main is green", "The build is red")
    old, new, red = (memory.remember(text, project=SHOP, at=days_ago(9 - n)).id for n, text in enumerate(texts))
    memory.next_batch(project=SHOP)
    result = submit(
        memory,
        {"kind": "retire", "facts": [old], "finding": "SUPERSEDED", "kept": new, "reason": "It is continuous now."},
        {"kind": "retire", "facts": [new], "finding": "REDUNDANT", "kept": new, "reason": "It repeats itself."},
        {"kind": "retire", "facts": [red], "finding": "LOW-VALUE", "reason": "It was fixed in ci/build.yml."},
    )
    assert (result.accepted, len(result.refused), len(memory.facts())) == (2, 1, 3)
    assert [(each.targets, each.kept, each.reason) for each in memory.proposals()] == [
        ([old], new, "The language model says: It is continuous now."),
        ([red], None, "The language model suggests it."),
    ]


def learning(*kinds):
    """A model that learns the rounding rule, from the owner's words or from the agent's."""

    def answer(body):
        text = body["messages"][1]["content"]
        if "response_format" not in body:
            return "Outcome: it was fixed"
        offers = {"rule": (SAID, ROUNDING), "gotcha": ("floats drift when they are summed", "Summed floats drift")}
        return json.dumps(
            {"items": [item(text, *offers[kind], kind) for kind in kinds if f" {offers[kind][0]}" in text]}
        )

    return answer


def test_the_cost_is_known_beforehand_and_long_histories_come_in_batches(store, memory, client, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_TOKENS", 60)
    turns = [record for step in range(9) for record in user(f"tidy the cart, step {step}") + assistant("It is tidy.")]
    client.transcript(turns, at=days_ago(3))
    memory.import_paths([client.config])
    with ChatServer(store, learning()) as server:
        cost = memory.learn(project=SHOP, dry_run=True)
        assert (cost.sessions, cost.batches, server.requests) == (1, 4, [])
        assert memory.learn(project=SHOP).batches == 3
    steps = [re.findall(r"step (\d)", body["messages"][1]["content"]) for body in server.requests]
    assert "".join(map("".join, steps)) == "012345678"
    assert memory.learn(project=SHOP, dry_run=True).batches == 0


@pytest.mark.parametrize("failure", [500, 429, "no JSON here", b"<html>", b'{"error": {"message": "overloaded"}}'])
def test_a_failed_call_marks_nothing_as_read(store, memory, history, failure):
    with ChatServer(store, lambda _: failure) as server:
        with pytest.raises(ModelError):
            memory.learn(project=SHOP)
        server.answer = learning("rule")
        assert memory.learn(project=SHOP).accepted == 1


def test_the_daily_cap_stops_a_run_and_the_next_day_goes_on(store, memory, history):
    store.settings.model_daily_tokens = 1000
    with ChatServer(store, learning("rule")):
        assert "today's 1,000" in memory.learn(project=SHOP).stopped
        store.settings.model_daily_tokens = 100_000
        assert memory.learn(project=SHOP).accepted == 1


def test_once_on_it_keeps_up_and_only_the_owners_words_can_be_believed_at_once(store, memory, history):
    store.settings.believe_learnt = True
    with ChatServer(store, learning("rule", "gotcha")):
        assert memory.maintain() == []
    learnt = {fact.kind: fact.status for fact in memory.facts(status="all") if fact.origin == "distilled"}
    assert learnt == {"rule": "active", "gotcha": "proposed"}


def test_a_submitted_answer_is_never_believed_at_once(store, memory, history):
    store.settings.believe_learnt = True
    submit(memory, item(memory.next_batch(project=SHOP).text))
    assert memory.facts() == []


def test_what_is_forgotten_while_the_model_reads_is_not_learnt(store, memory, history):
    def answer(body):
        with Memory.open(store.home) as other:
            other.forget([each.id for each in other.containing(SAID)])
        return learning("rule")(body)

    with ChatServer(store, answer):
        assert memory.learn(project=SHOP).accepted == 0
