"""What the embedding model makes of facts and of their words. Without the model, nothing is like anything."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from hindbrain_store.database.store import Store
from hindbrain_store.models import Fact
from hindbrain_store.search.embedder import Embedder, ready_embedder
from hindbrain_store.search.vectors import vector_of

if TYPE_CHECKING:
    from hindbrain_store.search.embedder import Vectors

_RIDGE = 0.5
_SYNONYMS = 0.5
_UNRELATED = 0.3
"""As near as a project's facts come to each other by chance. In a small memory it stands in for the runner-up."""
_ROWS_AT_ONCE = 500


class Nearest(NamedTuple):
    """Two places in a list, in order, of which one at least has the other as its nearest."""

    first: int
    second: int
    similarity: float
    lead: float


class Meaning:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._vectors: dict[str, Vectors | None] = {}

    def similarity(self, first: Fact, second: Fact) -> float:
        one = self._vector(first)
        other = self._vector(second)
        return 0 if one is None or other is None else float(one @ other)

    def are_synonyms(self, first: str, second: str) -> bool:
        embedder = self._embedder
        return bool(embedder and _embedded(embedder, first) @ _embedded(embedder, second) >= _SYNONYMS)

    def nearness(self, word: str, others: Sequence[str]) -> float:
        embedder = self._embedder
        if embedder is None:
            return 0
        return max(float(_embedded(embedder, word) @ _embedded(embedder, other)) for other in others)

    def neighbours(self, facts: Sequence[Fact]) -> list[Nearest]:
        vectors = [vector for vector in map(self._vector, facts) if vector is not None] if self._embedder else []
        return list(nearest_pairs(vectors))

    def transience(self, fact: Fact) -> float:
        """About 1 for a note of a passing moment, and -1 for one that lasts."""
        embedder = self._embedder
        vector = self._vector(fact) if embedder else None
        if embedder is None or vector is None:
            return -1
        direction, offset = _line_between_moments(embedder)
        return float(vector @ direction) - offset

    @cached_property
    def _embedder(self) -> Embedder | None:
        return ready_embedder(self._store.settings)

    def _vector(self, fact: Fact) -> Vectors | None:
        if fact.id not in self._vectors:
            self._vectors[fact.id] = vector_of(self._store, fact.id, fact.text)
        return self._vectors[fact.id]


def nearest_pairs(vectors: Sequence[Vectors]) -> Iterator[Nearest]:
    if len(vectors) < 2:
        return
    import numpy as np

    matrix = np.array(vectors)
    nearest: list[int] = []
    best: list[float] = []
    runner_up: list[float] = []
    for start in range(0, len(matrix), _ROWS_AT_ONCE):
        block = matrix[start : start + _ROWS_AT_ONCE] @ matrix.T
        rows = np.arange(len(block))
        block[rows, rows + start] = 0
        found = block.argmax(axis=1)
        nearest += found.tolist()
        best += block[rows, found].tolist()
        block[rows, found] = _UNRELATED
        runner_up += block.max(axis=1).tolist()
    for one, other in enumerate(nearest):
        is_mutual = nearest[other] == one
        if best[one] <= _UNRELATED or (is_mutual and other < one):
            continue
        rival = runner_up[other] if is_mutual else best[other]
        yield Nearest(min(one, other), max(one, other), best[one], 2 * best[one] - runner_up[one] - rival)


@lru_cache(maxsize=5000)
def _embedded(embedder: Embedder, word: str) -> Vectors:
    vector: Vectors = embedder.embed([word])[0]
    return vector


@lru_cache(maxsize=1)
def _line_between_moments(embedder: Embedder) -> tuple[Vectors, float]:
    """A ridge regression on the examples. It is fitted here, not shipped, since the model is a setting."""
    import tomllib

    import numpy as np

    examples = tomllib.loads(Path(__file__).with_name("moments.toml").read_text("utf-8"))
    vectors = embedder.embed([*examples["passing"], *examples["lasting"]])
    labels = np.repeat([1.0, -1.0], [len(examples["passing"]), len(examples["lasting"])])
    centre = vectors.mean(axis=0)
    centred = vectors - centre
    weights = np.linalg.solve(centred @ centred.T + _RIDGE * np.eye(len(labels)), labels)
    direction = centred.T @ weights
    return direction, float(centre @ direction)
