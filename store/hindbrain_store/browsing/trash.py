"""Forgetting, and the trash."""

from collections.abc import Iterable, Sequence

from hindbrain_store.database.connection import only_our_errors
from hindbrain_store.database.store import Store
from hindbrain_store.events.items import brief_item
from hindbrain_store.forgetting.phrases import Phrase
from hindbrain_store.forgetting.purging import also_erased
from hindbrain_store.forgetting.survey import Holders, Survey, clients_files, kind_counts, survey
from hindbrain_store.forgetting.traces import files_holding, waiting_phrases
from hindbrain_store.forgetting.trash import (
    first_of_batches,
    forgettable,
    get_trash,
    trash_ids,
    whereabouts,
    whole_project,
)
from hindbrain_store.ledger.lookup import find
from hindbrain_store.ledger.stand_ins import stand_in_id
from hindbrain_store.models import (
    Item,
    TrashItem,
    Whereabouts,
)

__all__ = ["Holders", "Survey", "TrashPart", "kind_counts"]


@only_our_errors
class TrashPart:
    _store: Store

    def forgettable(self, ids: Iterable[str]) -> list[Item]:
        """A line of each. Refuses what cannot be forgotten."""
        return [brief_item(self._store, ref) for ref in forgettable(self._store, ids)]

    def whole_project(self, project: str) -> list[Item]:
        """A line of each thing that forgetting the project would move to the trash."""
        return [brief_item(self._store, ref) for ref in whole_project(self._store, project)]

    def whereabouts(self, text: str, project: str | None) -> Whereabouts:
        return whereabouts(self._store, text, project)

    def files_holding(self, text: str) -> list[str]:
        return files_holding(self._store, Phrase(text))

    def survey(self, text: str, project: str | None) -> Survey:
        return survey(self._store, text, project)

    def clients_files(self, text: str, holders: Iterable[str]) -> list[str]:
        return clients_files(self._store, Phrase(text), list(holders))

    def has_stand_in(self, record_id: str) -> bool:
        """Whether a copy without a phrase has taken its place."""
        return bool(find(self._store, stand_in_id(self._store, record_id)))

    def count_waiting_phrases(self) -> int:
        """Forgotten phrases that are stored until a purge."""
        return len(waiting_phrases(self._store))

    def trash_ids(self, project: str | None) -> list[str]:
        return trash_ids(self._store, project)

    def first_of_batches(self, ids: Sequence[str]) -> list[str]:
        return first_of_batches(self._store, ids)

    def get_trash(self, ids: Sequence[str]) -> list[TrashItem]:
        return get_trash(self._store, ids)

    def also_erased(self, ids: Sequence[str]) -> list[str]:
        """What purging these would take besides them."""
        return also_erased(self._store, forgettable(self._store, ids))
