"""Opening the database and running statements on it."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from types import FunctionType

import apsw

from hindbrain_store.base.errors import InvalidInputError, StoreBusyError, StoreError
from hindbrain_store.base.paths import AtomicFile, open_private, private_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    Row = tuple[Any, ...]
    Door = TypeVar("Door", bound=type)


FILE_NAME = "memory.db"
_CREATED = "store.created"
BAD_VALUE = (apsw.ConstraintError, apsw.MismatchError, OverflowError)
_RETRY_SECONDS = 0.002
_SHORT_LOG_BYTES = 400_000
_USUAL_LOG_PAGES = 1000
_BULK_LOG_PAGES = 16_000
_MOST_REMEMBERED = 200
_CACHE_KIB = 32_000  # Taken only as needed. With SQLite's 2 MB, each search of a large store reads its pages anew.


class DamagedError(StoreError):
    """SQLite cannot make sense of the file."""


class Database:
    def __init__(self, home: str, patience: float, prepare: Callable[[Database], None]) -> None:
        """`patience` is how many seconds to wait for another writer. `prepare` brings the schema up to date."""
        self.path = os.path.join(home, FILE_NAME)
        self._created_path = os.path.join(home, _CREATED)
        self.patience = patience
        self._waiting_since = 0.0
        self._remembered: dict[object, list[Row]] = {}
        self._remembered_at: object = None
        with store_errors(self.path):
            private_folder(home)
            if not os.path.exists(self.path):
                # SQLite gives its WAL and shared-memory files the mode of this one.
                os.close(open_private(self.path, os.O_CREAT | os.O_RDWR))
            self.connection = apsw.Connection(self.path)
            self.connection.set_busy_handler(self._keep_waiting)
            try:
                self.connection.execute("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON").fetchall()
                self.run(f"PRAGMA cache_size = -{_CACHE_KIB}")
                prepare(self)
                if not os.path.exists(self._created_path):
                    self.note_creation()
            except BaseException:
                self.close()
                raise

    def note_creation(self) -> None:
        """Write beside the database when it was made, so that it shows if another takes its place."""
        with suppress(OSError, apsw.CorruptError), AtomicFile(self._created_path) as file:
            file.write(str(self.created_at()).encode())

    def created_at(self) -> int:
        return int(self.value("SELECT ifnull(min(applied_at), 0) FROM migrations"))

    def was_begun_afresh(self) -> bool:
        """Whether an earlier database in this folder was emptied or deleted."""
        with suppress(OSError, ValueError), open(self._created_path, "rb") as file:
            return int(file.read()) < self.created_at()
        return False

    def _keep_waiting(self, attempts: int) -> bool:
        # SQLite's own handler backs off to 100 ms, and so misses the short gaps between an import's batches.
        if attempts == 0:
            self._waiting_since = time.monotonic()
        time.sleep(_RETRY_SECONDS)
        return time.monotonic() - self._waiting_since < self.patience

    def rows(self, sql: str, *values: Any) -> list[Row]:
        return self.connection.execute(sql, values).fetchall()

    def remembered_rows(self, sql: str, *values: Any) -> list[Row]:
        """For a query that is soon asked again. Any change to the database, by anyone, forgets them all."""
        if self.connection.in_transaction:
            return self.rows(sql, *values)
        version = (self.value("PRAGMA data_version"), self.connection.total_changes())
        if version != self._remembered_at or len(self._remembered) > _MOST_REMEMBERED:
            self._remembered_at = version
            self._remembered.clear()
        if (sql, values) not in self._remembered:
            self._remembered[sql, values] = self.rows(sql, *values)
        return self._remembered[sql, values]

    def stream(self, sql: str, *values: Any) -> Iterator[Row]:
        return self.connection.execute(sql, values)

    def named_rows(self, sql: str, *values: Any) -> Iterator[dict[str, Any]]:
        cursor = self.connection.execute(sql, values)
        names = None
        for row in cursor:
            names = names or [name for name, _ in cursor.get_description()]
            yield dict(zip(names, row, strict=True))

    def row(self, sql: str, *values: Any) -> Row | None:
        found = self.rows(sql, *values)
        return found[0] if found else None

    def value(self, sql: str, *values: Any) -> Any:
        found = self.rows(sql, *values)
        return found[0][0] if found else None

    def column(self, sql: str, *values: Any) -> list[Any]:
        return [row[0] for row in self.connection.execute(sql, values)]

    def run(self, sql: str, *values: Any) -> None:
        self.connection.execute(sql, values).fetchall()

    def insert(self, table: str, /, **columns: Any) -> int:
        marks = ",".join("?" * len(columns))
        self.connection.execute(f"INSERT INTO {table} ({','.join(columns)}) VALUES ({marks})", tuple(columns.values()))
        return self.connection.last_insert_rowid()

    def update(self, table: str, key: int, /, **columns: Any) -> None:
        self.run(f"UPDATE {table} SET {'=?,'.join(columns)}=? WHERE rowid = ?", *columns.values(), key)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Take the write lock at once; inside another transaction, join it."""
        if self.connection.in_transaction:
            yield
            return
        with store_errors(self.path):
            self.run("BEGIN IMMEDIATE")
            try:
                yield
                self.run("COMMIT")
            finally:
                if self.connection.in_transaction:
                    self.run("ROLLBACK")

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        """Inside a transaction: what fails in here is rolled back, and the rest stands."""
        with self.connection:
            yield

    @contextmanager
    def in_bulk(self) -> Iterator[None]:
        """Keep statements' journals in memory, and fold the log into the file less often."""
        self.run(f"PRAGMA temp_store = MEMORY; PRAGMA wal_autocheckpoint = {_BULK_LOG_PAGES}")
        try:
            yield
        finally:
            self.run(f"PRAGMA temp_store = DEFAULT; PRAGMA wal_autocheckpoint = {_USUAL_LOG_PAGES}")

    def leave_short_log(self) -> None:
        """The last connection to close folds the log into the file, and waits four times for the disk to do so.

        That can be left to a later one while the log is short, and so quick for the next to read.
        """
        with suppress(OSError):
            if os.path.getsize(f"{self.path}-wal") < _SHORT_LOG_BYTES:
                self.connection.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1)

    def close(self) -> None:
        self.connection.close()


@contextmanager
def store_errors(path: str, *, os_errors: bool = True) -> Iterator[None]:
    """Turn failures of the file, as opposed to faults in our SQL, into messages."""
    try:
        yield
    except apsw.BusyError as error:
        raise StoreBusyError(f"{path} is locked by another program; try again") from error
    except (apsw.CorruptError, apsw.NotADBError) as error:
        raise DamagedError(f"{path} is damaged ({error}); run `hindbrain doctor --fix`") from error
    except (apsw.CantOpenError, apsw.FullError, apsw.IOError, apsw.ReadOnlyError, OSError) as error:
        if isinstance(error, OSError) and not os_errors:
            raise
        raise StoreError(f"{path} cannot be used: {error}") from error


def only_our_errors(door: Door) -> Door:
    """For a class through which callers reach its `_store`: its public methods and properties raise our own errors."""
    for name, member in list(vars(door).items()):
        if name.startswith("_"):
            continue
        if isinstance(member, FunctionType):
            setattr(door, name, _translating(member))
        elif isinstance(member, property) and member.fget:
            setattr(door, name, member.getter(_translating(member.fget)))
    return door


def _translating(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def translated(self: Any, /, *arguments: Any, **options: Any) -> Any:
        try:
            return method(self, *arguments, **options)
        except (apsw.Error, OSError):
            with our_errors(self._store.home):
                raise

    return translated


@contextmanager
def our_errors(home: str) -> Iterator[None]:
    """For the library's edge, where no error of SQLite's or of a file's may pass as it is."""
    path = os.path.join(home, FILE_NAME)
    try:
        with store_errors(path, os_errors=False):
            yield
    except apsw.Error as error:
        raise StoreError(f"{path} cannot be used ({error}); run `hindbrain doctor`") from error
    except BrokenPipeError:  # The caller's own, from its `progress`.
        raise
    except OSError as error:
        file = str(error.filename or home)
        message = f"{file} cannot be used: {error.strerror or error}"
        if file == home or file.startswith(home + os.sep):
            raise StoreError(message) from error
        raise InvalidInputError(message) from error


@contextmanager
def maintenance_lock(home: str, wait_seconds: float = 0, *, name: str = "maintain.lock") -> Iterator[bool]:
    """Yields whether the lock was had."""
    path = os.path.join(home, name)
    with store_errors(path):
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
