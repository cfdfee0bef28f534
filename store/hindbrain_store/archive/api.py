"""The methods of `Memory` for importing and exporting."""

import os
from collections.abc import Iterable, Mapping

from hindbrain_store.api import Api, Path, several
from hindbrain_store.models import ImportResult
from hindbrain_store.places import absolute
from hindbrain_store.store import Progress, no_progress


class ArchiveApi(Api):
    def import_paths(
        self,
        paths: Path | Iterable[Path] | None = None,
        *,
        project: Path = ".",
        moves: Mapping[str, str] | None = None,
        progress: Progress = no_progress,
    ) -> ImportResult:
        """Take in files or folders; by default, the clients' own.

        `project` gets memory folders that name none. `moves` maps the folders in an export to folders here.
        """
        from hindbrain_store.sources.importing import import_paths

        paths = None if paths is None else several(paths)
        moves = {os.fspath(there): absolute(here) for there, here in (moves or {}).items()}
        return import_paths(self._store, paths, self._store.project_at(project), progress, moves)

    def export(self, path: Path, *, project: Path | None = None) -> None:
        """Write everything in scope as JSON Lines, which `import_paths` reads back."""
        from hindbrain_store.archive.writing import export_to

        export_to(self._store, absolute(path), self._scope(project))

    def backup(self, path: Path | None = None) -> str:
        """Copy the database, by default into the store's `backups` folder. Returns the copy's path."""
        from hindbrain_store.archive.recovery import orphaned_backups
        from hindbrain_store.database.backups import back_up, back_up_to
        from hindbrain_store.forgetting.erasure import finish_erasure

        finish_erasure(self._store)  # Or the copy would keep what a killed purge had yet to erase.
        if path is None:
            return back_up(self._store.db.path, spared=orphaned_backups(self._store))
        return back_up_to(self._store.db.path, absolute(path))
