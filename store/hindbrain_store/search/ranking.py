"""Scoring records: BM25 over the word indexes, at a cost that does not grow with the store, joined with nearness.

A term that few records have is read whole, however old they are. A common one is read from the newest records,
and where it stands beside the query's other terms, as far back as the budget reaches.
"""

import heapq
import json
import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from hindbrain_store.base.times import to_datetime
from hindbrain_store.database.store import Store, as_list
from hindbrain_store.search.index import INDEXES, TALK_INDEX, TOOL_INDEX, scope_token
from hindbrain_store.search.query import Scope
from hindbrain_store.search.terms import Term, fts_phrase, stem_of

_INDEX_WEIGHTS = {TALK_INDEX: 1.0, TOOL_INDEX: 0.5}
_EVERYWHERE = 0.25
_NEWEST = 200
_CANDIDATES = 300
_GLANCE = 100
# Crossing two terms' lists costs far less a posting than scoring, and skips any page that the rarer is not on.
_CROSSED_PER_SCORED = 40
_PAGE_POSTINGS = 1000
_PHRASE_REACH = 2
# Below this share of the store, it is quicker to let FTS5 skip other projects than to look each record up.
_SMALL_SCOPE = 0.15

_Row = tuple[int, int | None, float]

Scores = dict[int, float]
Neighbour = tuple[int, int | None, float]

_VECTOR_WEIGHT = 0.8
_SESSION_WEIGHT = 0.7
_SATURATION = 0.6
_LENGTH_SHARE = 0.75
_SESSION_LENGTHS = """SELECT value, (SELECT count(*) FROM (SELECT 1 FROM records WHERE session = value LIMIT 200))
    FROM json_each(?)"""
_DATE_WEIGHT = 1.0
_LENDERS = 50
# What a turn lends to those one and two after it, and to those before. An answer follows its question.
_LENT = {(">", "ASC"): (0.25, 0.25), ("<", "DESC"): (0.1, 0.1)}
_LENT_BY_QUESTION = 0.1
_TEXTS = "FROM json_each(?) CROSS JOIN texts ON record = value"
_QUESTIONS = f"SELECT record {_TEXTS} WHERE input IS NULL AND instr(substr(text, -200), '?')"
# Both channels favour the shortest texts, though a remark of a few words is seldom what is sought.
_SUBSTANCE_WEIGHT = 0.15
_SUBSTANTIAL_BYTES = 250
_WEIGHED = 60
_LENGTHS = f"SELECT record, octet_length(text) + ifnull(octet_length(input), 0) {_TEXTS}"
_REPEAT_SHARE = 0.96
_REPEATS_COUNTED = 12
_SENTENCE_TERMS = 3
_EXACT_BONUS = 4
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name: number for number, name in enumerate(_MONTH_NAMES.split(), 1)}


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
    """It remembers what it reads, since each keystroke asks again for the words before."""

    def __init__(self, store: Store, index: str, scope: Scope, matches: Matches, budget: int) -> None:
        self._store = store
        self._budget = budget
        self._reach = budget * _CROSSED_PER_SCORED
        self._db = store.db
        self._index = index
        self._scope = scope
        self._matches = matches
        self._newest = min(_NEWEST, budget // 8 + 1)
        sizes: dict[int, int] = dict(store.db.rows("SELECT project, records FROM index_sizes WHERE name = ?", index))
        self._size = sum(sizes.values())
        self._size_in_scope = self._size if scope.projects is None else sum(sizes.get(key, 0) for key in scope.projects)
        self._last_key = store.db.value(f"SELECT max(id) FROM {index}_docsize")
        # Keys have gaps, so the last one does not say how many records there are.
        self._records = store.db.value("SELECT total(records) FROM index_sizes")

    def read(self, terms: list[Term]) -> None:
        if not self._size_in_scope:
            return
        rare: list[_Lookup] = []
        common: list[_Lookup] = []
        budget = self._budget
        for lookup in sorted(self._lookups(terms)):
            if lookup.records <= budget:
                rare.append(lookup)
                budget -= int(lookup.records)
            else:
                common.append(lookup)
        for lookup in rare:
            rows = self._rare_rows(lookup)
            if self._index == TALK_INDEX and len(rows) > max(20, _EVERYWHERE * self._size_in_scope):
                self._matches.everywhere.add(lookup.term)
            # FTS5 weighs by rarity in the whole store; a word's rarity in the scope searched tells more.
            global_rarity = max(math.log((self._size - lookup.records + 0.5) / (lookup.records + 0.5)), 1e-6)
            factor = rarity_of(len(rows), self._size_in_scope)
            if lookup.ranked:
                factor /= global_rarity
            self._add(lookup, rows, factor)
        if common:
            self._read_common(common, rare)

    def _lookups(self, terms: list[Term]) -> list[_Lookup]:
        lookups = []
        for number, term in enumerate(terms):
            words = term.phrase.split() if " " in term.phrase else []
            counts = [self._sample(fts_phrase(word), _GLANCE)[0] for word in words]
            cost = _crossing_cost(counts, min(counts, default=0))
            # FTS5 cannot stop in the middle of seeking a phrase, so a costly one that is only our guess is let go.
            if term.weight < 1 and cost > _PHRASE_REACH * self._reach:
                continue
            # FTS5's score reads a phrase's lists once more.
            spellings = [(fts_phrase(term.phrase), term.weight, cost, cost < self._reach / 4)]
            variants = self._variants(term)
            if variants:
                spellings.append((f"({' OR '.join(variants)})", term.weight * term.variant_weight, 0, False))
            for expression, weight, cost, ranked in spellings:
                records, keys = self._sample(expression, self._budget)
                if records:
                    lookups.append(_Lookup(records, number, expression, weight, ranked, max(cost, records), keys))
        return lookups

    def _variants(self, term: Term) -> list[str]:
        by_stem = {stem_of(self._store, variant): fts_phrase(variant) for variant in term.variants}
        by_stem.pop(stem_of(self._store, term.phrase), None)
        variants = list(by_stem.values())
        if term.prefix:
            variants.append(fts_phrase(term.phrase) + "*")
        return variants

    def _sample(self, expression: str, size: int) -> tuple[float, str]:
        """How many records have it, judged by the newest `size`; and the keys of those, as JSON."""
        count, oldest, keys = self._db.remembered_rows(
            "SELECT count(*), min(rowid), json_group_array(rowid) FROM"
            f" (SELECT rowid FROM {self._index}(?) ORDER BY rowid DESC LIMIT ?)",
            expression,
            size + 1,
        )[0]
        if count > size:
            count = max(count, min(count * self._records / (self._last_key - oldest + 1), self._size))
        return count, keys

    def _within_reach(self, cost: float) -> int:
        """The first key of the latest part of the history in which lists of `cost` postings can be crossed."""
        return int(self._last_key - self._records * self._reach / cost) if cost > self._reach else 0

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
        if cut_short:
            self._read_together(by_term, in_scope)

    def _read_together(self, by_term: dict[int, list[_Lookup]], in_scope: str) -> None:
        """Records with all the common terms, or failing that, with the rarest of them."""
        for size in dict.fromkeys((len(by_term), 3, 2)):
            if not 1 < size <= len(by_term):
                continue
            groups = list(by_term.values())[:size]
            costs = [sum(each.cost for each in group) for group in groups]
            expression = " AND ".join(f"({' OR '.join(each.expression for each in group)})" for group in groups)
            since = self._within_reach(_crossing_cost(costs, min(costs)))
            rows = self._rows(expression + in_scope, "1", self._newest, since)
            if rows:
                for group in groups:
                    lookup = min(group, key=lambda each: each.weight)
                    self._add(lookup, rows, rarity_of(lookup.records, self._size))
                break

    def _read_beside(self, lookup: _Lookup, rare: list[_Lookup]) -> None:
        """Credit a common term to the records that the rare ones found. Those are known to be in scope."""
        word = lookup.expression.strip('"')
        keys: list[int] = []
        others: list[_Lookup] = []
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
                if not group:
                    continue
                expression = f"({' OR '.join(each.expression for each in group)}) AND {lookup.expression}"
                select = f"SELECT rowid FROM {self._index}(?) WHERE rowid >= ?"
                keys += self._db.column(select, expression, first)
        sessions = self._matches.sessions
        rows = [(key, sessions[key], 1.0) for key in keys if key in sessions]
        self._add(lookup, rows, rarity_of(lookup.records, self._size))

    def _rows(self, expression: str, score: str, limit: int = -1, since: int = 0) -> list[_Row]:
        index = self._index
        return self._db.remembered_rows(
            f"SELECT r.key, r.session, {score} FROM {index} CROSS JOIN records r ON r.key = {index}.rowid"
            f" WHERE {index} MATCH ? AND {index}.rowid >= ? AND {self._scope.condition}"
            f" ORDER BY {index}.rowid DESC LIMIT ?",
            expression,
            since,
            limit,
        )

    def _rare_rows(self, lookup: _Lookup) -> list[_Row]:
        if lookup.ranked:
            return self._rows(lookup.expression, f"-bm25({self._index})")
        select = "SELECT r.key, r.session, 1 FROM json_each(?) CROSS JOIN records r ON r.key = value"
        return self._db.remembered_rows(f"{select} WHERE {self._scope.condition}", lookup.keys)

    def _add(self, lookup: _Lookup, rows: list[_Row], factor: float) -> None:
        scores = self._matches.by_term[lookup.term]
        sessions = self._matches.sessions
        factor *= lookup.weight * _INDEX_WEIGHTS[self._index]
        for key, session, fit in rows:
            sessions[key] = session
            if fit * factor > scores.get(key, 0):
                scores[key] = fit * factor


def _crossing_cost(postings: list[float], rarest: float) -> float:
    return sum(min(count, rarest * _PAGE_POSTINGS) for count in postings)


def rarity_of(count: float, size: int) -> float:
    return math.log(1 + (max(size - count, 0) + 0.5) / (count + 0.5))


def rank(store: Store, terms: list[Term], matches: Matches, near: list[Neighbour], scope: Scope) -> Scores:
    """Each channel is scaled to 0..1 and summed; rank fusion would lose how far ahead the best match is."""
    words = _scaled(matches.best)
    meaning = _scaled({key: similarity for key, _, similarity in near[:100]}, from_lowest=True)
    sessions = matches.sessions | {key: session for key, session, _ in near}
    own = {key: words.get(key, 0) + _VECTOR_WEIGHT * meaning.get(key, 0) for key in words | meaning}
    scores = defaultdict(float, own)
    plain = [term for term in terms if term.is_whole]
    if len(plain) > 1:
        # Only a query in words of its own can be answered by a turn that has none of them.
        _lend_to_neighbours(store, own, scores, sessions, scope, may_add=len(plain) >= _SENTENCE_TERMS)
    by_session = _session_scores(store, terms, matches, sessions, scope)
    for key, share in _said_when(store, terms, scores).items():
        scores[key] += _DATE_WEIGHT * share
    for key in scores:
        session = sessions[key]
        # A fact has no session to speak for it, so it stands for its own.
        session_score = by_session.get(session, 0) if session else own[key] / (1 + _VECTOR_WEIGHT)
        scores[key] += _SESSION_WEIGHT * session_score
    if len(plain) > 1:
        best = heapq.nlargest(_WEIGHED, scores, key=scores.__getitem__)
        for key, length in store.db.rows(_LENGTHS, as_list(best)):
            scores[key] *= 1 + _SUBSTANCE_WEIGHT * min(length / _SUBSTANTIAL_BYTES, 1)
    bonuses = Counter[int]()
    for term, found in zip(terms, matches.by_term, strict=True):
        if term.exact and (len(plain) <= _SENTENCE_TERMS or term.weight < 1):
            bonuses.update(dict.fromkeys(found, _EXACT_BONUS))
    return _varied(scores, bonuses, sessions)


def _varied(scores: Scores, bonuses: Counter[int], sessions: dict[int, int | None]) -> Scores:
    """Each further hit of a session counts for less, so that one session does not fill the page. No bonus does."""
    varied = {}
    earlier = Counter[int | None]()
    totals = [(scores.get(key, 0) + bonuses[key], key) for key in {*scores, *bonuses}]
    for _, key in sorted(totals, reverse=True):
        session = sessions[key]
        repeats = min(earlier[session], _REPEATS_COUNTED) if session else 0
        varied[key] = scores.get(key, 0) * _REPEAT_SHARE**repeats + bonuses[key]
        earlier[session] += 1
    return varied


def _scaled(scores: Scores, *, from_lowest: bool = False) -> Scores:
    top = max(scores.values(), default=0)
    floor = min(scores.values()) if from_lowest and len(scores) > 10 else 0
    return {key: (score - floor) / (top - floor) if top > floor else 1 for key, score in scores.items()}


def _lend_to_neighbours(
    store: Store, own: Scores, scores: Scores, sessions: dict[int, int | None], scope: Scope, *, may_add: bool
) -> None:
    lenders = as_list(heapq.nlargest(_LENDERS, own, key=own.__getitem__))
    questions = set(store.db.column(_QUESTIONS, lenders))
    for (side, order), shares in _LENT.items():
        for distance, share in enumerate(shares):
            rows = store.db.rows(
                f"""SELECT l.key, r.key, r.session FROM json_each(?) CROSS JOIN records l ON l.key = value
                CROSS JOIN records r ON r.key = (
                    SELECT key FROM records INDEXED BY records_in_turn WHERE kind IN ('prompt', 'reply')
                    AND session = l.session AND thread = l.thread AND position {side} l.position
                    ORDER BY position {order} LIMIT 1 OFFSET {distance})
                WHERE l.kind IN ('prompt', 'reply') AND {scope.condition}""",
                lenders,
            )
            for lender, key, session in rows:
                if may_add or key in own:
                    answers = side == ">" and not distance and lender in questions
                    lent = share + _LENT_BY_QUESTION if answers else share
                    scores[key] += lent * own[lender]
                    sessions[key] = session


def _session_scores(
    store: Store, terms: list[Term], matches: Matches, sessions: dict[int, int | None], scope: Scope
) -> Scores:
    """BM25 with a whole session as the document, so that words count together wherever in it they stand."""
    lengths: dict[int, int] = dict(
        store.db.rows(_SESSION_LENGTHS, as_list({sessions[key] for key in matches.best} - {None}))
    )
    usual = sum(lengths.values()) / len(lengths) if any(lengths.values()) else 1
    total = store.db.value(f"SELECT count(*) FROM sessions WHERE {scope.project_condition}")
    scores: Scores = defaultdict(float)
    for term, found in zip(terms, matches.by_term, strict=True):
        top = max(found.values(), default=1)
        amounts: Scores = defaultdict(float)
        for key, score in found.items():
            amounts[sessions[key] or 0] += score / top
        rarity = term.weight * rarity_of(len(amounts), total)
        for session in amounts.keys() & lengths.keys():
            saturation = _SATURATION * (1 - _LENGTH_SHARE + _LENGTH_SHARE * lengths[session] / usual)
            scores[session] += rarity * amounts[session] / (amounts[session] + saturation)
    return _scaled(scores)


def _said_when(store: Store, terms: list[Term], scores: Scores) -> Scores:
    """People remember "in March" more often than they type a filter."""
    months = {_MONTHS[term.phrase] for term in terms if term.phrase in _MONTHS}
    years = {int(term.phrase) for term in terms if len(term.phrase) == 4 and term.phrase.isdecimal()}
    if not (months or years):
        return {}
    rows = store.db.rows("SELECT r.key, at FROM json_each(?) CROSS JOIN records r ON r.key = value", as_list(scores))
    times = {key: to_datetime(at).astimezone() for key, at in rows}
    return {
        key: 1 for key, at in times.items() if (not months or at.month in months) and (not years or at.year in years)
    }
