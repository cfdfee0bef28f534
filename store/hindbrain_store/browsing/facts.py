"""Facts, decisions and lessons, and what waits in Review."""

from collections.abc import Sequence

from hindbrain_store.changes.decisions import decision_ids, get_decisions
from hindbrain_store.database.connection import only_our_errors
from hindbrain_store.database.store import Store
from hindbrain_store.facts.conflicts import conflicts_about, get_conflicts
from hindbrain_store.facts.reading import (
    SCOPES,
    VIEWS,
    Selection,
    count_facts,
    get_facts,
    kinds_in_use,
    of_origin,
    select_ids,
    turning_points,
)
from hindbrain_store.ledger.drafts import Patch
from hindbrain_store.lessons.records import get_lessons, lesson_ids
from hindbrain_store.memory_files.markdown import Part, Shape, readable
from hindbrain_store.models import (
    Conflict,
    Decision,
    Fact,
    Lesson,
    Proposal,
)
from hindbrain_store.review.file_marks import Doubt, Mark, MarkedFile, MarkedPart, entries_by_file, marked_file, marks
from hindbrain_store.review.inbox import count_waiting, inbox_ids, learnt_ids, proposal_ids
from hindbrain_store.review.proposals import get_proposal, get_proposals, is_still_pending

__all__ = [
    "SCOPES",
    "VIEWS",
    "Doubt",
    "FactsPart",
    "Mark",
    "MarkedFile",
    "MarkedPart",
    "Part",
    "Patch",
    "Selection",
    "Shape",
    "readable",
]


@only_our_errors
class FactsPart:
    _store: Store

    def count_facts(self, project: str | None) -> int:
        return count_facts(self._store, project)

    def select_ids(self, project: str | None, wanted: Selection) -> list[str]:
        return select_ids(self._store, project, wanted)

    def get_facts(self, ids: Sequence[str]) -> list[Fact]:
        return get_facts(self._store, ids)

    def entries_by_file(self, ids: Sequence[str]) -> dict[str, list[str]]:
        return entries_by_file(self._store, ids)

    def marks(self, project: str | None) -> dict[str, Mark]:
        return marks(self._store, project)

    def marked_file(self, path: str, project: str | None) -> MarkedFile:
        return marked_file(self._store, path, project)

    def file_of(self, fact_id: str) -> str | None:
        from hindbrain_store.memory_files.correcting import file_of

        return file_of(self._store, fact_id)

    def edit_lines(self, path: str, line: int, old: str, new: str) -> str | None:
        from hindbrain_store.memory_files.correcting import edit_lines

        return edit_lines(self._store, path, line, old, new)

    def patches_of(self, entry_id: str) -> list[Patch]:
        from hindbrain_store.memory_files.correcting import patches_of

        return patches_of(self._store, entry_id)

    def read_owners_files(self) -> None:
        from hindbrain_store.transfer.importing import read_owners_files

        read_owners_files(self._store, None)

    def of_origin(self, ids: Sequence[str], origin: str) -> set[str]:
        return of_origin(self._store, ids, origin)

    def kinds_in_use(self, project: str | None) -> list[str]:
        return kinds_in_use(self._store, project)

    def turning_points(self, project: str | None) -> list[int]:
        return turning_points(self._store, project)

    def conflicts_about(self, fact_id: str) -> list[str]:
        return conflicts_about(self._store, fact_id)

    def get_conflicts(self, ids: Sequence[str]) -> list[Conflict]:
        return get_conflicts(self._store, ids)

    def decision_ids(self, project: str | None) -> list[str]:
        return decision_ids(self._store, project)

    def get_decisions(self, ids: Sequence[str]) -> list[Decision]:
        return get_decisions(self._store, ids)

    def lesson_ids(self, project: str | None) -> list[str]:
        return lesson_ids(self._store, project)

    def get_lessons(self, ids: Sequence[str]) -> list[Lesson]:
        return get_lessons(self._store, ids)

    def count_waiting(self, project: str | None) -> int:
        return sum(count_waiting(self._store, project))

    def learnt_ids(self, project: str | None) -> list[str]:
        """What a model has learnt and nobody has decided, grouped by kind."""
        return learnt_ids(self._store, project)

    def inbox_ids(self, project: str | None) -> list[str]:
        return inbox_ids(self._store, project)

    def pending_ids(self, project: str | None) -> list[str]:
        """The proposals in the inbox."""
        return proposal_ids(self._store, project)

    def get_proposal(self, proposal_id: str) -> Proposal:
        return get_proposal(self._store, proposal_id)

    def get_proposals(self, ids: Sequence[str]) -> list[Proposal]:
        return get_proposals(self._store, ids)

    def file_changes(self, proposal: Proposal) -> list[Patch]:
        """What approving would do to files; nothing, once it no longer waits."""
        from hindbrain_store.review.decisions import file_changes

        if not is_still_pending(self._store, proposal.id):
            return []
        return file_changes(self._store, proposal)

    def changes_since_audit(self, project: str | None) -> int:
        from hindbrain_store.review.audit import changes_since_audit

        return changes_since_audit(self._store, project)
