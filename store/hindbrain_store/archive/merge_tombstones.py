"""Merging what was forgotten: of a forget and a restore the later wins, and a purge is final."""

from hindbrain_store.archive.merge import Merge
from hindbrain_store.archive.writing import Line
from hindbrain_store.forgetting.purging import purge
from hindbrain_store.forgetting.trash import set_trashed
from hindbrain_store.journal import Change, changing
from hindbrain_store.lookup import find
from hindbrain_store.states import Actor
from hindbrain_store.tombstones import Tombstone, purged_key

_SET = "INSERT INTO tombstones (id, state, at) VALUES (?1, ?2, ?3) ON CONFLICT (id) DO UPDATE SET state = ?2, at = ?3"
_NEVER_PURGED = ("proposal", "conflict", "journal")


class TombstoneMerger:
    def __init__(self, merge: Merge) -> None:
        self._merge, self._db = merge, merge.db
        self._purges = False

    def take(self, change: Change, line: Line) -> None:
        merge, state = self._merge, line["state"]
        if state not in (Tombstone.TRASHED, Tombstone.RESTORED, Tombstone.PURGED):
            raise ValueError("not a tombstone")
        target, at = merge.id(line["id"]), merge.columns("tombstones", line)["at"]
        if twin := not find(merge.store, target) and find(merge.store, line.get("alias", "")):
            target = twin.id
        held, held_at = self._db.row("SELECT state, at FROM tombstones WHERE id = ?", target) or (None, -1)
        if state == Tombstone.PURGED:
            self._purges = True
            if held != Tombstone.PURGED:
                self._db.run(_SET, target, Tombstone.PURGED, at)
        elif held != Tombstone.PURGED and (at, state) > (held_at, held):
            merge.result.trashed += (
                set_trashed(change, target, state == Tombstone.TRASHED, at) and state == Tombstone.TRASHED
            )
            self._db.run(_SET, target, state, at)

    def erase_purged(self) -> None:
        """What is still here of all that was purged there."""
        if not self._purges:
            return
        self._purges = False
        purged = set(self._db.column("SELECT id FROM tombstones WHERE state = ?", Tombstone.PURGED))
        doomed = list(purged)
        # The other machine may have known an event only by a hook's id, and this one only by the transcript's.
        words = "SELECT r.id, s.id, digest FROM records r JOIN sessions s ON s.key = session"
        words += " WHERE kind IN ('prompt', 'reply', 'note')"
        doomed += [event for event, session, digest in self._db.stream(words) if purged_key(session, digest) in purged]
        store = self._merge.store
        refs = [ref for target in set(doomed) if (ref := find(store, target)) and ref.kind not in _NEVER_PURGED]
        if refs:
            with changing(store, Actor.SYSTEM, "import") as change:
                for ref in refs:
                    set_trashed(change, ref.id, True)
            receipt = purge(
                store, [ref for each in refs if (ref := find(store, each.id)) and ref.trashed == 1], Actor.SYSTEM
            )
            self._merge.result.purged += len(receipt.erased)
            self._merge.result.notes += receipt.notes

    def apply_waiting(self, change: Change) -> bool:
        """Trash the facts that have been worked out here since their tombstone came. Whether there were any."""
        waiting = self._db.rows(
            "SELECT id, t.at FROM tombstones t JOIN records USING (id) WHERE state = ? AND trashed != 1",
            Tombstone.TRASHED,
        )
        for target, at in waiting:
            set_trashed(change, target, True, at)
            self._db.run(_SET, target, Tombstone.TRASHED, at)
        return bool(waiting)
