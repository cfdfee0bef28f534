"""The base of widgets that draw themselves a line at a time, and their scrollbar."""

from rich.segment import Segment
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from hindbrain_tui.app.painter import Painter, painter_of


class LineWidget(Widget):
    """Textual works out a widget's style and size anew whenever asked, so this asks once a frame, not once a line."""

    def render_lines(self, crop: Region) -> list[Strip]:
        self.begin_frame()
        return super().render_lines(crop)

    def begin_frame(self) -> None:
        self.painter = painter_of(self.app)
        self.base_style = self.rich_style
        self.frame_size = self.size


def scrollbar_cell(painter: Painter, y: int, height: int, start: float, end: float) -> Strip:
    """`start` and `end` are the part in sight, as fractions of the whole."""
    size = max(1, round((end - start) * height))
    top = height - size if end >= 1 else min(int(start * height), height - size)
    on_thumb = (start > 0 or end < 1) and top <= y < top + size
    return Strip([Segment("▐" if on_thumb else " ", painter.style("faint"))], 1)
