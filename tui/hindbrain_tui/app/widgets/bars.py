"""The one-line bars above and below the panes."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.text import Text
from textual import events
from textual.strip import Strip
from textual.widget import Widget

from hindbrain_tui.app.painter import painter_of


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
            if piece.text.cell_len + (bool(self._right) and not shown) > room:
                if shown:
                    break
                piece = Piece(piece.text.copy(), piece.action)
                piece.text.truncate(max(1, room - 1), overflow="ellipsis")
            shown.append(piece)
            room -= piece.text.cell_len
        return [*shown, Piece(Text(" " * room)), *self._right]
