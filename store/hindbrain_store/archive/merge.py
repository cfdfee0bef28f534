"""What the parts of a merge share: where the other machine's projects and ids belong here."""

import os
from collections.abc import Mapping
from typing import Any

from hindbrain_store.archive import layout
from hindbrain_store.archive.writing import Line
from hindbrain_store.ids import make_id
from hindbrain_store.lookup import find
from hindbrain_store.models import ImportResult
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.projects import is_excluded, plain_remote, remote_of
from hindbrain_store.store import Store
from hindbrain_store.text import storable
from hindbrain_store.tombstones import Tombstone, tombstone_of


class LeftOut(Exception):
    """The line belongs to something that is excluded or purged here."""


class Merge:
    def __init__(self, store: Store, result: ImportResult, moves: Mapping[str, str], here: str | None = None) -> None:
        """`moves` maps folders there to folders here. `here` is one more folder to compare remotes with."""
        self.store, self.db, self.result = store, store.db, result
        self.privacy = PrivacyFilter(store.settings)
        self._moves = dict(sorted(moves.items(), key=lambda move: -len(move[0])))
        self._paths: dict[str, str] = {}
        self._ids: dict[str, str] = {}
        self.barred: set[str] = set()
        """Records that hold a purged phrase. They count as purged, but get no tombstone that would travel back."""
        known = {path: remote_of(path) or remote for path, remote in self.db.rows("SELECT path, remote FROM projects")}
        self._remotes = ({here: remote_of(here)} if here else {}) | known

    def take_project(self, line: Line) -> None:
        theirs, remote = storable(line["path"]), plain_remote(f"git://{storable(line.get('remote', ''))}")
        names = [theirs, *map(storable, line.get("former_paths", []))]
        clones = [path for path, known in self._remotes.items() if remote and known == remote]
        self._paths[theirs] = (
            self._moved(theirs)
            or next(filter(None, map(self.store.known_path, names)), None)
            or (clones[0] if len(clones) == 1 else theirs)
        )
        key = self.project({"project": theirs})
        self.store.note_remote(self._paths[theirs], f"git://{remote}")
        name = self.privacy.text(line["name"]) if "name" in line else None
        self.db.run("UPDATE OR IGNORE projects SET name = ifnull(name, ?) WHERE key = ?", name, key)
        for path in names:
            if not (self.store.known_path(path) or os.path.isdir(path)):
                self.db.insert("former_paths", path=path, project=key)

    def take_derived_id(self, line: Line) -> None:
        if (path := self.path(line["project"])) != line["project"]:
            self._ids[line["id"]] = make_id(line["id"][0], path, *line["parts"])

    def path(self, theirs: str) -> str:
        return self._paths.get(theirs) or self._moved(theirs) or storable(theirs)

    def project(self, line: Line) -> int | None:
        if "project" not in line:
            return None
        if is_excluded(self.store.settings.exclude_projects, line["project"], path := self.path(line["project"])):
            raise LeftOut
        return self.store.project_key(path)

    def folder(self, line: Line) -> str:
        """Where a session would resume on this machine."""
        folder, theirs = storable(line.get("folder", "")), line["project"]
        inside = (folder + "/").replace("\\", "/").startswith(theirs.replace("\\", "/") + "/")
        return self.path(theirs) + folder[len(theirs) :] if inside else folder

    def id(self, theirs: str | None) -> Any:
        """The id that the record has here, which may be its alias there."""
        if theirs is None:
            return None
        ours = self._ids.get(theirs) or storable(theirs)
        return ref.id if (ref := find(self.store, ours)) else ours

    def tombstone(self, *ids: str | None) -> str | None:
        if not self.barred.isdisjoint(ids):
            return Tombstone.PURGED
        return next(filter(None, (tombstone_of(self.store, id) for id in ids)), None)

    def columns(self, table: str, line: Line) -> dict[str, Any]:
        return {
            name: layout.stored(table, name, line[name], self.privacy) for name in layout.FIELDS[table] if name in line
        }

    def insert(self, table: str, line: Line, /, **more: object) -> int:
        return self.db.insert(table, **self.columns(table, line) | more)

    def add_record(self, line: Line, prefix: str, **more: object) -> int:
        """It starts in the trash if its tombstone says so."""
        if not line["id"].startswith(prefix):
            raise ValueError("the id is of another kind")
        if (state := self.tombstone(line["id"], line.get("alias"))) == Tombstone.PURGED:
            raise LeftOut
        key = self.insert("records", line, **more | ({"trashed": 1} if state == Tombstone.TRASHED else {}))
        self.insert("texts", line, record=key)
        return key

    def _moved(self, theirs: str) -> str | None:
        for old, new in self._moves.items():
            if theirs == old or theirs.startswith((f"{old}/", f"{old}\\")):
                path = storable(new + theirs[len(old) :].replace("\\", "/"))
                return self.store.known_path(path) or path
        return None
