"""Named, ordered migrations, each a folder of scripts. `PRAGMA user_version` counts those applied."""

from __future__ import annotations

import os
import time

import apsw

from hindbrain_store.errors import StoreError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hindbrain_store.database.connection import Database

MIGRATIONS = ("001_first_release",)


def migrate(db: Database) -> None:
    if _applied(db) == len(MIGRATIONS):
        return
    _use_wal(db)
    with db.transaction():
        # Counted again under the lock: on a first run, many hooks get this far together.
        for name in MIGRATIONS[_applied(db) :]:
            folder = os.path.join(os.path.dirname(__file__), name)
            for part in sorted(name for name in os.listdir(folder) if name.endswith(".sql")):
                with open(os.path.join(folder, part), encoding="utf-8") as script:
                    db.run(script.read())
            db.insert("migrations", name=name, applied_at=time.time_ns() // 1_000_000)
        db.run(f"PRAGMA user_version = {len(MIGRATIONS)}")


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
