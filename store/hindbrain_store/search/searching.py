"""The one search behind the app, the command line, the library and MCP."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from hindbrain_store.errors import InvalidInputError
from hindbrain_store.lookup import resolve
from hindbrain_store.search.embedder import Embedder, ready_embedder
from hindbrain_store.search.filters import Scope, scope_of
from hindbrain_store.search.hits import hits_for
from hindbrain_store.search.index import INDEXES, catch_up_briefly
from hindbrain_store.search.lexical import Matches, match_terms
from hindbrain_store.search.matching import Matcher
from hindbrain_store.search.models import Hit
from hindbrain_store.search.query import Query, parse_query
from hindbrain_store.search.ranking import Neighbour, rank
from hindbrain_store.search.scanning import GREP_SECONDS, grep, newest_first
from hindbrain_store.search.session_ids import of_sessions, take_session_ids, within
from hindbrain_store.search.terms import Terms, fts_phrase, matcher_for, phrase_of, terms_of
from hindbrain_store.search.vectors import has_vectors, nearest, vector_backlog
from hindbrain_store.search.words import STOP_WORDS, words_in
from hindbrain_store.store import Store
from hindbrain_store.times import to_datetime

# Postings scored in each index: few while keys are being pressed, more for the search that settles.
_WORDS_BUDGET, _HYBRID_BUDGET = 800, 5_000
# A nearest vector always exists. Below these similarities it is not shown, with and without words to back it.
_RELATED, _RELATED_ALONE = 0.2, 0.33
_LIKE_WORDS = 12
_MAX_SIGNS = 250
_QUICK_GREP_SECONDS = 0.25


@dataclass
class Results:
    hits: list[Hit] = field(default_factory=list)
    matcher: Matcher = field(default_factory=Matcher)
    notices: list[str] = field(default_factory=list)
    """What a person should know of how the search was made."""
    more: bool = False


def search(
    store: Store, text: str, project: str | None, kinds: Sequence[str] = (), limit: int = 20, *, semantic: bool = True
) -> Results:
    """Without `semantic` it is the quick search for while keys are being pressed: by words, on a small budget."""
    if limit < 0:
        raise InvalidInputError("The limit cannot be negative")
    query = parse_query(text, to_datetime(store.now()))
    indexed = catch_up_briefly(store)
    scope = scope_of(store, query, project, kinds)
    results = Results(notices=[*scope.notices, *([] if indexed else ["The newest records are not indexed yet."])])
    scores: dict[int, float] = {}
    order: Iterable[int] = ()
    named = take_session_ids(store, query, scope)
    if named and (query.chunks or query.phrases or query.values("like")):
        scope = within(scope, named)
    has_words = any(map(words_in, (*query.chunks, *query.phrases))) or query.values("like")
    # The index has no emoji, and no `?.`
    signs = "" if has_words else " ".join([*query.phrases, *query.chunks]).strip()
    if pattern := query.pattern or re.escape(signs[:_MAX_SIGNS]):
        seconds = GREP_SECONDS if semantic else _QUICK_GREP_SECONDS
        order, results.matcher, stopped = grep(store, pattern, scope, limit + 1, seconds)
        results.notices += [f"Stopped after {seconds} seconds; narrow it with a filter."] * (stopped and semantic)
    elif has_words:
        scores = _ranked(store, query, scope, results, semantic)
        order = sorted(scores, key=lambda key: (scores[key], key), reverse=True)
    elif named:
        order = of_sessions(store, scope, named)
    elif query.filters or query.excluded:
        order = newest_first(store, scope)
    keys = list(islice(filter(_admitted(store, query), order), limit + 1))
    results.hits = hits_for(store, {key: scores.get(key, 0) for key in keys[:limit]}, results.matcher)
    results.more = len(keys) > limit
    return results


def _ranked(store: Store, query: Query, scope: Scope, results: Results, semantic: bool) -> dict[int, float]:
    embedder = _embedder(store, results.notices) if semantic else None
    examples = dict(_example(store, given) for given in query.values("like"))
    sample = "\n".join(filter(None, examples.values()))
    telling = sorted(
        {word for word in words_in(sample) if word.isalpha()} - STOP_WORDS, key=lambda word: (-len(word), word)
    )
    query.chunks += telling[:_LIKE_WORDS]
    found = terms_of(store, query, scope.condition, embedder.knows if embedder else lambda word: False)
    results.notices[:0] = [f"Showing {meant} for {typed}." for typed, meant in found.corrected.items()]
    results.matcher = matcher_for(store, found.terms)
    matches = match_terms(store, found.terms, scope, _HYBRID_BUDGET if semantic else _WORDS_BUDGET)
    near: list[Neighbour] = []
    if embedder and (meaning := sample or _meaning(query, found, matches, embedder)):
        floor = _RELATED if len(matches.sessions) and len(found.terms) > 2 else _RELATED_ALONE
        near = [each for each in nearest(store, embedder.embed([meaning])[0], scope) if each[2] >= floor]
    scores = rank(store, found.terms, matches, near, scope)
    return {key: score for key, score in scores.items() if key not in examples}


def _example(store: Store, given: str) -> tuple[int, str]:
    """The key and the opening of what `like:` names."""
    # Showing any record takes much of the library, which would slow the start of every search.
    from hindbrain_store.items import whole_item

    ref = resolve(store, given)
    return ref.key, "" if ref.trashed else whole_item(store, ref).text[:2000]


def _meaning(query: Query, found: Terms, matches: Matches, embedder: Embedder) -> str:
    """The text to embed; empty where nearness would only add noise: for nonsense, and for a lone identifier."""
    plain = [(term, scores) for term, scores in zip(found.terms, matches.by_term, strict=True) if term.weight > 0.5]
    if not any(not term.exact and (scores or embedder.knows(term.phrase)) for term, scores in plain):
        return ""
    text = " ".join([*query.phrases, *query.chunks])
    # A word that is in much of the scope would draw the vector toward all of it.
    swaps = {
        term.phrase: "" for number, term in enumerate(found.terms) if number in matches.everywhere and len(plain) > 2
    }
    swaps |= found.corrected
    return re.sub(r"([^\W\d_]+)(?:['’]s\b)?", lambda word: swaps.get(word[1].lower(), word[0]), text)


def _embedder(store: Store, notices: list[str]) -> Embedder | None:
    if not store.settings.embeddings:
        return None
    if not (embedder := has_vectors(store) and ready_embedder(store.settings)):
        notices.append("Searched words only: `hindbrain maintain` fetches the model and makes the vectors.")
        return None
    if (waiting := vector_backlog(store)) > 50:
        notices.append(f"{waiting:,} records have no vectors yet, and are found by their words only.")
    return embedder


def _admitted(store: Store, query: Query) -> Callable[[int], bool]:
    """Whether a record has every quoted phrase and no excluded word. Asked only of the best, one at a time."""

    def has(key: int, expression: str) -> bool:
        return any(store.db.value(f"SELECT 1 FROM {index}(?) WHERE rowid = ?", expression, key) for index in INDEXES)

    required = " AND ".join(fts_phrase(phrase) for text in query.phrases if (phrase := phrase_of(text)))
    excluded = " OR ".join(fts_phrase(phrase) for text in set(query.excluded) if (phrase := phrase_of(text)))
    return lambda key: (not required or has(key, required)) and not (excluded and has(key, excluded))
