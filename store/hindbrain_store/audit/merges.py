"""A merged fact holds the words of its parts, so it cannot outlive any of them."""

import json

from hindbrain_store.forgetting.trash import set_trashed
from hindbrain_store.journal import Change
from hindbrain_store.lookup import find
from hindbrain_store.states import Status

_BROKEN = """SELECT kept, targets FROM proposals x JOIN records merged ON merged.id = kept
    WHERE action = 'MERGE' AND state = 'approved' AND NOT merged.trashed AND EXISTS (
        SELECT 1 FROM json_each(x.targets) JOIN records part ON part.id = value JOIN facts ON record = part.key
        WHERE part.trashed AND superseded_by = kept)"""


def dissolve_broken_merges(change: Change) -> None:
    """The merged fact goes to the trash with the part that was forgotten, and the other parts hold again."""
    store = change.store
    while row := store.db.row(_BROKEN):
        merged, parts = row
        still_held = store.db.value(
            "SELECT valid_to IS NULL FROM facts JOIN records ON key = record WHERE id = ?", merged
        )
        set_trashed(change, merged, True)
        for part in filter(None, (find(store, each) for each in json.loads(parts) if still_held)):
            change.set("facts", part.key, status=Status.ACTIVE, valid_to=None, superseded_by=None, closed_at=None)
            change.touch(part.id, part.project)
