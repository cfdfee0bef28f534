"""One order from words and vectors, with each record's neighbours and session as context."""

import heapq
from collections import Counter, defaultdict

from hindbrain_store.search.filters import Scope
from hindbrain_store.search.lexical import Matches, rarity_of
from hindbrain_store.search.terms import Term
from hindbrain_store.store import Store, as_list
from hindbrain_store.times import to_datetime

Scores = dict[int, float]
Neighbour = tuple[int, int | None, float]

_VECTOR_WEIGHT = 0.8
_SESSION_WEIGHT = 0.7
_SATURATION, _LENGTH_SHARE = 0.6, 0.75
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
_SUBSTANCE_WEIGHT, _SUBSTANTIAL_BYTES, _WEIGHED = 0.15, 250, 60
_LENGTHS = f"SELECT record, octet_length(text) + ifnull(octet_length(input), 0) {_TEXTS}"
_REPEAT_SHARE, _REPEATS_COUNTED = 0.96, 12
_SENTENCE_TERMS = 3
_EXACT_BONUS = 4
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name: number for number, name in enumerate(_MONTH_NAMES.split(), 1)}


def rank(store: Store, terms: list[Term], matches: Matches, near: list[Neighbour], scope: Scope) -> Scores:
    """Each channel is scaled to 0..1 and summed; rank fusion would lose how far ahead the best match is."""
    words = _scaled(matches.best)
    meaning = _scaled({key: similarity for key, _, similarity in near[:100]}, from_lowest=True)
    sessions = matches.sessions | {key: session for key, session, _ in near}
    own = {key: words.get(key, 0) + _VECTOR_WEIGHT * meaning.get(key, 0) for key in words | meaning}
    scores = defaultdict(float, own)
    plain = [term for term in terms if term.weight > 0.5]
    if len(plain) > 1:
        # Only a query in words of its own can be answered by a turn that has none of them.
        _lend_to_neighbours(store, own, scores, sessions, scope, may_add=len(plain) >= _SENTENCE_TERMS)
    by_session = _session_scores(store, terms, matches, sessions, scope)
    for key, share in _said_when(store, terms, scores).items():
        scores[key] += _DATE_WEIGHT * share
    for key in scores:
        # A fact has no session to speak for it, so it stands for its own.
        session = sessions[key]
        scores[key] += _SESSION_WEIGHT * (by_session.get(session, 0) if session else own[key] / (1 + _VECTOR_WEIGHT))
    if len(plain) > 1:
        for key, length in store.db.rows(_LENGTHS, as_list(heapq.nlargest(_WEIGHED, scores, key=scores.__getitem__))):
            scores[key] *= 1 + _SUBSTANCE_WEIGHT * min(length / _SUBSTANTIAL_BYTES, 1)
    bonuses = Counter[int]()
    for term, found in zip(terms, matches.by_term, strict=True):
        if term.exact and (len(plain) <= _SENTENCE_TERMS or term.weight < 1):
            bonuses.update(dict.fromkeys(found, _EXACT_BONUS))
    return _varied(scores, bonuses, sessions)


def _varied(scores: Scores, bonuses: Counter[int], sessions: dict[int, int | None]) -> Scores:
    """Each further hit of a session counts for less, so that one session does not fill the page. No bonus does."""
    varied, earlier = {}, Counter[int | None]()
    for _, key in sorted(((scores.get(key, 0) + bonuses[key], key) for key in {*scores, *bonuses}), reverse=True):
        repeats = min(earlier[session], _REPEATS_COUNTED) if (session := sessions[key]) else 0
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
                    scores[key] += (share + _LENT_BY_QUESTION * answers) * own[lender]
                    sessions[key] = session


def _session_scores(
    store: Store, terms: list[Term], matches: Matches, sessions: dict[int, int | None], scope: Scope
) -> Scores:
    """BM25 with a whole session as the document, so that words count together wherever in it they stand."""
    lengths: dict[int, int] = dict(
        store.db.rows(_SESSION_LENGTHS, as_list({sessions[key] for key in matches.best} - {None}))
    )
    usual = sum(lengths.values()) / (len(lengths) or 1) or 1
    in_scope = "1" if scope.projects is None else f"project IN ({','.join(map(str, scope.projects))})"
    total = store.db.value(f"SELECT count(*) FROM sessions WHERE {in_scope}")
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
        key: 1 for key, at in times.items() if at.month in (months or {at.month}) and at.year in (years or {at.year})
    }
