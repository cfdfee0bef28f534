"""The list and the document side by side, and the trail of pages that Esc goes back along."""

from collections.abc import Callable
from functools import partial

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.message import Message
from textual.timer import Timer

from hindbrain_tui.app.bars import Bar, Piece
from hindbrain_tui.app.painter import plain
from hindbrain_tui.app.views.view import View
from hindbrain_tui.app.widgets.document import Document, Page
from hindbrain_tui.app.widgets.lazy_list import LazyList

# Long enough that holding a key down skips the pages in between.
_PREVIEW_DELAY_SECONDS = 0.05


class Panes(Horizontal):
    class Relisted(Message):
        pass

    def __init__(self, view: View) -> None:
        super().__init__()
        self.view = view
        self.list = LazyList(view.listing)
        self.document = Document()
        self._caption = Bar("caption")
        self._trail: list[tuple[Callable[[], Page], Page]] = []
        self._previewed: str | None = None
        self._timer: Timer | None = None

    def compose(self) -> ComposeResult:
        yield Vertical(self._caption, self.list, id="left")
        yield self.document

    @property
    def reading(self) -> bool:
        return self.screen.focused is self.document

    @property
    def active(self) -> LazyList | Document:
        return self.document if self.reading else self.list

    @property
    def preview_pending(self) -> bool:
        return self._previewed != self.view.listing.selected

    def show(self, view: View) -> None:
        """List `view` afresh. Its selected item's page follows after the next frame."""
        if view is not self.view:
            self._previewed = None
            self._trail = []
            self.document.show(Page())
        self.view = view
        view.page_changed = partial(self.call_later, self._rebuild_page)
        view.list_changed = partial(self.call_later, self._reload_if_shown, view)
        view.reload()
        self.set_class(view.listing.is_code, "-code")
        self.list.show(view.listing)
        self._show_caption()
        self.call_after_refresh(self.preview)

    def reload(self, *, keep_place: bool = True) -> None:
        """Show the store as it is now."""
        self.show(self.view)
        if self.preview_pending or not keep_place:
            self._previewed = None
            self._trail = []
            self.preview()
        else:
            self._rebuild_page()
        if not self._trail:
            self.document.show(Page())
            if self.reading:
                self.focus_list()

    def relist(self) -> None:
        self.reload(keep_place=False)
        self.focus_list()
        self.post_message(self.Relisted())

    def _reload_if_shown(self, view: View) -> None:
        if view is self.view:
            self.reload()

    def preview(self) -> None:
        if self.preview_pending:
            self._previewed = self.view.listing.selected
            self._trail = []
            self._push(partial(self.view.page, self._previewed) if self._previewed else Page)

    def open(self) -> None:
        """From the list, go into the page; in the page, follow the link or unfold the block."""
        if not self.reading and self.view.step_in():
            self.relist()
            return
        self.preview()
        block = self.document.block if self.reading else None
        if not (block and block.link) and self.leave_preview() and self.reading:
            return
        if not self.reading:
            if self._previewed:
                self.set_class(True, "-reading")
                self.screen.set_focus(self.document)
        elif block and block.link:
            from hindbrain_tui.app.pages.records import page_for

            self._push(partial(page_for, self.view.memory, block.link))
        elif self.document.current.unfold():
            self.document.redraw(reveal=True)

    def leave_preview(self) -> bool:
        """If the page only stands for another, show that one."""
        build = self.document.current.opens_to
        if build:
            self._push(build)
        return bool(build)

    def open_page(self, build: Callable[[], Page]) -> None:
        self.preview()
        self._push(build)
        self.screen.set_focus(self.document)

    def back(self) -> bool:
        """False if there is nowhere further back to go."""
        if len(self._trail) > 1:
            self._trail.pop()
            self._rebuild_page()
            if self.document.current.opens_to:
                self.focus_list()
        elif self.reading:
            self.focus_list()
        elif not self.view.listing.marked and self.view.step_out():
            self.relist()
        else:
            had_marks = bool(self.view.listing.marked)
            self.view.listing.marked.clear()
            self.list.refresh()
            self._show_caption()
            return had_marks
        return True

    def focus_list(self) -> None:
        self.set_class(False, "-reading")
        self.screen.set_focus(self.list)

    def chosen(self) -> list[str]:
        """The records that a key acts on: the one being read, else those selected, else the one under the cursor."""
        if self.reading:
            block = self.document.block
            records = [block.record if block and block.record else self.document.current.subject]
        else:
            records = [self.view.record(item) for item in self.view.items()]
        return [record for record in records if record]

    def toggle_mark(self) -> None:
        self.list.toggle_mark()
        self._show_caption()

    def mark_all(self, *, marked: bool = True) -> None:
        listing = self.view.listing
        listing.marked = set(listing.ids) if marked else set()
        self.list.refresh()
        self._show_caption()

    def on_lazy_list_moved(self) -> None:
        self._show_caption()
        if self._timer:
            self._timer.stop()
        self._timer = self.set_timer(_PREVIEW_DELAY_SECONDS, self.preview)

    def on_lazy_list_opened(self) -> None:
        self.open()

    def on_document_opened(self) -> None:
        self.open()

    def on_descendant_focus(self) -> None:
        self.set_class(self.reading, "-reading")

    def _push(self, build: Callable[[], Page]) -> None:
        self._trail.append((build, build()))
        self.document.show(self._trail[-1][1])

    def _rebuild_page(self) -> None:
        if not self._trail:
            return
        build, old = self._trail.pop()
        page = build()
        page.resume_from(old)
        self._trail.append((build, page))
        self.document.show(page)

    def _show_caption(self) -> None:
        listing = self.view.listing
        place = f"{len(listing.marked)} selected " if listing.marked else f"{listing.cursor + 1}/{len(listing.ids)} "
        right = [Piece(Text(place, "success" if listing.marked else "muted"))] if listing.ids else []
        self._caption.show([Piece(plain(f"  {self.view.caption()}", "muted"), "filter")], right)
