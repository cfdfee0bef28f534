"""The name and the star that the owner gives a session."""

from collections.abc import Iterable

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.text import one_line
from hindbrain_store.database.store import Store
from hindbrain_store.events.session_row import TITLE_LENGTH
from hindbrain_store.kinds import Kind
from hindbrain_store.ledger.journal import Change, changing
from hindbrain_store.ledger.lookup import look_up
from hindbrain_store.privacy.filter import checked_text
from hindbrain_store.states import Actor


def rename_session(store: Store, given: str, name: str) -> str:
    """An empty name goes back to the title that its work gives it. Returns the session's id."""
    name = checked_text(store, name, what="A name", limit=TITLE_LENGTH, required=False)
    with changing(store, Actor.PERSON, "rename") as change:
        return _label(change, given, "name", one_line(name, TITLE_LENGTH) or None)


def star_sessions(store: Store, ids: Iterable[str], starred: bool) -> list[str]:
    with changing(store, Actor.PERSON, "star" if starred else "unstar") as change:
        return list(dict.fromkeys(_label(change, given, "starred", int(starred)) for given in ids))


def _label(change: Change, given: str, column: str, value: object) -> str:
    ref = look_up(change.store, given, Kind.SESSION)
    if ref.trashed:
        raise InvalidInputError(f"{ref.id} is in the trash; restore it first")
    if change.store.db.value(f"SELECT {column} FROM sessions WHERE key = ?", ref.key) != value:
        change.set("sessions", ref.key, **{column: value})
        change.touch(ref.id, ref.project)
        if column == "name":
            change.sessions.add(ref.key)
    return ref.id
