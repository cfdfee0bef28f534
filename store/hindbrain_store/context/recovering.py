"""Going back through recent work, an event at a time."""

from collections.abc import Iterator

from hindbrain_store.lookup import Ref
from hindbrain_store.models import Event
from hindbrain_store.sessions.reading import get_events
from hindbrain_store.store import Store

_BATCH = 50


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
