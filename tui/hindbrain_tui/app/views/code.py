"""The Code tab: the files that sessions edited, then one of them with a gutter of sessions."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle

from rich.text import Text

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.text import counted
from hindbrain_store.browsing.work import CodeFile, CodeLine, EditedFile
from hindbrain_store.memory import Memory
from hindbrain_tui.app.background import Background, Lane
from hindbrain_tui.app.host import Host
from hindbrain_tui.app.keys import Key
from hindbrain_tui.app.painter import joined, plain
from hindbrain_tui.app.views.view import View
from hindbrain_tui.app.widgets.document import Block, Page
from hindbrain_tui.app.widgets.lazy_list import Column, Listing, Row
from hindbrain_tui.app.workspace import Workspace

_SESSION_COLOURS = ("primary", "success", "warning", "secondary", "accent")
_DATE_CELLS = 6
_LINES_ABOVE = 5
# Most pages are ready within this, and show without a placeholder first.
_WAIT_SECONDS = 0.05


@dataclass
class _Annotated:
    """An open file, as it was at `version`."""

    version: object = None
    lines: list[CodeLine] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)
    colours: dict[int, str] = field(default_factory=dict)
    notes: list[Block] = field(default_factory=list)


class CodeView(View):
    TITLE = "Code"
    EMPTY = (
        "No edited files yet.\n\nFiles that sessions have edited appear here if they are on this machine. "
        "Press F to open any file of the repository."
    )
    KEYS = (Key("pick_file", "F", "Open a file, by a few letters of its path"),)
    COLUMNS = (Column(12, right=True), Column(8, right=True, title_room=20))

    def __init__(self, workspace: Workspace, background: Background) -> None:
        super().__init__(workspace, background)
        self._file_listing = self.listing
        self._edited: dict[str, EditedFile] = {}
        self._file: CodeFile | None = None
        self._annotated = _Annotated()
        self._latest_page: tuple[object, object, Page] = (None, None, Page())
        """What it is of, and the version that it shows."""

    def ids(self) -> list[str]:
        if self._file:
            self._annotate_if_changed(self._file)
            return [str(line.number) for line in self._annotated.lines]
        edited = {self._locate(each).whole_path: each for each in self.browser.edited_files(self.workspace.scope)}
        self._edited = {path: each for path, each in edited.items() if os.path.isfile(path)}
        return list(self._edited)

    def caption(self) -> str:
        return self._file.path if self._file else counted(len(self._edited), "edited file")

    def page_title(self, item: str) -> str:
        return "Why this line" if self._file else "Its history"

    def hints(self, *, reading: bool) -> dict[str, str]:
        if self._file and not reading:
            return {"open": "the turn", "back": "files", "next_edit": "next edit", "pick_file": "file"}
        return {"pick_file": "find a file"}

    def record(self, item: str) -> str | None:
        return self._line(item).event if self._file else None

    def rows(self, ids: Sequence[str]) -> list[Row]:
        return [self._line_row(item) if self._file else self._file_row(item) for item in ids]

    def page(self, item: str) -> Page:
        from hindbrain_tui.app.pages.code import file_overview, line_page
        from hindbrain_tui.app.pages.records import page_for

        if not self._file:
            file = self._locate(self._edited[item])
            return self._made_page(file, self._version(file), partial(file_overview, file=file))
        if item not in self.listing.ids:  # The file has just got shorter.
            return Page()
        line = self._line(item)
        build = partial(line_page, file=self._file, line=line, notes=self._annotated.notes)
        page = self._made_page((self._file, item), self._annotated.version, build)
        event = page.subject or line.event
        page.opens_to = partial(page_for, self.memory, event) if event else None
        return page

    def step_in(self) -> bool:
        selected = self.listing.selected
        if self._file or not selected:
            return False
        self._open(self._locate(self._edited[selected]))
        return True

    def step_out(self) -> bool:
        was_open = self._file is not None
        self._file = None
        self.listing = self._file_listing
        return was_open

    def do_pick_file(self, host: Host) -> None:
        from hindbrain_tui.app.file_picker import FilePicker

        project = self._file.project if self._file else self.workspace.project
        checkout = self.workspace.checkout_of(project)
        tracked = [CodeFile(project, checkout, path) for path in self.browser.tracked_files(checkout)]
        files = list(dict.fromkeys([*map(self._locate, self._edited.values()), *tracked]))
        if not files:
            raise InvalidInputError("There are no files to open: start Hindbrain in a repository.")

        def show(place: int) -> None:
            self._open(files[place])
            host.relist()

        names = {each: self.workspace.where(each) for each in {file.project for file in files}}
        host.pick(FilePicker(["/".join(filter(None, (names[file.project], file.path))) for file in files]), show)

    def do_next_edit(self, host: Host) -> None:
        self._go_to(host, [place for place in self._changes() if place > self.listing.cursor][:1])

    def do_previous_edit(self, host: Host) -> None:
        self._go_to(host, [place for place in self._changes() if place < self.listing.cursor][-1:])

    def _go_to(self, host: Host, places: list[int]) -> None:
        if not places:
            raise InvalidInputError("No more changes that way." if self._file else "Open a file first.")
        self.listing.cursor = places[0]
        host.relist()

    def _changes(self) -> list[int]:
        """The places where one call's lines begin."""
        events = [line.event for line in self._annotated.lines] if self._file else []
        return [place for place, event in enumerate(events) if event and (not place or events[place - 1] != event)]

    def _open(self, file: CodeFile) -> None:
        self._file = file
        self._annotated = _Annotated()
        self.listing = Listing(self.rows, empty="Tracing…", is_code=True)

    def _locate(self, edited: EditedFile) -> CodeFile:
        return CodeFile(edited.project, self.workspace.checkout_of(edited.project), edited.path)

    def _line(self, item: str) -> CodeLine:
        return self._annotated.lines[int(item) - 1]

    def _version(self, file: CodeFile) -> object:
        written = os.path.getmtime(file.whole_path) if os.path.exists(file.whole_path) else None
        return (self.browser.version(), self.browser.own_changes(), written)

    def _annotate_if_changed(self, file: CodeFile) -> None:
        version = self._version(file)
        if version == self._annotated.version or self.background.busy(Lane.CODE):
            return

        def keep(annotated: _Annotated, empty: str = "This file is empty.") -> None:
            if file == self._file:
                is_new = not self._annotated.lines
                self._annotated = annotated
                self.listing.empty = empty
                self.listing.replace([str(line.number) for line in annotated.lines])
                if is_new:
                    self.listing.cursor = _latest_change(annotated.lines)
                    self.listing.top = max(0, self.listing.cursor - _LINES_ABOVE)
            self.list_changed()

        work = partial(_annotate, file=file, version=version)
        self.background.run(Lane.CODE, work, keep, lambda problem: keep(_Annotated(version), f"▲ {problem}"))

    def _made_page(self, about: object, version: object, build: Callable[[Memory], Page]) -> Page:
        """Git can be slow, so a page is made in the background. Meanwhile its earlier version stays."""

        def keep(page: Page) -> None:
            self._latest_page = (about, version, page)
            self.page_changed()

        def failed(problem: str) -> None:
            keep(Page(blocks=[Block(plain(f"▲ {problem}", "warning"))]))

        if self._latest_page[:2] != (about, version) and not self.background.busy(Lane.PAGES):
            self.background.run(Lane.PAGES, build, keep, failed, wait_seconds=_WAIT_SECONDS)
        shown, _, page = self._latest_page
        return page if shown == about else Page(blocks=[Block(Text("Tracing…", "muted"))])

    def _file_row(self, item: str) -> Row:
        file = self._edited[item]
        folder, _, name = file.path.rpartition("/")
        title = Text.assemble(plain(name), "  ", joined(self.workspace.where(file.project), folder))
        return Row(item, title, (joined(counted(file.sessions, "session")), self._age(file.at)))

    def _line_row(self, item: str) -> Row:
        """The date is given where the session changes, so that sessions do not differ by colour alone."""
        annotated = self._annotated
        line = self._line(item)
        number = Text(f"{line.number:>{len(str(len(annotated.lines)))}} ", "muted")
        gutter = Text(" " * (_DATE_CELLS + 2))
        if line.session and line.at:
            goes_on = line.number > 1 and annotated.lines[line.number - 2].session == line.session
            local = line.at.astimezone()
            date = "" if goes_on else f"{local.day} {local:%b}"
            gutter = Text(f"{date:>{_DATE_CELLS}}┃ ", annotated.colours[line.session])
        return Row(item, Text.assemble(number, gutter, annotated.texts[line.number - 1]))


def _annotate(memory: Memory, file: CodeFile, version: object) -> _Annotated:
    from hindbrain_tui.app.pages.code import notes_about
    from hindbrain_tui.app.rich_text import highlighted_lines, language_of

    lines = memory.browser.annotate(file)
    sessions = dict.fromkeys(line.session for line in lines if line.session)
    colours = dict(zip(sessions, cycle(_SESSION_COLOURS)))
    texts = highlighted_lines([line.text for line in lines], language_of(file.path))
    return _Annotated(version, lines, texts, colours, notes_about(memory, file))


def _latest_change(lines: Sequence[CodeLine]) -> int:
    written = [(line.at, -place) for place, line in enumerate(lines) if line.at and line.text.strip()]
    return -max(written)[1] if written else 0
