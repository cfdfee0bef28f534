"""Moving a record to the trash or back, and taking back a journal entry, whole or not at all."""

import json
from dataclasses import replace
from typing import Any

from hindbrain_store.base.errors import InvalidInputError, NotFoundError, OutOfDateError
from hindbrain_store.database.store import Store
from hindbrain_store.kinds import Kind
from hindbrain_store.ledger.journal import Change, Step, changing, get_entry
from hindbrain_store.ledger.lookup import find, look_up
from hindbrain_store.ledger.stand_ins import drop_stand_in
from hindbrain_store.ledger.tombstones import WITH_SOURCE, Tombstone
from hindbrain_store.models import JournalEntry
from hindbrain_store.states import Actor

_CHANGES = "FROM journal WHERE actor = 'person' AND action != 'undo' AND NOT undone"
_LATEST = f"SELECT id {_CHANGES} ORDER BY key DESC LIMIT 1"
_LATEST_REVERSIBLE = f"""SELECT id {_CHANGES}
    AND (SELECT NOT instr(changes, '["final"]') FROM journal_details WHERE entry = key) ORDER BY key DESC LIMIT 1"""


def set_trashed(change: Change, target: str, trashed: bool, at: int | None = None) -> bool:
    """False if it was so already, or is gone."""
    db = change.store.db
    ref = find(change.store, target)
    if not ref or (ref.trashed == 1) == trashed:
        return False
    if ref.kind == Kind.SESSION:
        db.update("sessions", ref.key, trashed=trashed)
        before = 0 if trashed else WITH_SOURCE
        after = WITH_SOURCE if trashed else 0
        db.run("UPDATE records SET trashed = ? WHERE session = ? AND trashed = ?", after, ref.key, before)
    elif trashed:
        db.update("records", ref.key, trashed=1)
    else:
        session_trashed = db.value("SELECT trashed FROM sessions WHERE key = ?", ref.session)
        db.update("records", ref.key, trashed=WITH_SOURCE if session_trashed else 0)
        drop_stand_in(change, ref.id)
    db.run(
        # Always later than the operation it follows, whatever the clock says.
        "INSERT INTO tombstones VALUES (?1, ?2, ?3, ?4)"
        " ON CONFLICT (id) DO UPDATE SET state = ?2, at = max(?3, at + 1), entry = ?4",
        ref.id,
        Tombstone.TRASHED if trashed else Tombstone.RESTORED,
        at or change.at,
        change.key,
    )
    change.steps.append([Step.TRASH, ref.id, trashed])
    change.touch(ref.id, ref.project)
    if ref.session:
        change.sessions.add(ref.session)
    return True


def undo(store: Store, entry_id: str | None) -> JournalEntry:
    """Undo the named entry, or else a person's latest. Returns the entry undone."""
    entry_id = look_up(store, entry_id, Kind.JOURNAL).id if entry_id is not None else store.db.value(_LATEST)
    if not entry_id:
        raise NotFoundError("There is nothing to undo")
    with changing(store, Actor.PERSON, "undo", f"Took back {entry_id}") as change:
        entry = get_entry(store, entry_id)
        key, project, steps = store.db.rows(
            "SELECT key, project, changes FROM journal LEFT JOIN journal_details ON entry = key WHERE id = ?", entry_id
        )[0]
        if entry.undone:
            raise InvalidInputError(f"{entry_id} has already been undone")
        if steps is None or [Step.FINAL] in json.loads(steps):
            earlier = store.db.value(_LATEST_REVERSIBLE)
            hint = f"; `hindbrain undo {earlier}` takes back the latest change that can be" if earlier else ""
            raise InvalidInputError(f"{entry_id} cannot be undone: a purge is final, and so is eviction{hint}")
        for kind, *step in reversed(json.loads(steps)):
            if not _reverse(change, kind, step):
                raise OutOfDateError(f"{entry_id} ({entry.action}) cannot be undone: its target has changed since")
        change.set("journal", key, undone=1)
        for target in entry.targets:
            change.touch(target, project)
    return replace(entry, undone=True)


def _reverse(change: Change, kind: str, step: list[Any]) -> bool:
    if kind == Step.FILE:
        return change.files.revert(*step)
    if kind == Step.SET:
        return _unset(change, *step)
    target, trashed = step
    return set_trashed(change, target, not trashed)


def _unset(change: Change, table: str, key: int, before: dict[str, object], after: dict[str, object]) -> bool:
    if change.store.db.row(f"SELECT {','.join(after)} FROM {table} WHERE rowid = ?", key) != tuple(after.values()):
        return False
    change.set(table, key, **before)
    if table == "sessions" and "name" in before:  # Its title follows.
        change.sessions.add(key)
    return True
