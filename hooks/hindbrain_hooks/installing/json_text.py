"""JSON that is edited as text, so that all else in it stays as its owner wrote it."""

import json
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

JsonPath = Sequence[str | int]
_FILLER = re.compile(r"[\s,:]*")
_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\r\n]*|/\*.*?\*/', re.DOTALL)
_DECODER = json.JSONDecoder()


@lru_cache(maxsize=1)
def _without_comments(text: str) -> str:
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or re.sub(r"[^\r\n]", " ", found[0]), text)


class _Member(NamedTuple):
    name: str | int
    start: int
    value_start: int
    end: int


class JsonText:
    def __init__(self, text: str, *, comments: bool = False) -> None:
        self._comments = comments
        self.text = text
        self._newline = "\r\n" if "\r\n" in text else "\n"
        indented = re.search(r"\n([ \t]+)\S", text)
        self._indent = indented[1] if indented else "  "

    @property
    def _bare(self) -> str:
        """With spaces in place of comments, so that positions are the same."""
        return _without_comments(self.text) if self._comments else self.text

    def get(self, path: JsonPath) -> Any:
        """None if there is nothing there."""
        value = json.loads(self._bare)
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
        end = len(self.text[:close].rstrip())  # After any comment, which stays with what it follows.
        if members:
            self._splice(end, end, " " + member if inline else member)
            self._splice(members[-1].end, members[-1].end, ",")
        elif end > start + 1:
            self._splice(end, end, member)
        else:
            self._splice(start + 1, close, member + margin.removesuffix(self._indent))

    def remove(self, path: JsonPath) -> None:
        start = self._start_of(path[:-1])
        members, close = self._members(start)
        index = max(index for index, member in enumerate(members) if member.name == path[-1])
        member = members[index]
        before = len(self.text[: member.start].rstrip())
        if member is not members[-1]:
            comma = self._bare.index(",", member.end)
            self._splice(member.start, len(self.text) - len(self.text[comma + 1 :].lstrip()), "")
        elif index:
            comma = self._bare.index(",", members[index - 1].end)
            self._cut(before, member.end)
            self._splice(comma, comma + 1, "")
        elif before == start + 1 and not self.text[member.end : close].strip():
            self._splice(start + 1, close, "")
        else:
            self._cut(before, member.end)

    def _cut(self, start: int, end: int) -> None:
        """A comment that ends at `start` keeps the end of its line, if it would otherwise run on over what follows."""
        following = self._bare[end:]
        self._splice(start, end, "")
        if self._bare[start:] != following:
            self._splice(start, start, self._newline)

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
        bare = self._bare
        members: list[_Member] = []
        position = self._skip(start + 1)
        while bare[position] not in "]}":
            name = len(members)
            value_start = position
            if bare[start] == "{":
                name, after_name = _DECODER.raw_decode(bare, position)
                value_start = self._skip(after_name)
            end = _DECODER.raw_decode(bare, value_start)[1]
            members.append(_Member(name, position, value_start, end))
            position = self._skip(end)
        return members, position

    def _skip(self, position: int) -> int:
        filler = _FILLER.match(self._bare, position)
        return filler.end() if filler else position
