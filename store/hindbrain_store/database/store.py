"""The handle that every part of the library works on."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Callable, Iterable

from hindbrain_store.base.paths import absolute
from hindbrain_store.base.projects import (
    distinct_name,
    git_folder,
    is_git_folder,
    is_windows_path,
    plain_remote,
    project_name,
    project_of,
    remote_of,
)
from hindbrain_store.base.settings import Settings, load_settings
from hindbrain_store.base.text import storable
from hindbrain_store.database.connection import Database
from hindbrain_store.database.migrations import migrate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


Clock = Callable[[], int]
Progress = Callable[[str, int, int], None]
"""Told what is being done, how much of it is done, and how much there is."""
_COMPACT = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


def system_clock() -> int:
    return time.time_ns() // 1_000_000


def no_progress(activity: str, done: int, total: int) -> None:
    pass


def _no_derivers() -> None:
    raise RuntimeError("Only a store that a Memory has opened can be changed")


class Store:
    def __init__(
        self,
        home: str,
        *,
        settings: Settings | None = None,
        patience: float = 10,
        clock: Clock = system_clock,
        derivers: Callable[[], Any] = _no_derivers,
    ) -> None:
        self.home = home
        self.settings = settings or load_settings(home)
        self.now = clock
        self.db = Database(home, patience, migrate)
        self.derivers = derivers
        """Gives the table of derivers. `Memory` sets it; a hook only adds events, and needs none."""

    def beside(self, home: str) -> Store:
        """Another store, with the same settings and derivers."""
        return Store(home, settings=self.settings, derivers=self.derivers)

    def __enter__(self) -> Store:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()

    def project_at(self, folder: str | os.PathLike[str]) -> str:
        """The project that a caller means by `folder`, which need not exist on this machine."""
        name = storable(os.fspath(folder))
        if not os.path.isdir(name):
            named = self.db.value("SELECT path FROM projects WHERE ?1 IN (path, name)", name)
            path = named or self.known_path(name)
            if path:
                return str(path)
        project = project_of(absolute(name))
        return self.known_path(project) or self.known_path(absolute(name)) or project

    def known_path(self, project: str) -> str | None:
        """Where the project is now, if the store has it."""
        path: str | None = self.db.value("SELECT path FROM projects WHERE key = ?", self.known_project(project))
        return path

    def project_label(self, project: str) -> str:
        """The name that a person gave the project, else its folder's."""
        name = self.db.value("SELECT name FROM projects WHERE key = ?", self.known_project(project))
        if name:
            return str(name)
        others = self.db.column(
            "SELECT path FROM projects WHERE name IS NULL AND instr(path, ?)", project_name(project)
        )
        return distinct_name(project, others)

    def note_remote(self, project: str, url: str = "") -> None:
        """Remember the repository's remote, by which other machines recognise it. Call inside a transaction."""
        key = self.known_project(project)
        if key and (remote := remote_of(project) or plain_remote(url)):
            self.db.run("UPDATE projects SET remote = ?1 WHERE key = ?2 AND remote IS NOT ?1", storable(remote), key)

    def project_key(self, project: str) -> int:
        """The project's key, adding it if it is new. Call inside a transaction."""
        return self.known_project(project) or self.db.insert("projects", path=project)

    def scope(self, project: str | None, column: str = "r.project") -> str:
        """An SQL condition for the project's own rows; every project's when it is None."""
        return "1" if project is None else f"{column} = {self.known_project(project) or 0}"

    def scope_with_global(self, project: str | None, column: str = "r.project") -> str:
        return "1" if project is None else f"({self.scope(project, column)} OR {column} IS NULL)"

    def property(self, name: str) -> Any:
        return self.db.value("SELECT value FROM properties WHERE name = ?", name)

    def set_property(self, name: str, value: str | int | bytes | None) -> None:
        with self.db.transaction():
            self.db.run("INSERT OR REPLACE INTO properties VALUES (?, ?)", name, value)

    def version(self) -> int:
        """Changes whenever another connection has written."""
        return int(self.db.value("PRAGMA data_version"))

    def known_project(self, project: str) -> int | None:
        """Its key, if the store has it."""
        return self._known_as(project) or self._known_otherwise(project)

    def _known_as(self, path: str) -> int | None:
        key: int | None = self.db.value(
            "SELECT key FROM projects WHERE path = ?1 UNION ALL SELECT project FROM former_paths WHERE path = ?1", path
        )
        return key

    def _known_otherwise(self, project: str) -> int | None:
        """Under another spelling of its path, or by its git folder, which may be all that a worktree knows."""
        if not (is_windows_path(project) or os.path.isabs(project)):
            return None
        repository = git_folder(project)
        if repository and (key := self._known_as(storable(repository))):
            return key
        is_repository = is_git_folder(project)
        if not (is_repository or is_windows_path(project)):
            return None
        for path, known in self.db.rows("SELECT path, key FROM projects UNION ALL SELECT * FROM former_paths"):
            if is_windows_path(path) and _folded(path) == _folded(project):
                return int(known)
            if is_repository and os.path.isabs(path) and git_folder(path) == project:
                return int(known)
        return None


def _folded(windows_path: str) -> str:
    return windows_path.replace("/", "\\").rstrip("\\").lower()


def to_json(value: object) -> str:
    return _COMPACT.encode(value)


def as_list(values: Iterable[object]) -> str:
    """A parameter for `IN (SELECT value FROM json_each(?))`, which has no limit on length."""
    return json.dumps(list(values))
