"""A one-cell scrollbar for widgets that keep their own position."""

from rich.segment import Segment
from textual.strip import Strip

from hindbrain_tui.app.painter import Painter


def scrollbar_cell(painter: Painter, y: int, height: int, start: float, end: float) -> Strip:
    """`start` and `end` are the part in sight, as fractions of the whole."""
    size = max(1, round((end - start) * height))
    top = height - size if end >= 1 else min(int(start * height), height - size)
    on_thumb = (start > 0 or end < 1) and top <= y < top + size
    return Strip([Segment("▐" if on_thumb else " ", painter.style("faint"))], 1)
