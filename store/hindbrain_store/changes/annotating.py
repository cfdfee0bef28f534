"""What the app's Code tab shows: the files that sessions edited, and a file with the call behind each line."""

import json
import os
from datetime import datetime
from typing import NamedTuple

from hindbrain_store.base.projects import path_in_project
from hindbrain_store.base.times import to_datetime
from hindbrain_store.changes.blame import GIT_SECONDS, Traced, Tracer
from hindbrain_store.changes.edit_index import path_hash
from hindbrain_store.changes.edits import edits_of
from hindbrain_store.database.store import Store
from hindbrain_store.models import Blame
from hindbrain_store.repository.git import Git

_MOST_FILES = 500
_EDITED = """SELECT p.path, folder, form, input, latest.path, latest.at, sessions FROM (
        SELECT r.project, path, max(at) AS at, record, session, form, count(DISTINCT session) AS sessions
        FROM edits CROSS JOIN records r ON r.key = record WHERE path != 0 AND {scope} AND NOT trashed
        GROUP BY r.project, path ORDER BY at DESC LIMIT ?) latest
    CROSS JOIN texts USING (record) CROSS JOIN sessions s ON s.key = session
    CROSS JOIN projects p ON p.key = latest.project ORDER BY latest.at DESC"""
_CALL = "SELECT id FROM records WHERE key = ? AND NOT trashed"


class EditedFile(NamedTuple):
    project: str
    path: str
    at: datetime
    sessions: int


class CodeFile(NamedTuple):
    project: str
    checkout: str
    """The project's own folder, or one of its worktrees. It need not be a repository."""
    path: str

    @property
    def whole_path(self) -> str:
        return os.path.join(self.checkout, self.path)


class CodeLine(NamedTuple):
    number: int
    text: str
    commit: str | None
    subject: str
    traced: Traced
    event: str | None = None
    session: int | None = None
    at: datetime | None = None


def edited_files(store: Store, project: str | None) -> list[EditedFile]:
    """The latest edited first."""
    files = []
    rows = store.db.rows(_EDITED.format(scope=store.scope(project)), _MOST_FILES)
    for owner, folder, tool, arguments, hashed, at, sessions in rows:
        paths = {path_in_project(edit.path, owner, folder) for edit in edits_of(tool, json.loads(arguments))}
        for path in paths:
            if path and path_hash(path) == hashed:
                files.append(EditedFile(owner, path, to_datetime(at), sessions))
    return files


def tracked_files(checkout: str) -> list[str]:
    return Git(checkout).files() or []


def annotate(store: Store, file: CodeFile) -> list[CodeLine]:
    events: dict[int, str] = {}
    lines = []
    for line, match in _tracer(store, file).trace(file.path):
        annotated = CodeLine(line.number, line.text, line.revision.id, line.revision.subject, (line, match))
        if match:
            call = match.call
            if call.key not in events:
                events[call.key] = store.db.value(_CALL, call.key)
            annotated = annotated._replace(event=events[call.key], session=call.session, at=to_datetime(call.at))
        lines.append(annotated)
    return lines


def sessions_behind(store: Store, file: CodeFile) -> list[Blame]:
    return _tracer(store, file).file(file.path)


def explain_line(store: Store, file: CodeFile, annotated: CodeLine) -> list[Blame]:
    """As `blame` would, without asking git for the line again."""
    line, match = annotated.traced
    if match and not store.db.value(_CALL, match.call.key):  # It has been forgotten since.
        match = None
    return _tracer(store, file).tell_lines(file.path, [(line, match)])


def _tracer(store: Store, file: CodeFile) -> Tracer:
    return Tracer(store, Git(file.checkout, GIT_SECONDS), file.project)
