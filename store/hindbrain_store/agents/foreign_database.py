"""Reading another program's SQLite file without changing it."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import apsw

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.text import decode, storable
from hindbrain_store.base.times import parse_timestamp
from hindbrain_store.events.record import Origin, Record

Row = dict[str, Any]
_MAGIC = b"SQLite format 3\0"


class WholeSession(NamedTuple):
    """A session or a subagent in an agent's database. Its `stamp` changes when it does."""

    origin: Origin
    records: list[Record]
    own_id: str
    stamp: str


def is_database(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC


class ForeignDatabase:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.written_at = int(path.stat().st_mtime * 1000)
        with path.open("rb") as file:
            closed_wal = file.read(19)[18:] == b"\2" and not Path(f"{path}-wal").exists()
        # Even a reader would leave -wal and -shm files beside a closed WAL database.
        uri = f"{path.as_uri()}?{'immutable=1' if closed_wal else 'mode=ro'}"
        self.connection = apsw.Connection(uri, flags=apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI)
        self.connection.set_busy_timeout(5000)

    def close(self) -> None:
        self.connection.close()

    def tables(self) -> set[str]:
        return {str(name) for (name,) in self.connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}

    def columns(self, table: str) -> list[str]:
        return [str(name) for (name,) in self.connection.execute("SELECT name FROM pragma_table_info(?)", (table,))]

    def require(self, tool: str, needed: dict[str, str]) -> None:
        """`needed` has the names of each table's columns, between spaces."""
        missing = []
        for table, names in needed.items():
            present = self.columns(table)
            absent = [f"column {table}.{name}" for name in names.split() if name not in present]
            missing += absent if present else [f"table {table}"]
        if missing:
            raise InvalidInputError(f"{self.path} looks like a {tool} database, but has no {', no '.join(missing)}")

    def rows(self, table: str, names: str, where: str = "1", *values: Any) -> Iterator[Row]:
        """Every value as text. A missing column or a NULL is ''; a missing table has no rows."""
        present = self.columns(table)
        if not present:
            return
        # As bytes, because another program's text need not be valid UTF-8.
        wanted = ", ".join(f'CAST("{name}" AS BLOB)' if name in present else "NULL" for name in names.split())
        for row in self.connection.execute(f"SELECT {wanted} FROM {table} WHERE {where} ORDER BY rowid", values):
            texts = (storable(decode(value, "utf-8")) if isinstance(value, bytes) else "" for value in row)
            yield dict(zip(names.split(), texts, strict=True))

    def grouped(self, table: str, names: str, by: str) -> dict[str, list[Row]]:
        groups = defaultdict(list)
        for row in self.rows(table, f"{names} {by}"):
            groups[row[by]].append(row)
        return groups

    def time(self, text: str) -> int:
        return parse_timestamp(text) or self.written_at


@contextmanager
def opened(path: Path) -> Iterator[ForeignDatabase]:
    try:
        with closing(ForeignDatabase(path)) as database:
            yield database
    except (apsw.CorruptError, apsw.NotADBError, apsw.CantOpenError, apsw.BusyError, apsw.ReadOnlyError) as error:
        raise InvalidInputError(f"{path} cannot be read: {error}") from error
