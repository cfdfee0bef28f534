"""What the document pane shows: a heading, and blocks that are made only when they come into sight."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.console import RenderableType
from rich.text import Text

from hindbrain_store.search.matching import Matcher


@dataclass(frozen=True)
class Block:
    body: RenderableType
    link: str | None = None
    """The id that Enter follows."""
    record: str | None = None
    """The id that keys act on while the cursor is here; by default, the page's."""
    copy: str = ""
    gap: bool = True
    """Whether a blank line goes before it."""


class Page:
    """Also keeps the person's place, so that going back returns to it."""

    def __init__(
        self,
        subject: str | None = None,
        heading: Sequence[tuple[Text, Text | None]] = (),
        blocks: Sequence[Block] = (),
        copy: str = "",
    ) -> None:
        self.subject = subject
        self.heading = heading
        self.copy = copy
        self._blocks = blocks
        self.matcher: Matcher | None = None
        self.cursor = self.top = 0
        self.skipped = 0
        """Lines of the top block that are above the pane."""
        self.seek = False
        """The cursor was put somewhere new: bring it, or its first match, into sight."""

    def __len__(self) -> int:
        return len(self._blocks)

    def block(self, index: int) -> Block:
        return self._blocks[index]

    def unfold(self) -> bool:
        """Open or close the block at the cursor; False if it does not fold."""
        return False

    def step_to_match(self, direction: int) -> str:
        """Move the cursor to the next match. Returns what to tell the person."""
        return "There is nothing to step through here."

    def resume_from(self, old: "Page") -> None:
        """Take the place that the person had in an earlier version of this page."""
        last = max(0, len(self) - 1)
        self.cursor = min(old.cursor, last)
        self.top = min(old.top, last)
        self.skipped = old.skipped
        self.matcher = old.matcher
        self.seek = False
