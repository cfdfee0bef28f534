"""From an id, or enough of its beginning, to the row it names."""

from typing import NamedTuple

from hindbrain_store.base import ids
from hindbrain_store.base.errors import InvalidInputError, NotFoundError
from hindbrain_store.base.text import storable
from hindbrain_store.database.store import Store, as_list

_MIN_PREFIX = 5
_MIN_SESSION_PREFIX = 8
_MAX_SESSIONS = 20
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


def sessions_beginning(store: Store, given: str) -> list[int]:
    """The keys of sessions whose id, ours or the client's, is `given` or begins with it."""
    if len(given) < _MIN_SESSION_PREFIX:
        return []
    wanted = given.lower()
    keys = store.db.column(
        "SELECT key FROM sessions WHERE id = ?1 OR (id >= ?2 AND id < ?2 || '~') LIMIT ?3",
        *(ids.make_id(ids.SESSION, given), wanted, _MAX_SESSIONS),
    )
    is_hexadecimal = not wanted.strip("0123456789abcdef-")
    if keys or not (is_hexadecimal or any(map(str.isdigit, wanted))):  # Else it is a word, and not worth a scan.
        return keys
    return store.db.column(
        "SELECT key FROM sessions WHERE lower(substr(session_id, 1, ?)) = ? LIMIT ?", len(wanted), wanted, _MAX_SESSIONS
    )


def look_up(store: Store, given: str, *kinds: str) -> Ref:
    """Takes an id, five or more of its first characters, or eight or more of the client's id of a session."""
    wanted = storable(given).strip().lower()
    ref = find(store, wanted) or find(store, ids.make_id(ids.SESSION, given.strip()))
    if not ref and len(wanted) >= _MIN_PREFIX:
        rows = store.db.rows(f"{_TABLES.get(wanted[0], _RECORDS)} WHERE id > ?1 AND id < ?1 || '~' LIMIT 2", wanted)
        if not rows:
            keys = as_list(sessions_beginning(store, wanted))
            rows = store.db.rows(f"{_TABLES[ids.SESSION]} WHERE key IN (SELECT value FROM json_each(?))", keys)
        if len(rows) > 1:
            raise InvalidInputError(f"Several ids begin with {wanted}; give more of it")
        ref = Ref(*rows[0]) if rows else None
    if not ref:
        raise NotFoundError(f"Nothing has the id {given[:60]!r}")
    if kinds and ref.kind not in kinds:
        names = " or ".join(_NOUNS.get(kind, kind) for kind in kinds)
        raise InvalidInputError(f"{ref.id} is a {_NOUNS.get(ref.kind, ref.kind)}, not a {names}")
    return ref
