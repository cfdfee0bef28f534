"""From an id, or enough of its beginning, to the row it names."""

from collections.abc import Iterable
from typing import NamedTuple

from hindbrain_store.base import ids
from hindbrain_store.base.errors import InvalidInputError, NotFoundError
from hindbrain_store.base.text import storable
from hindbrain_store.database.store import Store, as_list
from hindbrain_store.kinds import TRAITS, Kind

_MIN_PREFIX = 5
_MIN_SESSION_PREFIX = 8
_MAX_SESSIONS = 20
_RECORDS = "SELECT id, kind, key, project, session, trashed FROM records"


class Ref(NamedTuple):
    """Where the thing with an id is. A session's `session` is its own key."""

    id: str
    kind: str
    key: int
    project: int | None
    session: int | None
    trashed: int


def _select(kind: str) -> str:
    """The query for the `Ref`s of a kind that has a table of its own."""
    traits = TRAITS[kind]
    session = "key" if kind == Kind.SESSION else "NULL"
    trashed = "trashed" if traits.forgettable else "0"
    return f"SELECT id, '{kind}', key, project, {session}, {trashed} FROM {traits.table}"


_SELECT_BY_PREFIX = {traits.prefix: _select(kind) for kind, traits in TRAITS.items() if traits.table != "records"}


def find(store: Store, exact_id: str) -> Ref | None:
    select = _SELECT_BY_PREFIX.get(exact_id[:1])
    if select:
        row = store.db.row(f"{select} WHERE id = ?", exact_id)
    else:
        row = store.db.row(f"{_RECORDS} WHERE id = ?1 OR alias = ?1", exact_id)
    return Ref(*row) if row else None


def find_all(store: Store, exact_ids: Iterable[str]) -> list[Ref]:
    """Those of them that exist."""
    found = [find(store, exact_id) for exact_id in exact_ids]
    return [ref for ref in found if ref]


def sessions_beginning(store: Store, given: str) -> list[int]:
    """The keys of sessions whose id, ours or the client's, is `given` or begins with it."""
    if len(given) < _MIN_SESSION_PREFIX:
        return []
    wanted = given.lower()
    keys = store.db.column(
        "SELECT key FROM sessions WHERE id = ?1 OR (id >= ?2 AND id < ?2 || '~') LIMIT ?3",
        ids.make_id(ids.SESSION, given),
        wanted,
        _MAX_SESSIONS,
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
        ref = _beginning_with(store, wanted)
    if not ref:
        raise NotFoundError(f"Nothing has the id {given[:60]!r}")
    if kinds and ref.kind not in kinds:
        names = " or ".join(TRAITS[kind].noun for kind in kinds)
        raise InvalidInputError(f"{ref.id} is a {TRAITS[ref.kind].noun}, not a {names}")
    return ref


def _beginning_with(store: Store, wanted: str) -> Ref | None:
    select = _SELECT_BY_PREFIX.get(wanted[0], _RECORDS)
    rows = store.db.rows(f"{select} WHERE id > ?1 AND id < ?1 || '~' LIMIT 2", wanted)
    if not rows:
        keys = as_list(sessions_beginning(store, wanted))
        rows = store.db.rows(f"{_select(Kind.SESSION)} WHERE key IN (SELECT value FROM json_each(?))", keys)
    if len(rows) > 1:
        raise InvalidInputError(f"Several ids begin with {wanted}; give more of it")
    return Ref(*rows[0]) if rows else None
