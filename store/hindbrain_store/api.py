"""What the parts of `Memory` share. Each subject keeps its methods in its own `api` module."""

import os
from collections.abc import Iterable

from hindbrain_store.errors import InvalidInputError, StoreError
from hindbrain_store.facts.upgrading import find_speakers
from hindbrain_store.files.drafts import recover
from hindbrain_store.store import Store

Path = str | os.PathLike[str]


class Api:
    def __init__(self, store: Store) -> None:
        self._open_store: Store | None = store
        recover(store)
        find_speakers(store, only_believed=True)

    @property
    def _store(self) -> Store:
        if not self._open_store:
            raise StoreError("This Memory has been closed")
        return self._open_store

    def _scope(self, project: Path | None) -> str | None:
        return None if project is None else self._store.project_at(project)


def several(values: Path | Iterable[Path]) -> list[str]:
    """One string stands for a list of one, not for its characters."""
    return [os.fspath(value) for value in ([values] if isinstance(values, str | os.PathLike) else values)]


def row_limit(limit: int | None) -> int:
    if limit is not None and limit < 0:
        raise InvalidInputError("The limit cannot be negative")
    return -1 if limit is None else limit
