"""The methods of `Memory` for forgetting."""

from collections.abc import Iterable

from hindbrain_store.api import Api, Path, several
from hindbrain_store.forgetting import selecting, trash
from hindbrain_store.forgetting.models import Effects, Receipt, TrashItem
from hindbrain_store.items import brief_item
from hindbrain_store.journal import PERSON
from hindbrain_store.models import Item


class ForgettingApi(Api):
    def containing(self, text: str | None = None, *, project: Path | None = None, filters: str = "") -> list[Item]:
        """The records that hold `text` literally, in any letter case, and pass search `filters`; a line of each."""
        refs = selecting.selected(self._store, self._scope(project), text, filters)
        return [brief_item(self._store, ref) for ref in refs]

    def effects(self, ids: Iterable[str]) -> Effects:
        """What else forgetting these would touch. Changes nothing."""
        return selecting.effects_of(self._store, selecting.forgettable(self._store, several(ids)))

    def forget(self, ids: Iterable[str], *, reason: str = "", edit_files: bool = False) -> list[Item]:
        """Move records or sessions to the trash, as one action. `edit_files` also takes facts out of their files."""
        return trash.forget(
            self._store, selecting.forgettable(self._store, several(ids)), PERSON, reason, edit_files=edit_files
        )

    def trash(self, *, project: Path | None = None) -> list[TrashItem]:
        """What is in the trash, latest first."""
        return trash.get_trash(self._store, trash.trash_ids(self._store, self._scope(project)))

    def restore(self, ids: Iterable[str]) -> list[Item]:
        """Bring things back from the trash, as one action. A batch's id brings back all that is left of it."""
        return trash.restore(self._store, several(ids), PERSON)

    def purge(self, ids: Iterable[str]) -> Receipt:
        """Erase things that are in the trash. This alone cannot be undone."""
        from hindbrain_store.forgetting.purging import purge

        return purge(self._store, selecting.forgettable(self._store, several(ids)))
