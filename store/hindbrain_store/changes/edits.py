"""What a tool call wrote to files, read from its arguments."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from hindbrain_store.base.text import mappings, string
from hindbrain_store.events.record import file_of

_HEREDOC = re.compile(r"<<-?[ \t]*['\"\\]?(\w+)['\"]?")
_REDIRECTED = re.compile(r"(?:\bcat\b[^|;&>]{0,200}>>?|\btee(?: -a)? )[ \t]*['\"]?([^\s'\"|;&<>]+)")
_SCRIPT_WRITES = re.compile(r"\.write\(|\.write_text\(|writeFile")
_QUOTED_FILE = re.compile(r"['\"]([\w./@\[\]-]{1,200}\.[A-Za-z]\w{0,9})['\"]")
_LONG_STRING = re.compile(r"'''|\"\"\"")
_PATCHED_FILE = re.compile(r"\*\*\* (?:Add File|Update File|Delete File|Move to): (.+)")
_MOST_SCRIPTED_FILES = 8


class Edit(NamedTuple):
    """One stretch of a file, before and after. Nothing is known of what a whole new text replaced."""

    path: str
    before: Sequence[str]
    after: Sequence[str]

    @property
    def added(self) -> list[str]:
        return _only_in(self.after, self.before)

    @property
    def removed(self) -> list[str]:
        return _only_in(self.before, self.after)


def edits_of(tool: str, arguments: Mapping[str, object]) -> list[Edit]:
    if tool == "Bash":
        return list(_in_command(string(arguments.get("command"))))
    if tool == "apply_patch":
        return _in_patch(string(arguments.get("patch")).split("\n"))
    path = file_of(arguments)
    edits = []
    for part in mappings(arguments.get("edits")) or [dict(arguments)]:
        after = part.get("new_string") or part.get("content") or part.get("new_source")
        edits.append(Edit(path, _lines(part.get("old_string")), _lines(after)))
    return edits if path else []


def _lines(text: object) -> list[str]:
    return string(text).removesuffix("\n").split("\n") if text else []


def _only_in(lines: Sequence[str], others: Sequence[str]) -> list[str]:
    spare = Counter(others)
    kept = []
    for line in lines:
        if spare[line]:
            spare[line] -= 1
        else:
            kept.append(line)
    return kept


def _in_command(command: str) -> Iterator[Edit]:
    """Only here-documents hold whole lines. What `sed -i` or a generator wrote is not in the command."""
    lines = iter(command.split("\n"))
    for opening in lines:
        heredoc = _HEREDOC.search(opening)
        if not heredoc:
            continue
        body = []
        for line in lines:
            if line.strip() == heredoc[1]:
                break
            body.append(line)
        redirected = _REDIRECTED.search(opening)
        if "apply_patch" in opening:
            yield from _in_patch(body)
        elif redirected:
            yield Edit(redirected[1], [], body)
        else:
            yield from _in_script("\n".join(body))


def _in_script(script: str) -> list[Edit]:
    """A script that writes may have put any of its long strings in any file that it names."""
    if not _SCRIPT_WRITES.search(script):
        return []
    strings = _LONG_STRING.split(script)[1::2]
    lines = [line for text in strings for line in _lines(text)]
    paths = list(dict.fromkeys(_QUOTED_FILE.findall(script)))
    return [Edit(path, [], lines) for path in paths[:_MOST_SCRIPTED_FILES] if lines]


def _in_patch(lines: Sequence[str]) -> list[Edit]:
    edits = []
    before: list[str] = []
    after: list[str] = []
    for line in lines:
        if named := _PATCHED_FILE.match(line):
            before = []
            after = []
            edits.append(Edit(named[1].strip(), before, after))
        if line.startswith(("-", " ")):
            before.append(line[1:])
        if line.startswith(("+", " ")):
            after.append(line[1:])
    return [edit for edit in edits if edit.before or edit.after]
