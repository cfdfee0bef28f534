"""The pane on the right, and the pages that it shows.

Its position is a block and a line in it, so it never lays out what is not in sight.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial

from rich.console import RenderableType
from rich.segment import Segment
from rich.text import Text
from textual import events
from textual.message import Message
from textual.strip import Strip

from hindbrain_store.browsing.events import Matcher
from hindbrain_tui.app.painter import LineWidget, painter_of, scrollbar_cell
from hindbrain_tui.app.widgets.side import Side

_MARGINS = 3
_MAX_TEXT_WIDTH = 140
_STEP_LINES = 3
_AHEAD_DELAY_SECONDS = 0.04
_MAX_CACHED_BLOCKS = 800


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
        self.title = ""
        """For its frame."""
        self.hints: dict[str, str] = {}
        """By action, the labels for the footer while it is being read."""
        self.side: Side | None = None
        self._blocks = blocks
        self.matcher: Matcher | None = None
        self.opens_to: Callable[[], Page] | None = None
        """Of a preview: the page that Enter shows in its place."""
        self.cursor = 0
        self.top = 0
        self.skipped = 0
        """Lines of the top block that are above the pane."""
        self.seek = False
        """The cursor was put somewhere new: bring it, or its first match, into sight."""

    def __len__(self) -> int:
        return len(self._blocks)

    def block(self, index: int) -> Block:
        return self._blocks[index]

    def look_of(self, index: int) -> Hashable:
        """Equal for as long as that block is drawn the same, wherever it moves to. None if that is not known."""
        return None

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


class Document(LineWidget, can_focus=True):
    class Opened(Message):
        pass

    def __init__(self) -> None:
        super().__init__()
        self.current = Page()
        self._laid_out: dict[int, tuple[Block, list[Strip]]] = {}
        self._kept: dict[Hashable, tuple[Block, list[Strip]]] = {}
        """By their look, so that folding one block does not lay out the others again."""
        self._frame: list[tuple[int, int]] = []
        """The block and line on each row of the pane."""

    def show(self, page: Page) -> None:
        self.current = page
        self._kept.clear()
        self.redraw()

    def redraw(self, *, reveal: bool = False) -> None:
        self._laid_out.clear()
        self._place_frame()
        if reveal and self._frame:
            self._reveal(1)

    @property
    def block(self) -> Block | None:
        return self._layout(self.current.cursor)[0] if len(self.current) else None

    def move(self, direction: int) -> None:
        """To the next block, once all of this one has been in sight."""
        page = self.current
        if not self._frame:
            return
        edge = (page.cursor, len(self._lines(page.cursor)) - 1 if direction > 0 else 0)
        if edge not in self._frame and any(index == page.cursor for index, _ in self._frame):
            self._scroll_lines(direction * _STEP_LINES)
        elif 0 <= page.cursor + direction < len(page):
            page.cursor += direction
            self._reveal(direction)

    def page(self, pages: int) -> None:
        before = self._frame[:1]
        self._scroll_lines(pages * max(1, self._height - 2))
        if self._frame[:1] == before:
            self.jump(pages)
        else:
            self.set_timer(_AHEAD_DELAY_SECONDS, partial(self._lay_out_ahead, pages))

    def jump(self, direction: int) -> None:
        page = self.current
        page.top = max(0, len(page) - 1) if direction > 0 else 0
        page.cursor = page.top
        page.skipped = len(self._lines(page.top)) if direction > 0 and len(page) else 0
        self._place_frame()

    def render_line(self, y: int) -> Strip:
        painter = self.painter
        page = self.current
        (width, height) = self.frame_size
        row = y - self._heading_height
        if y < len(page.heading):
            left, right = page.heading[y]
            line = painter.line(Text.assemble("  ", left), width - 1, right)
        elif row < 0:
            line = painter.line(Text("  " + "─" * (width - 3), "faint"), width - 1)
        elif row < len(self._frame):
            index, number = self._frame[row]
            block, lines = self._layout(index)
            here = index == page.cursor and self.has_focus and not (number == 0 and index and block.gap)
            line = Strip([Segment("▌ " if here else "  ", painter.style("primary")), *lines[number]])
            start = self._fraction(*self._frame[0])
            end = self._fraction(self._frame[-1][0], self._frame[-1][1] + 1)
            bar = scrollbar_cell(painter, row, height - self._heading_height, start, end)
            line = line.adjust_cell_length(width - 1) + bar
        else:
            line = Strip([])
        return line.adjust_cell_length(width).apply_style(self.base_style)

    def on_resize(self) -> None:
        # Text wraps anew, so the line that was at the top is no longer known; the cursor's block is.
        self.current.seek = self.current.seek or self.current.cursor > 0
        self.redraw()

    def on_click(self, event: events.Click) -> None:
        page = self.current
        row = event.y - self.gutter.top - self._heading_height
        if row >= 0 and event.x >= self.size.width - 1 and len(page):
            page.top = row * (len(page) - 1) // max(1, self._height - 1)
            page.cursor = page.top
            page.skipped = 0
            self._place_frame()
        elif 0 <= row < len(self._frame):
            page.cursor = self._frame[row][0]
            self._place_frame()
            if event.chain > 1:
                self.post_message(self.Opened())

    def on_mouse_scroll_down(self) -> None:
        self._scroll_lines(_STEP_LINES)

    def on_mouse_scroll_up(self) -> None:
        self._scroll_lines(-_STEP_LINES)

    @property
    def _heading_height(self) -> int:
        """With the rule beneath it."""
        heading = self.current.heading
        return len(heading) + 1 if heading else 0

    @property
    def _height(self) -> int:
        return max(0, self.size.height - self._heading_height)

    def _layout(self, index: int) -> tuple[Block, list[Strip]]:
        if index not in self._laid_out:
            if len(self._laid_out) + len(self._kept) > _MAX_CACHED_BLOCKS:
                self._laid_out.clear()
                self._kept.clear()
            block, lines = self._draw(index)
            self._laid_out[index] = block, [Strip([]), *lines] if index and block.gap else lines
        return self._laid_out[index]

    def _draw(self, index: int) -> tuple[Block, list[Strip]]:
        page = self.current
        painter = painter_of(self.app)
        width = min(self.size.width - _MARGINS, _MAX_TEXT_WIDTH)
        look = page.look_of(index)
        key = (look, width, painter, page.matcher)
        if key in self._kept:
            return self._kept[key]
        block = page.block(index)
        drawn = block, painter.lines(block.body, width, page.matcher) or [Strip([])]
        if look is not None:
            self._kept[key] = drawn
        return drawn

    def _lay_out_ahead(self, direction: int) -> None:
        """While a page is being read, so that the next one only has to be drawn."""
        lines = 0
        if self._frame:
            edge = self._frame[-1 if direction > 0 else 0][0]
            for index in range(edge + 1, len(self.current)) if direction > 0 else reversed(range(edge)):
                lines = lines + len(self._lines(index))
                if lines >= self._height:
                    return

    def _lines(self, index: int) -> list[Strip]:
        return self._layout(index)[1]

    def _fraction(self, index: int, line: int) -> float:
        return (index + line / len(self._lines(index))) / len(self.current)

    def _scroll_lines(self, lines: int) -> None:
        page = self.current
        page.skipped += lines
        self._place_frame()
        if self._frame:
            page.cursor = max(self._frame[0][0], min(page.cursor, self._frame[-1][0]))

    def _reveal(self, direction: int) -> None:
        """Scroll as little as shows the cursor's block; of a tall one, the end that the person came in by."""
        page = self.current
        count = len(self._lines(page.cursor))
        if (page.cursor, 0) not in self._frame or (page.cursor, count - 1) not in self._frame:
            spare = self._height - count
            page.top = page.cursor
            page.skipped = -max(spare, 0) if direction > 0 else -min(spare, 0)
        self._place_frame()

    def _place_frame(self) -> None:
        """Turn the page's position, which may overshoot either way, into the rows of the pane."""
        page = self.current
        self._frame = []
        if len(page) and self._height:
            if page.seek:
                self._seek()
            self._fill()
            spare = self._height - len(self._frame)
            if spare > 0:
                page.skipped -= spare
                self._fill()
        self.refresh()

    def _seek(self) -> None:
        page = self.current
        lines = enumerate(self._lines(page.cursor))
        matched = next((number for number, line in lines if page.matcher and page.matcher.spans(line.text)), None)
        page.top = page.cursor
        # A match wants what leads up to it; anything else is read from its start.
        page.skipped = -_STEP_LINES if matched is None else matched - self._height // 3
        page.seek = False

    def _fill(self) -> None:
        page = self.current
        while page.skipped < 0 and page.top > 0:
            page.top -= 1
            page.skipped += len(self._lines(page.top))
        while page.top < len(page) - 1 and page.skipped >= len(self._lines(page.top)):
            page.skipped -= len(self._lines(page.top))
            page.top += 1
        page.skipped = max(0, min(page.skipped, len(self._lines(page.top)) - 1))
        self._frame = []
        for index in range(page.top, len(page)):
            first = page.skipped if index == page.top else 0
            last = min(len(self._lines(index)), first + self._height - len(self._frame))
            self._frame += [(index, number) for number in range(first, last)]
            if len(self._frame) == self._height:
                return
