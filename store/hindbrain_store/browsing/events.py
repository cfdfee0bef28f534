"""A session's events, and search."""

from collections.abc import Sequence

from hindbrain_store.base.paths import absolute
from hindbrain_store.changes.searching import search
from hindbrain_store.database.connection import only_our_errors
from hindbrain_store.database.store import Store
from hindbrain_store.english.own_words import Voice, passages
from hindbrain_store.english.words import words_in
from hindbrain_store.events.record import EDIT_TOOLS, file_of, subject_of
from hindbrain_store.events.sessions import (
    OutlineRow,
    exchange_around,
    get_events,
    outline,
)
from hindbrain_store.models import (
    Event,
)
from hindbrain_store.search.matching import Matcher
from hindbrain_store.search.query import REGEX_FLAG, names_a_project
from hindbrain_store.search.searching import Results, complete, earlier_queries, keep_query

__all__ = [
    "EDIT_TOOLS",
    "REGEX_FLAG",
    "EventsPart",
    "Matcher",
    "Results",
    "Voice",
    "file_of",
    "names_a_project",
    "passages",
    "subject_of",
    "words_in",
]


@only_our_errors
class EventsPart:
    _store: Store

    def outline(self, session_id: str) -> list[OutlineRow]:
        return outline(self._store, session_id)

    def get_events(self, ids: Sequence[str]) -> list[Event]:
        return get_events(self._store, ids)

    def exchange_around(self, event_id: str) -> list[Event]:
        return exchange_around(self._store, event_id)

    def export_session(self, given: str, path: str) -> None:
        """Write it as Markdown."""
        from hindbrain_store.transfer.export import export_session

        export_session(self._store, absolute(path), given)

    def search(self, text: str, project: str | None, *, limit: int, semantic: bool) -> Results:
        return search(self._store, text, project, limit=limit, semantic=semantic)

    def complete(self, text: str) -> str | None:
        return complete(self._store, text)

    def earlier_queries(self) -> list[str]:
        return earlier_queries(self._store)

    def keep_query(self, text: str) -> None:
        keep_query(self._store, text)
