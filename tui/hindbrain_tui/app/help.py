"""The keys, in as many columns as there is room for."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from textwrap import wrap
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from hindbrain_tui.app.dialogs import Dialog, framed, key_hints
from hindbrain_tui.app.keys import Key, shown

_COLUMN = 37
_WIDE_COLUMN = 50
_MOST_COLUMNS = 3
_FRAME = 6


class Help(Dialog[None]):
    DEFAULT_CSS = "Help VerticalScroll { height: auto; max-height: 80vh; scrollbar-size-vertical: 1; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q,?", "dismiss"),
        Binding("j", "scroll(1)"),
        Binding("k", "scroll(-1)"),
    ]

    def __init__(self, groups: Mapping[str, Sequence[Key]]) -> None:
        super().__init__()
        self._groups = {title: keys for title, keys in groups.items() if keys}

    def compose(self) -> ComposeResult:
        room = self.app.size.width - _FRAME
        count = max(1, min(room // _COLUMN, _MOST_COLUMNS))
        width = min(room // count, _WIDE_COLUMN)
        columns = _shared_out([_lines(title, keys, width) for title, keys in self._groups.items()], count)
        rows = [
            Content.assemble(*(cell.truncate(width, pad=True) for cell in row))
            for row in zip_longest(*columns, fillvalue=Content(""))
        ]
        with framed("Keys") as frame:
            frame.styles.width = width * count + _FRAME
            yield VerticalScroll(Static(Content("\n").join(rows[:-1])))
            yield key_hints(esc="close", j="scroll", **{"ctrl+p": "commands and themes"})

    def action_scroll(self, direction: int) -> None:
        self.query_one(VerticalScroll).scroll_relative(y=3 * direction, animate=False)


def _lines(title: str, keys: Sequence[Key], width: int) -> list[Content]:
    """With room for one, a second key too."""
    names = [" ".join(shown(key)[: 2 if width == _WIDE_COLUMN else 1]) for key in keys]
    margin = max(map(len, names)) + 2
    lines = [Content.styled(title, "bold")]
    for name, key in zip(names, keys, strict=True):
        for number, part in enumerate(wrap(key.meaning, max(1, width - margin - 1))):
            lines.append(Content.assemble((f"{'' if number else name:<{margin}}", "$primary"), part))
    return [*lines, Content("")]


def _shared_out(groups: list[list[Content]], count: int) -> list[list[Content]]:
    """Each group goes under the shortest column so far."""
    columns: list[list[Content]] = [[] for _ in range(count)]
    for lines in groups:
        min(columns, key=len).extend(lines)
    return columns
