"""Where the entries and sections of a Markdown file lie, by line."""

import os
import re
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote

from hindbrain_store.files.drafts import Lines
from hindbrain_store.text import decode

_BULLET = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+")
_POINTER = re.compile(r"\[[^\]]*\]\(<?([^)>#]+\.md)>?\)")


class Entry(NamedTuple):
    start: int
    end: int
    text: str
    """On one line, without its bullet."""


@dataclass
class Section:
    title: str
    """Empty for what stands under no heading but the file's title."""
    start: int
    """Its first line after the heading."""
    end: int
    trail: str = ""
    """Its heading and those above it, as Markdown. Two sections may have one title, and seldom one trail."""
    entries: list[Entry] = field(default_factory=list)


def sections_of(lines: Lines) -> list[Section]:
    from markdown_it import MarkdownIt

    tokens = MarkdownIt("commonmark").enable("table").parse("".join(lines).replace("\xa0", " "))
    sections, above = [Section("", 0, len(lines))], dict[int, str]()
    for index, token in enumerate(tokens):
        start, end = token.map or (0, 0)
        if token.type == "heading_open" and token.level == 0:
            sections[-1].end = start
            level, title = int(token.tag[1]), "" if token.tag == "h1" else readable(tokens[index + 1].content)
            above = {depth: heading for depth, heading in above.items() if depth < level}
            above |= {level: f"{'#' * level} {title}"} if title else {}
            sections.append(Section(title, end, len(lines), "\n".join(above.values())))
        elif (token.type, token.level) in (("list_item_open", 1), ("paragraph_open", 0)):
            while end > start + 1 and not lines[end - 1].strip():
                end -= 1
            text = "".join(lines[start:end])
            bullet = _BULLET.match(text) if token.level else None
            sections[-1].entries.append(
                Entry(start, end, " ".join(readable(text[bullet.end() if bullet else 0 :]).split()))
            )
    return [section for section in sections if section.title or section.entries]


def entries_of(lines: Lines) -> list[Entry]:
    return [entry for section in sections_of(lines) for entry in section.entries]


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
