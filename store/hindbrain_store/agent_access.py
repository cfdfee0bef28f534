"""All that an agent may do through MCP. It is reached through `Memory`, and is not part of the public API."""

from hindbrain_store.database.store import Store


class AgentAccess:
    def __init__(self, store: Store) -> None:
        self._store = store
