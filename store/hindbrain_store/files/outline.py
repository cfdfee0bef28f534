"""Where the entries and sections of a Markdown file lie, by line."""

import os
import re
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from hindbrain_store.files.drafts import Lines
from hindbrain_store.text import decode

if TYPE_CHECKING:
    from markdown_it.token import Token

_BULLET = re.compile(r"\s*(?:[-*+]|\d+[.)])\s*")
_POINTER = re.compile(r"\[[^\]]*\]\(<?([^)>#]+\.md)>?\)")


class Form(Enum):
    BULLET = auto()
    PARAGRAPH = auto()
    ROW = auto()


_FORMS = {"list_item_open": Form.BULLET, "paragraph_open": Form.PARAGRAPH, "tr_open": Form.ROW}


class Entry(NamedTuple):
    start: int
    end: int
    text: str
    """On one line, without its bullet or the marks of a block quote."""
    form: Form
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
    entries: list[Entry] = field(default_factory=list)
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
            if entry.form == Form.PARAGRAPH:
                lead_ins[-1] = _as_lead_in(entry.text)
            sections[-1].entries.append(entry._replace(lead_in=columns if entry.form == Form.ROW else lead_ins[-1]))
        if token.nesting > 0:
            inside.append(token.type)
    return [section for section in sections if section.title or section.entries or with_empty]


def _section(headings: dict[int, str], start: int, end: int) -> Section:
    below_top = {level: title for level, title in headings.items() if level > 1}
    trail = "\n".join(f"{'#' * level} {title}" for level, title in below_top.items() if title)
    return Section(below_top.get(max(headings), ""), start, end, trail, headings.get(1, ""))


def _entry(lines: Lines, token: "Token", quote_depth: int, block: int) -> Entry:
    start, end = token.map or (0, 0)
    bare = [re.sub(rf"^(?:\s*>){{0,{quote_depth}}}", "", line) for line in lines[start:end]]
    while bare[1:] and not bare[-1].strip():
        bare.pop()
    form = _FORMS[token.type]
    text = readable("".join(bare))
    bullet = _BULLET.match(text)
    if bullet and form == Form.BULLET:
        text = text[bullet.end() :]
    return Entry(start, start + len(bare), " ".join(text.split()), form, block, "")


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
