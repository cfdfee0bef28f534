"""The library's one entry point. It ties the parts together and holds no rules of its own."""

import os
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Self

from hindbrain_store import journal
from hindbrain_store.archive.writing import export_to
from hindbrain_store.audit import decisions, proposals
from hindbrain_store.context import build_context
from hindbrain_store.facts import reading as facts
from hindbrain_store.facts.writing import remember
from hindbrain_store.forgetting import trash
from hindbrain_store.items import brief_item, whole_item
from hindbrain_store.lookup import resolve
from hindbrain_store.models import (
    Event,
    Fact,
    Hit,
    ImportResult,
    Item,
    JournalEntry,
    Proposal,
    Session,
    Stats,
    Summary,
    TrashItem,
)
from hindbrain_store.places import absolute, default_home
from hindbrain_store.search.searching import search
from hindbrain_store.sessions import reading as sessions
from hindbrain_store.sessions.outline import outline
from hindbrain_store.store import Progress, Store, no_progress
from hindbrain_store.summaries.reading import get_summaries, summary_ids
from hindbrain_store.times import to_millis
from hindbrain_store.undo import undo

Path = str | os.PathLike[str]


class Memory:
    """An open store, for one thread. Make one with `Memory.open`.

    `project` is any folder of a project, and need not exist. When reading, None means every project.
    """

    def __init__(self, store: Store) -> None:
        self._store = store

    @classmethod
    def open(cls, home: Path | None = None) -> Self:
        """Open the store in `home`, or in the default place, creating it if need be."""
        return cls(Store(default_home() if home is None else absolute(home)))

    def close(self) -> None:
        """Close the database. Leaving a `with` block does this."""
        self._store.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def import_paths(
        self, paths: Iterable[Path] | None = None, *, project: Path = ".", progress: Progress = no_progress
    ) -> ImportResult:
        """Take in files or folders; by default, the client's. `project` gets memory folders that name none."""
        from hindbrain_store.sources.importing import import_paths

        return import_paths(self._store, paths, self._store.project_at(project), progress)

    def maintain(self, *, progress: Progress = no_progress) -> list[str]:
        """Run all pending work to the end. Returns a message for each thing that failed."""
        from hindbrain_store.maintenance import maintain

        return maintain(self._store, progress)

    def export(self, path: Path, *, project: Path | None = None) -> None:
        """Write everything in scope as JSON Lines, which `import_paths` reads back."""
        export_to(self._store, absolute(path), self._scope(project))

    def stats(self, *, project: Path | None = None) -> Stats:
        """Counts of what is stored, and the tokens that its sessions used."""
        return sessions.stats(self._store, self._scope(project))

    def sessions(self, *, project: Path | None = None, limit: int | None = None) -> list[Session]:
        """Sessions, the most recently active first."""
        ids = sessions.session_ids(self._store, self._scope(project), -1 if limit is None else limit)
        return sessions.get_sessions(self._store, ids)

    def events(self, session: str) -> list[Event]:
        """A session's events in reading order, by our id of it or the client's."""
        entries = outline(self._store, resolve(self._store, session, "session").id)
        return sessions.get_events(self._store, [entry.id for entry in entries])

    def show(self, id: str) -> Item:
        """Any record in full."""
        return whole_item(self._store, resolve(self._store, id))

    def search(
        self, query: str, *, project: Path | None = None, kinds: Sequence[str] | None = None, limit: int = 20
    ) -> list[Hit]:
        """The best matches first."""
        return search(self._store, query, self._scope(project), kinds or (), limit).hits

    def facts(self, *, project: Path | None = None, status: str = "active") -> list[Fact]:
        """Facts in one status, or "all", newest first. Global facts are included."""
        ids = facts.fact_ids(self._store, self._scope(project), None if status == "all" else status)
        return facts.get_facts(self._store, ids)

    def chain(self, id: str) -> list[Fact]:
        """A fact with all that it replaced and all that replaced it, oldest first."""
        return facts.chain(self._store, resolve(self._store, id, "fact").id)

    def remember(
        self,
        text: str,
        *,
        project: Path | None = None,
        kind: str | None = None,
        at: datetime | None = None,
        replaces: str | None = None,
    ) -> Fact:
        """Add an active fact, true from `at`. Without a project it is global, or in the scope of what it replaces."""
        return remember(
            self._store,
            text,
            self._scope(project),
            kind=kind or "",
            at=to_millis(at) if at else None,
            replaces=replaces,
        )

    def summaries(self, *, project: Path | None = None) -> list[Summary]:
        """Summaries, newest first."""
        return get_summaries(self._store, summary_ids(self._store, self._scope(project)))

    def context(self, *, project: Path) -> str:
        """What a new session in the project would be told."""
        return build_context(self._store, self._store.project_at(project)).text

    def audit(self, *, project: Path | None = None) -> list[Proposal]:
        """Look for what could be retired, and list the pending proposals. Changes no memory."""
        proposals.run_audit(self._store, self._scope(project))
        return self.proposals(project=project)

    def proposals(self, *, project: Path | None = None) -> list[Proposal]:
        """The pending proposals, without looking for more."""
        return proposals.get_proposals(self._store, proposals.pending_ids(self._store, self._scope(project)))

    def approve(self, ids: Iterable[str]) -> list[str]:
        """Apply proposals, as one action. Returns their ids."""
        return decisions.decide(self._store, ids, approve=True)

    def reject(self, ids: Iterable[str]) -> list[str]:
        """Turn proposals down, as one action. Returns their ids."""
        return decisions.decide(self._store, ids, approve=False)

    def containing(self, text: str, *, project: Path | None = None) -> list[Item]:
        """The records that hold `text` literally, in any letter case, with a line of each."""
        return [brief_item(self._store, ref) for ref in trash.containing(self._store, text, self._scope(project))]

    def forget(self, ids: Iterable[str], *, reason: str = "") -> list[Item]:
        """Move records or sessions to the trash, as one action."""
        return trash.forget(self._store, trash.forgettable(self._store, ids), journal.PERSON, reason)

    def trash(self, *, project: Path | None = None) -> list[TrashItem]:
        """What is in the trash, latest first."""
        return trash.get_trash(self._store, trash.trash_ids(self._store, self._scope(project)))

    def restore(self, ids: Iterable[str]) -> list[Item]:
        """Bring things back from the trash, as one action."""
        return trash.restore(self._store, ids, journal.PERSON)

    def log(self, *, project: Path | None = None, limit: int | None = None) -> list[JournalEntry]:
        """The journal, latest first."""
        return journal.entries(self._store, self._scope(project), -1 if limit is None else limit)

    def undo(self, id: str | None = None) -> JournalEntry:
        """Take back a journal entry; by default, a person's latest."""
        return undo(self._store, id)

    def _scope(self, project: Path | None) -> str | None:
        return None if project is None else self._store.project_at(project)
