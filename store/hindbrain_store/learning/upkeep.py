"""The model's share of `maintain`. Whatever goes wrong, the extracts are there and the work can be taken up again."""

from contextlib import suppress

from hindbrain_store.base.text import counted
from hindbrain_store.database.store import Progress, Store
from hindbrain_store.learning.asking import Memo, end_pause, read_memo, write_memo
from hindbrain_store.learning.calls import (
    BadReplyError,
    CapReachedError,
    ModelError,
    RetryLaterError,
    TimedOutError,
    UnansweredError,
)
from hindbrain_store.learning.learn import learn
from hindbrain_store.learning.rewriting import model_wording
from hindbrain_store.search.index import catch_up
from hindbrain_store.summaries.editing import MODEL, add_revision, subtree_hash
from hindbrain_store.summaries.reading import get_summaries
from hindbrain_store.summaries.tree import get_node, refresh_tree

# Longer after each run in a row that fails, since the same request comes first and may cost the same again.
_PAUSE_MINUTES = (15, 30, 60, 240)
_MOST_FAILURES_IN_A_ROW = 5
_UNWORDED = """SELECT r.key FROM summaries m JOIN records r ON r.key = m.record WHERE NOT r.trashed AND fallback = ''
    AND NOT EXISTS (SELECT 1 FROM pending WHERE work = 'summaries' AND item = r.session)
    AND NOT EXISTS (SELECT 1 FROM revisions WHERE summary = r.key) ORDER BY depth, r.at DESC"""


def work_with_model(store: Store, progress: Progress) -> None:
    """Raises one ModelError for all that went wrong, which `maintain` reports."""
    if store.now() < max(read_memo(store, Memo.PAUSED_UNTIL), read_memo(store, Memo.RETRY_AT)):
        return
    catch_up(store, progress)  # The model may use up the rest of this run, and search must not wait for it.
    failures: list[ModelError] = []
    try:
        with suppress(CapReachedError):
            _learn_and_reword(store, progress, failures)
    except RetryLaterError as error:
        write_memo(store, Memo.PAUSED_UNTIL, store.now() + max(error.seconds, 60) * 1000)
        raise
    except ModelError:
        _pause(store)
        raise
    if any(isinstance(failure, UnansweredError) for failure in failures):
        _pause(store)
    else:
        end_pause(store)
    if failures:
        raise ModelError(f"{counted(len(failures), 'request')} got no usable answer. {failures[-1]}")


def _pause(store: Store) -> None:
    failed_runs = min(read_memo(store, Memo.FAILED_RUNS), len(_PAUSE_MINUTES) - 1)
    write_memo(store, Memo.PAUSED_UNTIL, store.now() + _PAUSE_MINUTES[failed_runs] * 60_000)
    write_memo(store, Memo.FAILED_RUNS, failed_runs + 1)


def _learn_and_reword(store: Store, progress: Progress, failures: list[ModelError]) -> None:
    """Learning comes first: it is worth more, and they share the day's cap.

    A request that fails is added to `failures` and passed over. A timeout, or many failures in a row, ends the run.
    """
    try:
        learn(store, None, progress, unattended=True)
    except TimedOutError:
        raise
    except (BadReplyError, UnansweredError) as error:  # A model too small for a batch may still word summaries.
        failures.append(UnansweredError(str(error)))
    keys = store.db.column(_UNWORDED)
    in_a_row = 0
    for done, key in enumerate(keys):
        progress("Rewording", done, len(keys))
        if not store.db.value("SELECT trashed = 0 FROM records WHERE key = ?", key):
            continue
        try:
            _reword(store, key, progress)
            in_a_row = 0
        except (BadReplyError, UnansweredError) as error:
            failures.append(error)
            in_a_row += 1
            if isinstance(error, TimedOutError) or in_a_row == _MOST_FAILURES_IN_A_ROW:
                raise


def _reword(store: Store, key: int, progress: Progress) -> None:
    node = get_node(store, key)
    drafted_on = subtree_hash(store, node)
    try:
        text = model_wording(store, get_summaries(store, [node.id])[0], progress)
    except BadReplyError as error:  # Only an answer can settle it. After any other failure it is asked for again.
        with store.db.transaction():
            store.db.update("summaries", key, fallback=str(error))
        raise
    with store.db.transaction():
        # Something may have been forgotten or edited while the model wrote.
        if subtree_hash(store, node) == drafted_on:
            store.db.update("summaries", key, revision=add_revision(store, node, text, MODEL))
            refresh_tree(store)
