"""Keeping facts in step with each project's repository and instruction files."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from hindbrain_store.agents import known
from hindbrain_store.agents.known import Unread, stamp_of_all
from hindbrain_store.base.exclusions import is_excluded
from hindbrain_store.base.paths import client_folder
from hindbrain_store.base.text import storable
from hindbrain_store.database.store import Progress, Store
from hindbrain_store.memory_files.history import Forgotten, read_history
from hindbrain_store.memory_files.reading import InstructionReader, project_instructions, user_instructions
from hindbrain_store.memory_files.stack import sync_stack
from hindbrain_store.memory_files.sync import follow_files, sync_entries
from hindbrain_store.states import FactKind, FactOrigin

_INSTRUCTIONS = "instructions"


def read_project_files(store: Store, progress: Progress, forgotten: Callable[[str], Forgotten]) -> list[str]:
    """Returns a message for each file that cannot be read, for as long as that is so.

    `forgotten` gives a project's test for the words that must not come back out of its git history.
    """
    problems = []
    vanished = Unread()
    projects = store.db.column("SELECT path FROM projects")
    for done, project in enumerate(projects):
        progress("Reading repositories", done, len(projects))
        if not os.path.isabs(project) or not os.path.isdir(project):  # A folder that is gone retracts nothing.
            continue
        if is_excluded(store.settings.exclude_projects, project):
            continue
        with vanished.guard(Path(project)):
            is_forgotten = forgotten(project)
            problems += _sync_instructions(store, Path(project), project, is_forgotten)
            problems += sync_stack(store, project, is_forgotten)
    if os.path.isdir(client_folder()):
        problems += _sync_instructions(store, Path(client_folder()), None, None)
    return list(dict.fromkeys([*problems, *vanished.problems]))  # Projects share the files of a folder above them.


def sync_instruction_files(store: Store, project: str | None) -> None:
    """Those of one project or of all, and the user's own, as they are now. Their history is left to `maintain`."""
    for path in [project] if project else store.db.column("SELECT path FROM projects"):
        if os.path.isabs(path) and os.path.isdir(path) and not is_excluded(store.settings.exclude_projects, path):
            with Unread().guard(Path(path)):
                _sync_instructions(store, Path(path), path, None)
    if os.path.isdir(client_folder()):
        _sync_instructions(store, Path(client_folder()), None, None)


def follow_instructions(store: Store, project: str, target: str) -> None:
    """The project has moved, and its instruction files with it. Their facts keep their ids."""
    old = f"{_INSTRUCTIONS}:{project}"
    new = f"{_INSTRUCTIONS}:{target}"
    store.db.run("UPDATE OR IGNORE sources SET path = ? WHERE path = ?", new, old)
    follow_files(store, project, target)


def _sync_instructions(store: Store, root: Path, project: str | None, forgotten: Forgotten | None) -> list[str]:
    source = known.load(store, storable(f"{_INSTRUCTIONS}:{root}"), _INSTRUCTIONS)
    unread = Unread()
    files = project_instructions(root, unread) if project else user_instructions(unread)
    imports: dict[str, list[str]] = source.state.get("imports", {})
    imported = [Path(target) for targets in imports.values() for target in targets]
    # Taken before reading, so that an edit made meanwhile is not missed. A new import costs one more reading.
    stamp = stamp_of_all([*files, *imported], unread)
    if stamp != source.stamp and (files or source.state or unread.problems):
        reader = InstructionReader(root, store.settings, unread)
        reader.read(files, imports)
        source.project = source.project or project
        source.stamp = stamp
        source.state["imports"] = {
            storable(file): list(map(storable, targets)) for file, targets in reader.imports.items() if targets
        }
        entries = [replace(entry, kind=FactKind.CONVENTION) for entry in reader.entries]
        sync_entries(store, source, root, entries, FactOrigin.INSTRUCTION_FILE, unread)
        source.state.pop("git_stamp", None)
    if forgotten and source.state.get("entries"):
        imported = [Path(target) for targets in source.state.get("imports", {}).values() for target in targets]
        read_history(store, source, root, [*files, *imported], forgotten)
    return list(source.state.get("problems", []))
