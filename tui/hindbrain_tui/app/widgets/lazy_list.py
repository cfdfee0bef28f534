"""The list on the left. It holds only ids, and asks for the rows that come into sight."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from rich.padding import Padding
from rich.text import Text
from textual import events
from textual.message import Message
from textual.strip import Strip

from hindbrain_store.browsing.events import Matcher
from hindbrain_tui.app.painter import LineWidget, plain, scrollbar_cell

_MAX_CACHED_ROWS = 500


@dataclass(frozen=True)
class Row:
    id: str
    title: Text
    detail: Text
    corner: Text | None = None


@dataclass
class Listing:
    """A list's contents and the person's place in it. Each tab keeps its own."""

    fetch: Callable[[Sequence[str]], list[Row]]
    ids: list[str] = field(default_factory=list)
    cursor: int = 0
    top: int = 0
    marked: set[str] = field(default_factory=set)
    empty: str = ""
    matcher: Matcher | None = None
    is_code: bool = False
    """Its rows are the lines of a file: they have no detail, and want a wide pane."""

    @property
    def row_lines(self) -> int:
        return 1 if self.is_code else 2

    @property
    def selected(self) -> str | None:
        return self.ids[self.cursor] if self.ids else None

    def replace(self, ids: list[str]) -> None:
        """Stay on the same item; if it has gone, move on to the first after it that has not."""
        places = {item: place for place, item in enumerate(ids)}
        cursor = next(
            (places[item] for item in self.ids[self.cursor :] if item in places), len(ids) - 1 if self.ids else 0
        )
        self.top = self.top and max(0, self.top + cursor - self.cursor)
        self.ids = ids
        self.cursor = max(0, cursor)
        self.marked &= places.keys()


class LazyList(LineWidget, can_focus=True):
    class Moved(Message):
        pass

    class Opened(Message):
        pass

    def __init__(self, listing: Listing) -> None:
        super().__init__()
        self.listing = listing
        self._rows: dict[str, Row | None] = {}

    def show(self, listing: Listing) -> None:
        self.listing = listing
        self._rows.clear()
        self._keep_cursor_in_sight()

    def move(self, rows: int) -> None:
        listing = self.listing
        cursor = max(0, min(listing.cursor + rows, len(listing.ids) - 1))
        if cursor != listing.cursor:
            listing.cursor = cursor
            self.post_message(self.Moved())
        self._keep_cursor_in_sight()

    def page(self, pages: int) -> None:
        self.move(pages * self._capacity)

    def jump(self, direction: int) -> None:
        self.move(direction * len(self.listing.ids))

    def toggle_mark(self) -> None:
        selected = self.listing.selected
        if selected:
            self.listing.marked ^= {selected}
            self.move(1)

    def render_line(self, y: int) -> Strip:
        painter = self.painter
        listing = self.listing
        (width, height) = self.frame_size
        if not listing.ids:
            lines = painter.lines(Padding(plain(listing.empty, "muted"), (1, 2)), width)
            return (lines[y] if y < len(lines) else Strip([])).adjust_cell_length(width).apply_style(self.base_style)
        index = listing.top + y // self.listing.row_lines
        second = y % self.listing.row_lines
        body = Strip.blank(width - 1)
        row = self._row(index) if index < len(listing.ids) else None
        if row:
            current = index == listing.cursor
            marked = row.id in listing.marked and not second
            edge = Text.assemble(("▌" if current else " ", "primary" if self.has_focus else "faint"))
            blank = "  " if listing.marked else " "
            edge.append("✓ " if marked else blank, "success.bold")
            text, corner = (row.detail, row.corner) if second else (row.title, None)
            body = painter.line(Text.assemble(edge, text), width - 2, corner, listing.matcher).extend_cell_length(
                width - 1
            )
            if current:
                body = body.apply_style(painter.style("cursor" if self.has_focus else "cursor.idle"))
        total = len(listing.ids)
        rows = max(1, height // self.listing.row_lines)
        bar = scrollbar_cell(painter, y, height, listing.top / total, min(1, (listing.top + rows) / total))
        return (body + bar).apply_style(self.base_style)

    def on_resize(self) -> None:
        self._keep_cursor_in_sight()

    def on_click(self, event: events.Click) -> None:
        index = self.listing.top + event.y // self.listing.row_lines
        if event.x >= self.size.width - 1:
            self.move(event.y * len(self.listing.ids) // max(1, self.size.height - 1) - self.listing.cursor)
        elif index < len(self.listing.ids):
            self.move(index - self.listing.cursor)
            if event.chain > 1:
                self.post_message(self.Opened())

    def on_mouse_scroll_down(self) -> None:
        self._scroll_rows(2)

    def on_mouse_scroll_up(self) -> None:
        self._scroll_rows(-2)

    @property
    def _capacity(self) -> int:
        return max(1, self.size.height // self.listing.row_lines)

    def _scroll_rows(self, rows: int) -> None:
        self.listing.top = max(0, min(self.listing.top + rows, len(self.listing.ids) - self._capacity))
        self.refresh()

    def _keep_cursor_in_sight(self) -> None:
        listing = self.listing
        if self.size.height:
            listing.top = max(min(listing.top, listing.cursor), listing.cursor - self._capacity + 1)
            self._scroll_rows(0)

    def _row(self, index: int) -> Row | None:
        ids = self.listing.ids
        if ids[index] not in self._rows:
            if len(self._rows) > _MAX_CACHED_ROWS:
                self._rows.clear()
            wanted = [item for item in ids[index : index + self._capacity + 1] if item not in self._rows]
            self._rows |= dict.fromkeys(wanted) | {row.id: row for row in self.listing.fetch(wanted)}
        return self._rows[ids[index]]
