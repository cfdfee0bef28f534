"""Finding what there is to import, without changing anything."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from hindbrain_store.agents.claude_layout import is_compaction_agent, is_subagent_file
from hindbrain_store.agents.claude_settings import INDEX_FILE
from hindbrain_store.agents.codex import is_rollout
from hindbrain_store.agents.gemini import folder_of_chat, is_chat_file
from hindbrain_store.agents.json_lines import JsonLines
from hindbrain_store.agents.transcripts import head_of, origin_of
from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.exclusions import is_excluded
from hindbrain_store.base.paths import absolute, client_folder
from hindbrain_store.base.projects import UNLINKED, project_of
from hindbrain_store.base.settings import Settings

_HISTORY_FOLDERS = {".claude": ("projects",), ".codex": ("sessions", "archived_sessions"), ".gemini": ("tmp",)}
_SKIPPED_FOLDERS = {"tool-results", "node_modules", ".git"}
_PEER_FILES = ("claude-recall.db", "claude-mem.db", "memory.sqlite3")


@dataclass
class Found:
    files: list[Path] = field(default_factory=list)
    memory_folders: list[Path] = field(default_factory=list)


@dataclass
class FoundProject:
    path: str
    sessions: int = 0
    size: int = 0
    sources: list[Path] = field(default_factory=list)


def default_folders() -> list[Path]:
    codex = Path(absolute(os.environ.get("CODEX_HOME") or "~/.codex"))
    gemini = Path(absolute(os.environ.get("GEMINI_CLI_HOME") or "~"), ".gemini")
    folders = Path(client_folder(), "projects"), codex / "sessions", codex / "archived_sessions", gemini / "tmp"
    return [folder for folder in folders if folder.is_dir()]


def discover(paths: Iterable[str | os.PathLike[str]]) -> Found:
    found = Found()
    for path in (Path(absolute(path)) for path in paths):
        if path.is_dir():
            inner = [path / name for name in _HISTORY_FOLDERS.get(path.name, ()) if (path / name).is_dir()]
            for top in inner or [path]:
                _walk(top, found)
        elif not path.is_file():
            raise InvalidInputError(f"{path} is not a file" if path.exists() else f"{path} does not exist")
        elif path.suffix.lower() == ".md" and _is_memory_folder(path.parent, os.listdir(path.parent)):
            found.memory_folders.append(path.parent)
        else:
            found.files += [*_parent_session(path), path]
    return Found(in_reading_order(found.files), list(dict.fromkeys(found.memory_folders)))


def in_reading_order(files: Iterable[Path]) -> list[Path]:
    """Sessions before subagents, which need to know the private turns; and oldest first, so originals precede forks."""
    wanted = [path for path in dict.fromkeys(files) if not is_compaction_agent(path)]
    return sorted(wanted, key=_place_in_order)


def _place_in_order(path: Path) -> tuple[bool, bool, int, str]:
    # A rollout's name has its starting time. Other tools come last: they have less of a session than its transcript.
    age = 0 if is_rollout(path) else status_of(path).st_mtime_ns
    return path.suffix not in (".json", ".jsonl"), is_subagent_file(path), age, path.name


def status_of(path: Path) -> os.stat_result:
    """Zeros if the file has gone: the client deletes old transcripts at any time."""
    try:
        return path.stat()
    except OSError:
        return os.stat_result((0,) * 10, {"st_mtime_ns": 0})


def client_projects(settings: Settings) -> list[FoundProject]:
    """The projects in the clients' folders, largest first, from the first lines of their transcripts."""
    if settings.stopped:
        return []
    projects: dict[str, FoundProject] = {}
    for source in _default_sources():
        found = discover([source]) if source.is_dir() else Found([source])
        sizes = {path: size for path in found.files if (size := status_of(path).st_size)}
        path = next(filter(None, map(project_named_in, reversed(sizes))), UNLINKED + source.name[:40])
        if (sizes or found.memory_folders) and not is_excluded(settings.exclude_projects, path):
            project = projects.setdefault(path, FoundProject(path))
            project.sessions += sum(not is_subagent_file(file) for file in sizes)
            project.size += sum(sizes.values())
            project.sources.append(source)
    return sorted(projects.values(), key=lambda project: -project.size)


def _default_sources() -> Iterator[Path]:
    """Each holds one project's sessions. Codex files them by date, so there it is a single file."""
    for top in default_folders():
        if "sessions" in top.name:
            yield from sorted(top.rglob("rollout-*.jsonl"))
        else:
            yield from (top / name for name in _to_enter(top, top, os.listdir(top), set()))


def project_named_in(path: Path) -> str | None:
    with suppress(OSError), path.open("rb") as file:
        if path.suffix == ".json":
            folder = folder_of_chat(path, [])
            return project_of(folder) if folder else None
        if not is_subagent_file(path) and (head := head_of(path, JsonLines(file))) and head.folder:
            return origin_of(head, path).project
    return None


def _walk(top: Path, found: Found) -> None:
    entered: set[str] = set()
    for name, folders, files in os.walk(top, followlinks=True):
        folder = Path(name)
        folders[:] = _to_enter(top, folder, folders, entered)
        if _is_memory_folder(folder, files):
            found.memory_folders.append(folder)
        found.files += [
            folder / file
            for file in files
            if file.lower().endswith(".jsonl") or is_chat_file(folder, file) or file in _PEER_FILES
        ]


def _to_enter(top: Path, folder: Path, names: list[str], entered: set[str]) -> list[str]:
    """Each folder once, by its own name rather than a link's, and never by a link that leads back up."""
    links = {name for name in names if os.path.islink(folder / name)}
    follows_links = folder == top or "projects" in folder.parts
    wanted = []
    for name in sorted(set(names) - _SKIPPED_FOLDERS, key=lambda name: (name in links, name)):
        real = os.path.realpath(folder / name)
        if name in links:
            leads_up = any(Path(os.path.realpath(above)).is_relative_to(real) for above in (folder, *folder.parents))
            if leads_up or not follows_links:
                continue
        # Projects may share one memory folder.
        if os.path.isdir(real) and (real not in entered or name == "memory"):
            entered.add(real)
            wanted.append(name)
    return sorted(wanted)


def _is_memory_folder(folder: Path, files: list[str]) -> bool:
    return INDEX_FILE in files or (folder.name == "memory" and folder.parent.parent.name == "projects")


def _parent_session(path: Path) -> list[Path]:
    """A subagent's file cannot be judged alone: only its session's says whether the turn was private."""
    sessions = [part.parent.parent / f"{part.parent.name}.jsonl" for part in path.parents if part.name == "subagents"]
    if (is_subagent_file(path) or is_rollout(path)) and not sessions:
        with suppress(OSError), path.open("rb") as file:
            head = head_of(path, JsonLines(file))
            if head and head.subagent:
                name = f"{os.path.basename(head.session_id)}.jsonl"
                by_date = [top.glob("*/*/*/rollout-*") for top in path.parents[3:4] if top.name == "sessions"]
                sessions = [path.parent / name, *(other for other in chain(*by_date) if other.name.endswith(name))]
    return [session for session in sessions if os.path.isfile(session)]
