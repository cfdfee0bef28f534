"""Copies of the database, each of one moment even while hooks write."""

import os
import time
from collections.abc import Collection
from contextlib import closing, suppress

import apsw

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.own_files import BACKUP, BACKUP_DRAFT, BACKUPS, files_named
from hindbrain_store.base.paths import open_private, private_folder

_KEPT = 3
_ABANDONED_SECONDS = 3600


def copy_database(source: str, target: str) -> None:
    """`target` appears only once it is whole."""
    draft = f"{target}.{os.urandom(4).hex()}.tmp"
    os.close(open_private(draft, os.O_CREAT | os.O_EXCL | os.O_RDWR))
    try:
        with (
            closing(apsw.Connection(source, flags=apsw.SQLITE_OPEN_READONLY)) as original,
            closing(apsw.Connection(draft)) as copy,
        ):
            original.set_busy_timeout(10_000)
            with copy.backup("main", original, "main") as backup:
                backup.step()  # In one step: between steps, another's write would make it start again.
            copy.execute("PRAGMA journal_mode = DELETE").fetchall()
        os.replace(draft, target)
    finally:
        for leftover in (draft, f"{draft}-wal", f"{draft}-shm", f"{draft}-journal"):
            with suppress(FileNotFoundError):
                os.unlink(leftover)


def back_up(source: str, label: str = "", spared: Collection[str] = ()) -> str:
    """Into the `backups` folder beside it, which keeps the latest few and the `spared`. Returns the path."""
    home = os.path.dirname(source)
    folder = private_folder(home, BACKUPS)
    ending = f"-{label}.db" if label else ".db"
    target = os.path.join(folder, f"memory-{time_stamp()}{ending}")
    copy_database(source, target)
    drafts = [draft for draft in files_named(folder, BACKUP_DRAFT) if _is_abandoned(draft)]
    for old in {*backups(home)[_KEPT:], *drafts}.difference(spared):
        with suppress(FileNotFoundError):
            os.unlink(old)
    return target


def back_up_to(source: str, target: str) -> str:
    if os.path.isdir(target):
        target = os.path.join(target, f"memory-{time_stamp()}.db")
    if os.path.lexists(target):
        raise InvalidInputError(f"{target} exists already; name a new file")
    try:
        copy_database(source, target)
    except (OSError, apsw.FullError, apsw.IOError) as error:
        raise InvalidInputError(f"{target} cannot be written: {getattr(error, 'strerror', error)}") from error
    return target


def backups(home: str) -> list[str]:
    """Latest first."""
    return files_named(os.path.join(home, BACKUPS), BACKUP)[::-1]


def time_stamp() -> str:
    now = time.time()
    return f"{time.strftime('%Y%m%dT%H%M%S', time.gmtime(now))}.{int(now % 1 * 1000):03}Z"


def _is_abandoned(draft: str) -> bool:
    try:
        return time.time() - os.path.getmtime(draft) > _ABANDONED_SECONDS
    except OSError:
        return False
