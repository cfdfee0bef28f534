"""All that a session changed: a list of files, each of which opens to its diffs."""

from collections.abc import Hashable, Sequence
from pathlib import PurePath
from typing import NamedTuple

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.text import counted
from hindbrain_store.browsing.events import Diff, as_patch
from hindbrain_store.memory import Memory
from hindbrain_tui.app.host import Host
from hindbrain_tui.app.pages.events import arrow, diff_size, draw_diff
from hindbrain_tui.app.pages.session_page import SessionPage, neighbour
from hindbrain_tui.app.painter import Railed, joined, plain
from hindbrain_tui.app.widgets.document import Block, Page
from hindbrain_tui.app.widgets.lazy_list import Column, Listing, Row
from hindbrain_tui.app.widgets.side import Side

_LINES_IN_A_BLOCK = 30
_SIZE_WIDTH = 22


class _Piece(NamedTuple):
    """A file's own line, or a part of one of its diffs: a long one is cut up, so that only what shows is coloured."""

    path: str
    diff: Diff | None = None
    start: int = 0


class ChangesPage(SessionPage):
    def __init__(self, memory: Memory, session_id: str) -> None:
        session = memory.browser.get_session(session_id)
        self._files = memory.browser.changes_of(session)
        self._diffs = [diff for diffs in self._files.values() for diff in diffs]
        about = joined(counted(len(self._files), "file"), counted(len(self._diffs), "edit"), diff_size(self._diffs))
        super().__init__(memory, session, about, as_patch(self._diffs))
        self.title = f"Changes · {session.title}"
        self.hints = {
            "open": "unfold, or see the turn",
            "next_section": "file",
            "next_edit": "edit",
            "filter": "all diffs",
            "copy": "copy",
        }
        self.side = Side(
            "Files",
            Listing(self._file_rows, list(self._files), columns=[Column(9, right=True, title_room=16)]),
            self._go_to_file,
            self._file,
        )
        self._pieces: list[_Piece] = []
        for path, diffs in self._files.items():
            self._pieces.append(_Piece(path))
            for diff in diffs:
                self._pieces += [_Piece(path, diff, start) for start in range(0, len(diff.lines), _LINES_IN_A_BLOCK)]
        self._open = set(self._files) if len(self._files) == 1 else set()
        self._shown: list[int] = []
        self._arrange()

    def __len__(self) -> int:
        return len(self._shown)

    def block(self, index: int) -> Block:
        path, diff, start = self._pieces[self._shown[index]]
        after_diff = self._follows_diff(index)
        if not diff:
            diffs = self._files[path]
            line = _FileLine(path, diffs, unfolded=path in self._open)
            return Block(line, record=diffs[0].event, copy=as_patch(diffs), gap=after_diff)
        part = diff._replace(lines=diff.lines[start : start + _LINES_IN_A_BLOCK])
        body = Railed(draw_diff(part), Text("  "))
        return Block(body, link=diff.event, record=diff.event, copy=as_patch([diff]), gap=after_diff and not start)

    def look_of(self, index: int) -> Hashable:
        place = self._shown[index]
        return place, self._pieces[place].path in self._open, self._follows_diff(index)

    def unfold(self) -> bool:
        path = self._file()
        if path:
            self._open ^= {path}
            self._arrange()
            self.top = self.cursor if path in self._open else self.top
            self.skipped = 0
        return bool(path)

    def step_to_match(self, direction: int) -> str:
        places = [place for place, piece in enumerate(self._pieces) if self._matches(piece)]
        if not places:
            return "No match in these changes."
        return f"Match {self._step(places, direction)}"

    def resume_from(self, old: Page) -> None:
        if isinstance(old, ChangesPage):
            self._open = old._open
            self._arrange()
            super().resume_from(old)

    def do_next_section(self, host: Host, block: Block | None) -> None:
        host.tell(f"File {self._step(self._starts(of_files=True), 1)}")

    def do_previous_section(self, host: Host, block: Block | None) -> None:
        host.tell(f"File {self._step(self._starts(of_files=True), -1)}")

    def do_next_edit(self, host: Host, block: Block | None) -> None:
        host.tell(f"Edit {self._step(self._starts(of_files=False), 1)}")

    def do_previous_edit(self, host: Host, block: Block | None) -> None:
        host.tell(f"Edit {self._step(self._starts(of_files=False), -1)}")

    def do_filter(self, host: Host, block: Block | None) -> None:
        path = self._file()
        self._open = set() if self._open >= self._files.keys() else set(self._files)
        self._arrange()
        self.cursor = self._shown.index(self._pieces.index(_Piece(path))) if path else 0
        self.seek = True

    def _whole_text(self) -> tuple[str, str]:
        return as_patch(self._files.get(self._file() or "", [])), ".diff"

    def _arrange(self) -> None:
        self._shown = [place for place, piece in enumerate(self._pieces) if not piece.diff or piece.path in self._open]

    def _follows_diff(self, index: int) -> bool:
        return index > 0 and self._pieces[self._shown[index - 1]].diff is not None

    def _matches(self, piece: _Piece) -> bool:
        lines = piece.diff.lines[piece.start : piece.start + _LINES_IN_A_BLOCK] if piece.diff else [piece.path]
        return bool(self.matcher and self.matcher.finds("\n".join(lines)))

    def _starts(self, *, of_files: bool) -> list[int]:
        return [place for place, piece in enumerate(self._pieces) if not piece.start and of_files == (not piece.diff)]

    def _step(self, places: Sequence[int], direction: int) -> str:
        if not places:
            raise InvalidInputError("This session edited no files.")
        number = neighbour(places, self._shown[self.cursor], direction)
        self._go_to(places[number])
        return f"{number + 1} of {len(places)}"

    def _go_to(self, place: int) -> None:
        self._open.add(self._pieces[place].path)
        self._arrange()
        self.cursor = self._shown.index(place)
        self.seek = True

    def _go_to_file(self, path: str) -> None:
        self._go_to(self._pieces.index(_Piece(path)))

    def _file(self) -> str | None:
        return self._pieces[self._shown[self.cursor]].path if self._shown else None

    def _file_rows(self, paths: Sequence[str]) -> list[Row]:
        return [Row(path, plain(PurePath(path).name), cells=[diff_size(self._files[path])]) for path in paths]


class _FileLine:
    """A path that is too long loses its beginning, since it tells most at its end."""

    def __init__(self, path: str, diffs: Sequence[Diff], *, unfolded: bool) -> None:
        self._path = plain(path.replace("\n", " "), "bold" if unfolded else "")
        self._arrow = arrow(unfolded)
        self._size = Text.assemble((f"{counted(len(diffs), 'edit'):>9}  ", "muted"), diff_size(diffs))

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        room = max(8, options.max_width - self._arrow.cell_len - _SIZE_WIDTH)
        path = self._path.copy() if self._path.cell_len <= room else Text("…", "muted") + self._path[1 - room :]
        path.truncate(room, pad=True)
        yield Text.assemble(self._arrow, path, self._size, no_wrap=True, overflow="crop")
