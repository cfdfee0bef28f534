"""Rebuilding a damaged database from what can still be read of it, the latest backup and the transcripts."""

import os
import shutil
import struct
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

import apsw

from hindbrain_store.agents.discovery import default_folders, status_of
from hindbrain_store.base import own_files
from hindbrain_store.base.errors import InvalidInputError, StoreError
from hindbrain_store.base.own_files import DAMAGED, SCRATCH, UNFINISHED
from hindbrain_store.base.paths import private_folder
from hindbrain_store.base.settings import Settings
from hindbrain_store.base.text import counted
from hindbrain_store.database.backups import backups, copy_database, time_stamp
from hindbrain_store.database.connection import FILE_NAME, sole_maintainer, store_errors
from hindbrain_store.database.store import Progress, Store
from hindbrain_store.database.tables import OBJECTS, TABLES
from hindbrain_store.events.sessions import count_sessions
from hindbrain_store.facts.reading import count_facts
from hindbrain_store.ledger.derivers import Deriver
from hindbrain_store.models import ImportResult
from hindbrain_store.transfer.export import export_lines
from hindbrain_store.transfer.importing import import_paths
from hindbrain_store.transfer.merge import Merge
from hindbrain_store.transfer.merging import merge_lines

_HOOKS_FINISH_SECONDS = 0.5
_BATCH = 200
_MISSES_PER_DOUBLING = 200
_MAX_ROWID = 1 << 40
_MERGED = "merged_backup_at"

# SQLite's file format.
HEADER_BYTES = 100
_TABLE_INTERIOR = 0x05
_TABLE_LEAF = 0x0D
_SCHEMA_COLUMNS = 5
_SCHEMA_TYPES = (b"table", b"index", b"trigger", b"view")
_MAX_SCHEMA_ROWS = 1 << 14  # What two bytes of a varint can count.
_CELL_BYTES = 6


def unfinished(home: str) -> list[Path]:
    """The folders of damaged files whose rebuilding was interrupted."""
    folders = own_files.folders_named(os.path.join(home, DAMAGED), own_files.SET_ASIDE_FOLDER)
    return [Path(folder) for folder in folders if Path(folder, UNFINISHED).exists()]


def rebuild(
    home: str, settings: Settings, derivers: Sequence[Deriver], progress: Progress, *, set_aside: bool = True
) -> str:
    """Returns what to tell the person. Hooks go on writing meanwhile, to the new one."""
    with sole_maintainer(home):
        folders = unfinished(home)
        if set_aside:
            folders.append(_set_aside(home))
        with Store(home, settings=settings, derivers=lambda: derivers) as store:
            for folder in folders:
                with _scratch(store) as scratch:
                    whole = _salvage(_with_first_page(folder / FILE_NAME, scratch), scratch, backups(home)[:1])
                    _merge_store(store, scratch, ImportResult())
                for backup in backups(home):
                    with suppress(StoreError, InvalidInputError):  # It may be damaged too; an older one may not be.
                        merge_backup(store, backup)
                        break
                if not whole and default_folders():  # Nothing says any more which of them had been imported.
                    import_paths(store, None, "", progress)
                (folder / UNFINISHED).unlink()
            store.db.note_creation()
            holds = f"{counted(count_sessions(store, None), 'session')} and {counted(count_facts(store, None), 'fact')}"
    loss = "What could not be read of it" if whole else "Little of it could be read, and the rest"
    return f"Rebuilt with {holds}. The old file is in {folder}. {loss} is lost, unless a backup or transcript had it."


def merge_backup(store: Store, path: str) -> ImportResult:
    """Bring in what a backup has and the store lacks, by the rules of an export."""
    result = ImportResult()
    if not os.path.isfile(path):
        raise InvalidInputError(f"{path} is not a file")
    with (
        tempfile.TemporaryDirectory(prefix=SCRATCH, dir=private_folder(store.home, DAMAGED)) as folder,
        store_errors(path),
    ):
        copy_database(path, os.path.join(folder, FILE_NAME))  # Opening it may migrate it.
        with closing(apsw.Connection(os.path.join(folder, FILE_NAME))) as copy:
            if not copy.table_exists("main", "tombstones"):
                raise InvalidInputError(f"{path} is not a Hindbrain backup")
        with store.beside(folder) as backup:
            _merge_store(store, backup, result)
    store.set_property(_MERGED, max(store.property(_MERGED) or 0, _written_at(path)))
    store.db.note_creation()
    return result


def orphaned_backups(store: Store) -> list[str]:
    """Those of an earlier database, which was emptied or deleted, that were never merged into this one."""
    made = store.db.created_at()
    merged = store.property(_MERGED) or 0
    return [path for path in backups(store.home) if merged < _written_at(path) < made]


def _written_at(path: str) -> int:
    return status_of(Path(path)).st_mtime_ns // 1_000_000


def _merge_store(store: Store, other: Store, result: ImportResult) -> None:
    # Format 1 had no limit on a message's size, and what a store once held comes back whole.
    merge_lines(Merge(store, result, {}, max_bytes=sys.maxsize), export_lines(other, None))
    with store.db.transaction():  # Without their offsets, so that `maintain` reads them again from the start.
        for row in other.db.rows("SELECT path, format, project, iif(format = 'memory', state, NULL) FROM sources"):
            store.db.run("INSERT OR IGNORE INTO sources (path, format, project, state) VALUES (?, ?, ?, ?)", *row)
        retired = list(TABLES["retired_text"].columns)
        columns = ", ".join(retired)
        slots = ", ".join("?" for _ in retired)
        for row in other.db.rows(f"SELECT {columns} FROM retired_text"):
            store.db.run(
                f"INSERT INTO retired_text ({columns}) SELECT {slots} FROM records WHERE id = ? AND trashed = 1"
                f" EXCEPT SELECT {columns} FROM retired_text",
                *row,
                row[retired.index("fact")],
            )


def _set_aside(home: str) -> Path:
    private_folder(home, DAMAGED)
    folder = Path(private_folder(home, DAMAGED, time_stamp()))
    (folder / UNFINISHED).touch(0o600)
    for ending in ("-wal", "-shm", ""):  # The database last: a new one must not meet the old one's log.
        with suppress(FileNotFoundError):
            os.rename(os.path.join(home, FILE_NAME + ending), folder / (FILE_NAME + ending))
    time.sleep(_HOOKS_FINISH_SECONDS)
    return folder


@contextmanager
def _scratch(store: Store) -> Iterator[Store]:
    own_files.remove_scratch(store.home)
    with (
        tempfile.TemporaryDirectory(prefix=SCRATCH, dir=private_folder(store.home, DAMAGED)) as folder,
        store.beside(folder) as scratch,
    ):
        for trigger in scratch.db.column("SELECT name FROM sqlite_master WHERE type = 'trigger'"):
            scratch.db.run(f"DROP TRIGGER {trigger}")
        yield scratch


def _with_first_page(damaged: Path, scratch: Store) -> Path:
    """The file, or if it does not open, a copy with a new store's header, or with the first page made again."""
    if _opens(damaged) or not damaged.exists():
        return damaged
    with scratch.beside(os.path.join(scratch.home, "new")) as new:
        path = Path(new.db.path)
        page_size = new.db.value("PRAGMA page_size")
    header = bytearray(path.read_bytes()[:HEADER_BYTES])
    header[28:32] = bytes(4)  # The count of pages, which SQLite then takes from the file's size.
    for ending in ("", "-wal"):
        with suppress(FileNotFoundError):
            shutil.copyfile(f"{damaged}{ending}", f"{path}{ending}")
    for beginning in (bytes(header), first_page(damaged, bytes(header), page_size)):
        with path.open("r+b") as file:
            file.write(beginning)
        if _opens(path):
            return path
    return damaged


def _opens(path: Path) -> bool:
    with suppress(apsw.Error), closing(apsw.Connection(str(path), flags=apsw.SQLITE_OPEN_READONLY)) as source:
        source.execute("PRAGMA writable_schema = ON")
        return source.table_exists("main", "records")
    return False


def _salvage(damaged: Path, scratch: Store, latest_backup: list[str]) -> bool:
    """Copy every row that can be read. Returns whether the list of known files came through whole."""
    tables = [table.name for table in TABLES.values() if table.salvaged]
    with scratch.db.transaction():
        whole = _copy_tables(str(damaged), scratch, tables)
        for backup in latest_backup:  # Events are of no use without these, and a backup has the same keys.
            _copy_tables(backup, scratch, ["projects", "sessions"])
        scratch.db.run(
            "INSERT OR IGNORE INTO projects (key, path) SELECT project, 'unlinked:recovered-' || project"
            " FROM (SELECT project FROM sessions UNION SELECT project FROM records) WHERE project NOT NULL"
        )
        for table in tables:
            for column in TABLES[table].holding(*OBJECTS):
                scratch.db.run(f"DELETE FROM {table} WHERE NOT json_valid(ifnull({column}, '0'))")
    return "sources" in whole


def _copy_tables(path: str, scratch: Store, tables: list[str]) -> set[str]:
    """Returns those that were read without a fault."""
    whole = set()
    with suppress(apsw.CantOpenError), closing(apsw.Connection(path, flags=apsw.SQLITE_OPEN_READONLY)) as source:
        with suppress(apsw.Error):
            source.execute("PRAGMA writable_schema = ON")  # Read on though the file is shorter than its header says.
        for table in tables:
            columns = _shared_columns(source, table)
            slots = ", ".join("?" for _ in columns)
            insert = f"INSERT OR IGNORE INTO {table} ({', '.join(columns)}) VALUES ({slots})"
            whole.add(table)
            for row in _readable_rows(source, table, columns):
                if row is None:
                    whole.discard(table)
                else:
                    scratch.db.run(insert, *row)
    return whole


def _shared_columns(source: apsw.Connection, table: str) -> list[str]:
    """A file of an earlier format lacks some, and those get their defaults."""
    wanted = list(TABLES[table].columns)
    present = set()
    with suppress(apsw.Error, UnicodeDecodeError):
        present = {name for (name,) in source.execute("SELECT name FROM pragma_table_info(?)", (table,))}
    return [name for name in wanted if name in present] or wanted


def _readable_rows(source: apsw.Connection, table: str, columns: list[str]) -> Iterator[tuple[Any, ...] | None]:
    """None stands for a stretch that is lost. After one, rows are sought one by one, and then ever further on."""
    select = f"SELECT rowid, {', '.join(columns)} FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT {_BATCH}"
    done = -1
    misses = 0
    while done < _MAX_ROWID:
        reached = done
        try:
            for rowid, *row in source.execute(select, (done,)):
                done = max(done + 1, int(rowid or 0))
                misses = 0
                yield tuple(row)
            if done == reached:
                return
        except (apsw.CorruptError, apsw.NotADBError, apsw.IOError, UnicodeDecodeError):
            done += 2 ** (misses // _MISSES_PER_DOUBLING)
            misses += 1
            yield None
        except apsw.SQLError:  # The table is not in what is left of the schema.
            yield None
            return


def first_page(damaged: Path, header: bytes, page_size: int) -> bytes:
    """Only the header, if no schema is left."""
    leaves = _schema_leaves(damaged, page_size)
    if not leaves or len(leaves) * (_CELL_BYTES + 2) > page_size - 2 * HEADER_BYTES:
        return header
    cells = b""
    for (_, number), (next_row, _) in pairwise(leaves):
        last_row = next_row - 1
        cells += struct.pack(">IBB", number, 0x80 | last_row >> 7, last_row & 0x7F)
    start = page_size - len(cells)
    page = header + struct.pack(">BHHHBI", _TABLE_INTERIOR, 0, len(leaves) - 1, start, 0, leaves[-1][1])
    for offset in range(start, page_size, _CELL_BYTES):
        page += struct.pack(">H", offset)
    return page.ljust(start, b"\0") + cells


def _schema_leaves(damaged: Path, page_size: int) -> list[tuple[int, int]]:
    """The first row and the number of each page, in the order of their rows."""
    leaves = []
    with damaged.open("rb") as file:
        for number, page in enumerate(iter(lambda: file.read(page_size), b""), 1):
            if page[0] != _TABLE_LEAF:
                continue
            row = _first_schema_row(page)
            if 0 < row < _MAX_SCHEMA_ROWS:
                leaves.append((row, number))
    return sorted(leaves)


def _first_schema_row(page: bytes) -> int:
    """Its rowid; 0 if the page belongs to another table."""
    place = int.from_bytes(page[8:10])
    _, place = _varint(page, place)
    row, record = _varint(page, place)
    header_size, place = _varint(page, record)
    serial_types = []
    for _ in range(_SCHEMA_COLUMNS):
        serial_type, place = _varint(page, place)
        serial_types.append(serial_type)
    first_value = page[place : place + (serial_types[0] - 13) // 2]
    return row if place == record + header_size and first_value in _SCHEMA_TYPES else 0


def _varint(page: bytes, place: int) -> tuple[int, int]:
    """The number at `place`, and where it ends."""
    number = 0
    for byte in page[place : place + 9]:
        number = number << 7 | byte & 0x7F
        place += 1
        if byte < 0x80:
            break
    return number, place
