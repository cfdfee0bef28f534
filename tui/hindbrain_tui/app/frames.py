"""The frames around the panes."""

from textual.containers import Vertical
from textual.content import Content
from textual.widget import Widget

from hindbrain_store.base.text import one_line, printable
from hindbrain_tui.app.widgets.document import Document
from hindbrain_tui.app.widgets.lazy_list import LazyList, Listing
from hindbrain_tui.app.widgets.side import Side

_LONGEST_TITLE = 300


class Frame(Vertical):
    """Textual lays out and restyles at each change, so a frame passes on only what is new."""

    def __init__(self, *children: Widget, id: str) -> None:
        super().__init__(*children, id=id)
        self._words = ("", "", "")
        self._width = ""

    def label(self, title: str, about: str = "", corner: str = "") -> None:
        if (title, about, corner) != self._words:
            self._words = (title, about, corner)
            rest = f" · {_shown(about)}" if about else ""
            self.border_title = Content.assemble((_shown(title), "bold"), rest) if title else None
            self.border_subtitle = Content(corner) if corner else None

    def place(self, width: str, *, shown: bool, focused: bool) -> None:
        self.display = shown
        self.set_class(focused, "-focused")
        if width != self._width:
            self._width = width
            self.styles.width = width


class SideFrame(Frame):
    """Moving in its list moves the page."""

    def __init__(self, document: Document) -> None:
        self.list = LazyList(Listing(lambda ids: []))
        super().__init__(self.list, id="side")
        self.side: Side | None = None
        self._document = document

    def show(self, side: Side | None) -> None:
        if side:
            listing = side.listing
            here = side.here()
            if here in listing.ids:
                listing.cursor = listing.ids.index(here)
            if side is self.side:
                self.list.move(0)
            else:
                self.list.show(listing)
            self.label(side.title, corner=place_in(listing))
        self.side = side

    def on_lazy_list_moved(self, event: LazyList.Moved) -> None:
        event.stop()
        side = self.side
        if side and side.listing.selected:
            side.go(side.listing.selected)
            self._document.redraw()
            self.label(side.title, corner=place_in(side.listing))


def place_in(listing: Listing) -> str:
    if listing.marked:
        return f"{len(listing.marked)} selected"
    return f"{listing.cursor + 1}/{len(listing.ids)}" if listing.ids else ""


def _shown(text: str) -> str:
    return one_line(printable(text), _LONGEST_TITLE)
