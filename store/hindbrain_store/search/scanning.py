"""Searches that need no ranking: by filters alone, by regular expression, by a session's id, and for every match."""

import heapq
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.database.store import Store
from hindbrain_store.english.words import uncoloured
from hindbrain_store.ledger.lookup import sessions_beginning
from hindbrain_store.search.index import INDEXES, searchable_text
from hindbrain_store.search.matching import Matcher, compile_pattern
from hindbrain_store.search.query import Query, Scope
from hindbrain_store.search.terms import Term, fts_phrase, phrase_of

GREP_SECONDS = 5

_PUNCTUATION = "`'()[]<>,.;:?!"
_MAX_WORDS_TRIED = 24
_MAX_MENTIONS = 5


def newest_first(store: Store, scope: Scope) -> Iterator[int]:
    return (key for (key,) in store.db.stream(f"SELECT key FROM records r WHERE {scope.condition} ORDER BY at DESC"))


def with_every_term(store: Store, terms: list[Term], scope: Scope) -> Iterator[int]:
    """Newest first. Nothing is looked up until the first is asked for."""
    wanted = []
    for term in terms:
        spellings = [fts_phrase(term.phrase) + ("*" if term.prefix else ""), *map(fts_phrase, term.variants)]
        if term.is_whole:
            wanted.append(f"({' OR '.join(spellings)})")
    if not wanted:
        return
    select = "SELECT r.key FROM {0}(?) CROSS JOIN records r ON r.key = {0}.rowid WHERE {1} ORDER BY {0}.rowid DESC"
    found = [store.db.stream(select.format(index, scope.condition), " AND ".join(wanted)) for index in INDEXES]
    yield from (key for (key,) in heapq.merge(*found, reverse=True))


def grep(
    store: Store, pattern: str, scope: Scope, limit: int, seconds: float = GREP_SECONDS
) -> tuple[list[int], Matcher, bool]:
    """The newest records that match, and whether the time ran out first."""
    compiled = compile_pattern(pattern)

    def spans(text: str) -> Iterator[tuple[int, int]]:
        try:
            yield from (match.span() for match in compiled.finditer(text, timeout=0.05))
        except (TimeoutError, MemoryError):
            return

    deadline = time.monotonic() + seconds
    keys: list[int] = []
    try:
        for key in newest_first(store, scope):
            if len(keys) == limit:
                break
            left = deadline - time.monotonic()
            if left <= 0:
                raise TimeoutError
            arguments, stored = store.db.rows("SELECT input, text FROM texts WHERE record = ?", key)[0]
            text = searchable_text(arguments, stored)
            plain = uncoloured(text)
            if compiled.search(plain, timeout=left) or (plain != text and compiled.search(text, timeout=left)):
                keys.append(key)
    except TimeoutError:
        return keys, Matcher(finder=spans), True
    except MemoryError:
        raise InvalidInputError("That regular expression needs too much memory; make it simpler") from None
    return keys, Matcher(finder=spans), False


def take_session_ids(store: Store, query: Query, scope: Scope) -> dict[str, list[int]]:
    """Takes the words that name sessions of the scope out of `query`. Returns each with its sessions' keys."""
    named = {}
    for word in [*query.phrases, *query.chunks][:_MAX_WORDS_TRIED]:
        keys = [
            key
            for key in sessions_beginning(store, word.strip(_PUNCTUATION).removesuffix(".jsonl"))
            if store.db.value(f"SELECT 1 FROM records r WHERE r.session = ? AND {scope.condition} LIMIT 1", key)
        ]
        if keys:
            named[word] = keys
    query.chunks = [word for word in query.chunks if word not in named]
    query.phrases = [word for word in query.phrases if word not in named]
    return named


def within(scope: Scope, named: dict[str, list[int]]) -> Scope:
    keys = ",".join(str(key) for keys in named.values() for key in keys)
    return replace(scope, condition=f"{scope.condition} AND r.session IN ({keys})", narrow=True)


def of_sessions(store: Store, scope: Scope, named: dict[str, list[int]]) -> Iterator[int]:
    """The first prompt, then a few records that mention the id, then the rest: prompts first, each kind in order."""
    own = iter(
        store.db.column(
            f"SELECT key FROM records r WHERE {within(scope, named).condition}"
            " ORDER BY r.kind != 'prompt', r.kind = 'tool', r.position"
        )
    )
    expression = " OR ".join(fts_phrase(phrase_of(word)) for word in named)
    mentions = []
    for index in INDEXES:
        mentions += store.db.column(
            f"SELECT r.key FROM {index}(?) CROSS JOIN records r ON r.key = {index}.rowid WHERE {scope.condition}"
            f" ORDER BY {index}.rowid DESC LIMIT ?",
            expression,
            _MAX_MENTIONS,
        )
    return iter(dict.fromkeys(chain(islice(own, 1), mentions, own)))
