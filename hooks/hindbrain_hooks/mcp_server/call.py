"""One call of a tool: what it may reach, and how its answer is kept within the tokens asked for."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from hindbrain_store.agent_access import ProjectAccess, quoted, wrap
from hindbrain_store.base.projects import project_name

DEFAULT_TOKENS = 2000
_LEAST_TOKENS = 100
_MOST_TOKENS = 12_000
"""The client swaps a result of 50,000 characters for a file's path."""
_FRAME_BYTES = 220
_CUT_NOTE = "… (`get` has the rest)"
_CUT_NOTE_BYTES = 30


@dataclass(frozen=True)
class Call:
    access: ProjectAccess
    max_tokens: int = DEFAULT_TOKENS
    offset: int = 0

    @property
    def all_projects(self) -> bool:
        return self.access.scope is None

    @property
    def room(self) -> int:
        """In bytes, for the answer's own lines."""
        return 4 * max(_LEAST_TOKENS, min(self.max_tokens, _MOST_TOKENS)) - _FRAME_BYTES

    def label(self, record_id: str, at: datetime, project: str | None, marks: Iterable[str]) -> str:
        words = [record_id, f"{at:%Y-%m-%d}"]
        if project is None:
            words.append("global")
        elif self.all_projects:
            words.append(quoted(project_name(project)))
        return " ".join(word for word in (*words, *marks) if word)

    def page(
        self, lines: Iterable[str], empty: str = "There is nothing.", *, more: bool = False, skip: bool = True
    ) -> str:
        """Whole lines from `offset` on, as many as fit. Without `skip`, `lines` begins at `offset` already."""
        shown: list[str] = []
        room = self.room
        for line in islice(lines, self.offset if skip else 0, None):
            if size(line) > room and shown:
                more = True
                break
            shown.append(fitted(line, room))
            room -= size(line)
        if not shown:
            return "There is no more." if self.offset else empty
        if more:
            shown.append(more_from(f"offset={self.offset + len(shown)}"))
        return wrap("\n".join(shown))


def more_from(argument: str) -> str:
    return f"There is more: call again with {argument}."


def size(line: str) -> int:
    return len(line.encode("utf-8", "replace")) + 1


def cut(text: str, room: int) -> str:
    return text.encode("utf-8", "replace")[:room].decode("utf-8", "ignore")


def fitted(line: str, room: int) -> str:
    """The line, or its beginning and where to find the rest. Its id always shows."""
    if size(line) <= room:
        return line
    return cut(line, max(_CUT_NOTE_BYTES, room - _CUT_NOTE_BYTES)) + _CUT_NOTE
