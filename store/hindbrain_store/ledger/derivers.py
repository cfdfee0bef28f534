"""What a deriver is. The table of them is in `pipeline.py`, above all that they derive, and a store is handed it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from hindbrain_store.database.store import Progress, Store


@dataclass(frozen=True)
class Deriver:
    """One sort of derived work, which can catch up, and can follow a change as it is made."""

    name: str
    catch_up: Callable[[Store, Progress], object]
    """Does all that is pending, and can be interrupted. If it returns a list, those are problems to tell of."""
    follow_session: Callable[[Store, int], None] | None = None
    """Inside a change that forgot or restored a session's events, so that nothing forgotten is ever shown."""
    before_commit: Callable[[Any], None] | None = None
    """Given the `Change`, as its last step."""
    after_commit: Callable[[Any], None] | None = None
    """Given the `Change`, once it has committed."""
    after_import: bool = False
    """Whether an import catches it up, without waiting for `maintain`."""
    loads_model: bool = False
    """Whether it may load the embedding model, which is not worth doing for one turn."""


def derivers_of(store: Store) -> Sequence[Deriver]:
    derivers: Sequence[Deriver] = store.derivers()
    return derivers


def follow_session(store: Store, session: int) -> None:
    for deriver in derivers_of(store):
        if deriver.follow_session:
            deriver.follow_session(store, session)


def after_import(store: Store, progress: Progress) -> None:
    for deriver in derivers_of(store):
        if deriver.after_import:
            deriver.catch_up(store, progress)
