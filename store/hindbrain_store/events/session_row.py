"""Keeping a session's own row in step with the events that are written to it."""

from __future__ import annotations

import json
import re

from hindbrain_store.base.ids import EVENT, SESSION, make_id
from hindbrain_store.base.text import one_line
from hindbrain_store.database.connection import Database
from hindbrain_store.database.pending import session_changed
from hindbrain_store.database.store import Store
from hindbrain_store.events.record import CLAUDE_CODE, CODEX, COPILOT, GEMINI, USAGE, Origin, Record, Sighting
from hindbrain_store.kinds import Kind, Note, Speaker
from hindbrain_store.ledger.tombstones import Tombstone, tombstone_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


TOKEN_COUNTS = ("input", "output", "cache_read", "cache_write")

_ROW = "SELECT key, project, focused, trashed, title, borrowed FROM sessions WHERE id = ?"
# People also type through programs that are built on the SDK, and then they go on talking.
_PROMPTS_OF_A_CONVERSATION = 3
_AUTOMATED = f"""SELECT count(*) AND NOT total(speaker != '{Speaker.SCRIPT}')
    AND count(DISTINCT digest) < {_PROMPTS_OF_A_CONVERSATION} FROM records WHERE session = ?1 AND kind = 'prompt'"""
_IS_ABANDONED = "EXISTS (SELECT 1 FROM json_each(?2) WHERE position >= value ->> 0 AND position < value ->> 1)"

LONG_IMPORT = "backfill"
"""A property that is set until a long import has ended. It holds the range of keys that is left for it."""
TITLE_LENGTH = 100
_LISTED_AHEAD = "title NOT NULL AND NOT trashed AND NOT EXISTS (SELECT 1 FROM records WHERE session = sessions.key)"
_LIVE = "FROM records JOIN texts ON record = key WHERE session = ? AND NOT trashed AND NOT rewound"
# These notes alone are no session: they are what is left when its messages have been forgotten.
_HUSK = (Note.TITLE, Note.CUSTOM_TITLE, Note.LINK, Note.INTERRUPT, Note.ERROR, Note.THINKING, Note.NOTICE)
_HAS_CONTENT = f"""SELECT 1 FROM records WHERE session = ? AND NOT trashed AND kind != 'summary'
    AND form NOT IN {_HUSK} LIMIT 1"""
_FIRST_REPLY = f"SELECT substr(text, 1, 2000) {_LIVE} AND kind = 'reply' AND thread = '' ORDER BY position LIMIT 1"
_NAMED = f"""SELECT text {_LIVE} AND kind = 'note' AND form IN ('{Note.CUSTOM_TITLE}', '{Note.TITLE}')
    ORDER BY form = '{Note.TITLE}', position DESC LIMIT 1"""
_OPENING = f"""SELECT substr(text, 1, 2000), form {_LIVE} AND kind IN ('prompt', 'note')
    AND (kind = 'prompt' OR form = '{Note.PLAN}') ORDER BY position LIMIT 5"""
_FALLBACK = f"""SELECT substr(text, 1, 2000), form {_LIVE} AND kind = 'note'
    AND form IN ('{Note.BRIEF}', '{Note.SHELL}', '{Note.COMMAND}', '{Note.RECAP}', '{Note.OBSERVATION}')
    ORDER BY form = '{Note.COMMAND}', position LIMIT 1"""


class SessionRow:
    """Made, if the session is new, on opening; brought up to date by `save`."""

    def __init__(self, store: Store, origin: Origin, at: int) -> None:
        self._db = store.db
        self.id = make_id(SESSION, origin.session_id)
        self._changed: list[Record] = []
        self._forks: set[int] = set()
        self._model = ""
        row = self._db.row(_ROW, self.id) or self._insert(store, origin, at)
        self.key, self.project, self.focused, self.trashed, self._title, self.borrowed = row
        if origin.agent in (CODEX, COPILOT, GEMINI):  # The first release's hook took every session for Claude Code's.
            self._db.run(
                "UPDATE sessions SET agent = ? WHERE key = ? AND agent = ?", origin.agent, self.key, CLAUDE_CODE
            )

    def _insert(self, store: Store, origin: Origin, at: int) -> tuple[Any, ...]:
        self._db.insert(
            "sessions",
            id=self.id,
            session_id=origin.session_id,
            agent=origin.agent,
            project=store.project_key(origin.project),
            folder=origin.folder,
            started_at=at,
            updated_at=at,
            trashed=tombstone_of(store, self.id) == Tombstone.TRASHED,
        )
        return self._db.rows(_ROW, self.id)[0]

    def changed(self, record: Record) -> None:
        self._changed.append(record)

    def add_usage(self, record: Record) -> None:
        # Each line of a reply repeats its usage, and the output count may grow from one to the next.
        self._db.run(
            "INSERT INTO usage VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT (id) DO UPDATE"
            " SET output = max(output, excluded.output), session = iif(?9, session, excluded.session)",
            make_id(EVENT, USAGE, record.key),
            self.key,
            record.at,
            record.form,
            *(record.meta[name] for name in TOKEN_COUNTS),
            record.sighting == Sighting.COPIED,
        )
        if record.form and not record.thread and record.form != self._model:
            self._model = record.form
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
            session_changed(self._db, fork)
            refresh_title(self._db, fork)
        if not self._changed:
            return False
        borrowed = self.borrowed or any(
            record.sighting == Sighting.BORROWED and record.kind != Kind.NOTE for record in self._changed
        )
        if any(record.kind == Kind.PROMPT for record in self._changed):
            mark_automated(self._db, self.key)
        session_changed(self._db, self.key)
        times = [record.at for record in self._changed]
        branches = [record.branch for record in self._changed if record.branch and not record.thread]
        self._db.run(
            "UPDATE sessions SET started_at = min(started_at, ?), updated_at = max(updated_at, ?),"
            " branch = ifnull(?, branch), focused = ?, borrowed = ? WHERE key = ?",
            min(times),
            max(times),
            branches[-1] if branches else None,
            self.focused,
            borrowed,
            self.key,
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


def list_ahead(store: Store, origin: Origin, at: int, title: str) -> None:
    """Show a session before any of its events are stored."""
    store.db.update("sessions", SessionRow(store, origin, at).key, title=one_line(title, TITLE_LENGTH))


def is_listed_ahead(db: Database, our_id: str) -> bool:
    return bool(db.value(f"SELECT 1 FROM sessions WHERE id = ? AND {_LISTED_AHEAD}", our_id))


def count_listed_ahead(db: Database) -> int:
    return int(db.value(f"SELECT count(*) FROM sessions WHERE {_LISTED_AHEAD}"))


def unlist(db: Database, session_id: str | None = None) -> None:
    """Hide a session, or every one, that was listed ahead and has no events. They give it a title of their own."""
    if session_id:
        db.run(f"UPDATE sessions SET title = NULL WHERE id = ? AND {_LISTED_AHEAD}", make_id(SESSION, session_id))
    elif count_listed_ahead(db):
        with db.transaction():
            db.run(f"UPDATE sessions SET title = NULL WHERE {_LISTED_AHEAD}")


def mark_automated(db: Database, session: int) -> None:
    db.run(f"UPDATE sessions SET automated = ({_AUTOMATED}) WHERE key = ?1", session)


def mark_rewound(db: Database, session: int, abandoned: list[list[int]], until: int) -> None:
    """Of the events before `until`, exactly those in the `abandoned` ranges of positions are rewound."""
    db.run(
        f"UPDATE records SET rewound = NOT rewound WHERE session = ?1 AND position < ?3 AND kind != 'summary'"
        f" AND form NOT IN ('{Note.TITLE}', '{Note.CUSTOM_TITLE}', '{Note.LINK}') AND rewound != {_IS_ABANDONED}",
        session,
        json.dumps(abandoned),
        until,
    )


def refresh_title(db: Database, session: int) -> str | None:
    title = _title(db, session)
    db.update("sessions", session, title=title)
    return title


def opening_line(text: str, form: str) -> str:
    """What a prompt or plan is about, without the wrapping around it."""
    if form == Note.PLAN:
        return text.strip().partition("\n")[0].lstrip("# ")
    if text.startswith("["):
        text = re.sub(r"^(?:\s*\[[Ii]mage(?: #\d+)?\])+(?=\s*\S)", "", text)
    typed, paste, pasted = text.partition("<pasted_content")
    if typed.strip() or not paste:
        return typed
    return pasted.partition(">")[2].partition("</pasted_content")[0]


def work_title(db: Database, session: int) -> str | None:
    """The title that the client or the work itself gave it; never a prompt."""
    named = db.value(_NAMED, session) or db.value("SELECT work_title FROM sessions WHERE key = ?", session)
    return one_line(named, TITLE_LENGTH) if named else None


def _title(db: Database, session: int) -> str | None:
    if not db.value(_HAS_CONTENT, session):
        return None
    named = db.value("SELECT name FROM sessions WHERE key = ?", session) or work_title(db, session)
    if named:
        return one_line(named, TITLE_LENGTH)
    openings = [one_line(opening_line(text, form), TITLE_LENGTH) for text, form in db.rows(_OPENING, session)]
    # "hi" and "/init" say less than what follows them.
    for line in openings:
        if len(line) > 11:
            return line
    if openings and openings[0]:
        return openings[0]
    for text, form in db.rows(_FALLBACK, session):
        return one_line(f"Subagent: {text}" if form == Note.BRIEF else text, TITLE_LENGTH)
    return one_line(db.value(_FIRST_REPLY, session) or "", TITLE_LENGTH) or "Untitled session"
