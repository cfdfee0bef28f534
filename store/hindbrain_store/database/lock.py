"""A lock between processes. SQLite supplies it, so it works on every system and dies with its holder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import apsw

from hindbrain_store.database.connection import explained
from hindbrain_store.errors import StoreBusyError
from hindbrain_store.places import open_private, private_folder


@contextmanager
def maintenance_lock(home: str, wait_seconds: float = 0) -> Iterator[bool]:
    """Yields whether the lock was had."""
    path = os.path.join(home, "maintain.lock")
    with explained(path):
        private_folder(home)
        if not os.path.exists(path):
            os.close(open_private(path, os.O_CREAT | os.O_RDWR))
        connection = apsw.Connection(path)
    try:
        connection.set_busy_timeout(int(wait_seconds * 1000))
        try:
            connection.execute("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE").fetchall()
            held = True
        except apsw.BusyError:
            held = False
        yield held
    finally:
        connection.close()


@contextmanager
def sole_maintainer(home: str) -> Iterator[None]:
    """For work that must not run beside `maintain`. Waits out a run that a hook has started."""
    with maintenance_lock(home, 120) as held:
        if not held:
            raise StoreBusyError("`hindbrain maintain` is still running; try again")
        yield
