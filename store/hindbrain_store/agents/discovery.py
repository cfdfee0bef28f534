"""Finding what there is to import, without changing anything."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from hindbrain_store.agents import known
from hindbrain_store.agents.batches import head_of, origin_of
from hindbrain_store.agents.claude_settings import INDEX_FILE
from hindbrain_store.agents.json_lines import open_lines
from hindbrain_store.agents.table import AGENTS, Agent, DatabaseReader, DocumentReader, agent_of_path, subagent_files
from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.exclusions import is_excluded
from hindbrain_store.base.paths import absolute
from hindbrain_store.base.projects import UNLINKED, project_of
from hindbrain_store.base.settings import Settings
from hindbrain_store.database.store import Store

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
    return [folder for agent in AGENTS for folder in _history_folders(agent, agent.home())]


def _history_folders(agent: Agent, home: Path) -> list[Path]:
    return [home / name for name in agent.history_folders if (home / name).exists()]


def discover(paths: Iterable[str | os.PathLike[str]]) -> Found:
    found = Found()
    for given in paths:
        path = Path(absolute(given))
        if path.is_dir():
            for top in _folders_to_walk(path):
                _walk(top, found)
        elif not path.is_file():
            raise InvalidInputError(f"{path} is not a file" if path.exists() else f"{path} does not exist")
        elif path.suffix.lower() == ".md" and _is_memory_folder(path.parent, os.listdir(path.parent)):
            found.memory_folders.append(path.parent)
        else:
            found.files += [*_parent_files(path), path]
    return Found(in_reading_order(found.files), list(dict.fromkeys(found.memory_folders)))


def changed_files(store: Store) -> list[Path]:
    """The known session files that have changed since they were read, and their new subagents."""
    stamps = known.stamps(store, known.TRANSCRIPT)
    subagents = [file for path in stamps for file in subagent_files(path)]
    changed = [Path(path) for path in [*stamps, *subagents] if known.stamp_of(path) not in (None, stamps.get(path))]
    return in_reading_order(changed)


def in_reading_order(files: Iterable[Path]) -> list[Path]:
    """Sessions before subagents, which need to know the private turns; and oldest first, so originals precede forks."""
    wanted = [path for path in dict.fromkeys(files) if not any(agent.is_ignored_file(path) for agent in AGENTS)]
    return sorted(wanted, key=_place_in_order)


def _place_in_order(path: Path) -> tuple[bool, bool, int, str]:
    # Other tools' databases come last: they have less of a session than its transcript.
    is_other_tool = agent_of_path(path) is None
    age = 0 if _likely_agent(path).names_sort_by_time else status_of(path).st_mtime_ns
    return is_other_tool, _is_subagent_file(path), age, path.name


def _likely_agent(path: Path) -> Agent:
    """A person may name a copy of a transcript that has another suffix."""
    return agent_of_path(path) or AGENTS[0]


def _is_subagent_file(path: Path) -> bool:
    return _likely_agent(path).is_subagent_file(path)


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
        sizes = {file: status_of(file).st_size for file in found.files}
        files = [file for file in found.files if sizes[file]]
        if not files and not found.memory_folders:
            continue
        path = _latest_project_in(files) or UNLINKED + source.name[:40]
        if is_excluded(settings.exclude_projects, path):
            continue
        project = projects.setdefault(path, FoundProject(path))
        project.sessions += len([file for file in files if not _is_subagent_file(file)])
        project.size += sum(sizes.values())
        project.sources.append(source)
    return sorted(projects.values(), key=lambda project: -project.size)


def _default_sources() -> Iterator[Path]:
    """Each holds one project's sessions: a folder, or a single file of an agent that files them otherwise."""
    for agent in AGENTS:
        for top in _history_folders(agent, agent.home()):
            if top.is_file():
                yield top
            elif agent.has_folder_per_project:
                yield from (top / name for name in _to_enter(top, top, os.listdir(top), set()))
            else:
                yield from sorted(path for path in top.rglob("*") if agent.is_session_file(path))


def _latest_project_in(files: list[Path]) -> str | None:
    for file in reversed(files):
        project = project_named_in(file)
        if project:
            return project
    return None


def project_named_in(path: Path) -> str | None:
    agent = _likely_agent(path)
    if agent.is_subagent_file(path) or isinstance(agent.reader, DatabaseReader):
        return None
    with suppress(OSError, InvalidInputError), open_lines(path) as lines:
        if isinstance(agent.reader, DocumentReader):
            folder = agent.reader.folder_of(path)
            return project_of(folder) if folder else None
        head = head_of(path, lines)
        if head and head.folder:
            return origin_of(head, path).project
    return None


def _folders_to_walk(folder: Path) -> list[Path]:
    """Of an agent's home, only its history."""
    owners = [agent for agent in AGENTS if agent.usual_home_name == folder.name]
    history = [inner for agent in owners for inner in _history_folders(agent, folder)]
    return history or [folder]


def _walk(top: Path, found: Found) -> None:
    if top.is_file():
        found.files.append(top)
    entered: set[str] = set()
    for name, folders, files in os.walk(top, followlinks=True):
        folder = Path(name)
        folders[:] = _to_enter(top, folder, folders, entered)
        if _is_memory_folder(folder, files):
            found.memory_folders.append(folder)
        paths = [folder / file for file in files]
        found.files += [path for path in paths if _is_importable(path)]


def _is_importable(path: Path) -> bool:
    """An export is JSON Lines, so it is found as Claude Code's transcripts are."""
    return path.name in _PEER_FILES or any(agent.is_session_file(path) for agent in AGENTS)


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


def _parent_files(path: Path) -> list[Path]:
    """A subagent's file cannot be judged alone: only its session's says whether the turn was private."""
    return [parent for agent in AGENTS for parent in agent.parent_files(path) if os.path.isfile(parent)]
