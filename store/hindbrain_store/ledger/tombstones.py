"""What has been forgotten, for whatever might bring it back. Hooks run this, so it imports little."""

from hindbrain_store.base.ids import EVENT, make_id
from hindbrain_store.base.text import Word
from hindbrain_store.database.store import Store

WITH_SOURCE = 2
"""`records.trashed` of a record that is in the trash because its source is."""


class Tombstone(Word):
    """The latest forget or restore of an id. A purge is final."""

    TRASHED = "trashed"
    RESTORED = "restored"
    PURGED = "purged"


def tombstone_of(store: Store, target: str | None) -> str | None:
    state: str | None = store.db.value("SELECT state FROM tombstones WHERE id = ?", target)
    return state


def is_purged(store: Store, target: str) -> bool:
    return tombstone_of(store, target) == Tombstone.PURGED


def mark_purged(store: Store, target: str, at: int) -> None:
    """For another id of something that was purged."""
    store.db.run("INSERT OR IGNORE INTO tombstones (id, state, at) VALUES (?, ?, ?)", target, Tombstone.PURGED, at)


def purged_key(session_id: str, digest: int) -> str:
    """The tombstone that keeps out the transcript's account of an event that was purged before its id there was known.

    The arguments are `sessions.id` and `records.digest`. It bars the same words anywhere in that session.
    """
    return make_id(EVENT, "purged", session_id, digest)


def add_derived(store: Store, record_id: str, kind: str, project: int, **columns: object) -> int:
    """A record without words yet. It starts in the trash if it was put there on another machine."""
    trashed = tombstone_of(store, record_id) == Tombstone.TRASHED
    key = store.db.insert("records", id=record_id, kind=kind, project=project, at=0, trashed=trashed, **columns)
    store.db.insert("texts", record=key, text="")
    return key
