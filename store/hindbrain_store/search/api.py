"""The methods of `Memory` for search."""

from collections.abc import Sequence

from hindbrain_store.api import Api, Path
from hindbrain_store.search.models import Hit
from hindbrain_store.search.searching import search


class SearchApi(Api):
    def search(
        self, query: str, *, project: Path | None = None, kinds: Sequence[str] | None = None, limit: int = 20
    ) -> list[Hit]:
        """The best matches first."""
        return search(self._store, query, self._scope(project), kinds or (), limit).hits
