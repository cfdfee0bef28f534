"""The copy that stands in for a trashed record, without a phrase. Its id follows from the original's."""

from collections.abc import Iterator

from hindbrain_store.base.ids import make_id
from hindbrain_store.database.pending import Work, add_all_pending
from hindbrain_store.database.store import Store
from hindbrain_store.ledger.journal import Change
from hindbrain_store.ledger.lookup import find
from hindbrain_store.ledger.tombstones import Tombstone, is_purged

_ITS_STATEMENTS = "FROM statements WHERE event_id = ?"


def stand_in_id(store: Store, original: str) -> str:
    """That of the stand-in which it has, or would be given."""
    return list(_ids(store, original))[-1]


def drop_stand_in(change: Change, original: str) -> None:
    """For when the original is back. The tombstone keeps another machine's export from adding the copy again."""
    db = change.store.db
    for copy_id in list(_ids(change.store, original)):
        copy = find(change.store, copy_id)
        if copy:
            # Unlike a purge, this leaves no hash of what it said, which could go on superseding the original's.
            in_its_slots = f"SELECT key FROM statements WHERE slot IN (SELECT slot {_ITS_STATEMENTS})"
            add_all_pending(db, Work.REPLAY, in_its_slots, copy_id)
            db.run("DELETE FROM records WHERE key = ?", copy.key)
            db.run(f"DELETE {_ITS_STATEMENTS}", copy_id)
            db.run("INSERT OR REPLACE INTO tombstones VALUES (?, ?, ?, NULL)", copy_id, Tombstone.PURGED, change.at)
        if is_purged(change.store, copy_id):  # A second phrase may have been erased from it.
            drop_stand_in(change, copy_id)


def _ids(store: Store, original: str) -> Iterator[str]:
    """Those that have been used up, and then the present one."""
    copy_id = make_id(original[0], "stand-in", original)
    while is_purged(store, copy_id):
        yield copy_id
        copy_id = make_id(original[0], "another", copy_id)
    yield copy_id
