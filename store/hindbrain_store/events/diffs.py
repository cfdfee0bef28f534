"""What an edit did, as the lines of a diff. A call holds only the stretch that it changed, so lines have no numbers."""

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from hindbrain_store.base.projects import path_in_project
from hindbrain_store.base.text import mappings, string
from hindbrain_store.events.record import EDIT_TOOLS, file_of
from hindbrain_store.models import Event, Session

GAP = "@@"
"""The line that stands between two stretches of one file."""

_CONTEXT_LINES = 3
_PATCHED_FILE = re.compile(r"\*\*\* (?:Add|Update|Delete) File: (.+)")


class Diff(NamedTuple):
    event: str
    path: str
    lines: list[str]
    """Each is `GAP`, or begins with a plus, a minus or a space."""

    @property
    def added(self) -> int:
        return sum(line.startswith("+") for line in self.lines)

    @property
    def removed(self) -> int:
        return sum(line.startswith("-") for line in self.lines)


def diffs_of(call: Event, session: Session | None = None) -> list[Diff]:
    """One for each file. With a `session`, paths start at the top of its checkout."""
    if call.form not in EDIT_TOOLS:
        return []
    patch = string(call.input.get("patch"))
    files = _in_patch(patch) if patch else {file_of(call.input): list(_in_arguments(call))[1:]}
    return [Diff(call.id, shown_path(path, session), lines) for path, lines in files.items() if path]


def shown_path(path: str, session: Session | None) -> str:
    inside = path_in_project(path, session.project, session.folder) if session else None
    return inside or path


def as_patch(diffs: Iterable[Diff]) -> str:
    """As a person, an editor or a pager reads a diff."""
    lines = []
    path = None
    for diff in diffs:
        if diff.path != path:
            path = diff.path
            lines += [f"--- {path}", f"+++ {path}"]
        lines += [GAP, *diff.lines]
    return "\n".join(lines)


def _in_arguments(call: Event) -> Iterator[str]:
    for part in mappings(call.input.get("edits")) or [call.input]:
        before = _lines(part.get("old_string"))
        after = _lines(part.get("new_string") or part.get("content") or part.get("new_source"))
        for stretch in SequenceMatcher(None, before, after).get_grouped_opcodes(_CONTEXT_LINES):
            yield GAP
            for operation, old_start, old_end, new_start, new_end in stretch:
                sign = " " if operation == "equal" else "-"
                yield from (sign + line for line in before[old_start:old_end])
                if operation != "equal":
                    yield from ("+" + line for line in after[new_start:new_end])


def _lines(value: object) -> list[str]:
    text = string(value).replace("\r\n", "\n")
    return text.removesuffix("\n").split("\n") if text else []


def _in_patch(patch: str) -> dict[str, list[str]]:
    files: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in _lines(patch):
        named = _PATCHED_FILE.match(line)
        if named:
            lines = files.setdefault(named[1].strip(), [])
        elif line.startswith(("+", "-", " ")):
            lines.append(line)
        elif line.startswith(GAP) and lines:
            lines.append(GAP)
    return files
