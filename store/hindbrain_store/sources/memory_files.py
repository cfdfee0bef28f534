"""The entries in a memory folder (`MEMORY.md` and its topic files) and in instruction files."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from hindbrain_store.errors import InvalidInputError
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.text import decode, one_line

INDEX_FILE = "MEMORY.md"
MAX_FILE_BYTES = 4 * 1024 * 1024
_POINTER = re.compile(r"\[(?P<title>[^\]]*)\]\(<?(?P<file>[^)>]+\.md)>?\)\s*[-–—:]*\s*(?P<hint>.*)", re.DOTALL)
_FRONTMATTER = re.compile(r"\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)", re.DOTALL)
_MIN_CHARACTERS = 8
# A file that we wrote says so in a comment near its top, and is never read back as evidence.
_GENERATED = re.compile(r"<!--[^>]*\bhindbrain\b", re.IGNORECASE)


@dataclass(frozen=True)
class MemoryEntry:
    text: str
    quote: str
    file: str
    """Relative to the folder."""
    line: int
    heading: str = ""
    kind: str = ""
    topic: bool = False
    """It stands for a whole topic file, so a new text there is a new version of it."""


@dataclass(frozen=True)
class _Passage:
    text: str
    line: int
    heading: str


def markdown_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*.md") if path.is_file())


def read_folder(folder: Path, privacy: PrivacyFilter) -> list[MemoryEntry]:
    documents = {path.relative_to(folder).as_posix(): _read(path, privacy) for path in markdown_files(folder)}
    entries: list[MemoryEntry] = []
    pointers: dict[str, MemoryEntry] = {}
    for name, text in documents.items():
        if _FRONTMATTER.match(text) and name != INDEX_FILE:
            continue
        for passage in _passages(text):
            if pointer := _POINTER.fullmatch(passage.text):
                title = "" if pointer["title"].endswith(".md") else pointer["title"]
                said = ": ".join(filter(None, (title, pointer["hint"])))
                target = posixpath.normpath((Path(name).parent / unquote(pointer["file"])).as_posix())
                if target.startswith("clusters/") and target in documents:
                    continue  # It stands for a section, whose entries are read where they are.
                pointers[target] = MemoryEntry(said, passage.text, name, passage.line, passage.heading)
            elif len(passage.text) >= _MIN_CHARACTERS:
                entries.append(_entry(name, passage))
    for name, text in documents.items():
        if name != INDEX_FILE and (frontmatter := _FRONTMATTER.match(text)):
            entries.append(_topic(name, frontmatter[1], text[frontmatter.end() :].strip(), pointers.pop(name, None)))
    return [entry for entry in (*entries, *pointers.values()) if entry.text]


def instruction_files(root: Path, *, of_project: bool) -> list[Path]:
    """Those that the client loads from a project, or from its own folder."""
    own = root / ".claude" if of_project else root
    named = [root / "CLAUDE.md", root / "CLAUDE.local.md", own / "CLAUDE.md"] if of_project else [own / "CLAUDE.md"]
    return [path for path in named if path.is_file()] + markdown_files(own / "rules")


def read_instructions(root: Path, files: list[Path], privacy: PrivacyFilter) -> list[MemoryEntry]:
    entries = []
    for path in files:
        text = _read(path, privacy) if path.stat().st_size <= MAX_FILE_BYTES else ""
        if path.stem == "hindbrain" or _GENERATED.search(text[:1000]):
            continue
        if frontmatter := _FRONTMATTER.match(text):
            text = "\n" * frontmatter[0].count("\n") + text[frontmatter.end() :]
        entries += [
            _entry(path.relative_to(root).as_posix(), passage)
            for passage in _passages(text)
            if len(passage.text) >= _MIN_CHARACTERS and not re.match(r"@\S+$|This file provides guidance", passage.text)
        ]
    return entries


def _entry(name: str, passage: _Passage) -> MemoryEntry:
    said = f"{passage.heading}: {passage.text}" if passage.heading else passage.text
    return MemoryEntry(said, passage.text, name, passage.line, passage.heading)


def _read(path: Path, privacy: PrivacyFilter) -> str:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InvalidInputError(f"{path} is over {MAX_FILE_BYTES >> 20} MB, too large for a memory file")
    text = decode(path.read_bytes()).replace("\r\n", "\n").replace("\r", "\n")
    return privacy.text(text.replace("\xa0", " "))  # After a no-break space, Markdown sees no bullet.


def _topic(name: str, frontmatter: str, body: str, pointer: MemoryEntry | None) -> MemoryEntry:
    fields = _fields(frontmatter)
    said = fields.get("description") or (pointer and pointer.text) or one_line(body.partition("\n\n")[0], 300)
    heading = pointer.heading if pointer else ""
    return MemoryEntry(said or fields.get("name", ""), body or said, name, 1, heading, fields.get("type", ""), True)


def _fields(frontmatter: str) -> dict[str, str]:
    """Flat or nested under `metadata`. Real files are often not valid YAML, so fall back on reading lines."""
    import yaml  # Only when a memory file has changed: `maintain` runs after every turn.

    try:
        loaded = yaml.load(frontmatter, yaml.BaseLoader)  # Builds only strings, lists and dicts.
    except (yaml.YAMLError, RecursionError):
        loaded = None
    by_line = {key: value.strip() for key, value in re.findall(r"^\s*(\w+):[ \t]+(.+)$", frontmatter, re.MULTILINE)}
    if not isinstance(loaded, dict):
        return by_line
    nested = loaded.get("metadata")
    fields = {**(nested if isinstance(nested, dict) else {}), **loaded}
    # YAML takes the " #12" of "see PR #12" for a comment.
    commented = {key: value for key, value in by_line.items() if " #" in value and value[0] not in "\"'"}
    return {key: " ".join(value.split()) for key, value in fields.items() if isinstance(value, str)} | commented


def _passages(text: str) -> Iterator[_Passage]:
    """Each top-level bullet and paragraph, under the heading and lead-in that give it meaning."""
    from markdown_it import MarkdownIt

    tokens, lines = MarkdownIt("commonmark").enable("table").parse(text), text.split("\n")
    heading = lead_in = ""
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            heading, lead_in = "" if token.tag == "h1" else tokens[index + 1].content, ""
        elif token.map and token.type == "list_item_open" and token.level == 1:
            first, *rest = (line.strip() for line in lines[token.map[0] : token.map[1]])
            item = " ".join([re.sub(r"^(?:[-*+]|\d+[.)])\s*", "", first), *filter(None, rest)])
            yield _Passage(item, token.map[0] + 1, " › ".join(filter(None, (heading, lead_in))))
        elif token.map and token.type == "paragraph_open" and token.level == 0:
            paragraph = " ".join(tokens[index + 1].content.split())
            introduces = paragraph.rstrip("*").endswith(":")
            lead_in = paragraph.replace("**", "").rstrip(":") if introduces else ""
            if not introduces:
                yield _Passage(paragraph, token.map[0] + 1, heading)
