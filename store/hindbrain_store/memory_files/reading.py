"""Reading the entries of memory folders and instruction files, and when the client loads each."""

import os
import posixpath
import re
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote

from hindbrain_store.agents.claude_settings import AT_START, INDEX_FILE, NEVER, ON_DEMAND
from hindbrain_store.agents.known import Unread
from hindbrain_store.base.exclusions import is_excluded
from hindbrain_store.base.paths import client_folder
from hindbrain_store.base.settings import Settings
from hindbrain_store.base.text import one_line
from hindbrain_store.memory_files.markdown import FRONTMATTER, Document, Passage
from hindbrain_store.privacy.filter import PrivacyFilter

LOADED_LINES = 200
LOADED_CHARACTERS = 25_000
MIN_CHARACTERS = 8
_MAX_FOLDERS = 1000
_POINTER = re.compile(r"\[(?P<title>[^\]]*)\]\(<?(?P<file>[^)>]+\.md)>?\)\s*[-–—:]*\s*(?P<hint>.*)", re.DOTALL)
_COMMENT_LINES = re.compile(r"^ {0,3}<!--(?:(?!-->|<!--).)*+-->[ \t]*$", re.DOTALL | re.MULTILINE)

_LOCAL = "CLAUDE.local.md"
_AGENTS = ("AGENTS.md", ".claude/AGENTS.md")
_MAX_HOPS = 4
_MAX_IMPORTS = 200
_MARKDOWN = (".md", ".markdown", ".mdx", ".mdc")
_PLAIN_TEXT = ("", ".txt", ".rst")
_NO_INSTRUCTION = re.compile(r"(?:@(?:\\ |\S)++\s*)+$|This file provides guidance")


@dataclass(frozen=True)
class MemoryEntry:
    """What is to be one fact: a passage, or a whole topic file."""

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
            pointer = _POINTER.fullmatch(passage.quote)
            if pointer:
                title = "" if pointer["title"].endswith(".md") else pointer["title"]
                said = ": ".join(part for part in (title, pointer["hint"]) if part)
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
    dropped = list(_COMMENT_LINES.finditer(index))
    frontmatter = FRONTMATTER.match(index)
    if frontmatter:
        dropped.append(frontmatter)
    lines = dict(enumerate(index.rstrip().split("\n"), 1))
    for match in dropped:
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
    said = fields.get("description", "")
    if pointer and not said:
        said = pointer.text
    if not said:
        said = one_line(body.partition("\n\n")[0], 300)
    return MemoryEntry(
        text=said or fields.get("name", ""),
        quote=body or said,
        file=name,
        line=1,
        heading=pointer.heading if pointer else "",
        kind=fields.get("type", ""),
        topic=True,
    )


def user_instructions(unread: Unread) -> dict[Path, str]:
    """Those in the client's own folder, each with when the client loads it."""
    own = Path(client_folder())
    return dict.fromkeys([*_present(own, "CLAUDE.md"), *markdown_files(own / "rules", unread)], AT_START)


def project_instructions(root: Path, unread: Unread) -> dict[Path, str]:
    """Those of a project and of the folders above it, each with when the client loads it."""
    own = Path(os.path.realpath(client_folder()))
    files: dict[Path, str] = {}
    fallbacks: list[Path] = []
    has_claude_file = False
    for folder in (root, *root.parents):
        named = _present(folder, "CLAUDE.md", _LOCAL, ".claude/CLAUDE.md")
        # The user's own files are read once, for all projects.
        if Path(os.path.realpath(folder / ".claude")) == own:
            named = [path for path in named if path.parent == folder]
            rules = []
        else:
            rules = markdown_files(folder / ".claude/rules", unread)
        if Path(os.path.realpath(folder)) == own:
            continue
        files.update(dict.fromkeys([*named, *rules], AT_START))
        if named:
            has_claude_file = True
        if all(path.name == _LOCAL for path in named):
            fallbacks += _present(folder, *_AGENTS)
    # One CLAUDE.md or CLAUDE.local.md, at any height, keeps the client from every AGENTS.md.
    return files | dict.fromkeys(fallbacks, NEVER if has_claude_file else AT_START)


def _present(folder: Path, *names: str) -> list[Path]:
    return [folder / name for name in names if os.path.lexists(folder / name) and not os.path.isdir(folder / name)]


def instructions_in(document: Document, file: str) -> list[MemoryEntry]:
    return [
        entry_of(file, passage)
        for passage in document.passages()
        if len(passage.words) >= MIN_CHARACTERS and not _NO_INSTRUCTION.match(passage.words)
    ]


class InstructionReader:
    """Reads each file once, however many links and imports lead to it."""

    def __init__(self, root: Path, settings: Settings, unread: Unread) -> None:
        self._root = Path(os.path.realpath(root))
        self._excluded = settings.exclude_projects
        self._privacy = PrivacyFilter(settings)
        self._unread = unread
        self._read: set[str] = set()
        self._imported = 0
        self.entries: list[MemoryEntry] = []
        self.imports: dict[str, list[str]] = {}
        """For each file, those that it imports; for one that is missing, the folder where it would appear."""

    def read(self, files: dict[Path, str], earlier_imports: dict[str, list[str]]) -> None:
        """A file that cannot be read is taken to import what it did before."""
        for wanted in (AT_START, NEVER):  # So that a file which the client loads by any route counts as loaded.
            waiting = [(path, loading, 0) for path, loading in files.items() if loading == wanted]
            for path, loading, hops in waiting:
                real = os.path.realpath(path)
                if real in self._read or is_excluded(self._excluded, os.path.dirname(real)):
                    continue
                if hops and not self._has_room(path):
                    continue
                self._read.add(real)
                self.imports[str(path)] = earlier_imports.get(str(path), [])
                with self._unread.guard(path):
                    loading = self._take(path, loading, imported=hops > 0)
                if hops < _MAX_HOPS:
                    targets = filter(os.path.isfile, self.imports[str(path)])
                    waiting += [(Path(target), loading, hops + 1) for target in targets]

    def _has_room(self, imported: Path) -> bool:
        self._imported += 1
        if self._imported > _MAX_IMPORTS:
            self._unread.note(imported, f"is past the {_MAX_IMPORTS} imports that are read")
        return self._imported <= _MAX_IMPORTS

    def _take(self, path: Path, loading: str, *, imported: bool) -> str:
        """Returns when the client loads the file, now that its frontmatter is known."""
        document = Document(path, self._privacy)
        scopes = set(document.fields.get("paths", "").replace(",", " ").split())
        if scopes - {"**"} and "rules" in path.parts and not imported:
            loading = ON_DEMAND
        self.entries += [replace(entry, loading=loading) for entry in instructions_in(document, str(path))]
        folder = os.path.dirname(os.path.realpath(path) if path.is_symlink() else path)
        targets = (self._target(folder, written) for written in document.imports())
        self.imports[str(path)] = list(dict.fromkeys(target for target in targets if target))
        return loading

    def _target(self, folder: str, written: str) -> str | None:
        if written.startswith("~/"):
            written = os.path.expanduser(written)
        path = os.path.normpath(os.path.join(folder, written))
        if not os.path.isfile(path):
            path = path.rstrip(".,;:!?)")
        if not os.path.isfile(path):
            return next((str(above) for above in Path(path).parents if os.path.isdir(above)), None)
        # Code and data hold no instructions, and a cloned repository must not have us read `@~/.ssh/id_rsa`.
        real = Path(os.path.realpath(path))
        is_own_text = real.is_relative_to(self._root) and not real.name.startswith(".")
        suffix = real.suffix.lower()
        return path if suffix in _MARKDOWN or (is_own_text and suffix in _PLAIN_TEXT) else None
