"""One of the client's JSON files, edited in memory and then replaced atomically."""

import difflib
import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from hindbrain_store.base.errors import InvalidInputError, OutOfDateError
from hindbrain_store.base.paths import PRIVATE_FILE, replace_user_file
from hindbrain_store.base.text import detect_encoding

JsonPath = Sequence[str | int]
_FILLER = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class SettingsFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._data = self._read()
        self.existed = self._data is not None
        self._codec, self._mark = detect_encoding(self._data or b"")
        try:
            self.before = (self._data or b"")[len(self._mark) :].decode(self._codec)
            self.json = JsonText(self.before if self.before.strip() else "{}\n")
            if not isinstance(self.json.get([]), dict):
                raise ValueError("it should hold one object")
        except (ValueError, RecursionError) as error:
            raise InvalidInputError(f"{path} is not valid JSON ({error}), so it was left alone") from None
        self._unedited = self.json.text

    @property
    def changed(self) -> bool:
        return self.json.text != self._unedited

    def ensure(self, path: JsonPath, empty: list[object] | dict[str, object]) -> None:
        """Make the container at `path`, and the objects above it, if they are missing."""
        if len(path) > 1:
            self.ensure(path[:-1], {})
        if path[-1] not in self.json.get(path[:-1]):
            self.json.add(path[:-1], empty, str(path[-1]))
        elif not isinstance(self.json.get(path), type(empty)):
            wanted = "a list" if isinstance(empty, list) else "an object"
            raise InvalidInputError(f"{self.path}: {'.'.join(map(str, path))} should be {wanted}, so it was left alone")

    def diff(self) -> str:
        before = self.before.splitlines()
        after = self.json.text.splitlines()
        return "\n".join(difflib.unified_diff(before, after, str(self.path), str(self.path), n=1, lineterm=""))

    def save(self, *, delete: bool = False) -> None:
        if not self.changed:
            return
        json.loads(self.json.text.strip() or "{}")
        if self._read() != self._data:
            raise OutOfDateError(f"{self.path} changed while it was being edited; try again")
        try:
            if delete:
                os.unlink(os.path.realpath(self.path))  # Settings are often a link into a dotfiles repository.
            else:
                replace_user_file(self.path, self._mark + self.json.text.encode(self._codec), PRIVATE_FILE)
        except OSError as error:
            raise InvalidInputError(f"{self.path} cannot be written: {error.strerror}") from error

    def _read(self) -> bytes | None:
        try:
            return self.path.read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise InvalidInputError(f"{self.path} cannot be read: {error.strerror}") from error


class _Member(NamedTuple):
    name: str | int
    start: int
    value_start: int
    end: int


class JsonText:
    """JSON that is edited as text, so that all else in it stays as its owner wrote it."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._newline = "\r\n" if "\r\n" in text else "\n"
        indented = re.search(r"\n([ \t]+)\S", text)
        self._indent = indented[1] if indented else "  "

    def get(self, path: JsonPath) -> Any:
        """None if there is nothing there."""
        value = json.loads(self.text)
        for name in path:
            try:
                value = value[name]
            except (LookupError, TypeError):
                return None
        return value

    def add(self, path: JsonPath, value: object, name: str | None = None) -> None:
        """Append to the array at `path`, or with `name`, to the object."""
        start = self._start_of(path)
        members, close = self._members(start)
        inline = "\n" not in self.text[start:close]
        if not members:  # An empty container says nothing of the style, so the whole file decides.
            inline = bool(path) and "\n" not in self.text.strip()
        margin = "" if inline else self._newline + self._indent * (len(path) + 1)
        rendered = json.dumps(value, indent=None if inline else self._indent, ensure_ascii=False).replace("\n", margin)
        if name is not None:
            rendered = f"{json.dumps(name)}: {rendered}"
        member = margin + rendered
        if members:
            comma = ", " if inline else ","
            self._splice(members[-1].end, members[-1].end, comma + member)
        else:
            self._splice(start + 1, close, member + margin.removesuffix(self._indent))

    def remove(self, path: JsonPath) -> None:
        start = self._start_of(path[:-1])
        members, close = self._members(start)
        index = max(index for index, member in enumerate(members) if member.name == path[-1])
        if index:
            self._splice(members[index - 1].end, members[index].end, "")
        elif len(members) > 1:
            self._splice(members[0].start, members[1].start, "")
        else:
            self._splice(start + 1, close, "")

    def spelling(self, path: JsonPath) -> str:
        """The container at `path` as it is written."""
        start = self._start_of(path)
        _, close = self._members(start)
        return self.text[start : close + 1]

    def respell(self, path: JsonPath, spelling: str) -> None:
        start = self._start_of(path)
        _, close = self._members(start)
        self._splice(start, close + 1, spelling)

    def _splice(self, start: int, end: int, new: str) -> None:
        self.text = self.text[:start] + new + self.text[end:]

    def _start_of(self, path: JsonPath) -> int:
        start = self._skip(0)
        for name in path:  # Of repeated keys the last counts, as it does for the client.
            members, _ = self._members(start)
            named = [member for member in members if member.name == name]
            start = named[-1].value_start
        return start

    def _members(self, start: int) -> tuple[list[_Member], int]:
        """The members of the container that opens at `start`, and where it closes."""
        members: list[_Member] = []
        position = self._skip(start + 1)
        while self.text[position] not in "]}":
            name = len(members)
            value_start = position
            if self.text[start] == "{":
                name, after_name = _DECODER.raw_decode(self.text, position)
                value_start = self._skip(after_name)
            end = _DECODER.raw_decode(self.text, value_start)[1]
            members.append(_Member(name, position, value_start, end))
            position = self._skip(end)
        return members, position

    def _skip(self, position: int) -> int:
        filler = _FILLER.match(self.text, position)
        return filler.end() if filler else position
