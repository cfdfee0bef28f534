"""The sessions that are running, and those that stopped before their work was done."""

import json
from typing import NamedTuple

from hindbrain_store.base.presence import WORKING, presences
from hindbrain_store.base.text import counted
from hindbrain_store.database.store import Store
from hindbrain_store.events.record import PLAN_TOOL
from hindbrain_store.kinds import Kind, Note
from hindbrain_store.summaries.steps import Step
from hindbrain_store.summaries.todos import open_todos

_QUIET = "quiet"
_MINUTE = 60_000
_QUIET_AFTER = 10 * _MINUTE  # No hook tells of an interruption, or of a question that waits.
_GONE_AFTER = 12 * 60 * _MINUTE  # Nor of a client that was killed.
_UNFINISHED_FOR = 7 * 24 * 60 * _MINUTE
_MOST_UNFINISHED = 5
_MOST_EXAMINED = 200
_SHARED_BRANCHES = (None, "", "HEAD", "main", "master", "trunk", "develop")

_SHOWN = "title IS NOT NULL AND NOT trashed"
_LIVE = "session = ?1 AND thread = '' AND trashed = 0 AND NOT rewound"
_TODO_CALLS = f"""SELECT key, id, form, outcome, at, substr(text, 1, 200), input
    FROM records INDEXED BY records_of_todos CROSS JOIN texts ON record = key
    WHERE {_LIVE} AND form IN ('TodoWrite', 'TaskCreate', 'TaskUpdate') ORDER BY position"""
_LAST_MESSAGE = f"""SELECT position FROM records INDEXED BY records_in_turn
    WHERE {_LIVE} AND kind IN ('prompt', 'reply') ORDER BY position DESC LIMIT 1"""
_LAST_EVENTS = f"""SELECT kind, form FROM records INDEXED BY records_by_session
    WHERE {_LIVE} AND kind IN ('prompt', 'reply', 'tool', 'note') AND position >= ifnull(({_LAST_MESSAGE}), 0)
    AND (kind != 'note' OR form IN ('{Note.INTERRUPT}', '{Note.ERROR}', '{Note.WITHHELD}'))
    ORDER BY position DESC, key DESC LIMIT 2"""


class Running(NamedTuple):
    state: str
    at: int
    """Its latest sign of life."""


def running_sessions(store: Store, project: str | None) -> dict[str, Running]:
    """By id, the latest started first, so that they keep their places as they work."""
    present = presences(store.home)
    rows = store.db.rows(
        "SELECT id, updated_at FROM sessions WHERE id IN (SELECT value FROM json_each(?))"
        f" AND {store.scope(project, '+project')} AND {_SHOWN} ORDER BY started_at DESC, key DESC",
        json.dumps(list(present)),
    )
    running = {}
    for session_id, updated_at in rows:
        state, since = present[session_id]
        at = max(updated_at, min(since, store.now()))
        silence = store.now() - at
        if silence < _GONE_AFTER:
            running[session_id] = Running(_QUIET if state == WORKING and silence > _QUIET_AFTER else state, at)
    return running


def unfinished_sessions(store: Store, project: str | None) -> list[str]:
    """Of the last week of work, however long ago that was. A later session on the same branch has taken over."""
    rows = store.db.rows(
        "SELECT key, id, project, branch, updated_at FROM sessions"
        f" WHERE {store.scope(project, 'project')} AND {_SHOWN} AND NOT automated ORDER BY updated_at DESC LIMIT ?",
        _MOST_EXAMINED,
    )
    running = running_sessions(store, project)
    taken_over = set()
    found: list[str] = []
    for key, session_id, project_key, branch, updated_at in rows:
        if len(found) == _MOST_UNFINISHED or updated_at < rows[0][-1] - _UNFINISHED_FOR:
            break
        if (project_key, branch) not in taken_over and session_id not in running and loose_end(store, key):
            found.append(session_id)
        if branch not in _SHARED_BRANCHES:
            taken_over.add((project_key, branch))
    return found


def loose_end(store: Store, session: int) -> str:
    """What was left undone, in a word or two. Empty if nothing was."""
    last = store.db.rows(_LAST_EVENTS, session)
    if (Kind.TOOL, PLAN_TOOL) in last[-1:] and last[0] == (Kind.NOTE, Note.INTERRUPT):
        return ""  # So the client records a plan that is handed to a new session.
    todos = len(open_todos(_todo_steps(store, session)))
    if todos:
        return counted(todos, "todo")
    match last:
        case [(Kind.NOTE, Note.INTERRUPT), *_]:
            return "stopped"
        case [(Kind.NOTE, Note.ERROR), *_]:
            return "error"
        case [(Kind.PROMPT | Kind.TOOL, _), *_]:
            return "cut off"
    return ""


def _todo_steps(store: Store, session: int) -> list[Step]:
    return [
        Step(key, event_id, Kind.TOOL, form, "", False, outcome, at, "", text, json.loads(arguments or "{}"))
        for key, event_id, form, outcome, at, text, arguments in store.db.rows(_TODO_CALLS, session)
    ]
