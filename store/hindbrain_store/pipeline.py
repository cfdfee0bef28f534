"""The ordered table of derived work, and `maintain`, which catches up on all of it."""

from contextlib import suppress
from functools import partial

from hindbrain_store.base.errors import HindbrainError, StoreBusyError, StoreError
from hindbrain_store.base.paths import log_fault
from hindbrain_store.changes.decisions import log_changed, log_session
from hindbrain_store.changes.edit_index import index_changed, index_session
from hindbrain_store.context.stretches import cut_changed, cut_session
from hindbrain_store.database.connection import maintenance_lock
from hindbrain_store.database.pending import Work, has_pending, mark_done, pending_items
from hindbrain_store.database.store import Progress, Store, no_progress
from hindbrain_store.events import spool
from hindbrain_store.events.session_row import refresh_title
from hindbrain_store.facts.extraction import extract
from hindbrain_store.facts.habits.keeping import follow_examples
from hindbrain_store.facts.habits.offering import find_habits
from hindbrain_store.facts.resolver import follow_events, replay_pending
from hindbrain_store.facts.upgrading import find_speakers, judge_statements_again
from hindbrain_store.forgetting.private_turns import erase_private_turns
from hindbrain_store.forgetting.purging import finish_erasure
from hindbrain_store.forgetting.retention import routine_sweep
from hindbrain_store.forgetting.traces import forgotten_in
from hindbrain_store.learning.spending import is_on
from hindbrain_store.ledger.derivers import Deriver
from hindbrain_store.ledger.drafts import recover
from hindbrain_store.ledger.journal import Change
from hindbrain_store.lessons.mining import learn_from_changed, relearn
from hindbrain_store.memory_files.project_files import read_project_files, sync_instruction_files
from hindbrain_store.memory_files.publishing import refresh_published
from hindbrain_store.memory_files.sync import sync_memory_files
from hindbrain_store.review.audit import audit_if_due
from hindbrain_store.review.flagging import flag_stale_facts
from hindbrain_store.review.proposals import dissolve_broken_merges
from hindbrain_store.search import index
from hindbrain_store.search.embedder import fetch_model, uses_meaning
from hindbrain_store.search.vectors import embed_latest_sessions, embed_pending, vector_backlog
from hindbrain_store.states import Actor
from hindbrain_store.summaries.condensing import join_twins
from hindbrain_store.summaries.found_commits import find_commits, follow_phrases
from hindbrain_store.summaries.leaves import resummarise, summarise_changed
from hindbrain_store.summaries.tree import refresh_tree
from hindbrain_store.transfer.importing import read_on

_WAIT_SECONDS = 600
_MANY_VECTORS = 500
_WORTH_LOADING = 50


def _judge_format_1(store: Store, progress: Progress) -> None:
    """Until this has run, what an upgrade doubts is still believed, and the lessons that it hid are out of sight."""
    if has_pending(store.db, Work.UPGRADE):
        find_speakers(store, progress, only_believed=True)
        judge_statements_again(store)
        learn_from_changed(store, progress)
        with store.db.transaction():
            mark_done(store.db, Work.UPGRADE)


def _follow_title(store: Store, session: int) -> None:
    if not store.db.value("SELECT trashed FROM sessions WHERE key = ?", session):
        refresh_title(store.db, session)


def _read_repositories(store: Store, progress: Progress) -> list[str]:
    return read_project_files(store, progress, lambda project: forgotten_in(store, project))


def _follow_edited_files(change: Change) -> None:
    if change.patches:
        sync_memory_files(change.store)
        for key in set(change.targets.values()):
            sync_instruction_files(change.store, change.store.db.value("SELECT path FROM projects WHERE key = ?", key))


def _follow_merges(change: Change) -> None:
    if change.actor != Actor.SYSTEM:  # So that it is part of the action that an undo takes back.
        dissolve_broken_merges(change)


def _work_with_model(store: Store, progress: Progress) -> None:
    if is_on(store):
        from hindbrain_store.learning.upkeep import work_with_model

        work_with_model(store, progress)


def _download_model(store: Store, progress: Progress) -> None:
    """A run that a hook started does not try again soon after a failure."""
    if store.settings.embeddings:
        fetch_model(store, progress, insist=not isinstance(progress, _TimeLimit))


def _embed_after_import(store: Store, progress: Progress) -> None:
    if store.settings.embeddings and len(pending_items(store.db, Work.VECTORS, _MANY_VECTORS)) == _MANY_VECTORS:
        _download_model(store, progress)
        embed_latest_sessions(store, progress)


DERIVERS = (
    Deriver("interrupted edits", lambda store, _: recover(store)),
    Deriver("erasure", finish_erasure),
    Deriver("upgrade", _judge_format_1),
    Deriver("spool", lambda store, _: spool.drain(store)),
    Deriver("transcripts", lambda store, progress: read_on(store, progress).problems, follow_session=_follow_title),
    Deriver("private turns", erase_private_turns, after_import=True),
    Deriver("latest vectors", _embed_after_import),
    Deriver("speakers", find_speakers),
    Deriver("repositories", _read_repositories, after_commit=_follow_edited_files),
    Deriver("extraction", extract),
    Deriver("facts", replay_pending, follow_session=lambda store, _: follow_events(store)),
    Deriver("lessons", learn_from_changed, follow_session=relearn, after_import=True),
    Deriver("decision log", log_changed, follow_session=log_session, after_import=True),
    Deriver("edits", index_changed, follow_session=index_session, after_import=True),
    Deriver("stretches", cut_changed, follow_session=cut_session),
    Deriver(
        "commits",
        lambda store, progress: find_commits(store, progress, partial(forgotten_in, store)),
        before_commit=lambda change: follow_phrases(change.store, partial(forgotten_in, change.store)),
    ),
    Deriver(
        "summaries",
        summarise_changed,
        follow_session=resummarise,
        before_commit=lambda change: refresh_tree(change.store),
        after_import=True,
    ),
    # Not after an import, which has yet to give the other machine's summaries their wordings.
    Deriver("twin summaries", lambda store, _: join_twins(store)),
    Deriver("retention", routine_sweep),
    Deriver("language model", _work_with_model),
    Deriver("stale facts", flag_stale_facts),
    Deriver("index", index.catch_up),
    Deriver(
        "published files",
        lambda store, _: refresh_published(store),
        after_commit=lambda change: refresh_published(change.store),
    ),
    Deriver("model", _download_model),
    Deriver("habits", find_habits, before_commit=lambda change: follow_examples(change.store), loads_model=True),
    Deriver("audit", audit_if_due, before_commit=_follow_merges, loads_model=True),
    Deriver("vectors", embed_pending, loads_model=True),
)


class _OutOfTime(BaseException):
    """Not an Exception, so that no deriver mistakes it for a failure of its own."""


class _TimeLimit:
    """A `Progress` that ends the run when its time is up."""

    def __init__(self, store: Store, progress: Progress, seconds: float) -> None:
        self._now = store.now
        self._progress = progress
        self._deadline = store.now() + seconds * 1000

    def __call__(self, activity: str, done: int, total: int) -> None:
        if self._now() > self._deadline:
            raise _OutOfTime
        self._progress(activity, done, total)


def finish_urgent_work(store: Store) -> None:
    """What must not wait for `maintain`. If the store is busy it stays pending, and `doctor` says so."""
    with suppress(StoreError):
        finish_erasure(store)
        _judge_format_1(store, no_progress)


def maintain(store: Store, progress: Progress, seconds: float | None = None, *, after_turn: bool = False) -> list[str]:
    """Returns what went wrong. With `seconds`, stops after about that long, and gives way to a run under way.

    `after_turn` leaves what needs the embedding model until there is enough of it.
    """
    if seconds is not None:
        progress = _TimeLimit(store, progress, seconds)
    problems: list[str] = []
    with maintenance_lock(store.home, _WAIT_SECONDS if seconds is None else 0) as held, suppress(_OutOfTime):
        if not held and seconds is None:
            raise StoreBusyError("Another `hindbrain maintain` is still running")
        for deriver in DERIVERS if held else ():
            if after_turn and deriver.loads_model and _has_little_to_embed(store):
                continue
            problems += _catch_up(deriver, store, progress)
    return problems


def _has_little_to_embed(store: Store) -> bool:
    return uses_meaning(store.settings) and vector_backlog(store) < _WORTH_LOADING


def _catch_up(deriver: Deriver, store: Store, progress: Progress) -> list[str]:
    """One deriver's failure must not hold up the others."""
    try:
        outcome = deriver.catch_up(store, progress)
    except Exception as error:
        log_fault(store.home, f"maintain: {deriver.name}", error)
        cause = error if isinstance(error, HindbrainError) else type(error).__name__
        return [f"The {deriver.name} step failed: {cause}"]
    return outcome if isinstance(outcome, list) else []
