"""Facts from real prompts: recall, cost, an embedding classifier for comparison, and how the resolver scales.

python -m tests.benchmarks.fact_extraction ../shared/data
"""

import json
import sys
import time
from pathlib import Path

import numpy as np

from hindbrain_store.database.store import Store, no_progress
from hindbrain_store.english.clauses import sentences
from hindbrain_store.english.stack import Statement
from hindbrain_store.facts.extraction import extract
from hindbrain_store.facts.resolver import replay_pending
from hindbrain_store.facts.statements import record_statement
from hindbrain_store.memory import Memory
from hindbrain_store.search.embedder import ready_embedder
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
    if embedder := ready_embedder(store.settings):
        weights = classifier(embedder, data)
        scores = {
            prompt: (embedder.embed(said) @ weights).max()
            for prompt, text in prompts.items()
            if (said := list(sentences(text))[:20])
        }
        best = sorted(scores, key=scores.get, reverse=True)
        print(f"Embedder: {len(flagged)} flagged, {durable(best[: len(flagged)])} found")
        added = [prompt for prompt in best if prompt not in flagged][:20]
        print(f"Rules and the embedder's next 20: {durable([*flagged, *added])} found")


def classifier(embedder, data):
    """Ridge regression on the scenarios' sentences. One is positive if it holds a value that should be found."""
    said, labels = [], []
    for case in map(json.loads, (data / "scenarios" / "facts.jsonl").read_text().splitlines()):
        values = [word for words in case["current"] + case.get("superseded", []) for word in words]
        for turn in (turn for turns in case["sessions"] for turn in turns if turn["role"] == "user"):
            for sentence in sentences(turn["text"]):
                said.append(sentence)
                labels.append(1 if any(value in sentence.lower() for value in values) else -1)
    vectors = embedder.embed(said)
    return np.linalg.solve(vectors.T @ vectors + np.eye(vectors.shape[1]), vectors.T @ np.array(labels))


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
    with sandbox(embeddings=True) as root:
        with Store(str(root / "real")) as opened:
            real_prompts(opened, Path(sys.argv[1]).resolve())
        with Store(str(root / "large")) as opened:
            scaling(opened)
