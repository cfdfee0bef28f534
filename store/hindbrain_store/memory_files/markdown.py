"""The entries and sections of a Markdown file, and where they lie."""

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
from hindbrain_store.base.text import decode
from hindbrain_store.ledger.drafts import Drafts, Lines
from hindbrain_store.privacy.filter import PrivacyFilter

if TYPE_CHECKING:
    from markdown_it.token import Token


FRONTMATTER = re.compile(r"\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)", re.DOTALL)
_MAX_PASSAGES = 10_000
_GENERATED = "<!-- hindbrain:generated -->"
_PASSAGES_BULLET = re.compile(r"^(?:[-*+]|\d+[.)])\s*")
_ALERT = re.compile(r"^\[![A-Za-z]+\]\s*")
_IMPORT = re.compile(r"(?<!\S)@((?:[^\s\\]|\\ )+)")
_END_OF_HIDDEN = re.compile(r"</|-----END")

_BULLET = re.compile(r"\s*(?:[-*+]|\d+[.)])\s*")
_POINTER = re.compile(r"\[[^\]]*\]\(<?([^)>#]+\.md)>?\)")


@dataclass(frozen=True)
class Passage:
    words: str
    quote: str
    """As the file has it, but on one line and without a bullet or `>`."""
    line: int
    heading: str


class Document:
    """A Markdown file without its private text and secrets. One that we generated is empty: it is no evidence."""

    def __init__(self, path: Path, privacy: PrivacyFilter) -> None:
        self.on_disk = read_text(path)
        if self.on_disk.lstrip().startswith(_GENERATED):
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
        nested = loaded.get("metadata")
        fields = {}
        for key, value in {**(nested if isinstance(nested, dict) else {}), **loaded}.items():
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

    def imports(self) -> list[str]:
        """The paths written as `@path`, outside code and comments."""
        prose = "\n".join("".join(map(_prose, token.children or ())) for token in self._tokens)
        return [path.replace("\\ ", " ").partition("#")[0] for path in _IMPORT.findall(prose)]

    @cached_property
    def _tokens(self) -> list[Token]:
        from markdown_it import MarkdownIt

        blank_frontmatter = "\n" * (self.text.count("\n") - self.body.count("\n"))
        # Unjoined, an escaped `\@` stays apart from the text around it.
        return MarkdownIt("commonmark").enable("table").disable("text_join").parse(blank_frontmatter + self.body)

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
                place += taken or 1
            else:
                numbers.append(place + 1)
                place += 1
        return numbers

    def _lines_behind(self, line: str, original: list[str]) -> int:
        """How many of the first lines in `original` the filter turns into `line`; 0 if none do."""
        for count, last in enumerate(original, 1):
            if (count == 1 or _END_OF_HIDDEN.search(last)) and self._privacy.text("\n".join(original[:count])) == line:
                return count
        return 0


def _passages(tokens: Sequence[Token], lines: list[str], numbers: list[int]) -> Iterator[Passage]:
    """Each is under the heading and lead-in that give it meaning. What is nested in a bullet is part of it."""
    heading = ""
    lead_ins = [""]  # One more for each block quote that is open.
    open_items = 0
    columns: list[str] = []
    for index, token in enumerate(tokens):
        start, end = token.map or (0, 0)
        context = " › ".join(filter(None, (heading, lead_ins[-1])))
        if token.type == "heading_open":
            heading = "" if token.tag == "h1" else tokens[index + 1].content
            lead_ins[-1] = ""
        elif token.type == "list_item_open":
            if not open_items:
                item = _item(lines[start:end], quotes=len(lead_ins) - 1)
                yield Passage(item, item, numbers[start], context)
            open_items += 1
        elif token.type == "list_item_close":
            open_items -= 1
        elif open_items:
            continue
        elif token.type == "blockquote_open":
            lead_ins.append("")
        elif token.type == "blockquote_close":
            lead_ins.pop()
        elif token.type == "paragraph_open":
            paragraph = " ".join(tokens[index + 1].content.split())
            words = _ALERT.sub("", paragraph)
            if words.rstrip("*").endswith(":"):
                lead_ins[-1] = words.replace("**", "").rstrip(":")
            else:
                lead_ins[-1] = ""
                yield Passage(words, paragraph, numbers[start], heading)
        elif token.type == "tr_open" and tokens[index - 1].type == "thead_open":
            columns = _cells(tokens, index)
        elif token.type == "tr_open":
            yield Passage(_row(columns, _cells(tokens, index)), lines[start].strip(), numbers[start], context)


def _prose(inline: Token) -> str:
    if inline.type == "text_special" and inline.content == "@":
        return inline.markup
    return inline.content if inline.type in ("text", "text_special") else " "


def _item(lines: list[str], quotes: int) -> str:
    first, *rest = (re.sub(rf"^(?:\s*>){{0,{quotes}}}", "", line).strip() for line in lines)
    return " ".join([_PASSAGES_BULLET.sub("", first), *filter(None, rest)])


def _cells(tokens: Sequence[Token], row: int) -> list[str]:
    cells = []
    while tokens[row].type != "tr_close":
        if tokens[row].type == "inline":
            cells.append(" ".join(tokens[row].content.split()))
        row += 1
    return cells


def _row(columns: list[str], cells: list[str]) -> str:
    """For example "`make dev` — Use: runs it; Port: 80". The first cell says what the row is about."""
    first, *rest = cells
    labelled = [f"{name}: {cell}" if name else cell for name, cell in zip(columns[1:], rest, strict=True) if cell]
    return " — ".join(filter(None, (first, "; ".join(labelled))))


class Shape(Enum):
    BULLET = auto()
    PARAGRAPH = auto()
    ROW = auto()


_FORMS = {"list_item_open": Shape.BULLET, "paragraph_open": Shape.PARAGRAPH, "tr_open": Shape.ROW}


class FileEntry(NamedTuple):
    start: int
    end: int
    text: str
    """On one line, without its bullet or the marks of a block quote."""
    form: Shape
    block: int
    """The first line of the list, table or block quote that it is part of; else its own."""
    lead_in: str
    """The paragraph, such as "In staging:", that introduces it or that it is. A row's includes its header."""


@dataclass
class Section:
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


def sections_of(lines: Lines, *, with_empty: bool = False) -> list[Section]:
    from markdown_it import MarkdownIt

    skipped = frontmatter_length(lines)
    text = "\n" * skipped + "".join(lines[skipped:])
    tokens = MarkdownIt("commonmark").enable("table").parse(text.replace("\xa0", " "))
    sections = [Section("", skipped, len(lines))]
    headings: dict[int, str] = {}
    inside: list[str] = []
    block = 0
    columns = ""
    lead_ins = [""]  # One more for each block quote that is open.
    for index, token in enumerate(tokens):
        start, end = token.map or (0, 0)
        if token.nesting < 0:
            inside.pop()
        elif not inside:
            block = start
        if token.type == "heading_open" and not inside:
            level = int(token.tag[1])
            headings = {depth: title for depth, title in headings.items() if depth < level}
            headings[level] = readable(tokens[index + 1].content)
            sections[-1].end = start
            sections.append(_section(headings, end, len(lines)))
            lead_ins = [""]
        elif token.type == "blockquote_open":
            lead_ins.append("")
        elif token.type == "blockquote_close":
            lead_ins.pop()
        elif token.type in ("fence", "code_block", "html_block"):
            sections[-1].verbatim.update(range(start, end))
        elif token.type == "table_open":
            header = re.sub(r"[\s|>]+", " ", readable(lines[start])).strip()
            columns = f"{lead_ins[-1]} | {header}"
            sections[-1].tables[start + 2] = columns
        elif token.type in _FORMS and not {"list_item_open", "thead_open"} & set(inside):
            entry = _entry(lines, token, inside.count("blockquote_open"), block)
            if entry.form == Shape.PARAGRAPH:
                lead_ins[-1] = _as_lead_in(entry.text)
            sections[-1].entries.append(entry._replace(lead_in=columns if entry.form == Shape.ROW else lead_ins[-1]))
        if token.nesting > 0:
            inside.append(token.type)
    return [section for section in sections if section.title or section.entries or with_empty]


def _section(headings: dict[int, str], start: int, end: int) -> Section:
    below_top = {level: title for level, title in headings.items() if level > 1}
    trail = "\n".join(f"{'#' * level} {title}" for level, title in below_top.items() if title)
    return Section(below_top.get(max(headings), ""), start, end, trail, headings.get(1, ""))


def _entry(lines: Lines, token: Token, quote_depth: int, block: int) -> FileEntry:
    start, end = token.map or (0, 0)
    bare = [re.sub(rf"^(?:\s*>){{0,{quote_depth}}}", "", line) for line in lines[start:end]]
    while bare[1:] and not bare[-1].strip():
        bare.pop()
    form = _FORMS[token.type]
    text = readable("".join(bare))
    bullet = _BULLET.match(text)
    if bullet and form == Shape.BULLET:
        text = text[bullet.end() :]
    return FileEntry(start, start + len(bare), " ".join(text.split()), form, block, "")


def _as_lead_in(paragraph: str) -> str:
    return paragraph.replace("**", "").rstrip(":") if paragraph.rstrip("*").endswith(":") else ""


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


def newline_of(lines: Lines | None) -> str:
    return next((line[len(line.rstrip("\r\n")) :] for line in lines or [] if line.endswith(("\n", "\r"))), "\n")


def insert_lines(drafts: Drafts, path: str, place: int, new: Lines) -> None:
    lines = drafts.read(path) or []
    newline = newline_of(lines)
    start = place
    if place and not _is_ended(lines[place - 1]):
        start -= 1
    drafts.splice(
        path, start, place, [line if _is_ended(line) else line + newline for line in lines[start:place] + new]
    )


def append_section(drafts: Drafts, path: str, trail: str, body: Lines) -> None:
    lines = drafts.read(path) or []
    gap = [newline_of(lines)] if lines and lines[-1].strip() else []
    insert_lines(drafts, path, len(lines), [*gap, *trail.split("\n"), *body])
    sections = sections_of(drafts.read(path) or [])
    if not sections or sections[-1].start <= len(lines):
        raise InvalidInputError(f"{os.path.basename(path)} ends inside a code block or a comment; close that first")


def as_markdown_text(text: str) -> str:
    """On one line, and unable to open a heading, comment, pointer or `@` import."""
    line = re.sub(r"(?<!\S)@(?=\S)", r"\\@", " ".join(text.split()).replace("<!--", r"\<!--"))
    return re.sub(r"^(?=[#>\[+=-]|\* |```|~~~)", r"\\", line)


def _is_ended(line: str) -> bool:
    return line.endswith(("\n", "\r"))
