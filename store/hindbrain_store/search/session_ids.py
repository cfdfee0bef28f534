"""A session's id in a query: alone it finds the session, and beside words it keeps the search to that session."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

from hindbrain_store.lookup import sessions_beginning
from hindbrain_store.search.filters import Scope
from hindbrain_store.search.index import INDEXES
from hindbrain_store.search.query import Query
from hindbrain_store.search.terms import fts_phrase, phrase_of
from hindbrain_store.store import Store

_PUNCTUATION = "`'()[]<>,.;:?!"
_MAX_WORDS_TRIED = 24
_MAX_MENTIONS = 5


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
