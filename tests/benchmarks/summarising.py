"""Summarise 1,000 invented sessions without a model: `python -m tests.benchmarks.summarising [SESSIONS]`."""

import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from hindbrain_store.base.settings import Settings
from hindbrain_store.database.store import Store, no_progress
from hindbrain_store.insights import insights
from hindbrain_store.ledger.derivers import after_import
from hindbrain_store.memory import Memory
from hindbrain_store.summaries.reading import branches
from tests.histories import days_ago, mended_migration
from tests.support import Client, assistant, bash, tool, user

SECONDS_A_THOUSAND = 60
WORDS = "cart order refund ledger invoice cache queue worker retry schema index token session export price".split()


def session(dice, project):
    def prose(words):
        return " ".join(dice.choices(WORDS, k=words)).capitalize() + "."

    records = mended_migration() if dice.random() < 0.2 else []
    for _ in range(dice.randint(2, 12)):
        records += user(prose(25))
        for _ in range(dice.randint(1, 5)):
            file = {"file_path": f"{project}/src/{dice.choice(WORDS)}.py"}
            records += tool("Read", file, prose(400)) + tool("Edit", file | {"new_string": prose(40)}, "done")
        records += bash("pytest", prose(60), failed=dice.random() < 0.2) + assistant(
            " ".join(prose(15) for _ in range(8))
        )
    return records


def timed(name, work):
    start = time.perf_counter()
    work()
    seconds = time.perf_counter() - start
    print(f"{seconds:8.3f} s  {name}")
    return seconds


def main(count):
    dice = random.Random(1)
    with tempfile.TemporaryDirectory() as folder:
        client = Client(Path(folder))
        for n in range(count):
            project = f"/home/dev/project{n % 4}"
            client.transcript(session(dice, project), project, at=days_ago(1 + (count - n) / 4))
        with Store(str(client.home), settings=Settings({"embeddings": False})) as store:
            memory = Memory(store)
            memory.import_paths([client.config])
            with store.db.transaction():  # Importing has summarised them, so start again from the events.
                store.db.run("DELETE FROM records WHERE kind IN ('summary', 'lesson')")
                store.db.run("INSERT OR REPLACE INTO pending (work, item) SELECT 'summaries', key FROM sessions")
            events, size = store.db.row("SELECT count(*), total(octet_length(text)) FROM texts")
            print(f"{count:,} sessions, {events:,} events, {size / 1e6:.0f} MB of text")
            seconds = timed("summaries and lessons", lambda: after_import(store, no_progress))
            timed("the same steps with nothing to do", lambda: after_import(store, no_progress))
            timed("the shape of the whole tree", lambda: branches(store, None))
            timed("insights for all projects", lambda: insights(store, None))
            summaries = memory.summaries()
            leaf = next(each for each in reversed(summaries) if not each.depth)
            timed("forgetting an event under the deepest root", lambda: memory.forget(leaf.sources[:1]))
            print("summaries by depth:", dict(sorted(Counter(each.depth for each in summaries).items())))
            return (
                seconds > SECONDS_A_THOUSAND * count / 1000
                or len({each.session for each in summaries} - {None}) < count
            )


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 1000))
