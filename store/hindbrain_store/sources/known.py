"""The files that have been read, and how far."""

import json
import os
from dataclasses import dataclass, field
from typing import Any

from hindbrain_store.store import Store, to_json

TRANSCRIPT, MEMORY = "transcript", "memory"


@dataclass
class Source:
    path: str
    format: str
    project: str | None = None
    stamp: str | None = None
    state: dict[str, Any] = field(default_factory=dict)


def load(store: Store, path: str, format: str) -> Source:
    row = store.db.row("SELECT project, stamp, state FROM sources WHERE path = ?", path)
    return Source(path, format, row[0], row[1], json.loads(row[2] or "{}")) if row else Source(path, format)


def save(store: Store, source: Source) -> None:
    store.db.run(
        "INSERT OR REPLACE INTO sources VALUES (?, ?, ?, ?, ?)",
        *(source.path, source.format, source.project, source.stamp, to_json(source.state)),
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
