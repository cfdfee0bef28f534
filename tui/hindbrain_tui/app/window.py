"""The main window: tabs, search, and what each key does."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from rich.console import RenderableType
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.screen import Screen
from textual.timer import Timer

from hindbrain_store.base.errors import HindbrainError
from hindbrain_store.base.text import printable
from hindbrain_tui.app import keys, preferences
from hindbrain_tui.app.actions import Actions
from hindbrain_tui.app.background import Background
from hindbrain_tui.app.bars import Bar, Piece, capture_piece, hint_pieces, progress_piece, tab_pieces, title_pieces
from hindbrain_tui.app.painter import plain
from hindbrain_tui.app.panes import Panes
from hindbrain_tui.app.views.activity import ActivityView
from hindbrain_tui.app.views.code import CodeView
from hindbrain_tui.app.views.context import ContextView
from hindbrain_tui.app.views.facts import FactsView
from hindbrain_tui.app.views.review import ReviewView
from hindbrain_tui.app.views.search import Request, SearchBox, SearchView
from hindbrain_tui.app.views.sessions import SessionsView
from hindbrain_tui.app.views.summaries import SummariesView
from hindbrain_tui.app.views.trash import TrashView
from hindbrain_tui.app.views.view import View
from hindbrain_tui.app.widgets.document import Page
from hindbrain_tui.app.workspace import Workspace

if TYPE_CHECKING:
    from hindbrain_tui.app.outside import Program

# A tab is a subclass of `View`, and its place here gives it its number.
TABS: tuple[type[View], ...] = (
    SessionsView,
    FactsView,
    SummariesView,
    ReviewView,
    ContextView,
    TrashView,
    ActivityView,
    CodeView,
)
KEYS = {key.name: key for group in (keys.COMMON, SearchView.KEYS, *(tab.KEYS for tab in TABS)) for key in group}
_LIVE_TOGETHER = [[key.name for key in (*keys.COMMON, *tab.KEYS)] for tab in TABS]
_TAB_KEYS = [str(number + 1) for number in range(len(TABS))]
_SHOW_HEALTH = f"tab({TABS.index(ActivityView)})"
_NO_KEY = "unbound"
_POLL_SECONDS = 1
_REST_PER_RELOAD = 15  # A view that is slow to load follows a working agent less often, and leaves time for keys.
_MESSAGE_SECONDS = 4
_MESSAGE_MARGINS = 3


class Window(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [*keys.bindings(KEYS.values(), _TAB_KEYS)]
    AUTO_FOCUS = "LazyList"
    ALLOW_SELECT = False

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.background = Background(workspace.memory, self.call_later, partial(self.tell, problem=True))
        self.tabs = [view(workspace, self.background) for view in TABS]
        self.tab = self.tabs[0]
        self.results = SearchView(workspace, self.background)
        self.panes = Panes(self.tab)
        self.actions = Actions(self.panes, self)
        self.header = Bar("header")
        self.tab_bar = Bar("tabs")
        self.footer = Bar("footer")
        self.message = Bar("message")
        self.search_box = self.results.box
        self.notice = Bar("notice")
        self.key_table, self.warnings = preferences.rebound(
            KEYS, workspace.browser.settings.keys, _LIVE_TOGETHER, _TAB_KEYS
        )
        for view in (*self.tabs, self.results):
            view.key = self.key
        self._version = workspace.browser.version()
        self._rest_until = 0.0
        self._theme = ""
        self._open_when_found: Request | None = None
        self._select_when_found: Request | None = None
        self._title: list[Piece] = []
        self._progress: Piece | None = None
        self._capture: Piece | None = None
        self._message_timer: Timer | None = None

    def compose(self) -> ComposeResult:
        yield from (self.header, self.tab_bar, self.search_box, self.notice, self.panes, self.footer, self.message)

    def on_mount(self) -> None:
        changed = {name: key.keys or _NO_KEY for name, key in self.key_table.items() if key != KEYS[name]}
        if changed:
            self.app.set_keymap(changed)
        self.panes.splits = preferences.splits_in(preferences.recall(self.workspace.browser.home))
        self.panes.show(self.tab)
        self._show_bars()
        self._theme = self.app.theme
        self.app.theme_changed_signal.subscribe(self, lambda _: self._take_theme())
        self.set_interval(_POLL_SECONDS, self.poll)
        self.call_after_refresh(self.poll)

    def on_unmount(self) -> None:
        self.background.close()
        preferences.keep(self.workspace.browser.home, **preferences.kept_splits(self.panes.splits))

    def on_resize(self) -> None:
        self._show_bars()

    def on_descendant_focus(self) -> None:
        self._show_footer()

    def poll(self) -> None:
        """Keep up with hooks and commands that write while the app is open."""
        try:
            self._capture = capture_piece(self.workspace, _SHOW_HEALTH)
            version = self.workspace.browser.version()
            if version != self._version and time.monotonic() > self._rest_until:
                self._version = version
                started = time.thread_time()
                self.reload()
                self._rest_until = time.monotonic() + _REST_PER_RELOAD * (time.thread_time() - started)
            else:
                self._show_status()
        except HindbrainError as error:
            self.tell(str(error), problem=True)

    def reload(self) -> None:
        if self.panes.view is self.results:
            self.panes.reload()
            self.search_box.search()
        else:
            # An import adds sessions above the first; someone who has not moved wants to stay at the top.
            at_top = bool(self._progress) and not (self.panes.view.listing.cursor or self.panes.reading)
            self.panes.reload()
            if at_top:
                self.panes.list.jump(-1)
        self._show_bars()

    def relist(self) -> None:
        self.panes.relist()

    def on_panes_changed(self) -> None:
        self._show_footer()

    def tell(self, message: str, *, problem: bool = False, undoable: bool = False) -> None:
        """Say something above the footer, for a few seconds."""
        text = plain(f" ▲ {message} ", "warning") if problem else plain(f" {message} ", "success")
        pieces = [Piece(text), *hint_pieces({"undo": "undo"} if undoable else {}, self.key_table)]
        width = sum(piece.text.cell_len for piece in pieces)
        if width > self.size.width - _MESSAGE_MARGINS:
            self._clear_message()
            self.notify(printable(message), severity="warning" if problem else "information", markup=False, timeout=8)
            return
        self.message.show(pieces)
        self.message.styles.width = width
        self.message.display = True
        if self._message_timer:
            self._message_timer.stop()
        self._message_timer = self.set_timer(_MESSAGE_SECONDS, self._clear_message)

    def show_progress(self, activity: str, done: int, total: int) -> None:
        self._progress = progress_piece(activity, done, total)
        self._show_status()

    def clear_progress(self) -> None:
        self._progress = None
        self._show_status()

    def action_tab(self, number: int) -> None:
        self.tab = self.tabs[number]
        self.set_class(False, "-searching")
        self.panes.show(self.tab)
        self.panes.focus_list()
        self._clear_message()
        self._show_bars()

    def action_step_tab(self, direction: int) -> None:
        self.action_tab((self.tabs.index(self.tab) + direction) % len(self.tabs))

    def action_move(self, direction: int) -> None:
        self.panes.active.move(direction)
        self.panes.follow_page()

    def action_page(self, direction: int) -> None:
        self.panes.active.page(direction)
        self.panes.follow_page()

    def action_jump(self, direction: int) -> None:
        self.panes.active.jump(direction)
        self.panes.follow_page()

    def action_next_pane(self) -> None:
        self.panes.next_pane()

    def action_zoom(self) -> None:
        self.panes.toggle_zoom()

    def action_widen(self, steps: int) -> None:
        self.panes.widen(steps)

    def action_open(self) -> None:
        self.panes.open()

    def action_back(self) -> None:
        if not self.panes.back() and self.panes.view is self.results:
            self.action_tab(self.tabs.index(self.tab))

    def action_mark(self) -> None:
        if not self.panes.reading:
            self.panes.toggle_mark()
        elif self.panes.view.tick(self.chosen()):
            self.panes.reload()
            self.action_move(1)
        else:
            self.action_page(1)

    def action_select_all(self) -> None:
        listing = self.panes.view.listing
        self.panes.focus_list()
        if self.panes.view is self.results and self.results.more:
            self._select_when_found = self.search_box.wanted
            self.tell("Finding the rest…")
            self.search_box.reach_all()
        else:
            self.panes.mark_all(marked=len(listing.marked) < len(listing.ids))

    def action_scope(self) -> None:
        workspace = self.workspace
        if workspace.all_projects and not workspace.browser.has_history(workspace.project):
            # This folder has nothing to show, so narrow to the project of what is selected.
            chosen = self.chosen()
            if chosen:
                workspace.project = workspace.memory.show(chosen[0]).project or workspace.project
        workspace.all_projects = not workspace.all_projects
        self.reload()

    def action_search(self) -> None:
        self.set_class(True, "-searching")
        self.panes.show(self.results)
        self.set_focus(self.search_box)
        self.panes.lay_out()
        self.search_box.search()
        self._show_bars()

    def search_for(self, query: str) -> None:
        self.search_box.enter(query)
        self.action_search()

    def on_input_submitted(self) -> None:
        self.search_box.keep()
        if self.results.request == self.search_box.wanted:
            self.panes.open()
        else:
            self._open_when_found = self.search_box.wanted

    def on_lazy_list_moved(self) -> None:
        if self.panes.view is self.results and self.results.more:
            self.search_box.reach_past(self.results.listing.cursor)

    def on_search_box_found(self, found: SearchBox.Found) -> None:
        if found.request != self.search_box.wanted:
            return
        kept_place = self.results.take(found)
        self.notice.show([Piece(plain(f"  {' '.join(self.results.notices)}", "warning"))])
        self.notice.set_class(bool(self.results.notices), "-filled")
        if self.panes.view is self.results:
            self.panes.reload(keep_place=kept_place)
            if found.request == self._open_when_found:
                self.panes.open()
            if found.request == self._select_when_found and not self.results.more:
                self._select_when_found = None
                self._clear_message()
                self.panes.mark_all()
        self._open_when_found = None

    def action_help(self) -> None:
        from hindbrain_tui.app.help import Help

        view = self.panes.view
        groups = {f"Here in {view.TITLE}": view.KEYS} | keys.GROUPS
        self.app.push_screen(Help({title: self._offered(group) for title, group in groups.items()}))

    def commands(self) -> Iterator[tuple[str, str, str]]:
        """For the palette, what applies now: its name, its key and its action."""
        view = self.panes.view
        for key in self._offered([*view.KEYS, *(key for key in keys.COMMON if key not in keys.MOVING)]):
            yield key.meaning, keys.shown(key)[0], key.action
        for number, tab in enumerate(self.tabs):
            if tab is not view:
                yield f"Go to {tab.TITLE}", _TAB_KEYS[number], f"tab({number})"

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Two views may use one key; only the open one gets it."""
        return action != "view" or self.actions.handler(str(parameters[0])) is not None

    def action_view(self, name: str) -> None:
        handler = self.actions.handler(name)
        if handler:
            handler()
            self.panes.follow_page()
            self._show_footer()

    def key(self, name: str) -> str:
        return keys.shown(self.key_table[name])[0]

    def chosen(self) -> list[str]:
        return self.panes.chosen()

    def changed(self, message: str, select: str | None = None) -> None:
        listing = self.panes.view.listing
        listing.marked.clear()
        self.reload()
        if select in listing.ids:
            self.panes.list.move(listing.ids.index(select) - listing.cursor)
        self.tell(message, undoable=True)

    def ask(self, title: str, text: str, then: Callable[[str], None]) -> None:
        from hindbrain_tui.app.dialogs import TextEntry

        self.app.push_screen(TextEntry(title, text, then))

    def edit_text(self, title: str, text: str, then: Callable[[str], None], *, is_draft: bool = False) -> None:
        from hindbrain_tui.app.text_editor import TextEditor

        self.app.push_screen(TextEditor(title, text, then, is_draft=is_draft))

    def open_outside(self, program: "Program", text: str, suffix: str = ".md") -> str:
        from hindbrain_tui.app.outside import open_text

        return open_text(self.app, program, text, suffix)

    def open_file(self, path: str, line: int | None = None) -> None:
        from hindbrain_tui.app.outside import open_file

        open_file(self.app, path, line)

    def choose_typing(self, title: str, options: Sequence[str], then: Callable[[int], None]) -> None:
        from hindbrain_tui.app.file_picker import FilePicker

        self.pick(FilePicker(options, title), then)

    def choose(self, title: str, options: Sequence[str], then: Callable[[int], None]) -> None:
        from hindbrain_tui.app.dialogs import Choice

        self.pick(Choice(title, options), then)

    def pick(self, dialog: Screen[int | None], then: Callable[[int], None]) -> None:
        self.app.push_screen(dialog, lambda index: None if index is None else self._guarded(partial(then, index)))

    def confirm(self, title: str, body: str, accept: str, then: Callable[[], None]) -> None:
        from hindbrain_tui.app.dialogs import Offer

        self.app.push_screen(
            Offer(title, body, accept, key="y"), lambda agreed: self._guarded(then) if agreed else None
        )

    def report(self, title: str, body: RenderableType) -> None:
        from hindbrain_tui.app.dialogs import Report

        self.app.push_screen(Report(title, body))

    def open_dialog(self, dialog: Screen[None]) -> None:
        self.app.push_screen(dialog)

    def audit(self) -> None:
        self.call_later(self.run_action, "app.audit")

    def open_page(self, build: Callable[[], Page]) -> None:
        self.panes.open_page(build)

    def _offered(self, group: Sequence[keys.Key]) -> list[keys.Key]:
        """Those that apply now, as the person has bound them."""
        return [self.key_table[key.name] for key in group if key.window_action or self.actions.applies(key.name)]

    def _take_theme(self) -> None:
        self.panes.document.redraw()
        if self.app.theme != self._theme:
            self._theme = self.app.theme
            preferences.keep_theme(self.workspace.browser, self._theme)

    def _guarded(self, action: Callable[[], None]) -> None:
        try:
            action()
        except HindbrainError as error:
            self.tell(str(error), problem=True)

    def _hints(self) -> dict[str, str]:
        if self.focused is self.search_box:
            return {"down": "select", "open": "open", "back": "close"}
        if self.focused is self.panes.filter_box:
            return {"down": "select", "open": "keep the filter", "back": "clear"}
        if self.panes.in_side:
            return {"down": "go there", "open": "read", "side": "close"}
        page_hints = self.panes.document.current.hints
        if self.panes.reading and page_hints:
            return {"back": "back"} | page_hints
        if self.panes.reading and self.panes.view.SHOWS_TRANSCRIPTS:
            step = "next match" if self.panes.document.current.matcher else "next prompt"
            return {
                "back": "back",
                "open": "unfold",
                "next_match": step,
                "find": "find",
                "copy": "copy",
                "trash": "trash",
            }
        way = {"back": "back", "open": "follow"} if self.panes.reading else {"open": "open"}
        return way | self.panes.view.hints(reading=self.panes.reading) | {"find": "find", "search": "search"}

    def _clear_message(self) -> None:
        self.message.display = False

    def _show_footer(self) -> None:
        typing = self.focused in (self.search_box, self.panes.filter_box)
        hints = hint_pieces(self._hints(), self.key_table, typing=typing)
        always = hint_pieces({} if typing else {"help": "keys", "quit": "quit"}, self.key_table)
        self.footer.show(hints, always)

    def _show_status(self) -> None:
        status = self._progress or self._capture
        self.header.show(self._title, [status] if status else [])

    def _show_bars(self) -> None:
        self._title = title_pieces(self.workspace)
        badges = {tab.TITLE: tab.badge() for tab in self.tabs}
        self.tab_bar.show(tab_pieces([tab.TITLE for tab in TABS], self.panes.view.TITLE, badges, self.size.width))
        self._show_status()
        self._show_footer()
