"""A session's events, and search."""

from collections.abc import Sequence
from datetime import datetime

from hindbrain_store.base.paths import absolute
from hindbrain_store.changes.searching import blamed_hits, search
from hindbrain_store.database.connection import only_our_errors
from hindbrain_store.database.store import Store
from hindbrain_store.english.own_words import Voice, passages
from hindbrain_store.english.words import words_in
from hindbrain_store.events.diffs import GAP, Diff, as_patch, diffs_of, shown_path
from hindbrain_store.events.items import call_as_text
from hindbrain_store.events.landmarks import Detail, Entry, Mark, changes_of, entries_of, plan_of, turns_of
from hindbrain_store.events.record import file_of, subject_of
from hindbrain_store.events.sessions import exchange_around, get_events
from hindbrain_store.facts.writing import remember_from
from hindbrain_store.models import Event, Fact, Hit, Session
from hindbrain_store.search.grouping import (
    MEMORY,
    Among,
    Grouped,
    previews,
    search_by_session,
    session_titles,
    untrashed,
)
from hindbrain_store.search.matching import Matcher
from hindbrain_store.search.query import REGEX_FLAG, names_a_project
from hindbrain_store.search.searching import Results, complete, earlier_queries, keep_query

__all__ = [
    "GAP",
    "MEMORY",
    "REGEX_FLAG",
    "Among",
    "Detail",
    "Diff",
    "Entry",
    "EventsPart",
    "Grouped",
    "Mark",
    "Matcher",
    "Results",
    "Voice",
    "as_patch",
    "call_as_text",
    "diffs_of",
    "file_of",
    "names_a_project",
    "passages",
    "plan_of",
    "shown_path",
    "subject_of",
    "turns_of",
    "words_in",
]


@only_our_errors
class EventsPart:
    _store: Store

    def entries_of(self, session_id: str) -> list[Entry]:
        return entries_of(self._store, session_id)

    def changes_of(self, session: Session) -> dict[str, list[Diff]]:
        return changes_of(self._store, session)

    def remember_from(self, text: str, event_id: str) -> Fact:
        return remember_from(self._store, text, event_id)

    def get_events(self, ids: Sequence[str]) -> list[Event]:
        return get_events(self._store, ids)

    def exchange_around(self, event_id: str) -> list[Event]:
        return exchange_around(self._store, event_id)

    def export_session(self, given: str, path: str, detail: Detail) -> None:
        from hindbrain_store.transfer.export import export_session

        export_session(self._store, absolute(path), given, detail)

    def search(self, text: str, project: str | None, *, limit: int, semantic: bool) -> Results:
        return search(self._store, text, project, limit=limit, semantic=semantic)

    def search_by_session(self, text: str, project: str | None, among: Among, *, limit: int, semantic: bool) -> Grouped:
        def leading(results: Results) -> list[Hit]:
            return blamed_hits(self._store, text, project, results) if semantic else []

        return search_by_session(self._store, text, project, among, limit, semantic=semantic, leading=leading)

    def previews(self, ids: Sequence[str], matcher: Matcher) -> list[Hit]:
        return previews(self._store, ids, matcher)

    def session_titles(self, ids: Sequence[str]) -> dict[str, tuple[str, str, datetime]]:
        return session_titles(self._store, ids)

    def untrashed(self, ids: Sequence[str]) -> set[str]:
        return untrashed(self._store, ids)

    def complete(self, text: str) -> str | None:
        return complete(self._store, text)

    def earlier_queries(self) -> list[str]:
        return earlier_queries(self._store)

    def keep_query(self, text: str) -> None:
        keep_query(self._store, text)
