"""The pending work on summaries, lessons and retention, and the model's if one is on."""

from collections.abc import Callable

from hindbrain_store.language_model.spending import is_on
from hindbrain_store.lessons.mining import learn_from_changed, relearn
from hindbrain_store.retention.sweeping import routine_sweep
from hindbrain_store.store import Progress, Store
from hindbrain_store.summaries.pending import resummarise, summarise_changed


def _model_work(store: Store, progress: Progress) -> None:
    if is_on(store):
        from hindbrain_store.language_model.upkeep import work_with_model

        work_with_model(store, progress)


STEPS: dict[str, Callable[[Store, Progress], object]] = {
    "lessons": learn_from_changed,
    "summaries": summarise_changed,
    "retention": routine_sweep,
    "language model": _model_work,
}
"""What `maintain` runs, by name."""


def after_import(store: Store, progress: Progress) -> None:
    summarise_changed(store, progress)
    learn_from_changed(store, progress)


def events_changed(store: Store, session: int) -> None:
    resummarise(store, session)
    relearn(store, session)
