"""Erasing the private turns that were stored before their prompts could be read."""

from hindbrain_store.database.pending import Work, mark_done, pending_items
from hindbrain_store.database.store import Progress, Store
from hindbrain_store.forgetting.purging import purge
from hindbrain_store.forgetting.trash import forget
from hindbrain_store.kinds import Note
from hindbrain_store.ledger.lookup import find
from hindbrain_store.states import Actor

_OPENS_TURN = f"(kind = 'prompt' OR form = '{Note.WITHHELD}')"
# A subagent shares the fate of the turn that started it, and a compaction summary may retell any turn.
_PRIVATE = f"""WITH turns AS (
        SELECT form, position AS start, lead(position, 1, 1 << 62) OVER (ORDER BY position) AS next
        FROM records WHERE session = ?1 AND {_OPENS_TURN}
    ), events AS (
        SELECT id, form, iif(thread = '', position, min(position) OVER (PARTITION BY thread)) AS began
        FROM records WHERE session = ?1 AND kind != 'summary' AND NOT {_OPENS_TURN}
    )
    SELECT DISTINCT id FROM events, turns WHERE turns.form = '{Note.WITHHELD}'
    AND (began >= start AND began < next OR events.form = '{Note.COMPACTION}')"""


def erase_private_turns(store: Store, progress: Progress) -> None:
    """A session waits until its file has been read again."""
    has_turns = f"SELECT 1 FROM records WHERE session = ? AND {_OPENS_TURN} LIMIT 1"
    sessions = [key for key in pending_items(store.db, Work.PRIVATE_TURNS) if store.db.value(has_turns, key)]
    if not sessions:
        return
    ids = [event for session in sessions for event in store.db.column(_PRIVATE, session)]
    refs = [ref for ref in (find(store, event) for event in ids) if ref]
    if refs:
        forget(store, refs, Actor.SYSTEM, "It was said in a private turn.")
        purge(store, refs, Actor.SYSTEM)
    with store.db.transaction():
        for session in sessions:
            mark_done(store.db, Work.PRIVATE_TURNS, session)
