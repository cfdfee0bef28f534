"""What follows from a session's events, made again when some are forgotten, restored or purged."""

from hindbrain_store.sessions.titles import refresh_title
from hindbrain_store.store import Store


def rebuild_session(store: Store, session: int) -> None:
    """Runs inside the transaction of the change, so that nothing forgotten is ever shown."""
    # These write through the journal, which calls this.
    from hindbrain_store.facts import upkeep as facts
    from hindbrain_store.summaries import upkeep as summaries

    if not store.db.value("SELECT trashed FROM sessions WHERE key = ?", session):
        refresh_title(store.db, session)
    facts.events_changed(store, session)
    summaries.events_changed(store, session)


def after_change(store: Store, *, files_edited: bool) -> None:
    """Runs once a change has committed."""
    if files_edited:
        from hindbrain_store.files.syncing import sync_memory_files

        sync_memory_files(store)
