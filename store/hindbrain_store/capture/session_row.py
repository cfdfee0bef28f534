"""Keeping a session's own row in step with the events that are written to it."""

from __future__ import annotations

from hindbrain_store.capture.record import USAGE, Origin, Record, Sighting
from hindbrain_store.capture.speakers import mark_automated, mark_rewound
from hindbrain_store.ids import EVENT, SESSION, make_id
from hindbrain_store.kinds import Kind
from hindbrain_store.sessions.titles import refresh_title
from hindbrain_store.store import Store
from hindbrain_store.tombstones import Tombstone, tombstone_of

TOKEN_COUNTS = ("input", "output", "cache_read", "cache_write")


class SessionRow:
    """Made, if the session is new, on opening; brought up to date by `save`."""

    def __init__(self, store: Store, origin: Origin, at: int) -> None:
        self._db = db = store.db
        self.id = make_id(SESSION, origin.session_id)
        self._changed: list[Record] = []
        self._forks: set[int] = set()
        if not (
            row := db.row("SELECT key, project, focused, trashed, title, borrowed FROM sessions WHERE id = ?", self.id)
        ):
            project = store.project_key(origin.project)
            trashed = tombstone_of(store, self.id) == Tombstone.TRASHED
            key = db.insert(
                "sessions",
                id=self.id,
                session_id=origin.session_id,
                agent=origin.agent,
                project=project,
                folder=origin.folder,
                started_at=at,
                updated_at=at,
                trashed=trashed,
            )
            row = key, project, False, trashed, None, False
        self.key, self.project, self.focused, self.trashed, self._title, self.borrowed = row

    def changed(self, record: Record) -> None:
        self._changed.append(record)

    def add_usage(self, record: Record) -> None:
        # Each line of a reply repeats its usage, and the output count may grow from one to the next.
        self._db.run(
            "INSERT INTO usage VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT (id) DO UPDATE"
            " SET output = max(output, excluded.output), session = iif(?9, session, excluded.session)",
            *(make_id(EVENT, USAGE, record.key), self.key, record.at, record.form),
            *(record.meta[name] for name in TOKEN_COUNTS),
            record.standing == Sighting.COPIED,
        )
        if record.form and not record.thread:
            self._db.run("UPDATE sessions SET model = ?1 WHERE key = ?2 AND model IS NOT ?1", record.form, self.key)

    def rewind(self, abandoned: list[list[int]], position: int) -> None:
        mark_rewound(self._db, self.key, abandoned, position)

    def was_rewound_at(self, position: int) -> bool:
        """A subagent's file is read after its session's, and shares the fate of the turn that it worked in."""
        return bool(
            self._db.value(
                "SELECT rewound FROM records INDEXED BY records_in_turn WHERE session = ? AND thread = ''"
                " AND kind IN ('prompt', 'reply') AND position <= ? ORDER BY position DESC LIMIT 1",
                self.key,
                position,
            )
        )

    def is_fork_of(self, original: int) -> None:
        self._link(self.key, original)

    def took_back_from(self, fork: int) -> None:
        """The fork was read first, and has had this session's events until now."""
        self._link(fork, self.key)
        self._forks.add(fork)

    def save(self) -> bool:
        """Whether the session has just become visible."""
        for fork in self._forks:
            self._db.update("sessions", fork, summarised_by=0)
            refresh_title(self._db, fork)
        if not self._changed:
            return False
        borrowed = self.borrowed or any(
            record.standing == Sighting.BORROWED and record.kind != Kind.NOTE for record in self._changed
        )
        if any(record.kind == Kind.PROMPT for record in self._changed):
            mark_automated(self._db, self.key)
        times = [record.at for record in self._changed]
        branches = [record.branch for record in self._changed if record.branch and not record.thread]
        self._db.run(
            "UPDATE sessions SET started_at = min(started_at, ?), updated_at = max(updated_at, ?),"
            " branch = ifnull(?, branch), focused = ?, borrowed = ?, summarised_by = 0 WHERE key = ?",
            *(min(times), max(times), branches[-1] if branches else None, self.focused, borrowed, self.key),
        )
        if self.trashed or (self._title and all(record.kind == Kind.TOOL for record in self._changed)):
            return False
        return bool(refresh_title(self._db, self.key)) and not self._title

    def _link(self, fork: int, original: int) -> None:
        self._db.run(
            "UPDATE sessions SET forked_from = (SELECT id FROM sessions WHERE key = ?2) WHERE key = ?1"
            " AND id IS NOT (SELECT forked_from FROM sessions WHERE key = ?2)",
            fork,
            original,
        )
