"""The library's one entry point. It ties the parts together and holds no rules of its own."""

from typing import Self

from hindbrain_store import journal
from hindbrain_store.api import Path, row_limit
from hindbrain_store.archive.api import ArchiveApi
from hindbrain_store.audit.api import AuditApi
from hindbrain_store.context.api import ContextApi
from hindbrain_store.facts.api import FactsApi
from hindbrain_store.forgetting.api import ForgettingApi
from hindbrain_store.insights.api import InsightsApi
from hindbrain_store.items import whole_item
from hindbrain_store.lessons.api import LessonsApi
from hindbrain_store.lookup import resolve
from hindbrain_store.models import Event, Item, JournalEntry, Session, Stats
from hindbrain_store.places import absolute, default_home
from hindbrain_store.retention.api import RetentionApi
from hindbrain_store.search.api import SearchApi
from hindbrain_store.sessions import reading as sessions
from hindbrain_store.sessions.outline import outline
from hindbrain_store.store import Progress, Store, no_progress
from hindbrain_store.summaries.api import SummariesApi
from hindbrain_store.undo import undo


class Memory(
    ArchiveApi,
    SearchApi,
    FactsApi,
    SummariesApi,
    LessonsApi,
    InsightsApi,
    RetentionApi,
    AuditApi,
    ForgettingApi,
    ContextApi,
):
    """An open store, for one thread. Make one with `Memory.open`.

    `project` is any folder of a project, and need not exist. When reading, None means every project.
    Where a list of strings or paths is taken, a single one will do.
    """

    @classmethod
    def open(cls, home: Path | None = None) -> Self:
        """Open the store in `home`, or in the default place, creating it if need be."""
        return cls(Store(default_home() if home is None else absolute(home)))

    def close(self) -> None:
        """Close the database. Leaving a `with` block does this."""
        if self._open_store:
            self._open_store.db.close()
        self._open_store = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def maintain(self, *, progress: Progress = no_progress) -> list[str]:
        """Run all pending work to the end. Returns a message for each thing that failed."""
        from hindbrain_store.maintenance import maintain

        return maintain(self._store, progress)

    def stats(self, *, project: Path | None = None) -> Stats:
        """Counts of what is stored, and the tokens that its sessions used."""
        return sessions.stats(self._store, self._scope(project))

    def sessions(self, *, project: Path | None = None, limit: int | None = None) -> list[Session]:
        """Sessions, the most recently active first."""
        ids = sessions.session_ids(self._store, self._scope(project), row_limit(limit))
        return sessions.get_sessions(self._store, ids)

    def events(self, session: str) -> list[Event]:
        """A session's events in reading order, by our id of it or the client's."""
        entries = outline(self._store, resolve(self._store, session, "session").id)
        return sessions.get_events(self._store, [entry.id for entry in entries])

    def show(self, id: str) -> Item:
        """Any record in full."""
        return whole_item(self._store, resolve(self._store, id))

    def log(self, *, project: Path | None = None, limit: int | None = None) -> list[JournalEntry]:
        """The journal, latest first."""
        return journal.entries(self._store, self._scope(project), row_limit(limit))

    def undo(self, id: str | None = None) -> JournalEntry:
        """Take back a journal entry; by default, a person's latest."""
        return undo(self._store, id)
