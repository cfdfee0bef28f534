"""The index of edits: for each call, hashes of the lines that it wrote and removed, and of the commits that it made.

It holds no words, and a row goes with its call.
"""

import json
import re
import struct
import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from hindbrain_store.base.errors import StoreError
from hindbrain_store.base.ids import fingerprint
from hindbrain_store.base.projects import path_in_project
from hindbrain_store.base.text import string
from hindbrain_store.changes.edits import edits_of
from hindbrain_store.changes.reasons import commit_message
from hindbrain_store.database.pending import Work, mark_done, pending_items
from hindbrain_store.database.store import Progress, Store, as_list, no_progress
from hindbrain_store.events.record import EDIT_TOOLS

_SUBJECTS = 0
"""In place of a file's name, for the row of a call that committed."""
_UNKNOWN_PATH = 0
_LEAST_CHARACTERS = 4
_MOST_WEIGHT = 60
# What formatters change.
_LAYOUT = str.maketrans("", "", " \t\r'\",;")
_PRINTED_SUBJECT = re.compile(r"(?m)^\[[^\]\n]{1,200} [0-9a-f]{7,64}\] (.+)$")
_PATIENCE_SECONDS = 0.1
# A command that failed may have written or committed first.
_CALLS = """SELECT key, form, input, iif(form = 'Bash', text, '') FROM records CROSS JOIN texts ON record = key
    WHERE session = ?1 AND kind = 'tool' AND NOT trashed AND outcome != 'refused' AND (
        (form IN (SELECT value FROM json_each(?2)) AND outcome != 'failed')
        OR (form = 'Bash' AND (instr(input, '<<') OR instr(input, ' commit'))))"""
_PLACE = "SELECT path, folder FROM sessions s JOIN projects p ON p.key = s.project WHERE s.key = ?"


@dataclass(frozen=True, eq=False)
class Call:
    """A tool call, with the hashes of what it did to one file."""

    key: int
    session: int
    at: int
    added: frozenset[int]
    removed: frozenset[int]
    is_elsewhere: bool
    """It names some other path, so the lines would have moved since."""


def line_hash(line: str) -> int:
    return _hash_of_bare(line.translate(_LAYOUT))


def _hash_of_bare(line: str) -> int:
    return zlib.crc32(line.encode("utf-8", "replace"))


def weight(line: str) -> int:
    """How much a match on this line counts. A blank or a lone bracket counts for nothing."""
    length = len(line.translate(_LAYOUT))
    return min(length, _MOST_WEIGHT) if length >= _LEAST_CHARACTERS else 0


def file_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]


def index_changed(store: Store, progress: Progress) -> None:
    sessions = pending_items(store.db, Work.EDITS)
    for done, session in enumerate(sessions):
        progress("Indexing edits", done, len(sessions))
        with store.db.transaction():
            index_session(store, session)


def catch_up_unless_busy(store: Store) -> None:
    """So that a line can be traced as soon as a hook has seen it written."""
    patience = store.db.patience
    store.db.patience = _PATIENCE_SECONDS
    try:
        with suppress(StoreError):
            index_changed(store, no_progress)
    finally:
        store.db.patience = patience


def index_session(store: Store, session: int) -> None:
    """Call inside a transaction."""
    db = store.db
    db.run("DELETE FROM edits WHERE record IN (SELECT key FROM records WHERE session = ? AND kind = 'tool')", session)
    project, folder = db.row(_PLACE, session) or ("", "")
    for key, tool, given, output in db.rows(_CALLS, session, as_list(sorted(EDIT_TOOLS))):
        arguments = json.loads(given or "{}")
        added: dict[str, list[str]] = defaultdict(list)
        removed: dict[str, list[str]] = defaultdict(list)
        for edit in edits_of(tool, arguments):
            added[edit.path] += edit.added
            removed[edit.path] += edit.removed
        for path in added:
            # A command's relative path starts from wherever the shell had got to.
            inside = path_in_project(path, project, folder) if tool != "Bash" else None
            place = path_hash(inside) if inside else _UNKNOWN_PATH
            _add_row(store, key, path_hash(file_name(path)), place, added[path], removed[path])
        _add_row(store, key, _SUBJECTS, _UNKNOWN_PATH, _subjects(arguments, output), [])
    mark_done(db, Work.EDITS, session)


def _subjects(arguments: Mapping[str, object], output: str) -> list[str]:
    """Git prints the subject when the message came from a file, and a quiet commit has it only in the command."""
    command = string(arguments.get("command"))
    if " commit" not in command:
        return []
    message = commit_message(command)
    subjects: list[str] = _PRINTED_SUBJECT.findall(output)
    return [*subjects, message.title] if message else subjects


def _add_row(store: Store, key: int, name: int, path: int, added: list[str], removed: list[str]) -> None:
    hashes = [_packed(added), _packed(removed)]
    if any(hashes):
        store.db.run("INSERT INTO edits VALUES (?, ?, ?, ?, ?)", key, name, path, *hashes)


def calls_on(store: Store, project: str, path: str) -> list[Call]:
    """Those that edited a file of this name, oldest first. A name outlasts worktrees and moved folders."""
    return _calls(store, project, path_hash(file_name(path)), path_hash(path))


def commit_calls(store: Store, project: str) -> list[Call]:
    """Those that committed, oldest first, with the subjects as their added lines."""
    return _calls(store, project, _SUBJECTS, _UNKNOWN_PATH)


def calls_between(store: Store, project: str, start: int, end: int) -> list[Call]:
    """Those that edited any file, oldest first."""
    rows = store.db.rows(
        "SELECT r.key, session, at, added, removed FROM records r CROSS JOIN edits ON record = r.key"
        f" WHERE {store.scope(project)} AND at BETWEEN ? AND ? AND name != {_SUBJECTS} AND NOT trashed ORDER BY at",
        start,
        end,
    )
    return [
        Call(key, session, at, _unpacked(added), _unpacked(removed), is_elsewhere=True)
        for key, session, at, added, removed in rows
    ]


def _calls(store: Store, project: str, name: int, path: int) -> list[Call]:
    rows = store.db.rows(
        "SELECT r.key, session, at, added, removed, path FROM edits CROSS JOIN records r ON r.key = record"
        f" WHERE name = ? AND {store.scope(project)} AND NOT trashed ORDER BY at, position",
        name,
    )
    return [
        Call(key, session, at, _unpacked(added), _unpacked(removed), place not in (path, _UNKNOWN_PATH))
        for key, session, at, added, removed, place in rows
    ]


def path_hash(text: str) -> int:
    """Six bytes in a row, and never 0."""
    return fingerprint(text) >> 14 | 1


def _packed(lines: Iterable[str]) -> bytes:
    bare = {line.translate(_LAYOUT) for line in set(lines)}
    hashes = sorted({_hash_of_bare(line) for line in bare if len(line) >= _LEAST_CHARACTERS})
    return struct.pack(f"<{len(hashes)}I", *hashes)


def _unpacked(packed: bytes) -> frozenset[int]:
    return frozenset(struct.unpack(f"<{len(packed) // 4}I", packed))
