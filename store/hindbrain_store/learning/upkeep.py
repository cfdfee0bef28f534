"""The model's share of `maintain`. Whatever goes wrong, the extracts are there and the work can be taken up again."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from hindbrain_store.base.ids import fingerprint
from hindbrain_store.base.text import counted
from hindbrain_store.database.store import Progress, Store
from hindbrain_store.learning.asking import PAUSE
from hindbrain_store.learning.backends import (
    BadReplyError,
    CapReachedError,
    ModelError,
    TimedOutError,
    UnavailableError,
)
from hindbrain_store.learning.learn import learn
from hindbrain_store.learning.rewriting import model_wording
from hindbrain_store.search.index import catch_up
from hindbrain_store.summaries.editing import MODEL, add_revision, basis
from hindbrain_store.summaries.reading import get_summaries
from hindbrain_store.summaries.tree import get_node, refresh_tree

_PAUSE_MS = 15 * 60_000
_MAX_REFUSALS_IN_A_ROW = 5
_UNWORDED = """SELECT r.key FROM summaries m JOIN records r ON r.key = m.record WHERE NOT r.trashed AND fallback = ''
    AND NOT EXISTS (SELECT 1 FROM pending WHERE work = 'summaries' AND item = r.session)
    AND NOT EXISTS (SELECT 1 FROM revisions WHERE summary = r.key) ORDER BY depth, r.at DESC"""


def work_with_model(store: Store, progress: Progress) -> None:
    """Raises one ModelError for all that went wrong, which `maintain` reports."""
    settings = store.settings
    # Changing a setting ends the pause: it is probably the cure.
    setup = fingerprint(settings.model_backend, settings.model_url, settings.model_name, settings.model_command)
    paused_setup, _, until = str(store.property(PAUSE)).partition(" ")
    if paused_setup == str(setup) and store.now() < int(until):
        return
    catch_up(store, progress)  # The model may use up the rest of this run, and search must not wait for it.
    refusals = _Refusals()
    try:
        with suppress(CapReachedError):
            _work(store, progress, refusals)
    except UnavailableError:
        store.set_property(PAUSE, f"{setup} {store.now() + _PAUSE_MS}")
        raise
    if refusals.reasons:
        raise ModelError(f"{counted(len(refusals.reasons), 'answer')} could not be used. {refusals.reasons[-1]}")


class _Refusals:
    def __init__(self) -> None:
        self.reasons: list[str] = []
        self._in_a_row = 0

    @contextmanager
    def noted(self) -> Iterator[None]:
        """One bad reply is passed over. A timeout, or many in a row, ends the run."""
        try:
            yield
            self._in_a_row = 0
        except BadReplyError as error:
            self.reasons.append(str(error))
            self._in_a_row += 1
            if isinstance(error, TimedOutError) or self._in_a_row == _MAX_REFUSALS_IN_A_ROW:
                raise UnavailableError(str(error)) from None


def _work(store: Store, progress: Progress, refusals: _Refusals) -> None:
    """Learning comes first: it is worth more than rewording, and they share the day's cap."""
    try:
        learn(store, None, progress, unattended=True)
    except BadReplyError as error:  # The same batch would be next, and would cost the same again.
        raise UnavailableError(str(error)) from None
    keys = store.db.column(_UNWORDED)
    for done, key in enumerate(keys):
        progress("Rewording", done, len(keys))
        if store.db.value("SELECT trashed = 0 FROM records WHERE key = ?", key):
            with refusals.noted():
                _reword(store, key, progress)


def _reword(store: Store, key: int, progress: Progress) -> None:
    node = get_node(store, key)
    drafted_on = basis(store, node)
    try:
        text = model_wording(store, get_summaries(store, [node.id])[0], progress)
    except BadReplyError as error:
        with store.db.transaction():
            store.db.update("summaries", key, fallback=str(error))
        raise
    with store.db.transaction():
        # Something may have been forgotten or edited while the model wrote.
        if basis(store, node) == drafted_on:
            store.db.update("summaries", key, revision=add_revision(store, node, text, MODEL))
            refresh_tree(store)
