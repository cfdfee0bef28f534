"""Whether a session went on to use what it was told. It shows what followed, which need not have been the cause."""

import json
import re
from functools import cached_property
from typing import NamedTuple

from hindbrain_store.base.ids import LESSON, SESSION, make_id
from hindbrain_store.base.projects import path_in_project
from hindbrain_store.base.text import counted
from hindbrain_store.context.entries import file_hash
from hindbrain_store.database.store import Store
from hindbrain_store.events.record import EDIT_TOOLS
from hindbrain_store.lessons.commands import parts_of, plain_command

_MOST_CALLS = 5000
_CALLS = f"""SELECT r.at, form, ifnull(input ->> 'file_path', input ->> 'notebook_path'),
    substr(input ->> 'command', 1, 4000), p.path, s.folder
    FROM sessions s CROSS JOIN records r ON r.session = s.key CROSS JOIN texts ON record = r.key
    JOIN projects p ON p.key = s.project
    WHERE s.id = ? AND kind = 'tool' AND NOT r.trashed AND outcome != 'refused' LIMIT {_MOST_CALLS}"""
# The failure that a fix was told for may be logged just after it.
_FIX = """SELECT details, EXISTS (SELECT 1 FROM failures x CROSS JOIN records e ON e.key = x.record
        WHERE x.signature = l.signature AND x.session = (SELECT key FROM sessions WHERE id = ?) AND e.at > ? + 1000)
    FROM records r CROSS JOIN lessons l ON l.record = r.key WHERE r.id = ? AND form = 'fix'"""


class _Call(NamedTuple):
    at: int
    is_edit: bool
    path: str
    command: str


class Use:
    """For the session with the client's id `session_id`. Names come from its own calls, and so go when those do."""

    def __init__(self, store: Store, session_id: str) -> None:
        self._store = store
        self._session = make_id(SESSION, session_id)

    def of(self, record_id: str, at: int, files: str) -> str:
        """The arguments are columns of a row of `told`."""
        if record_id[0] == LESSON:
            return self._of_fix(record_id, at)
        named = set(json.loads(files))
        return self._of_files(named, at) if named else ""

    @cached_property
    def _calls(self) -> list[_Call]:
        calls = []
        for at, tool, file, command, project, folder in self._store.db.rows(_CALLS, self._session):
            path = path_in_project(file, project, folder) if isinstance(file, str) else None
            calls.append(_Call(at, tool in EDIT_TOOLS, path or "", command or ""))
        return calls

    def _of_files(self, named: set[int], since: int) -> str:
        calls = [call for call in self._calls if call.at >= since and call.path and file_hash(call.path) in named]
        edited = sorted({call.path for call in calls if call.is_edit})
        opened = sorted({call.path for call in calls}.difference(edited))
        total = counted(len(named), "file")
        if not calls:
            return f"Used 0 of {total} named."
        groups = [f"{verb} {', '.join(paths)}" for verb, paths in (("edited", edited), ("opened", opened)) if paths]
        return f"Used {len(edited) + len(opened)} of {total} named: {'; '.join(groups)}."

    def _of_fix(self, lesson_id: str, since: int) -> str:
        row = self._store.db.row(_FIX, self._session, since, lesson_id)
        if not row:
            return ""
        details, failed_again = row
        later = [call for call in self._calls if call.at >= since]
        taken = [_is_taken(step, later) for step in json.loads(details).get("steps", [])]
        outcome = "The error came again." if failed_again else "The error did not come again."
        if any(taken):
            return f"The fix was run. {outcome}"
        return f"The fix was not run. {outcome}" if False in taken else outcome


def _is_taken(step: str, calls: list[_Call]) -> bool | None:
    """None for a step that is advice, which no one call carries out."""
    if step.startswith("edit "):
        return any(call.is_edit and call.path == step.removeprefix("edit ") for call in calls)
    command = re.fullmatch(r"run `(.+)`(?: instead)?", step, re.DOTALL)
    wanted = parts_of(plain_command(command[1]))[-1:] if command else []  # Any part before it only changes folder.
    if not wanted:
        return None
    return any(wanted[0] in parts_of(plain_command(call.command)) for call in calls if call.command)
