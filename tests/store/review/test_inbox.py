"""One inbox, whether it is listed or counted."""

import subprocess
import sys

from hindbrain_store.base.ids import FACT, make_id
from hindbrain_store.facts.statements import add_fact
from hindbrain_store.facts.writing import claim
from hindbrain_store.ledger.journal import changing
from hindbrain_store.lessons.records import record_lesson
from hindbrain_store.review.inbox import count_waiting, inbox, inbox_ids
from hindbrain_store.review.proposals import propose
from tests.support import SHOP, user


def test_all_that_waits_is_listed_and_counted_alike(memory):
    store = memory._store
    old = memory.remember("Releases are cut on Fridays", project=SHOP)
    idle = memory.remember("The sky is blue", project=SHOP)
    record_lesson(store, "Clear the cache first", SHOP, kind="solution", actor="agent")
    claim(store, "Releases are cut on Mondays", SHOP, actor="agent", origin="agent", replaces=old.id)
    claim(store, "Another project's claim", "/home/dev/blog", actor="agent", origin="agent")
    propose(store, "REMOVE", "LOW-VALUE", [idle.id], "It says nothing of the project.")

    items = inbox(store, SHOP)

    assert [(kind, text) for _, kind, text in items] == [
        ("proposal", "Remove “The sky is blue”. It says nothing of the project."),
        ("fact", "Releases are cut on Mondays (in place of “Releases are cut on Fridays”)"),
        ("lesson", "Clear the cache first"),
    ]
    assert inbox_ids(store, SHOP) == [item_id for item_id, _, _ in items]
    assert count_waiting(store, SHOP) == (0, 3)
    assert count_waiting(store, None) == (0, 4)

    memory.reject(inbox_ids(store, SHOP))
    assert inbox(store, SHOP) == []
    assert count_waiting(store, SHOP) == (0, 0)


def test_counting_loads_nothing_that_would_slow_a_hook():
    code = "import sys, hindbrain_store.review.inbox; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"dataclasses", "hindbrain_store.models", "hindbrain_store.states"} & set(loaded)


def test_a_conflict_comes_first_and_shows_both_sides(memory, client):
    client.transcript(user("We use pnpm.") + user("We use yarn."))
    memory.import_paths()
    memory.maintain()
    claim(memory._store, "Releases are cut on Mondays", SHOP, actor="agent", origin="agent")

    (_, kind, text), _ = inbox(memory._store, SHOP)

    assert (kind, text) == ("conflict", "Either “We use pnpm” or “We use yarn”")
    assert count_waiting(memory._store, SHOP) == (1, 1)


def suggest(memory, text, *, project=SHOP, origin="agent", kind="", confidence=0.4):
    with changing(memory._store, "hindbrain", "propose") as change:
        key = memory._store.project_key(project) if project else None
        columns = {"status": "proposed", "confidence": confidence}
        return add_fact(change, make_id(FACT, text), text, key, kind=kind, origin=origin, at=change.at, **columns).id


def test_only_the_best_fifteen_suggestions_wait_and_the_next_moves_up(memory):
    store = memory._store
    ranked = [suggest(memory, f"Queue {n} is drained nightly", confidence=0.69 - n / 100) for n in range(17)]
    everywhere = suggest(memory, "Answers are short", project=None, confidence=0.695)
    elsewhere = suggest(memory, "Posts are dated", project="/home/dev/blog", confidence=0.1)

    assert inbox_ids(store, SHOP) == [everywhere, *ranked[:14]]
    assert count_waiting(store, SHOP) == (0, 15)
    assert inbox_ids(store, None) == [everywhere, *ranked[:15], elsewhere]
    assert count_waiting(store, None) == (0, 17)

    memory.reject([everywhere, ranked[0]])
    assert inbox_ids(store, SHOP) == ranked[1:16]


def test_a_learnt_batch_is_listed_whole_and_by_kind(memory):
    store = memory._store
    gotchas = [suggest(memory, f"Port {n} is taken", origin="distilled", kind="gotcha") for n in range(20)]
    other = suggest(memory, "The shop sells tea", origin="distilled", kind="note", confidence=0.69)
    weak = suggest(memory, "Squash before merging", origin="distilled", kind="rule", confidence=0.3)
    strong = suggest(memory, "Sign every tag", origin="distilled", kind="rule", confidence=0.6)
    habit = suggest(memory, "Run the linter", origin="extracted", kind="habit", confidence=0.69)

    listed = inbox_ids(store, SHOP)

    assert listed[:2] == [strong, weak]
    assert set(listed[2:22]) == set(gotchas)
    assert listed[22:] == [other, habit]
    assert inbox(store, SHOP)[-1] == (habit, "habit", "Run the linter")
    assert count_waiting(store, SHOP) == (0, 24)
