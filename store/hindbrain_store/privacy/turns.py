"""Whether a private turn is under way, for callers that cannot tell which session they serve."""

from hindbrain_store.privacy.marks import PrivateMarks
from hindbrain_store.store import Store

_LATELY_MS = 15 * 60_000


def private_turn_under_way(store: Store, project: str) -> bool:
    """In the project's latest session, or in any that was active in the last quarter of an hour."""
    now = store.now()
    rows = store.db.rows(
        f"SELECT session_id, updated_at FROM sessions WHERE {store.scope(project, 'project')}"
        " ORDER BY updated_at DESC LIMIT 20"
    )
    sessions = [session for place, (session, at) in enumerate(rows) if not place or now - at < _LATELY_MS]
    return any(PrivateMarks(store.home, session).open_at(now) for session in sessions)
