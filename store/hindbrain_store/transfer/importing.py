"""Importing files and folders, and reading on in those already known."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from hindbrain_store.agents import known
from hindbrain_store.agents.claude_layout import project_folder
from hindbrain_store.agents.discovery import changed_files, default_folders, discover
from hindbrain_store.database.connection import maintenance_lock
from hindbrain_store.database.store import Progress, Store
from hindbrain_store.events.session_row import unlist
from hindbrain_store.ledger.derivers import after_import
from hindbrain_store.memory_files.project_files import sync_instruction_files
from hindbrain_store.memory_files.sync import moved_folders, sync_memory_folder
from hindbrain_store.models import ImportResult
from hindbrain_store.search.index import catch_up
from hindbrain_store.transfer import backfill
from hindbrain_store.transfer.intake import take_in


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
    # A run of `maintain` that a hook starts meanwhile would read the same files.
    with maintenance_lock(store.home), store.db.in_bulk():
        result = take_in(store, found.files, project, progress, moves)
        _finish_history(store)
        _read_memory(store, found.memory_folders, project, result)
        if paths is None:  # Only now are the projects known, whose settings may name a folder.
            _read_memory(store, sorted(_memory_folders(store) - set(found.memory_folders)), None, result)
        after_import(store, progress)
        catch_up(store, progress)
    return result


def read_on(store: Store, progress: Progress) -> ImportResult:
    """New lines in known transcripts, their new subagents, and the memory folders beside them."""
    result = take_in(store, changed_files(store), None, progress)
    _finish_history(store)
    _read_memory(store, sorted(_memory_folders(store)), None, result)
    return result


def read_owners_files(store: Store, project: str | None) -> None:
    """Memory and instruction files, those too that have appeared since `maintain` last ran."""
    _read_memory(store, sorted(_memory_folders(store)), None, ImportResult())
    sync_instruction_files(store, project)


def _finish_history(store: Store) -> None:
    """What was listed ahead and is still unread has gone, or could not be read."""
    backfill.release(store)
    unlist(store.db)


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
