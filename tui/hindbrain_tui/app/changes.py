"""What the keys that change memory do to the chosen records. Each returns what to tell the person."""

from collections.abc import Sequence

from hindbrain_store.errors import InvalidInputError
from hindbrain_store.lookup import Ref, find
from hindbrain_store.text import counted, one_line
from hindbrain_tui.app.workspace import Workspace


def approve(workspace: Workspace, ids: Sequence[str]) -> str:
    if not (chosen := _of_kind(workspace, ids, "proposal")):
        raise InvalidInputError("Only what waits in Review (4) can be approved.")
    return f"Approved {counted(len(workspace.memory.approve(chosen)), 'proposal')}."


def reject_or_restore(workspace: Workspace, ids: Sequence[str]) -> str:
    if trashed := [ref.id for ref in _refs(workspace, ids) if ref.trashed]:
        return f"Restored {counted(len(workspace.memory.restore(trashed)), 'item')}."
    if not (chosen := _of_kind(workspace, ids, "proposal")):
        raise InvalidInputError("This key rejects in Review (4) and restores in Trash (6).")
    return f"Rejected {counted(len(workspace.memory.reject(chosen)), 'proposal')}."


def trash(workspace: Workspace, ids: Sequence[str]) -> str:
    refs = [ref for ref in _refs(workspace, ids) if ref.kind not in ("proposal", "journal")]
    if not refs or all(ref.trashed for ref in refs):
        raise InvalidInputError(
            "It is in the trash already." if refs else "There is nothing here to move to the trash."
        )
    items = workspace.memory.forget([ref.id for ref in refs])
    what = f"“{one_line(items[0].text, 36)}”" if len(items) == 1 else counted(len(items), "item")
    return f"Moved {what} to the trash."


def undo(workspace: Workspace, entry_id: str | None = None) -> str:
    entry = workspace.memory.undo(entry_id)
    return f"Undid {entry.action} of {counted(len(entry.targets), 'item')}."


def undo_selected(workspace: Workspace, ids: Sequence[str]) -> str:
    if len(chosen := _of_kind(workspace, ids, "journal")) != 1:
        raise InvalidInputError("Select one change in Activity (7) first.")
    return undo(workspace, chosen[0])


def editable_fact(workspace: Workspace, ids: Sequence[str]) -> str:
    if len(chosen := _of_kind(workspace, ids, "fact")) != 1:
        raise InvalidInputError("Select one fact to edit it.")
    return chosen[0]


def _refs(workspace: Workspace, ids: Sequence[str]) -> list[Ref]:
    return [ref for item in ids if (ref := find(workspace.store, item))]


def _of_kind(workspace: Workspace, ids: Sequence[str], *kinds: str) -> list[str]:
    return [ref.id for ref in _refs(workspace, ids) if ref.kind in kinds]
