"""The base of widgets that draw themselves a line at a time."""

from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from hindbrain_tui.app.painter import painter_of


class LineWidget(Widget):
    """Textual works out a widget's style and size anew whenever asked, so this asks once a frame, not once a line."""

    def render_lines(self, crop: Region) -> list[Strip]:
        self.begin_frame()
        return super().render_lines(crop)

    def begin_frame(self) -> None:
        self.painter = painter_of(self.app)
        self.base_style = self.rich_style
        self.frame_size = self.size
