"""The pending work on summaries."""

from collections.abc import Callable

from hindbrain_store.store import Progress, Store
from hindbrain_store.summaries.leaves import summarise_changed, summarise_session

STEPS: dict[str, Callable[[Store, Progress], object]] = {"summaries": summarise_changed}
"""What `maintain` runs, by name."""


def after_import(store: Store, progress: Progress) -> None:
    summarise_changed(store, progress)


def events_changed(store: Store, session: int) -> None:
    summarise_session(store, session)
