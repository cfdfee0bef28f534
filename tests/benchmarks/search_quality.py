"""Search quality beside plain FTS5, on LoCoMo and on real transcripts.

python -m tests.benchmarks.search_quality DATA [WORK]

DATA holds locomo/first-five.json, public/projects and scenarios/queries.jsonl. Stores built in WORK are used again.
"""

import json
import re
import sys
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path
from statistics import mean

from hindbrain_store.database.store import Store
from hindbrain_store.memory import Memory
from hindbrain_store.search.searching import search
from tests.benchmarks.common import PlainIndex, sandbox
from tests.support import Client, assistant, user


def conversation_turns(sample):
    talk = sample["conversation"]
    for name in filter(re.compile(r"session_\d+").fullmatch, talk):
        records = []
        for turn in talk[name]:
            photo = f" [shares {turn['blip_caption']}]" if turn.get("blip_caption") else ""
            speak = user if turn["speaker"] == talk["speaker_a"] else assistant
            records += speak(
                f"{turn['speaker']}: {turn['text']}{photo}", uuid=f"{sample['sample_id']}/{turn['dia_id']}"
            )
        yield records, datetime.strptime(talk[f"{name}_date_time"], "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)


def filled(home, write):
    store = Store(str(home / "store"))
    if not Memory(store).sessions(limit=1):
        Memory(store).import_paths([write()])
    Memory(store).maintain()
    return store


def engines(store):
    def ours(semantic):
        def find(query, project, kinds, limit):
            hits = search(store, query, project, kinds, limit, semantic=semantic).hits
            return [(hit.source_id, hit.session_id) for hit in hits]

        return find

    return {"plain FTS5": PlainIndex(store).find, "words": ours(False), "words and vectors": ours(True)}


def locomo(data, work):
    samples, client = json.loads((data / "locomo" / "first-five.json").read_bytes()), Client(work / "locomo")

    def write():
        for sample in samples:
            for records, at in conversation_turns(sample):
                client.transcript(records, f"/talks/{sample['sample_id']}", at=at)
        return client.config / "projects"

    store, figures = filled(client.root, write), {}
    known = set(store.db.column("SELECT source_id FROM records"))
    for name, find in engines(store).items():
        turns, sessions = [], []
        for sample in samples:
            for item in sample["qa"]:
                labels = re.findall(r"D:?(\d+):(\d+)", " ".join(item.get("evidence", [])))
                wanted = {f"{sample['sample_id']}/D{int(a)}:{int(b)}" for a, b in labels} & known
                if wanted and item["category"] < 5:
                    hits = find(item["question"], f"/talks/{sample['sample_id']}", ["prompt", "reply"], 100)
                    found, right = [turn for turn, _ in hits], {turn.partition(":")[0] for turn in wanted}
                    turns.append(len(wanted & set(found[:10])) / len(wanted))
                    first = list(dict.fromkeys(turn.partition(":")[0] for turn in found))[:5]
                    sessions.append(len(right & set(first)) / len(right))
        figures[name] = f"turns in top 10 {mean(turns):.1%}, sessions in top 5 {mean(sessions):.1%}"
    return figures


def transcripts(data, work):
    store, figures = filled(work / "public", lambda: data / "public" / "projects"), {}
    cases = [json.loads(line) for line in (data / "scenarios" / "queries.jsonl").read_text().splitlines()]
    for name, find in engines(store).items():
        by_kind = defaultdict(list)
        for case in cases:
            hits = enumerate(find(case["query"], None, (), 10), 1)
            by_kind[case["kind"]].append(next((1 / rank for rank, hit in hits if hit[1] in case["sessions"]), 0))
        ranks = [rank for kind in by_kind.values() for rank in kind]
        kinds = ", ".join(f"{kind} {mean(values):.2f}" for kind, values in by_kind.items())
        figures[name] = f"in top 10 {mean(map(bool, ranks)):.1%}, reciprocal rank {mean(ranks):.3f} ({kinds})"
    return figures


if __name__ == "__main__":
    data = Path(sys.argv[1]).resolve()
    with sandbox(*sys.argv[2:], embeddings=True) as work:
        for benchmark in (locomo, transcripts):
            for name, figure in benchmark(data, work).items():
                print(f"{benchmark.__name__:<12} {name:<18} {figure}", flush=True)
