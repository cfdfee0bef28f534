"""The structure of a Markdown file, and how to write text into one.

One walk, `_blocks`, finds the bullets, paragraphs and table rows. The reader sees them as a `Document`'s passages,
without private text. The editor sees them as the entries of `sections_of`, with their lines as they are on disk.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from hindbrain_store.agents.known import read_text
from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.text import decode, mapping
from hindbrain_store.ledger.drafts import Drafts, Lines
from hindbrain_store.privacy.filter import PrivacyFilter

if TYPE_CHECKING:
    from markdown_it.token import Token


GENERATED_MARK = "<!-- hindbrain:generated -->"
FRONTMATTER = re.compile(r"\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)", re.DOTALL)
_MAX_PASSAGES = 10_000
_BULLET = re.compile(r"^\s*(?:[-*+]|\d+[.)])\s*")
_ALERT = re.compile(r"^\[![A-Za-z]+\]\s*")
_POINTER = re.compile(r"\[[^\]]*\]\(<?([^)>#]+\.md)>?\)")
_IMPORT = re.compile(r"(?<!\S)@((?:[^\s\\]|\\ )+)")
# Also after the marks of emphasis or a link, where a new run of text begins. Not in an address, a path or code.
_POSSIBLE_IMPORT = re.compile(r"(?<![^\W_]|[`/\\])((?:\\\\)*)@(?=\S)")
_OPENS_BLOCK = re.compile(r"[#>\[+=-]|\* |```|~~~")
_END_OF_HIDDEN = re.compile(r"</|-----END")


class Shape(Enum):
    """The sorts of block. Only the first three are entries."""

    BULLET = auto()
    PARAGRAPH = auto()
    ROW = auto()
    TABLE_HEADER = auto()
    HEADING = auto()
    VERBATIM = auto()


_SHAPES = {
    "list_item_open": Shape.BULLET,
    "paragraph_open": Shape.PARAGRAPH,
    "tr_open": Shape.ROW,
    "heading_open": Shape.HEADING,
    "fence": Shape.VERBATIM,
    "code_block": Shape.VERBATIM,
    "html_block": Shape.VERBATIM,
}


class _Block(NamedTuple):
    shape: Shape
    start: int
    end: int
    texts: list[str]
    """The text of a heading or a paragraph, or that of each cell of a row."""
    heading_level: int
    lead_in: str
    is_nested: bool
    quote_depth: int
    outer_start: int


@dataclass(frozen=True)
class Passage:
    """A bullet, paragraph or table row, as the reader sees it."""

    words: str
    quote: str
    """As the file has it, but on one line and without a bullet or `>`."""
    line: int
    heading: str


class Part(NamedTuple):
    """A block of any shape, as its owner sees it."""

    shape: Shape
    line: int
    text: str
    """Its lines as the file has them."""
    cells: list[str]
    """The text of a heading or a paragraph, or that of each cell of a row."""


class FileEntry(NamedTuple):
    """A bullet, paragraph or table row, as the editor sees it."""

    start: int
    end: int
    text: str
    """On one line, without its bullet or the marks of a block quote."""
    shape: Shape
    block: int
    """The first line of the list, table or block quote that it is part of; else its own."""
    lead_in: str
    """The paragraph, such as "In staging:", that introduces it or that it is. A row's includes its header."""


@dataclass
class Section:
    """The lines from one heading to the next."""

    title: str
    """Empty for what stands under no heading but a first-level one."""
    start: int
    """Its first line after the heading."""
    end: int
    trail: str = ""
    """Its heading and those above it, as Markdown. Two sections may have one title, and seldom one trail."""
    top: str = ""
    """The first-level heading above it, which is most often only the file's title."""
    entries: list[FileEntry] = field(default_factory=list)
    verbatim: set[int] = field(default_factory=set)
    """The lines of its code and HTML blocks."""
    tables: dict[int, str] = field(default_factory=dict)
    """The line at which each table's rows begin, and their lead-in."""


class Document:
    """A Markdown file without its private text and secrets. One that we generated is empty: it is no evidence."""

    def __init__(self, path: Path, privacy: PrivacyFilter, text: str | None = None) -> None:
        """`text` is an earlier version, to be read in place of the file."""
        self.on_disk = read_text(path) if text is None else text
        if self.on_disk.lstrip().startswith(GENERATED_MARK):
            self.on_disk = ""
        self._privacy = privacy
        self._unfiltered = self.on_disk.replace("\xa0", " ")  # After a no-break space, Markdown sees no bullet.
        self.text = privacy.text(self._unfiltered)
        match = FRONTMATTER.match(self.text)
        self.frontmatter = match[1] if match else None
        self.body = self.text[match.end() :] if match else self.text

    @cached_property
    def fields(self) -> dict[str, str]:
        """Flat or nested under `metadata`. Real files are often not valid YAML, so fall back on reading lines."""
        if self.frontmatter is None:
            return {}
        import yaml  # Only when a file has changed: `maintain` runs after every turn.

        try:
            loaded = yaml.load(self.frontmatter, yaml.BaseLoader)  # Builds only strings, lists and dicts.
        except (yaml.YAMLError, RecursionError):
            loaded = None
        pairs = re.findall(r"^\s*(\w+):[ \t]+(.+)$", self.frontmatter, re.MULTILINE)
        by_line = {key: value.strip() for key, value in pairs}
        if not isinstance(loaded, dict):
            return by_line
        fields = {}
        for key, value in (mapping(loaded.get("metadata")) | loaded).items():
            if isinstance(value, list):
                fields[key] = ", ".join(each for each in value if isinstance(each, str))
            elif isinstance(value, str):
                fields[key] = " ".join(value.split())
        # YAML takes the " #12" of "see PR #12" for a comment.
        return fields | {key: value for key, value in by_line.items() if " #" in value and value[0] not in "\"'"}

    def passages(self) -> list[Passage]:
        found = list(_passages(self._tokens, self.text.split("\n"), self._lines_on_disk()))
        if len(found) > _MAX_PASSAGES:
            raise InvalidInputError(f"has over {_MAX_PASSAGES:,} entries, too many to be read")
        return found

    def parts(self) -> list[Part]:
        lines = self.text.split("\n")
        numbers = self._lines_on_disk()
        parts = []
        end = 0
        for block in _blocks(self._tokens):
            if block.start >= end:  # Else it is nested in a bullet.
                end = block.end
                text = "\n".join(lines[block.start : end]).rstrip()
                parts.append(Part(block.shape, numbers[block.start], text, block.texts))
        return parts

    def imports(self) -> list[str]:
        """The paths written as `@path`, outside code and comments."""
        prose = "\n".join("".join(map(_prose, token.children or ())) for token in self._tokens)
        return [path.replace("\\ ", " ").partition("#")[0] for path in _IMPORT.findall(prose)]

    @cached_property
    def _tokens(self) -> list[Token]:
        return _parse(self.body, skipped_lines=self.text.count("\n") - self.body.count("\n"))

    def _lines_on_disk(self) -> list[int]:
        """For each line of `text`, its number in the file. A private span or a key takes its line breaks with it."""
        original = self._unfiltered.split("\n")
        filtered = self.text.split("\n")
        numbers = []
        place = 0
        for index, line in enumerate(filtered):
            lost = (len(original) - place) - (len(filtered) - index)
            if lost > 0 and line != original[place]:
                candidates = original[place : place + lost + 1]
                taken = self._lines_behind(line, candidates)
                if not taken and line.strip() and line in candidates:
                    place += candidates.index(line)
                numbers.append(place + 1)
                place += max(taken, 1)
            else:
                numbers.append(place + 1)
                place += 1
        return numbers

    def _lines_behind(self, line: str, original: list[str]) -> int:
        """How many of the first lines in `original` the filter turns into `line`; 0 if none do."""
        for count, last in enumerate(original, 1):
            may_end_here = count == 1 or _END_OF_HIDDEN.search(last)
            if may_end_here and self._privacy.text("\n".join(original[:count])) == line:
                return count
        return 0


def _parse(text: str, skipped_lines: int) -> list[Token]:
    from markdown_it import MarkdownIt

    # Unjoined, an escaped `\@` stays apart from the text around it.
    parser = MarkdownIt("commonmark").enable("table").disable("text_join")
    return parser.parse("\n" * skipped_lines + text)


def _blocks(tokens: Sequence[Token]) -> Iterator[_Block]:
    """What is nested in a bullet is part of it, so of that only headings, code and HTML are given."""
    inside: list[str] = []
    outer_start = 0
    lead_ins = [""]  # One more for each block quote that is open.
    for index, token in enumerate(tokens):
        start, end = token.map or (0, 0)
        if token.nesting < 0:
            inside.pop()
        elif not inside:
            outer_start = start
        shape = _SHAPES.get(token.type)
        if "list_item_open" in inside:
            if shape not in (Shape.HEADING, Shape.VERBATIM):
                shape = None
        elif token.type == "blockquote_open":
            lead_ins.append("")
        elif token.type == "blockquote_close":
            lead_ins.pop()
        elif shape == Shape.ROW and "thead_open" in inside:
            shape = Shape.TABLE_HEADER
        if shape:
            texts = [] if shape in (Shape.BULLET, Shape.VERBATIM) else _texts_within(tokens, index)
            if shape == Shape.HEADING:
                lead_ins[-1] = ""
            elif shape == Shape.PARAGRAPH:
                lead_ins[-1] = _as_lead_in(_paragraph_words(texts[0]))
            yield _Block(
                shape,
                start,
                end,
                texts,
                heading_level=int(token.tag[1]) if shape == Shape.HEADING else 0,
                lead_in=lead_ins[-1],
                is_nested=bool(inside),
                quote_depth=len(lead_ins) - 1,
                outer_start=outer_start,
            )
        if token.nesting > 0:
            inside.append(token.type)


def _texts_within(tokens: Sequence[Token], opening: int) -> list[str]:
    texts = []
    index = opening + 1
    while tokens[index].level > tokens[opening].level:
        if tokens[index].type == "inline":
            texts.append(tokens[index].content)
        index += 1
    return texts


def _folded(text: str) -> str:
    return " ".join(text.split())


def _paragraph_words(paragraph: str) -> str:
    return _ALERT.sub("", _folded(paragraph))


def _is_lead_in(paragraph: str) -> bool:
    return paragraph.rstrip("*").endswith(":")


def _as_lead_in(paragraph: str) -> str:
    return paragraph.replace("**", "").rstrip(":") if _is_lead_in(paragraph) else ""


def _unquoted_lines(lines: Lines, block: _Block) -> Lines:
    """Its lines, without the marks of the block quotes that it is in."""
    marks = rf"^(?:\s*>){{0,{block.quote_depth}}}"
    return [re.sub(marks, "", line) for line in lines[block.start : block.end]]


def _passages(tokens: Sequence[Token], lines: Lines, numbers: list[int]) -> Iterator[Passage]:
    """Each is under the heading and lead-in that give it meaning. Facts' ids are made from their quotes."""
    heading = ""
    columns: list[str] = []
    for block in _blocks(tokens):
        line = numbers[block.start]
        context = " › ".join(title for title in (heading, block.lead_in) if title)
        match block.shape:
            case Shape.HEADING:
                heading = block.texts[0] if block.heading_level > 1 else ""
            case Shape.BULLET:
                first, *rest = (each.strip() for each in _unquoted_lines(lines, block))
                words = " ".join([_BULLET.sub("", first), *(each for each in rest if each)])
                yield Passage(words, words, line, context)
            case Shape.PARAGRAPH:
                words = _paragraph_words(block.texts[0])
                if not _is_lead_in(words):
                    yield Passage(words, _folded(block.texts[0]), line, heading)
            case Shape.TABLE_HEADER:
                columns = [_folded(cell) for cell in block.texts]
            case Shape.ROW:
                words = _row_words(columns, [_folded(cell) for cell in block.texts])
                yield Passage(words, lines[block.start].strip(), line, context)


def _row_words(columns: list[str], cells: list[str]) -> str:
    """For example "`make dev` — Use: runs it; Port: 80". The first cell says what the row is about."""
    subject, *rest = cells
    labelled = [f"{name}: {cell}" if name else cell for name, cell in zip(columns[1:], rest, strict=True) if cell]
    return " — ".join(part for part in (subject, "; ".join(labelled)) if part)


def _prose(inline: Token) -> str:
    if inline.type == "text_special" and inline.content == "@":
        return inline.markup
    return inline.content if inline.type in ("text", "text_special") else " "


def sections_of(lines: Lines, *, with_empty: bool = False) -> list[Section]:
    """A heading inside a bullet or a block quote begins no section."""
    skipped = frontmatter_length(lines)
    tokens = _parse("".join(lines[skipped:]).replace("\xa0", " "), skipped)
    sections = [Section("", skipped, len(lines))]
    headings: dict[int, str] = {}
    table_lead_in = ""
    for block in _blocks(tokens):
        section = sections[-1]
        match block.shape:
            case Shape.HEADING if not block.is_nested:
                headings = {level: title for level, title in headings.items() if level < block.heading_level}
                headings[block.heading_level] = readable(block.texts[0])
                section.end = block.start
                sections.append(_section(headings, block.end, len(lines)))
            case Shape.VERBATIM:
                section.verbatim.update(range(block.start, block.end))
            case Shape.TABLE_HEADER:
                header = re.sub(r"[\s|>]+", " ", readable(lines[block.start])).strip()
                table_lead_in = f"{readable(block.lead_in)} | {header}"
                section.tables[block.start + 2] = table_lead_in
            case Shape.ROW:
                section.entries.append(_entry(lines, block, table_lead_in))
            case Shape.BULLET | Shape.PARAGRAPH:
                section.entries.append(_entry(lines, block, readable(block.lead_in)))
    return [section for section in sections if section.title or section.entries or with_empty]


def _section(headings: dict[int, str], start: int, end: int) -> Section:
    below_top = {level: title for level, title in headings.items() if level > 1}
    trail = "\n".join(f"{'#' * level} {title}" for level, title in below_top.items() if title)
    return Section(below_top.get(max(headings), ""), start, end, trail, headings.get(1, ""))


def _entry(lines: Lines, block: _Block, lead_in: str) -> FileEntry:
    own = _unquoted_lines(lines, block)
    while len(own) > 1 and not own[-1].strip():
        own.pop()
    text = readable("".join(own))
    if block.shape == Shape.BULLET:
        text = _BULLET.sub("", text)
    return FileEntry(block.start, block.start + len(own), _folded(text), block.shape, block.outer_start, lead_in)


def frontmatter_length(lines: Lines) -> int:
    """How many lines it takes, with any blank ones before it; 0 if there is none."""
    first = next((number for number, line in enumerate(lines) if line.strip()), None)
    if first is None or lines[first].strip() != "---":
        return 0
    return next((number + 1 for number in range(first + 2, len(lines)) if lines[number].rstrip() == "---"), 0)


def pointed_file(text: str, holder: str) -> str | None:
    """The file that an entry of the file `holder` points to, if it is a pointer."""
    pointer = _POINTER.match(text)
    if not pointer or "://" in pointer[1]:
        return None
    return os.path.normpath(os.path.join(os.path.dirname(holder), os.path.expanduser(unquote(pointer[1]))))


def readable(text: str) -> str:
    """Text from a draft, whose bytes may be of a legacy encoding."""
    return decode(text.encode(errors="surrogateescape"), "utf-8")


def line_ending(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]


def newline_of(lines: Lines) -> str:
    return next((line_ending(line) for line in lines if line_ending(line)), "\n")


def insert_lines(drafts: Drafts, path: str, place: int, new: Lines) -> None:
    lines = drafts.read(path) or []
    newline = newline_of(lines)
    start = place
    if place and not line_ending(lines[place - 1]):
        start -= 1
    ended = [line if line_ending(line) else line + newline for line in lines[start:place] + new]
    drafts.splice(path, start, place, ended)


def append_section(drafts: Drafts, path: str, trail: str, body: Lines) -> None:
    lines = drafts.read(path) or []
    gap = [newline_of(lines)] if lines and lines[-1].strip() else []
    insert_lines(drafts, path, len(lines), [*gap, *trail.split("\n"), *body])
    sections = sections_of(drafts.read(path) or [])
    if not sections or sections[-1].start <= len(lines):
        raise InvalidInputError(f"{os.path.basename(path)} ends inside a code block or a comment; close that first")


def as_markdown_text(text: str) -> str:
    """On one line, and unable to open a heading, comment, pointer or `@` import."""
    line = _folded(text).replace("<!--", "&lt;!--")
    line = _POSSIBLE_IMPORT.sub(r"\1\\@", line)
    return "\\" + line if _OPENS_BLOCK.match(line) else line
