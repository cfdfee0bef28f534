"""The one write path for changes to memory: each is recorded with who made it and how to take it back."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from hindbrain_store.derived import rebuild_session
from hindbrain_store.ids import JOURNAL, make_id
from hindbrain_store.models import JournalEntry
from hindbrain_store.store import Store, to_json
from hindbrain_store.times import to_datetime

PERSON, AGENT, SYSTEM = "person", "agent", "hindbrain"
SET, TRASH = "set", "trash"

_ENTRIES = """SELECT j.id, at, actor, action, targets, ifnull(reason, ''), undone
    FROM journal j LEFT JOIN journal_details ON entry = key"""


class Change:
    """One action, of any number of steps. A step is `[SET, table, key, before, after]` or `[TRASH, id, after]`."""

    def __init__(self, store: Store, actor: str, action: str) -> None:
        self.store, self.actor, self.at = store, actor, store.now()
        self.id = make_id(JOURNAL, self.at, action, store.db.value("SELECT max(key) FROM journal"))
        self.key = store.db.insert("journal", id=self.id, at=self.at, actor=actor, action=action, targets="[]")
        self.steps: list[list[Any]] = []
        self.targets: dict[str, int | None] = {}
        self.sessions: set[int] = set()
        """Sessions whose title and summary must be rebuilt."""

    def touch(self, target: str, project: int | None) -> None:
        self.targets[target] = project

    def set(self, table: str, key: int, /, **columns: object) -> None:
        row = self.store.db.rows(f"SELECT {','.join(columns)} FROM {table} WHERE rowid = ?", key)[0]
        if (before := dict(zip(columns, row, strict=True))) != columns:
            self.store.db.update(table, key, **columns)
            self.steps.append([SET, table, key, before, columns])


@contextmanager
def changing(store: Store, actor: str, action: str, reason: str = "") -> Iterator[Change]:
    """All of it happens or none. An action that touched nothing leaves no entry."""
    with store.db.transaction():
        change = Change(store, actor, action)
        yield change
        for session in change.sessions:
            rebuild_session(store, session)
        if not change.targets:
            store.db.run("DELETE FROM journal WHERE key = ?", change.key)
            return
        projects = set(change.targets.values())
        project = projects.pop() if len(projects) == 1 else None
        store.db.update("journal", change.key, targets=to_json(list(change.targets)), project=project)
        store.db.insert("journal_details", entry=change.key, reason=reason, changes=to_json(change.steps))


def entries(store: Store, project: str | None, limit: int = -1, offset: int = 0) -> list[JournalEntry]:
    scope = store.scope_with_global(project, "j.project")
    return _load(store, f"WHERE {scope} ORDER BY key DESC LIMIT ? OFFSET ?", limit, offset)


def entry_ids(store: Store, project: str | None) -> list[str]:
    return store.db.column(
        f"SELECT id FROM journal WHERE {store.scope_with_global(project, 'project')} ORDER BY key DESC"
    )


def get_entry(store: Store, entry_id: str) -> JournalEntry:
    return _load(store, "WHERE j.id = ?", entry_id)[0]


def entries_about(store: Store, target: str) -> list[JournalEntry]:
    return _load(store, "WHERE instr(targets, ?) ORDER BY key DESC LIMIT 20", target)


def _load(store: Store, clauses: str, *values: object) -> list[JournalEntry]:
    return [
        JournalEntry(
            id=entry_id,
            at=to_datetime(at),
            actor=actor,
            action=action,
            targets=json.loads(targets),
            reason=reason,
            undone=bool(undone),
        )
        for entry_id, at, actor, action, targets, reason, undone in store.db.rows(f"{_ENTRIES} {clauses}", *values)
    ]
