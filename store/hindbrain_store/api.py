"""What the parts of `Memory` share. Each subject keeps its methods in its own `api` module."""

import os

from hindbrain_store.files.drafts import recover
from hindbrain_store.store import Store

Path = str | os.PathLike[str]


class Api:
    def __init__(self, store: Store) -> None:
        self._store = store
        recover(store)

    def _scope(self, project: Path | None) -> str | None:
        return None if project is None else self._store.project_at(project)
