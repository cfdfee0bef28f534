"""What the app reads a page at a time. It is reached through `Memory`, and is not part of the public API."""

from hindbrain_store.database.store import Store


class Browser:
    def __init__(self, store: Store) -> None:
        self._store = store
