"""What must follow from a change. These subjects write through the journal, which calls this, so they load late."""

from __future__ import annotations

from typing import TYPE_CHECKING

from hindbrain_store.sessions.titles import refresh_title
from hindbrain_store.store import Progress, Store

if TYPE_CHECKING:
    from hindbrain_store.journal import Change


def rebuild_session(store: Store, session: int) -> None:
    """Runs inside the transaction of the change, so that nothing forgotten is ever shown."""
    from hindbrain_store.facts.upkeep import follow_events
    from hindbrain_store.lessons.mining import relearn
    from hindbrain_store.summaries.pending import resummarise

    if not store.db.value("SELECT trashed FROM sessions WHERE key = ?", session):
        refresh_title(store.db, session)
    follow_events(store)
    resummarise(store, session)
    relearn(store, session)


def after_import(store: Store, progress: Progress) -> None:
    from hindbrain_store.lessons.mining import learn_from_changed
    from hindbrain_store.summaries.pending import summarise_changed

    summarise_changed(store, progress)
    learn_from_changed(store, progress)


def before_commit(change: Change, *, by_system: bool) -> None:
    from hindbrain_store.audit.merges import dissolve_broken_merges
    from hindbrain_store.summaries.tree import settle

    if not by_system:  # So that it is part of the action that an undo takes back.
        dissolve_broken_merges(change)
    settle(change.store)


def after_change(store: Store, *, files_edited: bool) -> None:
    """What follows a change in files, once it has committed."""
    from hindbrain_store.files.syncing import sync_memory_files
    from hindbrain_store.publishing import refresh_published

    if files_edited:
        sync_memory_files(store)
    refresh_published(store)
