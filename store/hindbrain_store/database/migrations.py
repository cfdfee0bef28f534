"""Named, ordered migrations, each a folder of scripts. `PRAGMA user_version` counts those applied."""

from __future__ import annotations

import os
import time

import apsw

from hindbrain_store.base.errors import StoreBusyError, StoreError
from hindbrain_store.database.connection import Database

MIGRATIONS = ("001_first_release", "002_trust")
_FOLDER = os.path.dirname(__file__)
_UPGRADE_PATIENCE = 1


def migrate(db: Database) -> None:
    applied = _applied(db)
    if applied == len(MIGRATIONS):
        return
    if applied and db.patience < _UPGRADE_PATIENCE:  # A hook spools its event, and leaves this to `maintain`.
        raise StoreBusyError(f"{db.path} needs upgrading; run `hindbrain maintain`")
    _use_wal(db)
    with db.transaction():
        # Counted again under the lock: on a first run, many hooks get this far together.
        applied = _applied(db)
        if 0 < applied < len(MIGRATIONS):
            from hindbrain_store.database.backups import back_up  # Hooks never get here.

            back_up(db.path, f"format{applied}")
        for migration in MIGRATIONS[applied:]:
            for name in sorted(os.listdir(os.path.join(_FOLDER, migration))):
                if name.endswith(".sql"):
                    run_script(db, migration, name)
            db.insert("migrations", name=migration, applied_at=time.time_ns() // 1_000_000)
        db.run(f"PRAGMA user_version = {len(MIGRATIONS)}")


def run_script(db: Database, migration: str, name: str) -> None:
    with open(os.path.join(_FOLDER, migration, name), encoding="utf-8") as script:
        db.run(script.read())


def _applied(db: Database) -> int:
    version: int = db.value("PRAGMA user_version")
    if version > len(MIGRATIONS):
        raise StoreError(f"{db.path} was written by a newer Hindbrain (format {version}); upgrade to open it")
    return version


def _use_wal(db: Database) -> None:
    # When two connections change the journal mode at once, SQLite fails one without asking its busy handler.
    deadline = time.monotonic() + db.patience
    while True:
        try:
            db.run("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL")
            return
        except apsw.BusyError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.005)
