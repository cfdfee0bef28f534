"""Getting deleted text out of the store's files, in stages that a later run can take up."""

import os
from contextlib import suppress

from hindbrain_store import own_files
from hindbrain_store.publishing import refresh_published
from hindbrain_store.search.index import catch_up
from hindbrain_store.search.vectors import drop_stale_vectors
from hindbrain_store.store import Progress, Store, no_progress

_PENDING = "erasure_pending"
# What is left to do. Once only the log is, a new backup is clean, and must not be deleted.
_LOG = 1
_EVERYTHING = 2


def begin_erasure(store: Store) -> None:
    """Call in the transaction that deletes the rows."""
    store.set_property(_PENDING, _EVERYTHING)


def is_pending(store: Store) -> bool:
    return bool(store.property(_PENDING))


def was_interrupted(store: Store) -> bool:
    return bool(store.property(_PENDING) == _EVERYTHING)


def finish_erasure(store: Store, progress: Progress = no_progress) -> bool:
    """False while a reader holds the write-ahead log."""
    if not is_pending(store):
        return True
    catch_up(store, progress)
    drop_stale_vectors(store)
    if store.property(_PENDING) == _EVERYTHING:
        refresh_published(store)
        with store.db.transaction():  # So that of two runs that get here, the slower deletes no newer backup.
            if store.property(_PENDING) == _EVERYTHING:
                _drop_copies(store.home)
                store.set_property(_PENDING, _LOG)
    patience = store.db.patience
    store.db.patience = 1
    try:
        busy = store.db.value("PRAGMA wal_checkpoint(TRUNCATE)")
    finally:
        store.db.patience = patience
    if not busy:
        store.db.run("UPDATE properties SET value = NULL WHERE name = ? AND value = ?", _PENDING, _LOG)
    return not busy


def _drop_copies(home: str) -> None:
    for path in own_files.database_copies(home) + own_files.leftovers(home):
        with suppress(OSError):  # The receipt names what is still there.
            os.unlink(path)
