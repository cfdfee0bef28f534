"""All derived work, in steps that can each be interrupted and taken up again."""

from collections.abc import Callable

from hindbrain_store.audit.running import audit_if_due
from hindbrain_store.capture import spool
from hindbrain_store.database.lock import maintenance_lock
from hindbrain_store.errors import HindbrainError, StoreBusyError
from hindbrain_store.facts.extraction import extract
from hindbrain_store.facts.project_files import read_project_files
from hindbrain_store.facts.upkeep import settle_queued
from hindbrain_store.faults import log_fault
from hindbrain_store.files.drafts import recover
from hindbrain_store.forgetting.erasure import finish_erasure
from hindbrain_store.language_model.spending import is_on
from hindbrain_store.lessons.mining import learn_from_changed
from hindbrain_store.publishing import refresh_published
from hindbrain_store.retention.sweeping import routine_sweep
from hindbrain_store.search.download import fetch_model
from hindbrain_store.search.index import catch_up
from hindbrain_store.search.vectors import embed_pending
from hindbrain_store.sources.importing import read_on
from hindbrain_store.store import Progress, Store
from hindbrain_store.summaries.pending import summarise_changed

_WAIT_SECONDS = 600


class _OutOfTime(BaseException):
    """Not an Exception, so that no step mistakes it for a failure of its own."""


def maintain(store: Store, progress: Progress, seconds: float | None = None) -> list[str]:
    """Returns what went wrong. With `seconds`, stops after about that long, and gives way to a run under way."""
    deadline = None if seconds is None else store.now() + seconds * 1000

    def watched(activity: str, done: int, total: int) -> None:
        if deadline is not None and store.now() > deadline:
            raise _OutOfTime
        progress(activity, done, total)

    problems: list[str] = []
    steps: dict[str, Callable[[Store, Progress], object]] = {
        "interrupted edits": lambda store, _: recover(store),
        "erasure": finish_erasure,
        "spool": lambda store, _: spool.drain(store),
        "transcripts": lambda store, progress: problems.extend(read_on(store, progress).problems),
        "repositories": lambda store, progress: problems.extend(read_project_files(store, progress)),
        "extraction": extract,
        "facts": settle_queued,
        "lessons": learn_from_changed,
        "summaries": summarise_changed,
        "retention": routine_sweep,
        "language model": _work_with_model,
        "index": catch_up,
        "published files": lambda store, _: refresh_published(store),
        "model": lambda store, progress: store.settings.embeddings and fetch_model(store, progress, insist=not seconds),
        "audit": audit_if_due,
        "vectors": embed_pending,
    }
    with maintenance_lock(store.home, _WAIT_SECONDS if seconds is None else 0) as held:
        if not held and seconds is None:
            raise StoreBusyError("Another `hindbrain maintain` is still running")
        for name, step in steps.items() if held else ():
            try:
                step(store, watched)
            except _OutOfTime:
                break
            except Exception as error:  # One failing step must not hold up the others.
                log_fault(store.home, f"maintain: {name}", error)
                cause = error if isinstance(error, HindbrainError) else type(error).__name__
                problems.append(f"The {name} step failed: {cause}")
    return problems


def _work_with_model(store: Store, progress: Progress) -> None:
    if is_on(store):
        from hindbrain_store.language_model.upkeep import work_with_model

        work_with_model(store, progress)
