"""The list, the page and the page's side pane, and the trail of pages that Esc goes back along."""

from collections.abc import Callable
from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.message import Message
from textual.timer import Timer
from textual.widgets import Input

from hindbrain_tui.app.background import Lane, report_failure
from hindbrain_tui.app.frames import Frame, SideFrame, place_in
from hindbrain_tui.app.views.view import View, problem_page
from hindbrain_tui.app.widgets.document import Document, Page
from hindbrain_tui.app.widgets.lazy_list import LazyList
from hindbrain_tui.app.widgets.side import Side

# Long enough that holding a key down skips the pages in between.
_PREVIEW_DELAY_SECONDS = 0.05
_TWO_PANES_FROM = 110
_THREE_PANES_FROM = 160
_SPLIT_STEP = 5
_SPLIT_RANGE = (20, 80)
_CODE_SPLIT = 56
_READING_SPLIT = 32
_BESIDE_TWO_SPLIT = 25


class Panes(Horizontal):
    class Changed(Message):
        """Another list or page is shown."""

    def __init__(self, view: View) -> None:
        super().__init__()
        self.view = view
        self.list = LazyList(view.listing)
        self.document = Document()
        self.filter_box = Input(placeholder="Filter this list", compact=True, select_on_focus=False, id="filter")
        self.zoomed = False
        self.splits: dict[str, int] = {}
        """The list's share of the width where the person has changed it, by tab."""
        self._list_frame = Frame(self.filter_box, self.list, id="list")
        self._page_frame = Frame(self.document, id="page")
        self._side_frame = SideFrame(self.document)
        self._side_wanted = False
        self._trail: list[tuple[Callable[[], Page], Page]] = []
        self._previewed: str | None = None
        self._timer: Timer | None = None

    def compose(self) -> ComposeResult:
        yield from (self._list_frame, self._page_frame, self._side_frame)

    @property
    def reading(self) -> bool:
        return self.screen.focused is self.document or self.in_side

    @property
    def in_side(self) -> bool:
        return self.screen.focused is self._side_frame.list

    @property
    def side(self) -> Side | None:
        return self.document.current.side

    @property
    def active(self) -> LazyList | Document:
        if self.in_side:
            return self._side_frame.list
        return self.document if self.reading else self.list

    @property
    def preview_pending(self) -> bool:
        return self._previewed != self.view.listing.selected

    def show(self, view: View) -> None:
        """List `view` afresh. Its selected item's page follows after the next frame."""
        if view is not self.view:
            self._previewed = None
            self._trail = []
            self.zoomed = False
            self._show_page(Page())
        self.view = view
        view.page_changed = partial(self.call_later, self._rebuild_page)
        view.list_changed = partial(self.call_later, self._reload_if_shown, view)
        view.reload()
        self.list.show(view.listing)
        if self.screen.focused is not self.filter_box:
            with self.filter_box.prevent(Input.Changed):
                self.filter_box.value = view.listing.filter_text
        self._title_list()
        self.lay_out()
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
            self._show_page(Page())
            if self.reading:
                self.focus_list()

    def relist(self) -> None:
        self.reload(keep_place=False)
        self.focus_list()
        self.post_message(self.Changed())

    def _reload_if_shown(self, view: View) -> None:
        if view is self.view:
            self.reload()

    def preview(self) -> None:
        self._title_list()  # A new place on the frame repaints all of it, which a key should not wait for.
        if self.preview_pending:
            self._previewed = self.view.listing.selected
            self._trail = []
            self._push(partial(self.view.page, self._previewed) if self._previewed else Page)

    def open(self) -> None:
        """From the list, go into the page; in the page, follow the link or unfold the block."""
        if self.in_side:
            self._leave_side()
            return
        if not self.reading and self.view.step_in():
            self.view.listing.filter_text = ""
            self.relist()
            return
        self.preview()
        block = self.document.block if self.reading else None
        if not (block and block.link) and self.leave_preview() and self.reading:
            return
        if not self.reading:
            if self._previewed:
                self.focus_page()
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
        self.focus_page()

    def back(self) -> bool:
        """False if there is nowhere further back to go."""
        listing = self.view.listing
        if self.in_side:
            self._leave_side()
        elif self.screen.focused is self.filter_box:
            self._clear_filter()
        elif len(self._trail) > 1:
            self._trail.pop()
            self._rebuild_page()
            if self.document.current.opens_to:
                self.focus_list()
        elif self.reading:
            self.focus_list()
        elif listing.marked:
            self.mark_all(marked=False)
        elif listing.filter_text:
            self._clear_filter()
        elif self.zoomed:
            self.toggle_zoom()
        elif self.view.step_out():
            self.relist()
        else:
            return False
        return True

    def focus_list(self) -> None:
        self._side_wanted = False
        self._focus(self.list)

    def focus_page(self) -> None:
        self._focus(self.document)

    def next_pane(self) -> None:
        if not self.reading:
            self.preview()
            if self._trail:
                self.focus_page()
        elif self.side and not self.in_side:
            self.toggle_side()
        else:
            self.focus_list()

    def toggle_side(self) -> None:
        if self.in_side:
            self._side_wanted = False
            self.focus_page()
        else:
            self._side_wanted = True
            self._focus(self._side_frame.list)

    def toggle_zoom(self) -> None:
        self.zoomed = not self.zoomed
        self.lay_out()

    def widen(self, steps: int) -> None:
        """Move the line between the list and the page."""
        least, most = _SPLIT_RANGE
        self.splits[self._split_name()] = max(least, min(self._split() + steps * _SPLIT_STEP, most))
        self.lay_out()

    def start_filter(self) -> None:
        self._focus(self.filter_box)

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
        self._title_list()

    def mark_all(self, *, marked: bool = True) -> None:
        listing = self.view.listing
        listing.marked = set(listing.ids) if marked else set()
        self.list.refresh()
        self._title_list()

    def follow_page(self) -> None:
        """The page's cursor may have moved, or its title changed: keep its frame and its side pane up with it."""
        title = self.document.current.title
        if not title and self._trail:
            title = self.view.page_title(self._previewed) if self._previewed and len(self._trail) == 1 else ""
        self._page_frame.label(title)
        if not self.in_side or self.side is not self._side_frame.side:
            self._side_frame.show(self.side)

    def lay_out(self) -> None:
        """Show the panes that there is room for, and mark the one with the focus."""
        width = self.app.size.width
        reading = self.reading
        has_side = reading and self.side is not None
        if self.zoomed:
            shown = (not reading, reading and not self.in_side, self.in_side)
        elif has_side and width >= _THREE_PANES_FROM:
            shown = (True, True, True)
        elif has_side and self._side_wanted:
            shown = (False, True, True)
        else:
            shown = (not reading or width >= _TWO_PANES_FROM, True, False)
        frames = (self._list_frame, self._page_frame, self._side_frame)
        focused = self._side_frame if self.in_side else frames[reading]
        share = min(self._split(), _BESIDE_TWO_SPLIT) if all(shown) else self._split()
        widths = (f"{share}%", "1fr", "22%" if all(shown) else "36%")
        for frame, is_shown, frame_width in zip(frames, shown, widths, strict=True):
            frame.place("1fr" if self.zoomed else frame_width, shown=is_shown, focused=frame is focused)
        self.filter_box.display = self.screen.focused is self.filter_box or bool(self.view.listing.filter_text)

    def on_lazy_list_moved(self) -> None:
        if self._timer:
            self._timer.stop()
        self._timer = self.set_timer(_PREVIEW_DELAY_SECONDS, self.preview)

    def on_lazy_list_opened(self) -> None:
        self.open()

    def on_document_opened(self) -> None:
        self.open()

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        self._filter(event.value)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self._filter(event.value)
        self.focus_list()

    def on_descendant_focus(self) -> None:
        self.lay_out()

    def on_resize(self) -> None:
        self.lay_out()

    def _focus(self, widget: LazyList | Document | Input) -> None:
        self.screen.set_focus(widget, scroll_visible=False)
        self.lay_out()

    def _leave_side(self) -> None:
        self._side_wanted = self._side_wanted and self.app.size.width >= _TWO_PANES_FROM
        self.focus_page()

    def _filter(self, text: str) -> None:
        listing = self.view.listing
        if text != listing.filter_text:
            listing.filter_text = text
            if text:
                listing.replace([])
            self.show(self.view)

    def _clear_filter(self) -> None:
        self.focus_list()
        self._filter("")

    def _split_name(self) -> str:
        return f"{self.view.TITLE}.reading" if self._reads_transcript() else self.view.TITLE

    def _reads_transcript(self) -> bool:
        return self.reading and self.view.SHOWS_TRANSCRIPTS

    def _split(self) -> int:
        usual = _CODE_SPLIT if self.view.listing.is_code else self.view.SPLIT
        return self.splits.get(self._split_name(), min(usual, _READING_SPLIT) if self._reads_transcript() else usual)

    def _built(self, build: Callable[[], Page]) -> Page:
        try:
            return build()
        except Exception as error:  # One page that cannot be made must not close the app.
            return problem_page(report_failure(self.view.browser.home, Lane.PAGES, error))

    def _push(self, build: Callable[[], Page]) -> None:
        self._trail.append((build, self._built(build)))
        self._show_page(self._trail[-1][1])

    def _rebuild_page(self) -> None:
        if not self._trail:
            return
        build, old = self._trail.pop()
        page = self._built(build)
        page.resume_from(old)
        self._trail.append((build, page))
        self._show_page(page)

    def _show_page(self, page: Page) -> None:
        self.document.show(page)
        self.follow_page()
        if self.in_side and not self.side:
            self.focus_page()
        if self.reading:
            self.lay_out()
            self.post_message(self.Changed())

    def _title_list(self) -> None:
        title = self.view.TITLE
        about = self.view.caption()
        if title.lower() in about.lower():  # "12 sessions" names itself.
            title = about
            about = ""
        self._list_frame.label(title, about, place_in(self.view.listing))
