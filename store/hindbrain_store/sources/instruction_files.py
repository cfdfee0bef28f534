"""The instruction files that the client loads (CLAUDE.md, AGENTS.md and rules), with what they import."""

import os
import re
from dataclasses import replace
from pathlib import Path

from hindbrain_store.places import client_folder
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.projects import is_excluded
from hindbrain_store.settings import Settings
from hindbrain_store.sources.client_settings import AT_START, NEVER, ON_DEMAND
from hindbrain_store.sources.memory_files import MIN_CHARACTERS, MemoryEntry, entry_of, markdown_files
from hindbrain_store.sources.passages import Document
from hindbrain_store.sources.text_files import Unread

_LOCAL = "CLAUDE.local.md"
_AGENTS = ("AGENTS.md", ".claude/AGENTS.md")
_MAX_HOPS = 4
_MAX_IMPORTS = 200
_MARKDOWN = (".md", ".markdown", ".mdx", ".mdc")
_PLAIN_TEXT = ("", ".txt", ".rst")
_NO_INSTRUCTION = re.compile(r"(?:@(?:\\ |\S)++\s*)+$|This file provides guidance")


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
        has_claude_file = has_claude_file or bool(named)
        if all(path.name == _LOCAL for path in named):
            fallbacks += _present(folder, *_AGENTS)
    # One CLAUDE.md or CLAUDE.local.md, at any height, keeps the client from every AGENTS.md.
    return files | dict.fromkeys(fallbacks, NEVER if has_claude_file else AT_START)


def _present(folder: Path, *names: str) -> list[Path]:
    return [folder / name for name in names if os.path.lexists(folder / name) and not os.path.isdir(folder / name)]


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
        self.entries += [
            replace(entry_of(str(path), passage), loading=loading)
            for passage in document.passages()
            if len(passage.words) >= MIN_CHARACTERS and not _NO_INSTRUCTION.match(passage.words)
        ]
        folder = os.path.dirname(os.path.realpath(path) if path.is_symlink() else path)
        targets = (self._target(folder, written) for written in document.imports())
        self.imports[str(path)] = list(dict.fromkeys(filter(None, targets)))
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
