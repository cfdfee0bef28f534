"""BM25 over the full-text indexes, at a cost that does not grow with the store.

A term that few records have is read whole, however old they are. A common one is read from the newest records,
and wherever it stands beside the query's other terms.
"""

import heapq
import math
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from hindbrain_store.search.filters import Scope
from hindbrain_store.search.index import INDEXES, TALK_INDEX, TOOL_INDEX, scope_token
from hindbrain_store.search.terms import Term, fts_phrase
from hindbrain_store.store import Store

_INDEX_WEIGHTS = {TALK_INDEX: 1.0, TOOL_INDEX: 0.5}
_EVERYWHERE = 0.25
_NEWEST, _CANDIDATES = 200, 300


@dataclass
class Matches:
    by_term: list[dict[int, float]]
    """For each term, the score of each record that has it."""
    sessions: dict[int, int | None] = field(default_factory=dict)
    """The session of each record."""
    everywhere: set[int] = field(default_factory=set)
    """The terms that a large share of the scope has."""

    @cached_property
    def best(self) -> dict[int, float]:
        """The highest sums over the terms; of equals, the newest."""
        totals: dict[int, float] = defaultdict(float)
        for scores in self.by_term:
            for key, score in scores.items():
                totals[key] += score
        return {key: total for total, key in heapq.nlargest(_CANDIDATES, zip(totals.values(), totals, strict=True))}


class _Lookup(NamedTuple):
    records: float
    """How many records of any project have it; estimated if that is more than the budget."""
    term: int
    expression: str
    weight: float
    ranked: bool
    """It is one phrase, so FTS5's own score can be split into rarity and fit."""


def match_terms(store: Store, terms: list[Term], scope: Scope, budget: int) -> Matches:
    """`budget` is about how many postings may be scored in each index."""
    matches = Matches([{} for _ in terms])
    for index in INDEXES:
        _IndexReader(store, index, scope, matches).read(terms, budget)
    return matches


class _IndexReader:
    def __init__(self, store: Store, index: str, scope: Scope, matches: Matches) -> None:
        self._db, self._index, self._scope, self._matches = store.db, index, scope, matches
        sizes: dict[int, int] = dict(store.db.rows("SELECT project, records FROM index_sizes WHERE name = ?", index))
        self._size = sum(sizes.values())
        self._size_in_scope = self._size if scope.projects is None else sum(sizes.get(key, 0) for key in scope.projects)
        self._last_key = store.db.value("SELECT max(key) FROM records")

    def read(self, terms: list[Term], budget: int) -> None:
        if not self._size_in_scope:
            return
        rare: list[_Lookup] = []
        common: list[_Lookup] = []
        for lookup in sorted(self._lookups(terms, budget)):
            fits = lookup.records <= budget
            (rare if fits else common).append(lookup)
            budget -= int(lookup.records) * fits
        for lookup in rare:
            rows = self._rows(lookup.expression, f"-bm25({self._index})" if lookup.ranked else "1")
            if self._index == TALK_INDEX and len(rows) > max(20, _EVERYWHERE * self._size_in_scope):
                self._matches.everywhere.add(lookup.term)
            # FTS5 weighs by rarity in the whole store; a word's rarity in the scope searched tells more.
            global_rarity = max(math.log((self._size - lookup.records + 0.5) / (lookup.records + 0.5)), 1e-6)
            self._add(lookup, rows, rarity_of(len(rows), self._size_in_scope) / (global_rarity if lookup.ranked else 1))
        if common:
            self._read_common(common, rare)

    def _lookups(self, terms: list[Term], budget: int) -> list[_Lookup]:
        lookups = []
        for number, term in enumerate(terms):
            variants = [*map(fts_phrase, term.variants), *([fts_phrase(term.phrase) + "*"] if term.prefix else [])]
            forms = [(fts_phrase(term.phrase), term.weight, True)]
            forms += [(f"({' OR '.join(variants)})", term.weight * term.variant_weight, False)] if variants else []
            for expression, weight, ranked in forms:
                count, oldest = self._db.rows(
                    f"SELECT count(*), min(rowid) FROM (SELECT rowid FROM {self._index}(?) ORDER BY rowid "
                    "DESC LIMIT ?)",
                    *(expression, budget + 1),
                )[0]
                if count > budget:
                    count = min(count * self._last_key / (self._last_key - oldest + 1), max(count, self._size))
                lookups += [_Lookup(count, number, expression, weight, ranked)] if count else []
        return lookups

    def _read_common(self, common: list[_Lookup], rare: list[_Lookup]) -> None:
        """Without FTS5's score, which would read the whole of each term's list to count it."""
        in_scope = ""
        if self._scope.projects is not None:
            in_scope = f" AND ({' OR '.join(fts_phrase(scope_token(key)) for key in self._scope.projects)})"
        by_term: dict[int, list[str]] = defaultdict(list)
        for lookup in common:
            by_term[lookup.term].append(lookup.expression)
        groups = [f"({' OR '.join(expressions)})" for expressions in by_term.values()]
        cut_short = False
        for lookup in common:
            rarity = rarity_of(lookup.records, self._size)
            newest = self._rows(lookup.expression + in_scope, "1", _NEWEST)
            self._add(lookup, newest, rarity)
            if len(newest) < _NEWEST:
                continue
            cut_short = True
            others = [each.expression for each in rare if each.term != lookup.term]
            if others:  # Those records are known to be in scope already, so they need not be joined again.
                keys = self._db.column(
                    f"SELECT rowid FROM {self._index}(?)", f"({' OR '.join(others)}) AND {lookup.expression}"
                )
                sessions = self._matches.sessions
                self._add(lookup, [(key, sessions[key], 1) for key in keys if key in sessions], rarity)
        # Records with all the common terms, or failing that, with the rarest of them.
        for size in dict.fromkeys((len(groups), 3, 2)) if cut_short else ():
            if 1 < size <= len(groups) and (rows := self._rows(" AND ".join(groups[:size]) + in_scope, "1", _NEWEST)):
                for term in list(by_term)[:size]:
                    lookup = min((each for each in common if each.term == term), key=lambda each: each.weight)
                    self._add(lookup, rows, rarity_of(lookup.records, self._size))
                break

    def _rows(self, expression: str, score: str, limit: int = -1) -> list[tuple[int, int | None, float]]:
        return self._db.rows(
            f"SELECT r.key, r.session, {score} FROM {self._index} CROSS JOIN records r ON r.key = {self._index}.rowid"
            f" WHERE {self._index} MATCH ? AND {self._scope.condition} ORDER BY {self._index}.rowid DESC LIMIT ?",
            *(expression, limit),
        )

    def _add(self, lookup: _Lookup, rows: list[tuple[int, int | None, float]], factor: float) -> None:
        scores, sessions = self._matches.by_term[lookup.term], self._matches.sessions
        factor *= lookup.weight * _INDEX_WEIGHTS[self._index]
        for key, session, fit in rows:
            sessions[key] = session
            if fit * factor > scores.get(key, 0):
                scores[key] = fit * factor


def rarity_of(count: float, size: int) -> float:
    return math.log(1 + (max(size - count, 0) + 0.5) / (count + 0.5))
