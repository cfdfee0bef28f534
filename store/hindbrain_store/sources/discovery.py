"""Finding what there is to import, without changing anything."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from hindbrain_store.errors import InvalidInputError
from hindbrain_store.places import absolute, client_folder
from hindbrain_store.projects import UNLINKED, is_excluded
from hindbrain_store.settings import Settings
from hindbrain_store.sources.claude_layout import is_compaction_agent, is_subagent_file, read_head
from hindbrain_store.sources.json_lines import JsonLines
from hindbrain_store.sources.memory_files import INDEX_FILE
from hindbrain_store.sources.transcripts import origin_of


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
    return [folder for folder in [Path(client_folder(), "projects")] if folder.is_dir()]


def discover(paths: Iterable[str | os.PathLike[str]]) -> Found:
    found = Found()
    for path in (Path(absolute(path)) for path in paths):
        if path.is_dir():
            _walk(path / "projects" if (path / "projects").is_dir() and path.name == ".claude" else path, found)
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
    return sorted(wanted, key=lambda path: (is_subagent_file(path), status_of(path).st_mtime_ns, path))


def status_of(path: Path) -> os.stat_result:
    """Zeros if the file has gone: the client deletes old transcripts at any time."""
    try:
        return path.stat()
    except OSError:
        return os.stat_result((0,) * 10, {"st_mtime_ns": 0})


def client_projects(settings: Settings) -> list[FoundProject]:
    """The projects in the client's folder, largest first, from the first lines of each folder's newest transcript."""
    projects: dict[str, FoundProject] = {}
    for folder in sorted(child for top in default_folders() for child in top.iterdir() if child.is_dir()):
        found = discover([folder])
        sizes = {path: size for path in found.files if (size := status_of(path).st_size)}
        path = next(filter(None, map(_project_named_in, reversed(sizes))), UNLINKED + folder.name)
        if (sizes or found.memory_folders) and not is_excluded(settings.exclude_projects, path):
            project = projects.setdefault(path, FoundProject(path))
            project.sessions += sum(not is_subagent_file(file) for file in sizes)
            project.size += sum(sizes.values())
            project.sources.append(folder)
    return sorted(projects.values(), key=lambda project: -project.size)


def _project_named_in(path: Path) -> str | None:
    with suppress(OSError), path.open("rb") as file:
        if not is_subagent_file(path) and (head := read_head(path, JsonLines(file))) and head.folder:
            return origin_of(head, path).project
    return None


def _walk(top: Path, found: Found) -> None:
    for name, folders, files in os.walk(top):
        folder = Path(name)
        folders[:] = sorted(set(folders) - {"tool-results", "node_modules", ".git"})
        if _is_memory_folder(folder, files):
            found.memory_folders.append(folder)
        found.files += [folder / file for file in files if file.lower().endswith(".jsonl")]


def _is_memory_folder(folder: Path, files: list[str]) -> bool:
    return INDEX_FILE in files or (folder.name == "memory" and folder.parent.parent.name == "projects")


def _parent_session(path: Path) -> list[Path]:
    """A subagent's file cannot be judged alone: only its session's says whether the turn was private."""
    sessions = [part.parent.parent / f"{part.parent.name}.jsonl" for part in path.parents if part.name == "subagents"]
    if is_subagent_file(path) and not sessions:
        with suppress(OSError), path.open("rb") as file:
            if head := read_head(path, JsonLines(file)):
                sessions = [path.parent / f"{os.path.basename(head.session_id)}.jsonl"]
    return [session for session in sessions if os.path.isfile(session)]
