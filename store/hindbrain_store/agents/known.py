"""The files that have been read, how far, and which could not be."""

import json
import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.ids import fingerprint
from hindbrain_store.base.text import decode, storable
from hindbrain_store.database.store import Store, to_json

TRANSCRIPT = "transcript"
MEMORY = "memory"

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")
_BINARY_SHARE = 0.02
_APPLE_DOUBLE = "._"


@dataclass
class Source:
    path: str
    format: str
    project: str | None = None
    stamp: str | None = None
    state: dict[str, Any] = field(default_factory=dict)


def load(store: Store, path: str, format: str) -> Source:
    row = store.db.row("SELECT project, stamp, state FROM sources WHERE path = ?", path)
    if not row:
        return Source(path, format)
    project, stamp, state = row
    return Source(path, format, project, stamp, json.loads(state or "{}"))


def save(store: Store, source: Source) -> None:
    store.db.run(
        "INSERT OR REPLACE INTO sources VALUES (?, ?, ?, ?, ?)",
        source.path,
        source.format,
        source.project,
        source.stamp,
        to_json(source.state),
    )


def stamps(store: Store, format: str) -> dict[str, str | None]:
    return dict(store.db.rows("SELECT path, stamp FROM sources WHERE format = ?", format))


def stamp_of(path: str | os.PathLike[str]) -> str | None:
    """Changes when the file does; None if it is gone."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return f"{status.st_size}:{status.st_mtime_ns}"


class Unread:
    """The files and folders that were passed over, and why."""

    def __init__(self) -> None:
        self._reasons: dict[Path, str] = {}

    def note(self, path: Path, reason: str) -> None:
        self._reasons[path] = reason

    @contextmanager
    def guard(self, path: Path) -> Iterator[None]:
        """A failure inside is noted against `path`, and goes no further."""
        try:
            yield
        except InvalidInputError as error:
            self.note(path, str(error))
        except OSError as error:
            self.note(path, f"cannot be read: {error.strerror}")
        except RecursionError:
            self.note(path, "is nested too deeply to be read")
        except ValueError:  # A parser's own message may quote the file.
            self.note(path, "does not parse")

    def covers(self, path: Path) -> bool:
        """Whether what was known from `path` must stand. Nothing true ever came from an AppleDouble file."""
        return not path.name.startswith(_APPLE_DOUBLE) and any(map(path.is_relative_to, self._reasons))

    @property
    def problems(self) -> list[str]:
        return [storable(f"{path} {reason}") for path, reason in self._reasons.items()]


def read_text(path: Path, max_megabytes: int = 4) -> str:
    """With every line ending as a line feed. Call inside `Unread.guard`, which puts the path before an error."""
    status = path.stat()
    if path.name.startswith(_APPLE_DOUBLE):
        raise InvalidInputError("is macOS metadata, not text; it can be deleted")
    if not stat.S_ISREG(status.st_mode):
        raise InvalidInputError("is not a file")
    if status.st_size > max_megabytes << 20:
        raise InvalidInputError(f"is over {max_megabytes} MB, too large to be read")
    text = decode(path.read_bytes())
    if len(_CONTROL.findall(text)) > _BINARY_SHARE * len(text):
        raise InvalidInputError("is not text")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def stamp_of_all(paths: Iterable[Path], unread: Unread) -> str:
    """Changes when one of the files does, or can be read again."""
    stamps = [storable(f"{path}:{stamp_of(path)}:{os.access(path, os.R_OK)}") for path in paths]
    return str(fingerprint(*stamps, *unread.problems))
