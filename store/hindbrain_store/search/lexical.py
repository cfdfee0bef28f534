"""BM25 over the full-text indexes, at a cost that does not grow with the store.

A term that few records have is read whole, however old they are. A common one is read from the newest records,
and where it stands beside the query's other terms, as far back as the budget reaches.
"""

import heapq
import json
import math
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from hindbrain_store.search.filters import Scope
from hindbrain_store.search.index import INDEXES, TALK_INDEX, TOOL_INDEX, scope_token
from hindbrain_store.search.terms import Term, fts_phrase
from hindbrain_store.search.vocabulary import stem_of
from hindbrain_store.store import Store

_INDEX_WEIGHTS = {TALK_INDEX: 1.0, TOOL_INDEX: 0.5}
_EVERYWHERE = 0.25
_NEWEST, _CANDIDATES, _GLANCE = 200, 300, 100
# Crossing two terms' lists costs far less a posting than scoring, and skips any page that the rarer is not on.
_CROSSED_PER_SCORED, _PAGE_POSTINGS = 40, 1000
_PHRASE_REACH = 2
# Below this share of the store, it is quicker to let FTS5 skip other projects than to look each record up.
_SMALL_SCOPE = 0.15

_Row = tuple[int, int | None, float]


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
    cost: float
    """The postings read to find them all: for a phrase, those of its words."""
    keys: str
    """Of the newest records that have it, as JSON; all of them, if it is rare."""


def match_terms(store: Store, terms: list[Term], scope: Scope, budget: int) -> Matches:
    """`budget` is about how many postings may be scored in each index."""
    matches = Matches([{} for _ in terms])
    for index in INDEXES:
        _IndexReader(store, index, scope, matches, budget).read(terms)
    return matches


class _IndexReader:
    def __init__(self, store: Store, index: str, scope: Scope, matches: Matches, budget: int) -> None:
        self._store, self._budget, self._reach = store, budget, budget * _CROSSED_PER_SCORED
        self._db, self._index, self._scope, self._matches = store.db, index, scope, matches
        self._newest = min(_NEWEST, budget // 8 + 1)
        sizes: dict[int, int] = dict(store.db.rows("SELECT project, records FROM index_sizes WHERE name = ?", index))
        self._size = sum(sizes.values())
        self._size_in_scope = self._size if scope.projects is None else sum(sizes.get(key, 0) for key in scope.projects)
        self._last_key = store.db.value(f"SELECT max(id) FROM {index}_docsize")

    def read(self, terms: list[Term]) -> None:
        if not self._size_in_scope:
            return
        rare: list[_Lookup] = []
        common: list[_Lookup] = []
        budget = self._budget
        for lookup in sorted(self._lookups(terms)):
            fits = lookup.records <= budget
            (rare if fits else common).append(lookup)
            budget -= int(lookup.records) * fits
        for lookup in rare:
            rows = self._rare_rows(lookup)
            if self._index == TALK_INDEX and len(rows) > max(20, _EVERYWHERE * self._size_in_scope):
                self._matches.everywhere.add(lookup.term)
            # FTS5 weighs by rarity in the whole store; a word's rarity in the scope searched tells more.
            global_rarity = max(math.log((self._size - lookup.records + 0.5) / (lookup.records + 0.5)), 1e-6)
            self._add(lookup, rows, rarity_of(len(rows), self._size_in_scope) / (global_rarity if lookup.ranked else 1))
        if common:
            self._read_common(common, rare)

    def _lookups(self, terms: list[Term]) -> list[_Lookup]:
        lookups = []
        for number, term in enumerate(terms):
            counts = [self._sample(fts_phrase(word), _GLANCE)[0] for word in term.phrase.split() if " " in term.phrase]
            cost = _crossing_cost(counts, min(counts, default=0))
            # FTS5 cannot stop in the middle of seeking a phrase, so a costly one that is only our guess is let go.
            if term.weight < 1 and cost > _PHRASE_REACH * self._reach:
                continue
            # FTS5's score reads a phrase's lists once more.
            forms = [(fts_phrase(term.phrase), term.weight, cost, cost < self._reach / 4)]
            if variants := self._variants(term):
                forms.append((f"({' OR '.join(variants)})", term.weight * term.variant_weight, 0, False))
            for expression, weight, cost, ranked in forms:
                records, keys = self._sample(expression, self._budget)
                if records:
                    lookups.append(_Lookup(records, number, expression, weight, ranked, max(cost, records), keys))
        return lookups

    def _variants(self, term: Term) -> list[str]:
        by_stem = {stem_of(self._store, variant): fts_phrase(variant) for variant in term.variants}
        by_stem.pop(stem_of(self._store, term.phrase), None)
        return [*by_stem.values(), *([fts_phrase(term.phrase) + "*"] if term.prefix else [])]

    def _sample(self, expression: str, size: int) -> tuple[float, str]:
        """How many records have it, judged by the newest `size`; and the keys of those, as JSON."""
        count, oldest, keys = self._db.rows(
            "SELECT count(*), min(rowid), json_group_array(rowid) FROM"
            f" (SELECT rowid FROM {self._index}(?) ORDER BY rowid DESC LIMIT ?)",
            *(expression, size + 1),
        )[0]
        if count > size:
            count = min(count * self._last_key / (self._last_key - oldest + 1), max(count, self._size))
        return count, keys

    def _within_reach(self, cost: float) -> int:
        """The first key of the latest part of the history in which lists of `cost` postings can be crossed."""
        return int(self._last_key * (1 - self._reach / cost)) if cost > self._reach else 0

    def _read_common(self, common: list[_Lookup], rare: list[_Lookup]) -> None:
        """Without FTS5's score, which would read the whole of each term's list to count it."""
        in_scope = ""
        if self._scope.projects is not None and self._size_in_scope < _SMALL_SCOPE * self._size:
            in_scope = f" AND ({' OR '.join(fts_phrase(scope_token(key)) for key in self._scope.projects)})"
        by_term: dict[int, list[_Lookup]] = defaultdict(list)
        cut_short = False
        for lookup in common:
            by_term[lookup.term].append(lookup)
            newest = self._rows(lookup.expression + in_scope, "1", self._newest)
            self._add(lookup, newest, rarity_of(lookup.records, self._size))
            if len(newest) == self._newest:
                cut_short = True
                self._read_beside(lookup, [each for each in rare if each.term != lookup.term])
        # Records with all the common terms, or failing that, with the rarest of them.
        for size in dict.fromkeys((len(by_term), 3, 2)) if cut_short else ():
            if not 1 < size <= len(by_term):
                continue
            groups = list(by_term.values())[:size]
            costs = [sum(each.cost for each in group) for group in groups]
            expression = " AND ".join(f"({' OR '.join(each.expression for each in group)})" for group in groups)
            since = self._within_reach(_crossing_cost(costs, min(costs)))
            if rows := self._rows(expression + in_scope, "1", self._newest, since):
                for group in groups:
                    lookup = min(group, key=lambda each: each.weight)
                    self._add(lookup, rows, rarity_of(lookup.records, self._size))
                break

    def _read_beside(self, lookup: _Lookup, rare: list[_Lookup]) -> None:
        """Credit a common term to the records that the rare ones found. Those are known to be in scope."""
        word, keys, others = lookup.expression.strip('"'), list[int](), list[_Lookup]()
        for each in rare:
            if word in each.expression.strip('"').split():  # A phrase has its own words.
                keys += json.loads(each.keys)
            else:
                others.append(each)
        if others:
            cost = _crossing_cost([lookup.cost], sum(each.records for each in others))
            # The rarest are worth crossing wherever they are, and cost least.
            since = self._within_reach(cost + sum(each.cost for each in others))
            rarest = [each for each in others if since and each.cost * _PAGE_POSTINGS <= self._reach]
            for group, first in ((others, since), (rarest, 0)):
                expression = f"({' OR '.join(each.expression for each in group)}) AND {lookup.expression}"
                select = f"SELECT rowid FROM {self._index}(?) WHERE rowid >= ?"
                keys += self._db.column(select, expression, first) if group else []
        sessions = self._matches.sessions
        rows = [(key, sessions[key], 1.0) for key in keys if key in sessions]
        self._add(lookup, rows, rarity_of(lookup.records, self._size))

    def _rows(self, expression: str, score: str, limit: int = -1, since: int = 0) -> list[_Row]:
        index = self._index
        return self._db.rows(
            f"SELECT r.key, r.session, {score} FROM {index} CROSS JOIN records r ON r.key = {index}.rowid"
            f" WHERE {index} MATCH ? AND {index}.rowid >= ? AND {self._scope.condition}"
            f" ORDER BY {index}.rowid DESC LIMIT ?",
            *(expression, since, limit),
        )

    def _rare_rows(self, lookup: _Lookup) -> list[_Row]:
        if lookup.ranked:
            return self._rows(lookup.expression, f"-bm25({self._index})")
        select = "SELECT r.key, r.session, 1 FROM json_each(?) CROSS JOIN records r ON r.key = value"
        return self._db.rows(f"{select} WHERE {self._scope.condition}", lookup.keys)

    def _add(self, lookup: _Lookup, rows: list[_Row], factor: float) -> None:
        scores, sessions = self._matches.by_term[lookup.term], self._matches.sessions
        factor *= lookup.weight * _INDEX_WEIGHTS[self._index]
        for key, session, fit in rows:
            sessions[key] = session
            if fit * factor > scores.get(key, 0):
                scores[key] = fit * factor


def _crossing_cost(postings: list[float], rarest: float) -> float:
    return sum(min(count, rarest * _PAGE_POSTINGS) for count in postings)


def rarity_of(count: float, size: int) -> float:
    return math.log(1 + (max(size - count, 0) + 0.5) / (count + 0.5))
