"""Search latency beside plain FTS5. Times are of the CPU, so that other work on the machine counts less."""

import time
from functools import partial

import apsw
import numpy as np

from hindbrain_store.english.words import words_in
from hindbrain_store.search import vectors
from hindbrain_store.search.embedder import ready_embedder
from hindbrain_store.search.searching import search
from tests.benchmarks.building import PLAIN
from tests.benchmarks.common import cpu_seconds, spread
from tests.benchmarks.history import PROJECTS, RARE_WORD, Author

COMMON_WORDS = "self", "return", "file", "name", "value", "error", "import", "class"


def queries(count):
    """Two to six words in a row of the history's prose; every third also has one of its invented names."""
    author = Author(seed=1)
    for number in range(count):
        words = words_in(author.prose(200))[: 2 + number % 5]
        yield " ".join([*words, *([author.name()] if number % 3 == 0 else [])])


def keystrokes(count):
    return [query[:end] for query in queries(count) for end in range(1, len(query) + 1)]


def fill_with_random_vectors(store):
    """As many as embedding would make. A scan of them costs the same whatever they hold."""
    embedder, random = ready_embedder(store.settings), np.random.default_rng(0)
    width = embedder.embed(["width"]).shape[1]
    embedder.embed = lambda texts: random.standard_normal((len(texts), width))
    try:
        vectors.embed_pending(store, lambda *_: None)
    finally:
        del embedder.embed


def measure(root, store):
    plain = apsw.Connection(str(root / PLAIN))

    def plain_search(query, project):
        select = "SELECT rowid FROM plain(?1) WHERE ?2 IS NULL OR project = ?2 ORDER BY rank LIMIT 40"
        return plain.execute(select, (" ".join(f'"{word}"' for word in query.split()), project)).fetchall()

    def timed(find, texts, project):
        find(texts[0], project)
        return [cpu_seconds(find, text, project) for text in texts]

    words, hybrid = partial(search, store, limit=40, semantic=False), partial(search, store, limit=40)
    for name, project in {"the busiest project": PROJECTS[0], "all projects": None}.items():
        yield f"keystroke, {name}", spread(timed(words, keystrokes(20), project)), ""
    whole = list(queries(40))
    yield (
        "whole query, words",
        spread(timed(words, whole, None)),
        f"plain FTS5, all words required, {spread(timed(plain_search, whole, None))}",
    )
    ours, theirs = timed(words, COMMON_WORDS, None), timed(plain_search, COMMON_WORDS, None)
    yield "common word", spread(ours), f"plain FTS5 {spread(theirs)}"
    started = time.process_time()
    found = [RARE_WORD in hit.preview for hit in words(f"{RARE_WORD} file name", None).hits]
    taken = time.process_time() - started
    place = f"hit {found.index(True) + 1}" if any(found) else "NOT FOUND"
    yield "oldest rare word, with two common ones", f"{place} in {taken * 1000:.0f} ms", ""
    if not ready_embedder(store.settings):
        yield "hybrid query", "not measured: the model is not on this machine", ""
        return
    for name, project in {"the busiest project": PROJECTS[0], "a middling one": PROJECTS[9], "all": None}.items():
        times = timed(hybrid, whole, project)
        yield f"hybrid query, {name}", spread(times), ""
