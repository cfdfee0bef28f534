"""Keys for history that is stored newest first.

Search takes a higher key for a later record. So a long import sets a range aside, and hands it out from the top down.
"""

from collections.abc import Iterator

from hindbrain_store.database.store import Store

_RANGE = "backfill"


def set_aside(store: Store, count: int) -> None:
    """An import that was cut short has left its range, and the older history still belongs there."""
    with store.db.transaction():
        if store.property(_RANGE):
            return
        last = store.db.value("SELECT seq FROM sqlite_sequence WHERE name = 'records'") or 0
        store.db.run("DELETE FROM sqlite_sequence WHERE name = 'records'")
        store.db.run("INSERT INTO sqlite_sequence VALUES ('records', ?)", last + count)
        store.set_property(_RANGE, f"{last + 1} {last + count + 1}")


def take_keys(store: Store, count: int) -> Iterator[int]:
    """No keys if the range has too few left."""
    with store.db.transaction():
        first, end = map(int, (store.property(_RANGE) or "0 0").split())
        start = end - count
        if start < first or store.db.value("SELECT 1 FROM records WHERE key >= ? AND key < ?", start, end):
            return iter(())
        store.set_property(_RANGE, f"{first} {start}")
    return iter(range(start, end))


def release(store: Store) -> None:
    if store.property(_RANGE):
        store.set_property(_RANGE, None)
