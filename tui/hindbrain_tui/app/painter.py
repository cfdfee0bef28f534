"""Turning Rich renderables into lines in the theme's colours, and the base of the widgets that draw those lines."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from rich.theme import Theme
from textual.app import App
from textual.color import Color
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from hindbrain_store.base.text import printable
from hindbrain_store.browsing.events import Matcher

_ROLES = ("primary", "secondary", "accent", "success", "warning", "error")
# The terminal's own colours are unknown, so none can be mixed from them.
_WITHOUT_BLENDS = {
    "muted": Style(dim=True, bold=False),
    "faint": Style(color="bright_black"),
    "cursor": Style(reverse=True),
    "cursor.idle": Style(bold=True),
    "code": Style(),
    "added": Style(color="green"),
    "removed": Style(color="red"),
    "match": Style(color="black", bgcolor="yellow", underline=True),
}
# Code comes first, so that marks inside it stay. Stars in a path or a sum, and underscores, are not emphasis.
_MARKS = (
    r"(?m)^ *```.*$"
    r"|`+([^`\n]+)`+"
    r"|(?<![\w/*])\*\*(?![\s/*])(.+?)(?:\*\*|(?=…)|\Z)"
    r"|(?<![\w/*.])\*(\w[^*\n]*[\w.!?]|\w)\*(?![\w/*.])"
    r"|(?<!\w)\[([^\[\]\n]+)\]\([^()\s]+\)"
    r"|^ *(?:#{1,6}|>|[-*+]) +(?:\[[ xX]\] )?"
    r"|(?<= )#{2,6} "
    r"|^[ |:]*-{3,}[-|: ]*$"
)
_MOST_UNMARKED = 2000


def plain(text: str, style: str = "") -> Text:
    """The one way that stored text gets on screen: never as markup, never with control characters."""
    return Text(printable(text).expandtabs(4), style)


def unmarked(text: str) -> str:
    """On one line and without Markdown's marks, for a row or a fold. Only the start of a long text is kept."""
    return " ".join(re.sub(_MARKS, _inside_marks, text[:_MOST_UNMARKED]).split())


def _inside_marks(found: re.Match[str]) -> str:
    code, *others = found.groups("")
    return code or "".join(others).replace("`", "")


def joined(*parts: str | Text | None, style: str = "muted") -> Text:
    """The parts that are there, with dots between."""
    return Text(" · ", style).join(plain(part) if isinstance(part, str) else part for part in parts if part)


class Railed:
    """A renderable with a margin: one mark beside its first line, another beside the rest."""

    def __init__(self, body: RenderableType, first: Text, rest: Text | None = None) -> None:
        self._body = body
        self._first = first
        self._rest = first if rest is None else rest

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        width = max(1, options.max_width - self._first.cell_len)
        for number, line in enumerate(console.render_lines(self._body, options.update_width(width), pad=False)):
            yield from Text.assemble(self._rest if number else self._first).render(console)
            yield from line
            yield Segment.line()


class Painter:
    def __init__(self, colours: dict[str, Color]) -> None:
        ink = colours["foreground"]
        paper = colours["background"]

        def tint(colour: Color, strength: float) -> Style:
            return Style(bgcolor=paper.blend(colour, strength).rich_color)

        styles = {role: Style(color=colours[role].rich_color) for role in _ROLES}
        styles |= {f"{role}.bold": styles[role] + Style(bold=True) for role in _ROLES}
        styles |= {
            "muted": Style(color=paper.blend(ink, 0.64).rich_color),
            "faint": Style(color=paper.blend(ink, 0.3).rich_color),
            "heading": styles["secondary"] + Style(bold=True),
            "tab": styles["primary"] + Style(bold=True, underline=True),
            "cursor": tint(colours["primary"], 0.22),
            "cursor.idle": tint(ink, 0.08),
            "code": tint(ink, 0.05),
            "added": tint(colours["success"], 0.16),
            "removed": tint(colours["error"], 0.16),
            "match": tint(colours["warning"], 0.35) + Style(color=ink.rich_color, bold=True, underline=True),
        }
        if paper.ansi is not None:
            styles |= _WITHOUT_BLENDS
        styles |= {f"markdown.h{level}": Style(bold=True) for level in range(1, 7)}
        for role, names in {
            "accent": ("code", "link", "table.header"),
            "muted": ("block_quote", "item.bullet", "item.number", "link_url", "list"),
            "faint": ("hr", "table.border"),
        }.items():
            styles |= {f"markdown.{name}": styles[role] for name in names}
        styles["markdown.code_block"] = Style()
        self.console = Console(
            theme=Theme(styles), color_system="truecolor", markup=False, emoji=False, highlight=False
        )

    def style(self, name: str) -> Style:
        return self.console.get_style(name)

    def lines(self, renderable: RenderableType, width: int, matcher: Matcher | None = None) -> list[Strip]:
        options = self.console.options.update(width=max(1, width), height=None)
        lines = self.console.render_lines(renderable, options, pad=False)
        return [Strip(self._marked(line, matcher) if matcher else line) for line in lines]

    def line(self, left: Text, width: int, right: Text | None = None, matcher: Matcher | None = None) -> Strip:
        """Exactly one line. `left` is cut to leave room for `right`."""
        text = left.copy()
        text.plain = text.plain.replace("\n", " ")
        right = Text.assemble(" ", right) if right and right.cell_len < width - 8 else Text()
        right.plain = right.plain.replace("\n", " ")
        text.truncate(max(1, width - right.cell_len), overflow="ellipsis", pad=True)
        segments = Text.assemble(text, right).render(self.console)
        return Strip(self._marked(list(segments), matcher) if matcher else segments).adjust_cell_length(width)

    def _marked(self, line: list[Segment], matcher: Matcher) -> Iterable[Segment]:
        spans = matcher.spans("".join(segment.text for segment in line))
        if not spans:
            return line
        text = Text.assemble(*((segment.text, segment.style or "") for segment in line))
        for start, end in spans:
            text.stylize("match", start, end)
        return text.render(self.console)


def painter_of(app: App[Any]) -> Painter:
    painter = _painter(*(app.theme_variables[name] for name in ("foreground", "background", *_ROLES)))
    painter.console.size = app.size
    return painter


@lru_cache(maxsize=4)
def _painter(*colours: str) -> Painter:
    return Painter(dict(zip(("foreground", "background", *_ROLES), map(Color.parse, colours), strict=True)))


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
