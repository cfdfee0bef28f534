"""What the header, tab bar and footer say."""

from collections.abc import Mapping, Sequence

from rich.text import Text

from hindbrain_store.base.text import counted, one_line
from hindbrain_tui.app.keys import Key, shown
from hindbrain_tui.app.painter import plain
from hindbrain_tui.app.widgets.bars import Piece
from hindbrain_tui.app.workspace import Workspace

_BAR_CELLS = 12


def title_pieces(workspace: Workspace, sessions: int, facts: int) -> list[Piece]:
    scope = one_line(workspace.store.project_label(workspace.scope), 24) if workspace.scope else "all projects"
    return [
        Piece(Text(" Hindbrain ", "primary.bold")),
        Piece(plain(f" {scope} ", "bold"), "scope"),
        Piece(Text(f" {counted(sessions, 'session')}", "muted")),
        Piece(Text(f" · {counted(facts, 'fact')}", "muted")),
    ]


def capture_piece(workspace: Workspace) -> Piece:
    from hindbrain_hooks.installer import is_installed
    from hindbrain_store.doctor import capture_health

    if workspace.demo:
        return Piece(Text(" ◇ demo: invented history ", "accent"))
    state = capture_health(workspace.store)
    if state.failing:
        return Piece(Text(" ▲ capture failing: run doctor ", "error.bold"), "tab(6)")
    if state.spooled:
        return Piece(Text(f" ▲ {counted(state.spooled, 'event')} spooled ", "warning"), "tab(6)")
    lately = state.last_capture and (workspace.now() - state.last_capture).total_seconds() < 600
    if lately or is_installed(workspace.project):
        return Piece(Text(" ● recording ", "success"), "tab(6)")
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
    gap = min(3, max(0, width - sum(map(len, labels))) // (len(labels) - 1))
    return [
        Piece(Text.assemble(" " * gap if number else "", label), f"tab({number})")
        for number, label in enumerate(labels)
    ]


def hint_pieces(hints: Mapping[str, str], table: Mapping[str, Key], *, typing: bool = False) -> list[Piece]:
    """While `typing`, letters go to the search box, so the hint names a key that is not one."""
    pieces = []
    for name, label in hints.items():
        keys = shown(table[name])
        key = next((key for key in keys if not (typing and len(key) == 1 and key.isascii())), keys[0])
        pieces.append(Piece(Text.assemble((f" {key} ", "primary.bold"), (f"{label} ", "muted")), table[name].action))
    return pieces
