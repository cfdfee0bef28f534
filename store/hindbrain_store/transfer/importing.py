"""Importing files and folders, and reading on in those already known."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from hindbrain_store.agents import known
from hindbrain_store.agents.claude_layout import project_folder, subagent_files
from hindbrain_store.agents.discovery import Found, default_folders, discover, in_reading_order, status_of
from hindbrain_store.agents.transcripts import import_transcript
from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.database.store import Progress, Store
from hindbrain_store.ledger.derivers import after_import
from hindbrain_store.memory_files.project_files import sync_instruction_files
from hindbrain_store.memory_files.sync import moved_folders, sync_memory_folder
from hindbrain_store.models import ImportResult
from hindbrain_store.search.index import catch_up
from hindbrain_store.transfer.merging import import_archive, is_archive
from hindbrain_store.transfer.peer_sessions import is_database
from hindbrain_store.transfer.peers import import_peer


def import_paths(
    store: Store,
    paths: Iterable[str | os.PathLike[str]] | None,
    project: str,
    progress: Progress,
    moves: Mapping[str, str] | None = None,
) -> ImportResult:
    """`project` takes the memory folders that lie outside the client's folder, and so name no project.

    `moves` maps the folders in an export to folders here.
    """
    found = discover(default_folders() if paths is None else paths)
    result = _take_in(store, found, project, progress, moves)
    if paths is None:  # Only now are the projects known, whose settings may name a folder.
        _read_memory(store, sorted(_memory_folders(store) - set(found.memory_folders)), None, result)
    after_import(store, progress)
    catch_up(store, progress)
    return result


def read_on(store: Store, progress: Progress) -> ImportResult:
    """New lines in known transcripts, their new subagents, and the memory folders beside them."""
    stamps = known.stamps(store, known.TRANSCRIPT)
    paths = [*stamps, *(file for path in stamps for file in subagent_files(path))]
    changed = []
    for path in paths:
        stamp = known.stamp_of(path)
        if stamp and stamp != stamps.get(path):
            changed.append(Path(path))
    result = _take_in(store, Found(in_reading_order(changed)), None, progress)
    _read_memory(store, sorted(_memory_folders(store)), None, result)
    return result


def read_owners_files(store: Store, project: str | None) -> None:
    """Memory and instruction files, those too that have appeared since `maintain` last ran."""
    _read_memory(store, sorted(_memory_folders(store)), None, ImportResult())
    sync_instruction_files(store, project)


def _memory_folders(store: Store) -> set[Path]:
    """Those already known, those beside known transcripts, and those that the client's settings name."""
    one_a_folder = {os.path.dirname(path): path for path in known.stamps(store, known.TRANSCRIPT)}.values()
    beside = {project_folder(Path(path)) / "memory" for path in one_a_folder}
    folders = {folder for folder in beside if folder.parent.parent.name == "projects" and os.path.isdir(folder)}
    return folders | set(map(Path, [*known.stamps(store, known.MEMORY), *moved_folders(store)]))


def _read_memory(store: Store, folders: list[Path], project: str | None, result: ImportResult) -> None:
    for folder in folders:
        try:
            added, problems = sync_memory_folder(store, folder, project)
        except OSError as error:
            result.problems.append(f"{folder} cannot be read: {error.strerror}")
        else:
            result.facts += added
            result.problems += problems


def _take_in(
    store: Store, found: Found, project: str | None, progress: Progress, moves: Mapping[str, str] | None = None
) -> ImportResult:
    result = ImportResult()
    sizes = {path: status_of(path).st_size for path in found.files}
    done = 0
    total = sum(sizes.values())

    def reached(offset: int) -> None:
        progress("Reading", min(done + offset, total), total)

    for path in found.files:
        try:
            if os.path.exists(store.db.path) and path.samefile(store.db.path):  # Opening it would drop our locks.
                raise InvalidInputError(f"{path} is the store itself")
            if is_database(path):
                import_peer(store, path, project, result, lambda: reached(0))
            elif is_archive(path):
                import_archive(store, path, result, reached, moves, project)
            else:
                import_transcript(store, path, result, reached)
        except InvalidInputError as error:
            result.problems.append(str(error))
        except RecursionError:
            result.problems.append(f"{path} is nested too deeply to be read")
        except OSError as error:
            result.problems.append(f"{path} cannot be read: {error.strerror}")
        done += sizes[path]
        reached(0)
    for folder in found.memory_folders:
        _read_memory(store, [folder], project, result)
        reached(0)
    return result
