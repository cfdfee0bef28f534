"""The one write path for changes to memory: each is recorded with who made it and how to take it back."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from hindbrain_store.base.ids import JOURNAL, make_id
from hindbrain_store.base.text import Word
from hindbrain_store.base.times import to_datetime
from hindbrain_store.database.store import Store, to_json
from hindbrain_store.ledger.derivers import derivers_of, follow_session
from hindbrain_store.ledger.drafts import Drafts, Patch, declare_intent, recover
from hindbrain_store.models import JournalEntry

_ENTRIES = """SELECT j.id, at, actor, action, targets, ifnull(reason, ''), undone
    FROM journal j LEFT JOIN journal_details ON entry = key"""


class Step(Word):
    """The sorts of step that a change is made of."""

    SET = "set"
    TRASH = "trash"
    FILE = "file"
    FINAL = "final"


class Change:
    """One action, of any number of steps.

    A step is `[SET, table, key, before, after]`, `[TRASH, id, after]`, `[FILE, patch]`, or `[FINAL]` if
    it cannot be taken back.
    """

    def __init__(self, store: Store, actor: str, action: str) -> None:
        self.store = store
        self.actor = actor
        self.at = store.now()
        self.id = make_id(JOURNAL, self.at, action, store.db.value("SELECT max(key) FROM journal"))
        self.key = store.db.insert("journal", id=self.id, at=self.at, actor=actor, action=action, targets="[]")
        self.steps: list[list[Any]] = []
        self.targets: dict[str, int | None] = {}
        self.sessions: set[int] = set()
        """Sessions whose title and summary must be rebuilt."""
        self.files = Drafts()
        self.patches: list[Patch] = []

    def rebuild(self, session: int) -> None:
        follow_session(self.store, session)

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """A part that may fail, and leave no trace, while the rest goes on."""
        steps = len(self.steps)
        targets = len(self.targets)
        try:
            with self.store.db.savepoint(), self.files.attempt():
                yield
        except BaseException:
            del self.steps[steps:]
            while len(self.targets) > targets:
                self.targets.popitem()
            raise

    def touch(self, target: str, project: int | None) -> None:
        self.targets[target] = project

    def set(self, table: str, key: int, /, **columns: object) -> None:
        row = self.store.db.rows(f"SELECT {','.join(columns)} FROM {table} WHERE rowid = ?", key)[0]
        before = dict(zip(columns, row, strict=True))
        if before != columns:
            self.store.db.update(table, key, **columns)
            self.steps.append([Step.SET, table, key, before, columns])


@contextmanager
def changing(store: Store, actor: str, action: str, reason: str = "") -> Iterator[Change]:
    """All of it happens or none. An action that touched nothing leaves no entry."""
    outermost = not store.db.connection.in_transaction
    change = None
    try:
        with store.db.transaction():
            change = Change(store, actor, action)
            yield change
            _record(change, reason)
    finally:
        if change and change.patches:
            recover(store)  # Keeps the files if the entry was committed, and else puts them back.
    if outermost and change.targets:
        for deriver in derivers_of(store):
            if deriver.after_commit:
                deriver.after_commit(change)


def _record(change: Change, reason: str) -> None:
    db = change.store.db
    for session in change.sessions:
        change.rebuild(session)
    if not change.targets:
        db.run("DELETE FROM journal WHERE key = ?", change.key)
        return
    for deriver in derivers_of(change.store):
        if deriver.before_commit:
            deriver.before_commit(change)
    change.patches = change.files.patches()
    projects = set(change.targets.values())
    project = projects.pop() if len(projects) == 1 else None
    db.update("journal", change.key, targets=to_json(list(change.targets)), project=project)
    steps = json.dumps([*change.steps, *([Step.FILE, patch] for patch in change.patches)])
    db.insert("journal_details", entry=change.key, reason=reason, changes=steps)
    if change.patches:
        declare_intent(change.store.home, change.id, change.patches)
        change.files.save()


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
