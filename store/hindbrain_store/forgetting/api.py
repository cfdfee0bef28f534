"""The methods of `Memory` for forgetting."""

from collections.abc import Iterable

from hindbrain_store import journal
from hindbrain_store.api import Api, Path
from hindbrain_store.forgetting import trash
from hindbrain_store.forgetting.models import TrashItem
from hindbrain_store.items import brief_item
from hindbrain_store.models import Item


class ForgettingApi(Api):
    def containing(self, text: str, *, project: Path | None = None) -> list[Item]:
        """The records that hold `text` literally, in any letter case, with a line of each."""
        return [brief_item(self._store, ref) for ref in trash.containing(self._store, text, self._scope(project))]

    def forget(self, ids: Iterable[str], *, reason: str = "") -> list[Item]:
        """Move records or sessions to the trash, as one action."""
        return trash.forget(self._store, trash.forgettable(self._store, ids), journal.PERSON, reason)

    def trash(self, *, project: Path | None = None) -> list[TrashItem]:
        """What is in the trash, latest first."""
        return trash.get_trash(self._store, trash.trash_ids(self._store, self._scope(project)))

    def restore(self, ids: Iterable[str]) -> list[Item]:
        """Bring things back from the trash, as one action."""
        return trash.restore(self._store, ids, journal.PERSON)
