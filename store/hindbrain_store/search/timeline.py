"""What happened around a record."""

from hindbrain_store.errors import InvalidInputError
from hindbrain_store.items import brief_item
from hindbrain_store.lookup import Ref, resolve
from hindbrain_store.models import Item
from hindbrain_store.sessions.outline import outline
from hindbrain_store.store import Store

_SAID_IN = """SELECT r.id FROM evidence e JOIN records r ON r.id = e.event_id
    WHERE e.fact = ? AND NOT r.trashed ORDER BY e.at LIMIT 1"""


def timeline(store: Store, ref: Ref, before: int, after: int) -> list[Item]:
    """A line for each event around `ref`; for a fact, around where it was first said; for a session, from its start."""
    if ref.trashed:
        raise InvalidInputError(f"{ref.id} is in the trash")
    if ref.kind == "fact" and (said_in := store.db.value(_SAID_IN, ref.key)):
        ref = resolve(store, said_in)
    if not ref.session:
        raise InvalidInputError(f"{ref.id} belongs to no session, so nothing happened around it")
    ids = [entry.id for entry in outline(store, store.db.value("SELECT id FROM sessions WHERE key = ?", ref.session))]
    place = ids.index(ref.id) if ref.id in ids else 0
    return [
        brief_item(store, resolve(store, each))
        for each in ids[max(0, place - max(0, before)) : place + max(0, after) + 1]
    ]
