"""Which tool output may go, in what order, and what is left in its place."""

from collections.abc import Sequence

from hindbrain_store.capture.record import Outcome
from hindbrain_store.lessons.signatures import error_line
from hindbrain_store.store import Store, as_list
from hindbrain_store.summaries.extract import COMMIT_LINE

HALF_LIFE_MS, FLOOR = 90 * 86_400_000, 0.05
NOTICE = "[Output evicted to save space]"
_STUB_BYTES = 500
_OLD_SESSIONS = """SELECT key FROM (
    SELECT key, summarised_by, row_number() OVER (PARTITION BY project ORDER BY updated_at DESC, key DESC) AS place
    FROM sessions WHERE NOT trashed AND title IS NOT NULL
) WHERE place > ? AND summarised_by > 0"""
_EVICTABLE = f"""FROM json_each(?) wanted CROSS JOIN records r ON r.session = wanted.value AND r.kind = 'tool'
    CROSS JOIN texts t ON t.record = r.key WHERE r.trashed = 0 AND octet_length(t.text) > {_STUB_BYTES}
    AND r.id NOT IN (SELECT event_id FROM evidence WHERE event_id IS NOT NULL)"""


def decayed(relevance: float, age_ms: int) -> float:
    """Computed from age and never stored, so that running it again changes nothing."""
    return float(max(FLOOR, relevance * 0.5 ** (max(0, age_ms) / HALF_LIFE_MS)))


def old_sessions(store: Store) -> list[int]:
    """Those beyond each project's latest, once they are summarised."""
    return store.db.column(_OLD_SESSIONS, store.settings.keep_sessions)


def evictable(store: Store, sessions: Sequence[int]) -> list[int]:
    """Their calls whose output may go: the least relevant first, then the oldest."""
    now = store.now()
    rows = store.db.stream(f"SELECT r.key, ifnull(relevance, 0), at {_EVICTABLE}", as_list(sessions))
    return [key for _, _, key in sorted((decayed(relevance, now - at), at, key) for key, relevance, at in rows)]


def evict(store: Store, keys: Sequence[int]) -> tuple[int, int]:
    """Returns how many outputs went, and their bytes."""
    with store.db.transaction():
        # Looked at again under the lock: one may have been trashed, or become evidence, since it was chosen.
        rows = store.db.rows(
            "SELECT r.key, outcome, text FROM records r JOIN texts ON record = r.key"
            " WHERE r.key IN (SELECT value FROM json_each(?)) AND trashed = 0"
            " AND id NOT IN (SELECT event_id FROM evidence WHERE event_id IS NOT NULL)",
            as_list(keys),
        )
        freed = 0
        for key, outcome, text in rows:
            stub, size = _stub(outcome, text), len(text.encode())
            store.db.run(
                "UPDATE texts SET text = ?, meta = json_set(ifnull(meta, '{}'), '$.evicted', ?) WHERE record = ?",
                *(stub, size, key),
            )
            freed += size - len(stub.encode())
    return len(rows), freed


def _stub(outcome: str, text: str) -> str:
    """Keeps the lines that lessons and summaries are made from, so that they can be made again."""
    kept = [error_line(text)] if outcome == Outcome.FAILED else [found[0] for found in COMMIT_LINE.finditer(text)]
    return "\n".join(filter(None, [NOTICE, *kept])).encode()[:_STUB_BYTES].decode(errors="ignore")
