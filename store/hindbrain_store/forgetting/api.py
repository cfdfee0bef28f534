"""The methods of `Memory` for forgetting."""

from collections.abc import Iterable
from contextlib import suppress

from hindbrain_store.api import Api, Path, several
from hindbrain_store.errors import StoreError
from hindbrain_store.forgetting import erasure, selecting, trash
from hindbrain_store.forgetting.models import Effects, Receipt, TrashItem
from hindbrain_store.forgetting.phrases import Phrase
from hindbrain_store.forgetting.waiting import waiting_phrases
from hindbrain_store.items import brief_item
from hindbrain_store.models import Item
from hindbrain_store.states import Actor
from hindbrain_store.store import Store, no_progress


class ForgettingApi(Api):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        if erasure.was_interrupted(store):
            with suppress(StoreError):  # It stays pending, and `doctor` says so.
                erasure.finish_erasure(store)

    def containing(self, text: str | None = None, *, project: Path | None = None, filters: str = "") -> list[Item]:
        """The records that hold `text`, however it is spelt, and pass search `filters`; a line of each."""
        refs = selecting.selected(self._store, self._scope(project), text, filters)
        return [brief_item(self._store, ref) for ref in refs]

    def effects(self, ids: Iterable[str]) -> Effects:
        """What else forgetting these would touch. Changes nothing."""
        return selecting.effects_of(self._store, selecting.forgettable(self._store, several(ids)))

    def forget(
        self,
        ids: Iterable[str],
        *,
        reason: str = "",
        edit_files: bool = False,
        text: str = "",
        project: Path | None = None,
    ) -> list[Item]:
        """Move records or sessions to the trash, as one action. `edit_files` also takes facts out of their files.

        Give the `text` and `project` that chose them, and their purge erases that text from the whole project.
        """
        refs = selecting.forgettable(self._store, several(ids))
        scope = self._scope(project)
        phrase = Phrase(text)
        # A phrase that the store does not have must not get into it this way.
        stored = phrase.text and (refs or selecting.traces_here(self._store, phrase, scope))
        waiting = phrase if stored else None
        return trash.forget(
            self._store, refs, Actor.PERSON, reason, edit_files=edit_files, phrase=waiting, project=scope
        )

    def trash(self, *, project: Path | None = None) -> list[TrashItem]:
        """What is in the trash, latest first."""
        return trash.get_trash(self._store, trash.trash_ids(self._store, self._scope(project)))

    def restore(self, ids: Iterable[str]) -> list[Item]:
        """Bring things back from the trash, as one action. A batch's id brings back all that is left of it."""
        return trash.restore(self._store, several(ids), Actor.PERSON)

    def purge(self, ids: Iterable[str]) -> Receipt:
        """Erase things that are in the trash. This cannot be undone."""
        from hindbrain_store.forgetting.purging import purge
        from hindbrain_store.sources.importing import read_on

        ids = several(ids)
        if waiting_phrases(self._store):  # Or the next `maintain` would bring it in from lines that are unread yet.
            read_on(self._store, no_progress)
        return purge(self._store, selecting.forgettable(self._store, ids))
