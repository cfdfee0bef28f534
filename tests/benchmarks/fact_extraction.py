"""Facts from real prompts: recall, cost, and how the resolver scales.

python -m tests.benchmarks.fact_extraction ../shared/data
"""

import json
import sys
import time
from pathlib import Path

from hindbrain_store.database.store import Store, no_progress
from hindbrain_store.english.stack import Statement
from hindbrain_store.facts.extraction import extract
from hindbrain_store.facts.resolver import replay_pending
from hindbrain_store.facts.statements import record_statement
from hindbrain_store.memory import Memory
from hindbrain_store.transfer.importing import import_paths
from tests.benchmarks.common import sandbox


def cpu_seconds(action):
    started = time.process_time()
    action()
    return time.process_time() - started


def real_prompts(store, data):
    importing = cpu_seconds(lambda: import_paths(store, [data / "public" / "projects"], "/", no_progress))
    extracting = cpu_seconds(lambda: [step(store, no_progress) for step in (extract, replay_pending)])
    idle = cpu_seconds(lambda: [step(store, no_progress) for step in (extract, replay_pending)])
    print(f"CPU: import {importing:.2f} s, extraction {extracting:.2f} s, with nothing to do {idle * 1000:.0f} ms")
    facts = Memory(store).facts(status="all")
    for fact in facts:
        print(f"  {fact.status:10} {fact.text[:120]}")
    prompts = dict(store.db.rows("SELECT id, text FROM records JOIN texts ON record = key WHERE kind = 'prompt'"))
    labels = json.loads((data / "scenarios" / "durable-prompts.json").read_text())
    starts = [" ".join(label["prompt_start"].split()) for label in labels]

    def durable(ids):
        return sum(any(" ".join(prompts[each].split()).startswith(start) for each in ids) for start in starts)

    flagged = {each.event_id for fact in facts for each in fact.evidence} & prompts.keys()
    print(f"Rules: {len(flagged)} prompts flagged, {durable(flagged)} of {len(starts)} durable ones found")


def scaling(store):
    def add(numbers):
        with store.db.transaction():
            for number in map(str, numbers):
                rule = Statement(text=number, quote=number, predicate="rule", topic=number, object=number, value=number)
                record_statement(store, rule, store.project_key("/shop"), 0, source=number)
        replay_pending(store, no_progress)

    for start, size in ((0, 100), (200, 10_000)):
        add(range(start, size))
        spent = cpu_seconds(lambda size=size: add(range(size, size + 100)))
        print(f"Resolving one more fact among {size:,}: {spent * 10:.2f} ms")


if __name__ == "__main__":
    with sandbox() as root:
        with Store(str(root / "real")) as opened:
            real_prompts(Memory(opened)._store, Path(sys.argv[1]).resolve())
        with Store(str(root / "large")) as opened:
            scaling(Memory(opened)._store)
