"""Sessions, for the list of them and for going back to one."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from hindbrain_store.database.connection import only_our_errors
from hindbrain_store.database.store import Store
from hindbrain_store.events.record import CLAUDE_CODE
from hindbrain_store.events.session_row import is_listed_ahead
from hindbrain_store.events.sessions import (
    Listed,
    count_sessions,
    get_session,
    get_sessions,
    listed_sessions,
    session_ids,
    token_use,
)
from hindbrain_store.kinds import Kind
from hindbrain_store.ledger.lookup import look_up
from hindbrain_store.models import Session

if TYPE_CHECKING:
    from hindbrain_store.context.resuming import Launch
    from hindbrain_store.review.unfinished import Running

__all__ = ["CLAUDE_CODE", "Launch", "Listed", "Running", "SessionsPart"]


@only_our_errors
class SessionsPart:
    _store: Store

    def count_sessions(self, project: str | None) -> int:
        return count_sessions(self._store, project)

    def session_ids(self, project: str | None) -> list[str]:
        return session_ids(self._store, project)

    def listed_sessions(self, project: str | None) -> list[Listed]:
        return listed_sessions(self._store, project)

    def running_sessions(self, project: str | None) -> dict[str, "Running"]:
        from hindbrain_store.review.unfinished import running_sessions

        return running_sessions(self._store, project)

    def is_unread(self, session_id: str) -> bool:
        """An import has listed it, and has yet to store its events."""
        return is_listed_ahead(self._store.db, session_id)

    def read_running(self) -> None:
        from hindbrain_store.agents.running import read_running

        read_running(self._store)

    def unfinished_sessions(self, project: str | None) -> list[str]:
        from hindbrain_store.review.unfinished import unfinished_sessions

        return unfinished_sessions(self._store, project)

    def loose_end(self, session_id: str) -> str:
        from hindbrain_store.review.unfinished import loose_end

        return loose_end(self._store, look_up(self._store, session_id, Kind.SESSION).key)

    def get_session(self, session_id: str) -> Session:
        return get_session(self._store, session_id)

    def get_sessions(self, ids: Sequence[str]) -> list[Session]:
        return get_sessions(self._store, ids)

    def token_use(self, session_id: str) -> dict[str, int]:
        return token_use(self._store, session=session_id)

    def rename_session(self, given: str, name: str) -> str:
        from hindbrain_store.events.session_labels import rename_session

        return rename_session(self._store, given, name)

    def star_sessions(self, ids: Iterable[str], starred: bool) -> list[str]:
        from hindbrain_store.events.session_labels import star_sessions

        return star_sessions(self._store, ids, starred)

    def resume_command(self, session: Session) -> str:
        from hindbrain_store.agents.table import resume_command

        return resume_command(session)

    def session_behind(self, given: str) -> Session:
        from hindbrain_store.context.resuming import session_behind

        return session_behind(self._store, given)

    def obstacle(self, session: Session, *, fork: bool) -> str:
        from hindbrain_store.context.resuming import obstacle

        return obstacle(session, fork=fork)

    def resumption(self, session: Session, *, fork: bool) -> "Launch":
        from hindbrain_store.context.resuming import resumption

        return resumption(session, fork=fork)

    def fresh_start(self, session: Session) -> "Launch":
        from hindbrain_store.context.resuming import fresh_start

        return fresh_start(self._store, session)
