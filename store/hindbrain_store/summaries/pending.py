"""Which sessions wait to be summarised, and setting aside those that keep failing."""

from hindbrain_store.errors import HindbrainError, StoreError
from hindbrain_store.faults import log_fault
from hindbrain_store.store import Progress, Store
from hindbrain_store.summaries.fields import VERSION
from hindbrain_store.summaries.leaves import LIVE_MS, summarise_session
from hindbrain_store.summaries.tree import condense_all, settle

MAX_ATTEMPTS = 3
# Changed sessions first, then those of an older summariser: a time limit cuts that backlog into batches.
_PENDING = f"""SELECT key FROM sessions WHERE summarised_by != ?1 AND NOT trashed
    AND NOT (summarised_by = -?1 AND abs(?2 - updated_at) < {LIVE_MS})
    AND key NOT IN (SELECT session FROM summary_failures WHERE version = ?1 AND attempts >= {MAX_ATTEMPTS})
    ORDER BY summarised_by > 0, updated_at DESC"""


def summarise_changed(store: Store, progress: Progress) -> None:
    sessions = store.db.column(_PENDING, VERSION, store.now())
    for done, session in enumerate(sessions):
        progress("Summarising", done, len(sessions))
        with store.db.transaction():
            try_session(store, session)
            settle(store)
    if store.db.value("SELECT 1 FROM summaries WHERE stale LIMIT 1"):
        with store.db.transaction():
            settle(store)
    condense_all(store, progress)


def try_session(store: Store, session: int, *, afresh: bool = False) -> bool:
    """Call inside a transaction. A failure is counted, and leaves the session's summaries as they were."""
    try:
        with store.db.savepoint():
            summarise_session(store, session, afresh=afresh)
    except StoreError:
        raise
    except Exception as error:  # One session must not hold up the rest.
        if not store.db.connection.in_transaction:
            raise
        log_fault(store.home, "summarising", error)
        store.db.run(
            "INSERT INTO summary_failures VALUES (?1, ?2, 1, ?3) ON CONFLICT (session) DO UPDATE"
            " SET attempts = iif(version = ?2, attempts + 1, 1), version = ?2, error = ?3",
            *(session, VERSION, str(error) if isinstance(error, HindbrainError) else type(error).__name__),
        )
        return False
    store.db.run("DELETE FROM summary_failures WHERE session = ?", session)
    return True


def resummarise(store: Store, session: int) -> None:
    """After events were forgotten or restored. If that fails, no summary is better than the old words."""
    if not try_session(store, session, afresh=True):
        store.db.run(
            "UPDATE summaries SET extract = '', version = 0, stale = 1"
            " WHERE record IN (SELECT key FROM records WHERE session = ? AND kind = 'summary')",
            session,
        )
        store.db.update("sessions", session, summarised_by=0)
    settle(store)
