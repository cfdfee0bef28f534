"""The methods of `Memory` for search."""

from collections.abc import Sequence

from hindbrain_store.api import Api, Path, several
from hindbrain_store.errors import InvalidInputError
from hindbrain_store.lookup import resolve
from hindbrain_store.models import Item
from hindbrain_store.search.filters import KINDS
from hindbrain_store.search.models import Hit
from hindbrain_store.search.searching import search
from hindbrain_store.search.timeline import timeline


class SearchApi(Api):
    def search(
        self, query: str, *, project: Path | None = None, kinds: Sequence[str] | None = None, limit: int = 20
    ) -> list[Hit]:
        """The best matches first. `query` is in the same language as the app's and the command's."""
        if unknown := set(wanted := several(kinds or ())).difference(KINDS):
            raise InvalidInputError(f"A kind is one of {', '.join(KINDS)}, not {min(unknown)!r}")
        return search(self._store, query, self._scope(project), wanted, limit).hits

    def timeline(self, id: str, *, before: int = 5, after: int = 5) -> list[Item]:
        """A line for each of the events around a record, itself included."""
        return timeline(self._store, resolve(self._store, id), before, after)
