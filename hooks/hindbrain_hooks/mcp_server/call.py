"""One call of a tool: its scope, and how its answer is kept within the tokens asked for."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from hindbrain_store.base.projects import project_name
from hindbrain_store.context.access import is_reachable, reachable
from hindbrain_store.database.store import Store
from hindbrain_store.ledger.lookup import Ref
from hindbrain_store.ledger.told import quoted, wrap

DEFAULT_TOKENS = 2000
_LEAST_TOKENS = 100
_MOST_TOKENS = 12_000
"""The client swaps a result of 50,000 characters for a file's path."""
_FRAME_BYTES = 220


@dataclass(frozen=True)
class Call:
    store: Store
    project: str
    all_projects: bool = False
    max_tokens: int = DEFAULT_TOKENS
    offset: int = 0

    @property
    def scope(self) -> str | None:
        return None if self.all_projects else self.project

    @property
    def room(self) -> int:
        """In bytes, for the answer's own lines."""
        return 4 * max(_LEAST_TOKENS, min(self.max_tokens, _MOST_TOKENS)) - _FRAME_BYTES

    def reach(self, given: str, *kinds: str) -> Ref:
        return reachable(self.store, self.scope, given, *kinds)

    def reaches(self, record_id: str) -> bool:
        return is_reachable(self.store, self.scope, record_id)

    def label(self, record_id: str, at: datetime, project: str | None, *marks: str) -> str:
        where = "global" if project is None else quoted(project_name(project)) if self.all_projects else ""
        return " ".join(filter(None, (record_id, f"{at:%Y-%m-%d}", where, *marks)))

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
            shown.append(line if size(line) <= room else f"{cut(line, room - 30)}… (`get` has the rest)")
            room -= size(line)
        if not shown:
            return "There is no more." if self.offset else empty
        return wrap("\n".join([*shown, *[more_from(f"offset={self.offset + len(shown)}")] * more]))


def more_from(argument: str) -> str:
    return f"There is more: call again with {argument}."


def size(line: str) -> int:
    return len(line.encode("utf-8", "replace")) + 1


def cut(text: str, room: int) -> str:
    return text.encode("utf-8", "replace")[:room].decode("utf-8", "ignore")
