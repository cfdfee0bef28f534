"""Sessions, for the list of them and for going back to one."""

from collections.abc import Sequence

from hindbrain_store.context.resuming import Launch, fresh_start, obstacle, resumption, session_behind
from hindbrain_store.database.connection import only_our_errors
from hindbrain_store.database.store import Store
from hindbrain_store.events.record import CLAUDE_CODE
from hindbrain_store.events.sessions import (
    count_sessions,
    get_session,
    get_sessions,
    session_ids,
    token_use,
)
from hindbrain_store.models import (
    Session,
)

__all__ = ["CLAUDE_CODE", "Launch", "SessionsPart"]


@only_our_errors
class SessionsPart:
    _store: Store

    def count_sessions(self, project: str | None) -> int:
        return count_sessions(self._store, project)

    def session_ids(self, project: str | None) -> list[str]:
        return session_ids(self._store, project)

    def get_session(self, session_id: str) -> Session:
        return get_session(self._store, session_id)

    def get_sessions(self, ids: Sequence[str]) -> list[Session]:
        return get_sessions(self._store, ids)

    def token_use(self, session_id: str) -> dict[str, int]:
        return token_use(self._store, session=session_id)

    def resume_command(self, session: Session) -> str:
        from hindbrain_store.agents.table import resume_command

        return resume_command(session)

    def session_behind(self, given: str) -> Session:
        return session_behind(self._store, given)

    def obstacle(self, session: Session, *, fork: bool) -> str:
        return obstacle(session, fork=fork)

    def resumption(self, session: Session, *, fork: bool) -> Launch:
        return resumption(session, fork=fork)

    def fresh_start(self, session: Session) -> Launch:
        return fresh_start(self._store, session)
