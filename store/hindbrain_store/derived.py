"""What must follow from a change. These subjects write through the journal, which calls this, so they load late."""

from hindbrain_store.sessions.titles import refresh_title
from hindbrain_store.store import Store


def rebuild_session(store: Store, session: int) -> None:
    """Runs inside the transaction of the change, so that nothing forgotten is ever shown."""
    from hindbrain_store.facts import upkeep as facts
    from hindbrain_store.summaries import upkeep as summaries

    if not store.db.value("SELECT trashed FROM sessions WHERE key = ?", session):
        refresh_title(store.db, session)
    facts.events_changed(store, session)
    summaries.events_changed(store, session)


def before_commit(store: Store) -> None:
    from hindbrain_store.summaries.tree import settle

    settle(store)


def after_change(store: Store, *, files_edited: bool) -> None:
    """What follows a change in files, once it has committed."""
    from hindbrain_store.files.syncing import sync_memory_files
    from hindbrain_store.publishing import refresh_published

    if files_edited:
        sync_memory_files(store)
    refresh_published(store)
