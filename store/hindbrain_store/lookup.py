"""From an id, or enough of its beginning, to the row it names."""

from typing import NamedTuple

from hindbrain_store import ids
from hindbrain_store.errors import InvalidInputError, NotFoundError
from hindbrain_store.store import Store
from hindbrain_store.text import storable

_MIN_PREFIX = 5
_RECORDS = "SELECT id, kind, key, project, session, trashed FROM records"
_TABLES = {
    ids.SESSION: "SELECT id, 'session', key, project, key, trashed FROM sessions",
    ids.PROPOSAL: "SELECT id, 'proposal', key, project, NULL, 0 FROM proposals",
    ids.CONFLICT: "SELECT id, 'conflict', key, project, NULL, 0 FROM conflicts",
    ids.JOURNAL: "SELECT id, 'journal', key, project, NULL, 0 FROM journal",
}
_NOUNS = {"journal": "journal entry", "tool": "tool call"}


class Ref(NamedTuple):
    id: str
    kind: str
    key: int
    project: int | None
    session: int | None
    trashed: int


def find(store: Store, exact_id: str) -> Ref | None:
    select = _TABLES.get(exact_id[:1], _RECORDS)
    row = store.db.row(f"{select} WHERE id = ?1{' OR alias = ?1' if select is _RECORDS else ''}", exact_id)
    return Ref(*row) if row else None


def resolve(store: Store, given: str, *kinds: str) -> Ref:
    """Takes an id, five or more of its first characters, or the client's id of a session."""
    wanted = storable(given).strip().lower()
    ref = find(store, wanted) or find(store, ids.make_id(ids.SESSION, given.strip()))
    if not ref and len(wanted) >= _MIN_PREFIX:
        rows = store.db.rows(f"{_TABLES.get(wanted[0], _RECORDS)} WHERE id > ?1 AND id < ?1 || '~' LIMIT 2", wanted)
        if len(rows) > 1:
            raise InvalidInputError(f"Several ids begin with {wanted}; give more of it")
        ref = Ref(*rows[0]) if rows else None
    if not ref:
        raise NotFoundError(f"Nothing has the id {given[:60]!r}")
    if kinds and ref.kind not in kinds:
        names = " or ".join(_NOUNS.get(kind, kind) for kind in kinds)
        raise InvalidInputError(f"{ref.id} is a {_NOUNS.get(ref.kind, ref.kind)}, not a {names}")
    return ref
