"""The files that Hindbrain writes in its home, by exact name. No other is ever deleted or has its mode set.

The home, or any folder in it, may be one of the owner's, or a link to one.
"""

import os
import re
from contextlib import suppress

BACKUPS = "backups"
DAMAGED = "damaged"
SPOOL = "spool"
RUNNING = "running"
UNFINISHED = "rebuild-unfinished"
SCRATCH = "scratch-"

_STAMP = r"\d{8}T\d{6}\.\d{3}Z"
_DRAFT = r"\.[0-9a-f]{8}\.tmp"
_SQLITE = r"(-wal|-shm|-journal)?"
_HASH = r"[0-9a-f]{12,15}"
BACKUP = rf"memory-{_STAMP}(-format\d+)?\.db"
BACKUP_DRAFT = BACKUP + _DRAFT + _SQLITE
PARCEL = r"\d{19}-\d+\.json"
INTENT = rf"j[0-9a-z]{{12}}\.json({_DRAFT})?"
RUNNING_MARK = r"s[0-9a-z]{12}"
UNREADABLE_PARCEL = PARCEL + r"\.unreadable"
SET_ASIDE_FOLDER = _STAMP
_SCRATCH_FOLDER = SCRATCH + r"[a-z0-9_]{8}"
_DATABASE = rf"memory\.db({_DRAFT})?{_SQLITE}"
_FAULT_LOGS = r"faults\.log(\.old)?"
_LOCKS = r"(maintain|learn)\.lock"
_SMALL_FILES = rf"({_LOCKS}|maintain\.started|store\.created|config\.cache|installs\.json|app\.json)({_DRAFT})?"
_IN_A_HOME = f"{_DATABASE}|{_FAULT_LOGS}|{_SMALL_FILES}"
_IN_FOLDERS = {
    BACKUPS: f"{BACKUP}({_DRAFT})?{_SQLITE}",
    SPOOL: f"{PARCEL}({_DRAFT})?|{UNREADABLE_PARCEL}",
    "applying": INTENT,
    RUNNING: RUNNING_MARK,
    "private": _HASH,
    "excluded": _HASH,
    "handoff": f"{_HASH}({_DRAFT})?",
}


def files_named(folder: str, pattern: str) -> list[str]:
    """Paths in name order. A link is never ours, whatever it is called."""
    return [entry.path for entry in _entries(folder, pattern) if entry.is_file(follow_symlinks=False)]


def folders_named(folder: str, pattern: str) -> list[str]:
    return [entry.path for entry in _entries(folder, pattern) if entry.is_dir(follow_symlinks=False)]


def own_files(home: str) -> list[str]:
    return [path for folder, pattern in _layout(home).items() for path in files_named(folder, pattern)]


def own_folders(home: str) -> list[str]:
    """Those that are no link, and hold nothing of the owner's but the settings."""
    layout = _layout(home)
    expected = {*layout, *own_files(home), os.path.join(home, "config.toml")}
    return [
        folder
        for folder in layout
        if os.path.isdir(folder)
        and not os.path.islink(folder)
        and all(entry.path in expected for entry in _entries(folder, ".*"))
    ]


def database_copies(home: str) -> list[str]:
    """Backups, damaged databases that were set aside, and what a killed backup or rebuild left."""
    copies = files_named(os.path.join(home, BACKUPS), _IN_FOLDERS[BACKUPS])
    for folder in _under_damaged(home):
        copies += files_named(folder, f"{_DATABASE}|{_IN_FOLDERS[BACKUPS]}")
    return copies


def leftovers(home: str) -> list[str]:
    """Other files that may hold stored text, and that the store does not need."""
    parcels = files_named(os.path.join(home, SPOOL), f"{UNREADABLE_PARCEL}|{PARCEL}{_DRAFT}")
    return parcels + files_named(home, _FAULT_LOGS)


def remove_scratch(home: str) -> None:
    """The working copies of a rebuild that was killed."""
    for folder in reversed(_scratch_folders(home)):
        for path in files_named(folder, f"{_IN_A_HOME}|{_IN_FOLDERS[BACKUPS]}"):
            with suppress(FileNotFoundError):
                os.unlink(path)
        with suppress(OSError):
            os.rmdir(folder)


def _layout(home: str) -> dict[str, str]:
    """Each folder, and the names that we give to files in it."""
    layout = {home: _IN_A_HOME, os.path.join(home, DAMAGED): ""}
    for name, pattern in _IN_FOLDERS.items():
        layout[os.path.join(home, name)] = pattern
    for folder in _under_damaged(home):
        layout[folder] = f"{_IN_A_HOME}|{_IN_FOLDERS[BACKUPS]}|{UNFINISHED}"
    return layout


def _under_damaged(home: str) -> list[str]:
    return folders_named(os.path.join(home, DAMAGED), SET_ASIDE_FOLDER) + _scratch_folders(home)


def _scratch_folders(home: str) -> list[str]:
    """Each comes before those inside it. A scratch folder is a store's home, so it has a database."""
    found = []
    for folder in folders_named(os.path.join(home, DAMAGED), _SCRATCH_FOLDER):
        inside = folders_named(folder, f"new|{BACKUPS}")
        if files_named(folder, _DATABASE):
            found += [folder, *inside]
    return found


def _entries(folder: str, pattern: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            named = [entry for entry in entries if re.fullmatch(pattern, entry.name, re.DOTALL)]
    except OSError:
        return []
    return sorted(named, key=lambda entry: entry.name)
