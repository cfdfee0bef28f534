"""Markdown, code and diffs. Loaded after the first frame: the parsers take a tenth of a second to import."""

import difflib
from collections.abc import Iterator
from copy import copy
from functools import lru_cache
from typing import ClassVar

from markdown_it import MarkdownIt
from pygments import token
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.markdown import CodeBlock, Heading, Markdown, MarkdownElement
from rich.padding import Padding
from rich.text import Text

from hindbrain_store.base.text import printable
from hindbrain_tui.app.painter import Railed, plain

# Parsing and colouring are slow on very long text, which is then shown plain.
_MAX_STYLED_CHARACTERS = 30_000
_LINES_AT_ONCE = 400
# HTML and entities stay as typed: Rich would drop the first and decode the second.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable(["entity", "image"])
_TOKEN_STYLES = {
    token.Comment: "muted",
    token.Keyword: "secondary",
    token.Operator.Word: "secondary",
    token.String: "success",
    token.Number: "warning",
    token.Name.Builtin: "accent",
    token.Name.Class: "primary",
    token.Name.Decorator: "accent",
    token.Name.Function: "primary",
    token.Name.Tag: "primary",
    token.Name.Attribute: "accent",
    token.Generic.Inserted: "success",
    token.Generic.Deleted: "error",
}
_LANGUAGES = {"yml": "yaml", "mjs": "js", "cjs": "js", "h": "c", "kt": "kotlin", "htm": "html"}


class _CodeBlock(CodeBlock):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield code(str(self.text).rstrip(), self.lexer_name)


class _Heading(Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        self.text.justify = "left"
        yield self.text


class _Markdown(Markdown):
    elements: ClassVar[dict[str, type[MarkdownElement]]] = {
        **Markdown.elements,
        "fence": _CodeBlock,
        "code_block": _CodeBlock,
        "heading_open": _Heading,
    }


def markdown(text: str, style: str = "none") -> RenderableType:
    if len(text) > _MAX_STYLED_CHARACTERS:
        return plain(text, style)
    rendered = copy(_blank_markdown(style))
    rendered.parsed = _PARSER.parse(printable(text))
    return rendered


@lru_cache
def _blank_markdown(style: str) -> _Markdown:
    """Making one builds a parser of Rich's own, which takes longer than drawing most replies."""
    return _Markdown("", hyperlinks=False, style=style)


def code(source: str, language: str = "") -> RenderableType:
    return Padding(highlighted(source, language), (0, 1), style="code")


def highlighted(source: str, language: str) -> Text:
    text = plain(source)
    lexer = _lexer(language.lower()) if len(source) <= _MAX_STYLED_CHARACTERS else None
    if lexer:
        for start, kind, value in lexer.get_tokens_unprocessed(text.plain + "\n"):
            style = next((_TOKEN_STYLES[each] for each in reversed(kind.split()) if each in _TOKEN_STYLES), "")
            if style:
                text.stylize(style, start, start + len(value))
    return text


def highlighted_lines(lines: list[str], language: str) -> list[Text]:
    """One for each. A long file is coloured in parts, which can misjudge a string or a comment that spans two."""
    texts: list[Text] = []
    for start in range(0, len(lines), _LINES_AT_ONCE):
        part = [printable(line).replace("\n", "") for line in lines[start : start + _LINES_AT_ONCE]]
        texts += highlighted("\n".join(part), language).split(allow_blank=True)
    return texts


def language_of(path: str) -> str:
    ending = path.rpartition("/")[2].rpartition(".")[2]
    return _LANGUAGES.get(ending, ending)


def diff(old: str, new: str, language: str = "") -> RenderableType:
    return Group(*_diff_lines(old, new, language))


def changed_lines(old: str, new: str) -> tuple[int, int]:
    """How many were added and how many removed."""
    before = old.splitlines()
    after = new.splitlines()
    same = sum(block.size for block in difflib.SequenceMatcher(None, before, after).get_matching_blocks())
    return len(after) - same, len(before) - same


def _diff_lines(old: str, new: str, language: str) -> Iterator[RenderableType]:
    before, after = (list(highlighted(side, language).split()) if side else [] for side in (old, new))
    matcher = difflib.SequenceMatcher(None, [line.plain for line in before], [line.plain for line in after])
    for number, group in enumerate(matcher.get_grouped_opcodes(3)):
        if number:
            yield Text("⋮", "muted")
        for operation, old_start, old_end, new_start, new_end in group:
            if operation == "equal":
                yield from (diff_line(" ", line) for line in before[old_start:old_end])
            else:
                yield from (diff_line("-", line) for line in before[old_start:old_end])
                yield from (diff_line("+", line) for line in after[new_start:new_end])


def diff_line(sign: str, line: Text) -> RenderableType:
    background, colour = {"-": ("removed", "error"), "+": ("added", "success"), " ": ("code", "")}[sign]
    return Padding(Railed(line, Text(f"{sign} ", colour), Text("  ")), 0, style=background)


@lru_cache(maxsize=64)
def _lexer(language: str) -> Lexer | None:
    try:
        return get_lexer_by_name(language) if language not in ("", "text", "txt") else None
    except ClassNotFound:
        return None
