"""The list on the left. It holds only ids, and asks for the rows that come into sight."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rich.padding import Padding
from rich.text import Text
from textual import events
from textual.message import Message
from textual.strip import Strip

from hindbrain_store.browsing.events import Matcher
from hindbrain_tui.app.painter import LineWidget, plain, scrollbar_cell

_MAX_CACHED_ROWS = 500
_GAP = "  "


class Column(NamedTuple):
    width: int
    right: bool = False
    title_room: int = 28
    """It gives way, after those before it, rather than leave the title less than this."""


@dataclass(frozen=True)
class Row:
    id: str
    title: Text
    cells: Sequence[Text | None] = ()
    """One for each of the list's columns."""

    @property
    def words(self) -> str:
        return " ".join(part.plain for part in (self.title, *self.cells) if part)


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
    """Its rows are the lines of a file, and want a wide pane."""
    columns: Sequence[Column] = ()
    """What follows the title."""
    headings: dict[str, Text] = field(default_factory=dict)
    """By the item above which each is drawn. What follows a tab stands at the right."""
    filter_text: str = ""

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
        self._drawn: dict[Hashable, Strip] = {}
        """A key changes two rows, so the others are not drawn again."""
        self._frame: list[tuple[int, int]] = []
        """The item on each line of the pane, with -1 for its heading and 0 for its row."""

    def show(self, listing: Listing) -> None:
        self.listing = listing
        self._rows.clear()
        self._drawn.clear()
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

    def step_heading(self, direction: int) -> bool:
        """False if there is none that way."""
        listing = self.listing
        places = range(listing.cursor + direction, len(listing.ids) if direction > 0 else -1, direction)
        place = next((place for place in places if listing.ids[place] in listing.headings), None)
        if place is not None:
            self.move(place - listing.cursor)
        return place is not None

    def render_line(self, y: int) -> Strip:
        painter = self.painter
        listing = self.listing
        (width, height) = self.frame_size
        if not listing.ids:
            empty = "Nothing here has those words." if listing.filter_text else listing.empty
            lines = painter.lines(Padding(plain(empty, "muted"), (1, 2)), width)
            return (lines[y] if y < len(lines) else Strip([])).adjust_cell_length(width).apply_style(self.base_style)
        body = Strip([])
        bar = Strip.blank(1)
        if y < len(self._frame) and self._frame[y][0] < len(listing.ids):
            body = self._kept_line(*self._frame[y], width - 1)
        if self._frame:
            total = len(listing.ids)
            bar = scrollbar_cell(painter, y, height, listing.top / total, (self._frame[-1][0] + 1) / total)
        return body.adjust_cell_length(width - 1, self.base_style) + bar.apply_style(self.base_style)

    def _kept_line(self, index: int, part: int, width: int) -> Strip:
        listing = self.listing
        item = listing.ids[index]
        cursor = (self.has_focus, index == listing.cursor)
        look = (item, part, width, cursor, bool(listing.marked), item in listing.marked, self.painter, self.base_style)
        if look not in self._drawn:
            if len(self._drawn) > _MAX_CACHED_ROWS:
                self._drawn.clear()
            self._drawn[look] = self._line(index, part, width).apply_style(self.base_style).simplify()
        return self._drawn[look]

    def _line(self, index: int, part: int, width: int) -> Strip:
        painter = self.painter
        listing = self.listing
        if part < 0:
            title, *about = Text.assemble(" ", listing.headings[listing.ids[index]], style="heading").split("\t")
            return painter.line(title, width, Text.assemble(*about))
        row = self._row(index)
        if not row:
            return Strip([])
        current = index == listing.cursor
        edge = Text.assemble(("▌" if current else " ", "primary" if self.has_focus else "faint"))
        if listing.marked:
            edge.append("✓ " if row.id in listing.marked else "  ", "success.bold")
        cells = _cells(row, listing.columns, width - edge.cell_len)
        line = painter.line(Text.assemble(edge, row.title), width, cells, listing.matcher)
        return line.apply_style(painter.style("cursor" if self.has_focus else "cursor.idle")) if current else line

    def on_resize(self) -> None:
        self._keep_cursor_in_sight()

    def on_click(self, event: events.Click) -> None:
        if event.x >= self.size.width - 1:
            self.move(event.y * len(self.listing.ids) // max(1, self.size.height - 1) - self.listing.cursor)
        elif event.y < len(self._frame):
            self.move(self._frame[event.y][0] - self.listing.cursor)
            if event.chain > 1:
                self.post_message(self.Opened())

    def on_mouse_scroll_down(self) -> None:
        self._scroll_rows(2)

    def on_mouse_scroll_up(self) -> None:
        self._scroll_rows(-2)

    @property
    def _capacity(self) -> int:
        return max(1, self.size.height)

    def _parts(self, index: int) -> range:
        listing = self.listing
        return range(-1 if listing.ids[index] in listing.headings else 0, 1)

    def _top_to_show(self, last: int) -> int:
        """The first item of a pane that is filled as far as the end of `last`."""
        lines = 0
        for index in range(last, -1, -1):
            lines += len(self._parts(index))
            if lines > self.size.height:
                return min(index + 1, last)
        return 0

    def _scroll_rows(self, rows: int) -> None:
        listing = self.listing
        height = self.size.height
        listing.top = max(0, min(listing.top + rows, self._top_to_show(len(listing.ids) - 1)))
        in_reach = range(listing.top, min(len(listing.ids), listing.top + height))
        self._frame = [(index, part) for index in in_reach for part in self._parts(index)][:height]
        self.refresh()

    def _keep_cursor_in_sight(self) -> None:
        listing = self.listing
        if self.size.height:
            if listing.ids:
                listing.top = max(min(listing.top, listing.cursor), self._top_to_show(listing.cursor))
            self._scroll_rows(0)

    def _row(self, index: int) -> Row | None:
        ids = self.listing.ids
        if ids[index] not in self._rows:
            if len(self._rows) > _MAX_CACHED_ROWS:
                self._rows.clear()
            wanted = [item for item in ids[index : index + self._capacity + 1] if item not in self._rows]
            self._rows |= dict.fromkeys(wanted) | {row.id: row for row in self.listing.fetch(wanted)}
        return self._rows[ids[index]]


def _cells(row: Row, columns: Sequence[Column], width: int) -> Text | None:
    """The columns that leave the title its room; the first ones give way."""
    pairs = list(zip(columns, row.cells, strict=False))
    while pairs and sum(column.width + len(_GAP) for column, _ in pairs) > width - pairs[0][0].title_room:
        del pairs[0]
    cells = []
    for column, cell in pairs:
        text = Text.assemble(cell or "")
        text.truncate(column.width, overflow="ellipsis")
        text.align("right" if column.right else "left", column.width)
        cells.append(text)
    return Text.assemble(" ", Text(_GAP).join(cells)) if cells else None
