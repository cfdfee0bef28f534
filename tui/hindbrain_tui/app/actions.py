"""Who answers a key: the page being read, the open view, or one of the methods here, which work in every tab."""

from collections.abc import Callable
from functools import partial

from hindbrain_store.base.errors import HindbrainError, InvalidInputError
from hindbrain_store.base.text import one_line, printable
from hindbrain_store.browsing.events import Matcher, words_in
from hindbrain_tui.app.host import Host
from hindbrain_tui.app.keys import READING
from hindbrain_tui.app.panes import Panes
from hindbrain_tui.wording import short_path

_AROUND_COPIED = 16


class Actions:
    def __init__(self, panes: Panes, host: Host) -> None:
        self._panes = panes
        self._host = host
        self._workspace = panes.view.workspace

    def handler(self, name: str) -> Callable[[], None] | None:
        """A key for reading that nobody else answers opens the selected item's page, if that would."""
        method = f"do_{name}"
        panes = self._panes
        if panes.reading and hasattr(panes.document.current, method):
            return partial(self._run_on_page, method)
        if hasattr(panes.view, method):
            return partial(getattr(panes.view, method), self._host)
        if hasattr(self, method):
            return partial(getattr(self, method))
        if any(key.name == name for key in READING) and self._opened_page_has(method):
            return partial(self._run_on_page, method)
        return None

    def applies(self, name: str) -> bool:
        """Whether it is worth offering now."""
        panes = self._panes
        page = panes.document.current
        if panes.reading and hasattr(page, f"do_{name}"):
            return True
        if hasattr(panes.view, f"do_{name}"):
            return panes.view.applies(name)
        match name:
            case "next_section" | "previous_section":
                return bool(panes.view.listing.headings) and not panes.reading
            case "next_match" | "previous_match":
                return page.matcher is not None
            case "side":
                return self._opened_page_has("side")
            case "copy" | "editor" | "pager":
                return bool(self._copyable())
            case "similar":
                return bool(panes.chosen())
            case "resume" | "fork":
                return self._belongs_to_session()
        return self.handler(name) is not None

    def do_find(self) -> None:
        panes = self._panes

        def find_words(text: str) -> None:
            words = " ".join(words_in(text))
            panes.leave_preview()
            panes.document.current.matcher = Matcher(prefixes=[words]) if words else None
            self._step_match(1)

        if panes.reading or panes.view.listing.is_code:
            panes.preview()
            self._host.ask("Find in this page", "", find_words)
        else:
            panes.start_filter()

    def do_next_match(self) -> None:
        self._step_match(1)

    def do_previous_match(self) -> None:
        self._step_match(-1)

    def do_next_section(self) -> None:
        self._step_heading(1)

    def do_previous_section(self) -> None:
        self._step_heading(-1)

    def do_similar(self) -> None:
        chosen = self._panes.chosen()
        if not chosen:
            raise InvalidInputError("Select something first.")
        self._host.search_for(f"like:{chosen[0]} ")

    def do_pick_project(self) -> None:
        workspace = self._workspace
        projects = [project.path for project in workspace.memory.projects()]

        def show(place: int) -> None:
            workspace.all_projects = not place
            if place:
                workspace.project = projects[place - 1]
            self._host.reload()

        self._host.choose_typing("Choose a project", ["All projects", *map(short_path, projects)], show)

    def do_erase(self) -> None:
        from hindbrain_tui.app.views.erasing import open_erase

        open_erase(self._panes.view, self._host)

    def do_side(self) -> None:
        if not self._opened_page_has("side"):
            raise InvalidInputError("This has no outline.")
        if not self._panes.side:
            self._panes.leave_preview()
        self._panes.toggle_side()

    def do_copy(self) -> None:
        text = self._text_at_cursor()
        app = self._panes.app
        app.copy_to_clipboard(printable(text))
        self._host.tell(f"Copied: {one_line(text, app.size.width - _AROUND_COPIED)}")

    def do_editor(self) -> None:
        from hindbrain_tui.app.outside import Program

        self._host.open_outside(Program.EDITOR, self._text_at_cursor())

    def do_pager(self) -> None:
        from hindbrain_tui.app.outside import Program

        self._host.open_outside(Program.PAGER, self._text_at_cursor())

    def do_resume(self, *, fork: bool = False) -> None:
        from hindbrain_tui.app.resuming import resume_chosen

        resume_chosen(self._workspace, self._host, self._panes.app.exit, fork=fork)

    def do_fork(self) -> None:
        self.do_resume(fork=True)

    def _opened_page_has(self, member: str) -> bool:
        self._panes.preview()
        page = self._panes.document.current
        return bool(getattr(page, member, None) or (page.opens_to and getattr(page.opens_to(), member, None)))

    def _run_on_page(self, method: str) -> None:
        panes = self._panes
        document = panes.document
        if not hasattr(document.current, method):
            panes.leave_preview()
        if not panes.reading:
            panes.focus_page()
        getattr(document.current, method)(self._host, document.block)
        document.redraw()

    def _belongs_to_session(self) -> bool:
        chosen = self._panes.chosen()
        try:
            return len(chosen) == 1 and bool(self._workspace.browser.session_behind(chosen[0]))
        except HindbrainError:
            return False

    def _step_match(self, direction: int) -> None:
        panes = self._panes
        if not panes.reading:
            panes.open()
        panes.leave_preview()
        self._host.tell(panes.document.current.step_to_match(direction))
        panes.document.redraw()
        panes.follow_page()

    def _step_heading(self, direction: int) -> None:
        if self._panes.reading or not self._panes.list.step_heading(direction):
            raise InvalidInputError("There are no more headings that way.")

    def _copyable(self) -> str:
        self._panes.preview()
        document = self._panes.document
        block = document.block if self._panes.reading else None
        return (block.copy if block else "") or document.current.copy

    def _text_at_cursor(self) -> str:
        text = self._copyable()
        if not text:
            raise InvalidInputError("There is no text here to take.")
        return text
