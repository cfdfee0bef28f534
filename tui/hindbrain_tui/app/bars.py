"""The one-line bars above and below the panes, and what the header, tab bar and footer say."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rich.text import Text
from textual import events
from textual.strip import Strip
from textual.widget import Widget

from hindbrain_store.base.text import counted, one_line
from hindbrain_tui.app.keys import Key, shown
from hindbrain_tui.app.painter import painter_of, plain
from hindbrain_tui.app.workspace import Workspace

_BAR_CELLS = 12
_LATELY_SECONDS = 600
_SHORTEST_TAB = 6


@dataclass(frozen=True)
class Piece:
    text: Text
    action: str = ""
    """Run when it is clicked."""


class Bar(Widget):
    """Pieces from the left and from the right. Those on the left that do not fit are dropped whole, last first."""

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self._left: Sequence[Piece] = ()
        self._right: Sequence[Piece] = ()

    def show(self, left: Sequence[Piece], right: Sequence[Piece] = ()) -> None:
        if (left, right) != (self._left, self._right):
            self._left = left
            self._right = right
            self.refresh()

    @property
    def text(self) -> str:
        return self.render_line(0).text

    def render_line(self, y: int) -> Strip:
        line = Text.assemble(*(piece.text for piece in self._fitted()))
        return painter_of(self.app).line(line, self.size.width).apply_style(self.rich_style)

    async def on_click(self, event: events.Click) -> None:
        end = 0
        for piece in self._fitted():
            end += piece.text.cell_len
            if event.x < end:
                if piece.action:
                    await self.screen.run_action(piece.action)
                return

    def _fitted(self) -> list[Piece]:
        room = self.size.width - sum(piece.text.cell_len for piece in self._right)
        shown: list[Piece] = []
        for piece in self._left:
            gap = 1 if self._right and not shown else 0
            if piece.text.cell_len + gap > room:
                if shown:
                    break
                piece = Piece(piece.text.copy(), piece.action)
                piece.text.truncate(max(1, room - 1), overflow="ellipsis")
            shown.append(piece)
            room -= piece.text.cell_len
        return [*shown, Piece(Text(" " * room)), *self._right]


def title_pieces(workspace: Workspace) -> list[Piece]:
    sessions = workspace.browser.count_sessions(workspace.scope)
    facts = workspace.browser.count_facts(workspace.scope)
    scope = one_line(workspace.browser.project_label(workspace.scope), 24) if workspace.scope else "all projects"
    return [
        Piece(Text(" Hindbrain ", "primary.bold")),
        Piece(plain(f" {scope} ", "bold"), "scope"),
        Piece(Text(f" {counted(sessions, 'session')}", "muted")),
        Piece(Text(f" · {counted(facts, 'fact')}", "muted")),
    ]


def capture_piece(workspace: Workspace, show_health: str) -> Piece:
    """`show_health` is the action that a click runs."""
    from hindbrain_hooks.installer import is_any_connected

    if workspace.demo:
        return Piece(Text(" ◇ demo: invented history ", "accent"))
    state = workspace.browser.capture_health()
    if state.failing:
        return Piece(Text(" ▲ capture failing: run doctor ", "error.bold"), show_health)
    if state.spooled:
        return Piece(Text(f" ▲ {counted(state.spooled, 'event')} waiting ", "warning"), show_health)
    lately = state.last_capture and (workspace.now() - state.last_capture).total_seconds() < _LATELY_SECONDS
    if lately or is_any_connected(workspace.project):
        return Piece(Text(" ● recording ", "success"), show_health)
    return Piece(Text(" ○ hooks not installed ", "warning"), "app.offer_hooks")


def progress_piece(activity: str, done: int, total: int) -> Piece:
    share = done / total if total else 0
    filled = round(share * _BAR_CELLS)
    bar = Text.assemble(f" {activity} ", ("━" * filled, "primary"), ("─" * (_BAR_CELLS - filled), "faint"))
    return Piece(bar.append(f" {share:4.0%} "))


def tab_pieces(titles: Sequence[str], current: str, badges: Mapping[str, int], width: int) -> list[Piece]:
    labels = [
        Text.assemble(
            (f" {number + 1} ", "muted"),
            (title, "tab" if title == current else ""),
            (f" ({badges[title]})" if badges.get(title) else "", "warning.bold"),
        )
        for number, title in enumerate(titles)
    ]
    excess = sum(map(len, labels)) - width
    if excess > 0:  # Rather than lose the last tab.
        longest = max((label for title, label in zip(titles, labels, strict=True) if not badges.get(title)), key=len)
        longest.truncate(max(len(longest) - excess, _SHORTEST_TAB), overflow="ellipsis")
    gap = min(3, max(0, width - sum(map(len, labels))) // (len(labels) - 1))
    return [
        Piece(Text.assemble(" " * gap if number else "", label), f"tab({number})")
        for number, label in enumerate(labels)
    ]


def hint_pieces(hints: Mapping[str, str], table: Mapping[str, Key], *, typing: bool = False) -> list[Piece]:
    """While `typing`, letters go to the search box, so the hint names a key that is not one."""
    pieces = []
    for name, label in hints.items():
        if not table[name].keys:
            continue
        keys = shown(table[name])
        key = next((key for key in keys if not (typing and len(key) == 1 and key.isascii())), keys[0])
        pieces.append(Piece(Text.assemble((f" {key} ", "primary.bold"), (f"{label} ", "muted")), table[name].action))
    return pieces
