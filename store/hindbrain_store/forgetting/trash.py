"""Moving things to the trash and back. Trashed rows stay where they are, so importing them again adds nothing."""

from collections.abc import Iterable, Sequence

from hindbrain_store.errors import InvalidInputError
from hindbrain_store.files.edits import FileEditor
from hindbrain_store.forgetting.models import TrashItem
from hindbrain_store.forgetting.phrases import Phrase
from hindbrain_store.forgetting.waiting import keep_waiting
from hindbrain_store.items import brief_item
from hindbrain_store.journal import Change, Step, changing
from hindbrain_store.lookup import Ref, find, resolve
from hindbrain_store.models import Item
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.store import Store, as_list
from hindbrain_store.times import to_datetime
from hindbrain_store.tombstones import WITH_SOURCE, Tombstone

_IN_TRASH = """FROM tombstones t LEFT JOIN records r USING (id) LEFT JOIN sessions s USING (id)
    LEFT JOIN journal j ON j.key = t.entry LEFT JOIN journal_details d ON d.entry = t.entry
    WHERE t.state = 'trashed' AND ifnull(r.key, s.key) IS NOT NULL"""


def forget(
    store: Store,
    refs: Sequence[Ref],
    actor: str,
    reason: str = "",
    *,
    edit_files: bool = False,
    phrase: Phrase | None = None,
    project: str | None = None,
) -> list[Item]:
    """`phrase` waits for the purge, which erases it from the rest of `project`."""
    with changing(store, actor, "forget", PrivacyFilter(store.settings).text(reason, typed=True)) as change:
        items = [brief_item(store, ref) for ref in refs]
        editor = FileEditor(store, change.files)
        for ref in refs:
            if not ref.trashed:  # Left from a removal that was undone; a restore must not act on it.
                store.db.run("DELETE FROM retired_text WHERE fact = ?", ref.id)
            if edit_files and editor.retire(ref.id):
                change.touch(ref.id, ref.project)
        moved = [item for item in items if set_trashed(change, item.id, True)]
        if phrase:
            keep_waiting(change, phrase, project)
        return moved


def restore(store: Store, ids: Iterable[str], actor: str) -> list[Item]:
    with changing(store, actor, "restore") as change:
        refs = list(dict.fromkeys(ref for given in ids for ref in _with_batch(store, resolve(store, given))))
        editor = FileEditor(store, change.files)
        for ref in refs:
            if not set_trashed(change, ref.id, False):
                hint = "went to the trash with its source; restore that" if ref.trashed else "is not in the trash"
                raise InvalidInputError(f"{ref.id} {hint}")
            editor.put_back(ref.id)
    return [brief_item(store, current) for ref in refs if (current := find(store, ref.id))]


def _with_batch(store: Store, ref: Ref) -> list[Ref]:
    """For a journal entry, what it trashed; if nothing is left of that, the entry itself, which is then refused."""
    batch = store.db.column(f"SELECT t.id {_IN_TRASH} AND t.entry = ?", ref.key) if ref.kind == "journal" else []
    return [resolve(store, each) for each in batch] or [ref]


def set_trashed(change: Change, target: str, trashed: bool, at: int | None = None) -> bool:
    """False if it was so already, or is gone."""
    db, ref = change.store.db, find(change.store, target)
    if not ref or (ref.trashed == 1) == trashed:
        return False
    if ref.kind == "session":
        db.update("sessions", ref.key, trashed=trashed)
        before, after = (0, WITH_SOURCE) if trashed else (WITH_SOURCE, 0)
        db.run("UPDATE records SET trashed = ? WHERE session = ? AND trashed = ?", after, ref.key, before)
    else:
        session_trashed = db.value("SELECT trashed FROM sessions WHERE key = ?", ref.session)
        db.update("records", ref.key, trashed=1 if trashed else WITH_SOURCE if session_trashed else 0)
    db.run(
        # Always later than the operation it follows, whatever the clock says.
        "INSERT INTO tombstones VALUES (?1, ?2, ?3, ?4)"
        " ON CONFLICT (id) DO UPDATE SET state = ?2, at = max(?3, at + 1), entry = ?4",
        *(ref.id, Tombstone.TRASHED if trashed else Tombstone.RESTORED, at or change.at, change.key),
    )
    change.steps.append([Step.TRASH, ref.id, trashed])
    change.touch(ref.id, ref.project)
    if ref.session:
        change.sessions.add(ref.session)
    return True


def trash_ids(store: Store, project: str | None) -> list[str]:
    """Latest first."""
    scope = store.scope_with_global(project, "ifnull(r.project, s.project)")
    return store.db.column(f"SELECT t.id {_IN_TRASH} AND {scope} ORDER BY t.at DESC, t.rowid")


def get_trash(store: Store, ids: Sequence[str]) -> list[TrashItem]:
    rows = store.db.rows(
        f"SELECT t.id, t.at, ifnull(j.actor, ''), ifnull(d.reason, ''), j.id {_IN_TRASH}"
        " AND t.id IN (SELECT value FROM json_each(?))",
        as_list(ids),
    )
    found = {}
    for target, at, actor, reason, batch in rows:
        item = brief_item(store, resolve(store, target))
        found[target] = TrashItem(
            id=target,
            kind=item.kind,
            preview=item.text,
            project=item.project,
            trashed_at=to_datetime(at),
            actor=actor,
            reason=reason,
            batch=batch,
        )
    return [found[target] for target in ids if target in found]
