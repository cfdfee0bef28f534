"""What the benchmarks share: a throw-away home, timing, and the plain FTS5 baseline."""

import os
import re
import tempfile
import time
from contextlib import contextmanager, nullcontext
from pathlib import Path
from statistics import median

import apsw

from hindbrain_store.search.index import searchable_text


@contextmanager
def sandbox(folder=None, *, embeddings=False):
    """Points this process and its children away from the real home. A named folder is kept."""
    os.environ.setdefault("HF_HOME", str(Path(__file__).parents[2] / ".venv" / "huggingface"))
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
    with nullcontext(folder) if folder else tempfile.TemporaryDirectory(prefix="hindbrain-bench-") as name:
        root = Path(name).resolve()
        root.mkdir(parents=True, exist_ok=True)
        os.environ.update(HOME=str(root), CLAUDE_CONFIG_DIR=str(root / ".claude"), HINDBRAIN_HOME=str(root / "store"))
        os.environ.update(HINDBRAIN_BACKGROUND="off", HINDBRAIN_EMBEDDINGS="on" if embeddings else "off")
        yield root


def seconds(action, *arguments, **options):
    started = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - started


def cpu_seconds(action, *arguments, **options):
    started = time.process_time()
    action(*arguments, **options)
    return time.process_time() - started


def spread(times):
    return f"median {percentile(times, 0.5) * 1000:.1f} ms, p95 {percentile(times, 0.95) * 1000:.1f} ms"


def beside(ours, baseline, name, runs):
    """The figure and its baseline. Each gives its own seconds; they take turns, so that both meet the same load."""
    ours(), baseline()
    pairs = [(ours(), baseline()) for _ in range(runs)]
    ratio, first, second = (median(values) for values in zip(*((a / b, a, b) for a, b in pairs), strict=True))
    return f"{ratio:.2f} times, {first * 1000:.0f} ms", f"{name} {second * 1000:.0f} ms"


def percentile(values, share):
    return sorted(values)[min(len(values) - 1, int(share * len(values)))]


class PlainIndex:
    """The store's events in one default FTS5 table, searched for any term with ORDER BY rank."""

    def __init__(self, store, path=":memory:"):
        self._db = apsw.Connection(str(path))
        if self._db.table_exists("main", "plain"):
            return
        rows = store.db.stream(
            "SELECT input, text, p.path, kind, source_id, session_id FROM records r JOIN texts ON record = r.key"
            " JOIN sessions s ON s.key = session JOIN projects p ON p.key = r.project WHERE source_id NOT NULL"
        )
        with self._db:
            unindexed = "project UNINDEXED, kind UNINDEXED, source UNINDEXED, session UNINDEXED"
            self._db.execute(f"CREATE VIRTUAL TABLE plain USING fts5 (text, {unindexed})")
            values = ((searchable_text(*row[:2]), *row[2:]) for row in rows)
            self._db.executemany("INSERT INTO plain VALUES (?, ?, ?, ?, ?)", values)

    def find(self, query, project=None, kinds=(), limit=10):
        return self._db.execute(
            "SELECT source, session FROM plain(?1) WHERE (?2 IS NULL OR project = ?2) AND (?3 = '' OR instr(?3, kind))"
            " ORDER BY rank LIMIT ?4",
            (" OR ".join(f'"{word}"' for word in re.findall(r"\w+", query)), project, " ".join(kinds), limit),
        ).fetchall()
