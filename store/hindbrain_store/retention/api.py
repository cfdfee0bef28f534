"""The methods of `Memory` for the store's size."""

from hindbrain_store.api import Api
from hindbrain_store.retention import sweeping
from hindbrain_store.retention.models import Storage, Sweep


class RetentionApi(Api):
    def storage(self) -> Storage:
        """The store's size against its limit, and the latest sweep."""
        return sweeping.storage(self._store)

    def sweep(self) -> Sweep:
        """Evict now what the settings allow to be evicted."""
        return sweeping.sweep(self._store, asked=True)

    def compact(self) -> int:
        """Give the file's free space back to the disk. Returns how many bytes."""
        return sweeping.compact(self._store)
