"""What an agent may reach by id, and going back through recent work an event at a time."""

from collections.abc import Iterator

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.database.store import Store
from hindbrain_store.events.sessions import get_events
from hindbrain_store.ledger.lookup import Ref, find, look_up
from hindbrain_store.lessons.recall import SHOWN
from hindbrain_store.models import Event

# Their reasons and wordings may quote what has since been forgotten.
_FOR_PEOPLE = ("journal", "proposal")

_BATCH = 50


def reachable(store: Store, project: str | None, given: str, *kinds: str) -> Ref:
    """`project` is None when the call asked for all of them."""
    ref = look_up(store, given)
    refusal = _refusal(store, project, ref)
    if refusal:
        raise InvalidInputError(f"{ref.id} {refusal}")
    return look_up(store, ref.id, *kinds)


def is_reachable(store: Store, project: str | None, record_id: str) -> bool:
    return bool((ref := find(store, record_id)) and not _refusal(store, project, ref))


def _refusal(store: Store, project: str | None, ref: Ref) -> str:
    if not store.db.value(f"SELECT {store.scope_with_global(project, '?1')} OR ?1 IS NULL", ref.project):
        return "belongs to another project. Reading it takes all_projects; only the user can change it"
    stands = f"SELECT {SHOWN} FROM records r JOIN lessons ON record = key WHERE key = ?"
    if ref.trashed or (ref.kind == "lesson" and not store.db.value(stands, ref.key)):
        return "was forgotten. Only the user can restore it"
    return "is for the user, who reads it in the Hindbrain app" if ref.kind in _FOR_PEOPLE else ""


def events_before(store: Store, project: str | None, session: Ref | None, before: Ref | None) -> Iterator[Event]:
    """Prompts, replies and tool calls, the latest first; a subagent's and those to Hindbrain are left out."""
    scope, order = (f"r.session = {session.key:d}", "position") if session else (store.scope(project), "at")
    place = store.db.row(f"SELECT {order}, key FROM records WHERE key = ?", before.key) if before else (2**63 - 1, 0)
    while place and (
        rows := store.db.rows(
            f"SELECT id, {order}, key FROM records r WHERE {scope} AND ({order}, key) < (?, ?) AND NOT trashed"
            " AND NOT rewound AND thread = '' AND kind IN ('prompt', 'reply', 'tool')"
            " AND form NOT GLOB 'mcp__*hindbrain__*'"
            f" ORDER BY {order} DESC, key DESC LIMIT {_BATCH}",
            *place,
        )
    ):
        yield from get_events(store, [row[0] for row in rows])
        place = rows[-1][1:]
