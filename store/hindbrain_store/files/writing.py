"""Adding lines and words to a Markdown file, without changing what is there."""

import os
import re

from hindbrain_store.errors import InvalidInputError
from hindbrain_store.files.drafts import Drafts, Lines
from hindbrain_store.files.outline import newline_of, sections_of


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
