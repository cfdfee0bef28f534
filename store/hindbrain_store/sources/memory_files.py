"""The entries in a memory folder (`MEMORY.md` and its topic files), and which of them the client loads."""

import os
import posixpath
import re
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote

from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.sources.client_settings import AT_START, NEVER, ON_DEMAND
from hindbrain_store.sources.passages import FRONTMATTER, Document, Passage
from hindbrain_store.sources.text_files import Unread
from hindbrain_store.text import one_line

INDEX_FILE = "MEMORY.md"
LOADED_LINES = 200
LOADED_CHARACTERS = 25_000
MIN_CHARACTERS = 8
_MAX_FOLDERS = 1000
_POINTER = re.compile(r"\[(?P<title>[^\]]*)\]\(<?(?P<file>[^)>]+\.md)>?\)\s*[-–—:]*\s*(?P<hint>.*)", re.DOTALL)
_COMMENT_LINES = re.compile(r"^ {0,3}<!--(?:(?!-->|<!--).)*+-->[ \t]*$", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True)
class MemoryEntry:
    text: str
    quote: str
    file: str
    """Relative to the folder, or absolute."""
    line: int
    heading: str = ""
    kind: str = ""
    topic: bool = False
    """It stands for a whole topic file, so a new text there is a new version of it."""
    loading: str = AT_START


def markdown_files(folder: Path, unread: Unread | None = None) -> list[Path]:
    """Through linked folders too, each once. A link back up to where `folder` itself lies is a loop."""
    unread = unread or Unread()
    top = Path(os.path.realpath(folder))
    seen = {top, *top.parents}
    waiting = [folder] if os.path.isdir(folder) else []
    found = []
    for count, current in enumerate(waiting, 1):
        if count > _MAX_FOLDERS:
            unread.note(folder, f"has over {_MAX_FOLDERS:,} folders, and the rest were not read")
            break
        with unread.guard(current):
            for path in sorted(current.iterdir(), key=lambda path: (os.path.islink(path), path)):
                if not os.path.isdir(path):
                    if path.suffix == ".md":
                        found.append(path)
                elif path.name not in (".git", "node_modules") and path.resolve() not in seen:
                    seen.add(path.resolve())
                    waiting.append(path)
    return sorted(found)


def read_folder(folder: Path, files: list[Path], privacy: PrivacyFilter, unread: Unread) -> list[MemoryEntry]:
    documents: dict[str, Document] = {}
    passages: dict[str, list[Passage]] = {}
    for path in files:
        name = path.relative_to(folder).as_posix()
        with unread.guard(path):
            document = Document(path, privacy)
            if document.frontmatter is None or name == INDEX_FILE:
                passages[name] = document.passages()
            documents[name] = document
    entries: list[MemoryEntry] = []
    pointers: dict[str, MemoryEntry] = {}
    for name, found in passages.items():
        for passage in found:
            if pointer := _POINTER.fullmatch(passage.quote):
                title = "" if pointer["title"].endswith(".md") else pointer["title"]
                said = ": ".join(filter(None, (title, pointer["hint"])))
                target = posixpath.normpath((Path(name).parent / unquote(pointer["file"])).as_posix())
                if target.startswith("clusters/") and target in documents:
                    continue  # It stands for a section, whose entries are read where they are.
                if not unread.covers(folder / target):  # What was known of that file stands for it.
                    pointers[target] = MemoryEntry(said, passage.quote, name, passage.line, passage.heading)
            elif len(passage.words) >= MIN_CHARACTERS:
                entries.append(entry_of(name, passage))
    for name, document in documents.items():
        if name not in passages:
            entries.append(_topic(name, document, pointers.pop(name, None)))
    return _with_loading([entry for entry in (*entries, *pointers.values()) if entry.text], documents)


def entry_of(file: str, passage: Passage) -> MemoryEntry:
    said = f"{passage.heading}: {passage.words}" if passage.heading else passage.words
    return MemoryEntry(said, passage.quote, file, passage.line, passage.heading)


def counted_lines(index: str) -> dict[int, str]:
    """The lines of an index that count towards the client's limits, by their numbers.

    Frontmatter, comments and the blank lines at either end do not.
    """
    dropped = [FRONTMATTER.match(index), *_COMMENT_LINES.finditer(index)]
    lines = dict(enumerate(index.rstrip().split("\n"), 1))
    for match in filter(None, dropped):
        first = index.count("\n", 0, match.start()) + 1
        for number in range(first, first + match[0].rstrip("\n").count("\n") + 1):
            lines.pop(number, None)
    start = next((number for number, line in lines.items() if line.strip()), 0)
    return {number: line for number, line in lines.items() if number >= start}


def client_length(line: str) -> int:
    """With its line break, in the UTF-16 units that the client counts as characters."""
    return len(line.encode("utf-16-le", "replace")) // 2 + 1


def listed_in(index: str, texts: dict[str, str]) -> set[str]:
    """The files among `texts` that `index` names, or that a file so named does, and so on."""
    listed: set[str] = set()
    waiting = [index]
    for text in waiting:
        unescaped = unquote(text)
        for name in texts.keys() - listed - {INDEX_FILE}:
            if _names(unescaped, posixpath.basename(name)):
                listed.add(name)
                waiting.append(texts[name])
    return listed


def _names(text: str, file: str) -> bool:
    if f"[[{file.removesuffix('.md')}]]" in text:
        return True
    return file in text and bool(re.search(rf"(?<![\w.-]){re.escape(file)}", text))


def _with_loading(entries: list[MemoryEntry], documents: dict[str, Document]) -> list[MemoryEntry]:
    loaded = _loaded_lines(documents[INDEX_FILE].on_disk) if INDEX_FILE in documents else {}
    listed = listed_in("\n".join(loaded.values()), {name: each.on_disk for name, each in documents.items()})

    def loading(entry: MemoryEntry) -> str:
        if entry.file == INDEX_FILE and entry.line in loaded:
            return AT_START
        return ON_DEMAND if entry.file in listed else NEVER

    return [replace(entry, loading=loading(entry)) for entry in entries]


def _loaded_lines(index: str) -> dict[int, str]:
    loaded: dict[int, str] = {}
    size = -1  # The last line needs no line break.
    for number, line in counted_lines(index).items():
        size += client_length(line)
        if len(loaded) == LOADED_LINES or size > LOADED_CHARACTERS:
            break
        loaded[number] = line
    return loaded


def _topic(name: str, document: Document, pointer: MemoryEntry | None) -> MemoryEntry:
    fields = document.fields
    body = document.body.strip()
    said = fields.get("description") or (pointer and pointer.text) or one_line(body.partition("\n\n")[0], 300)
    heading = pointer.heading if pointer else ""
    return MemoryEntry(said or fields.get("name", ""), body or said, name, 1, heading, fields.get("type", ""), True)
