"""A Markdown file as passages: bullets, paragraphs and table rows, each with its place in the file."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from hindbrain_store.errors import InvalidInputError
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.sources.text_files import read_text

if TYPE_CHECKING:
    from markdown_it.token import Token

FRONTMATTER = re.compile(r"\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)", re.DOTALL)
_MAX_PASSAGES = 10_000
_GENERATED = "<!-- hindbrain:generated -->"
_BULLET = re.compile(r"^(?:[-*+]|\d+[.)])\s*")
_ALERT = re.compile(r"^\[![A-Za-z]+\]\s*")
_IMPORT = re.compile(r"(?<!\S)@((?:[^\s\\]|\\ )+)")
_END_OF_HIDDEN = re.compile(r"</|-----END")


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
    return " ".join([_BULLET.sub("", first), *filter(None, rest)])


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
