"""The pending work on facts."""

from collections.abc import Callable

from hindbrain_store.store import Progress, Store

STEPS: dict[str, Callable[[Store, Progress], object]] = {}
"""What `maintain` runs, by name."""


def events_changed(store: Store, session: int) -> None:
    """No fact rests on an event."""
