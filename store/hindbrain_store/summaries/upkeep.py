"""The pending work on summaries and lessons."""

from collections.abc import Callable

from hindbrain_store.lessons.mining import learn_from_changed, relearn
from hindbrain_store.store import Progress, Store
from hindbrain_store.summaries.pending import resummarise, summarise_changed

STEPS: dict[str, Callable[[Store, Progress], object]] = {
    "lessons": learn_from_changed,
    "summaries": summarise_changed,
}
"""What `maintain` runs, by name."""


def after_import(store: Store, progress: Progress) -> None:
    summarise_changed(store, progress)
    learn_from_changed(store, progress)


def events_changed(store: Store, session: int) -> None:
    resummarise(store, session)
    relearn(store, session)
