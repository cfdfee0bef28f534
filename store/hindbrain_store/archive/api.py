"""The methods of `Memory` for importing and exporting."""

from collections.abc import Iterable

from hindbrain_store.api import Api, Path
from hindbrain_store.archive.writing import export_to
from hindbrain_store.models import ImportResult
from hindbrain_store.places import absolute
from hindbrain_store.store import Progress, no_progress


class ArchiveApi(Api):
    def import_paths(
        self, paths: Iterable[Path] | None = None, *, project: Path = ".", progress: Progress = no_progress
    ) -> ImportResult:
        """Take in files or folders; by default, the client's. `project` gets memory folders that name none."""
        from hindbrain_store.sources.importing import import_paths

        return import_paths(self._store, paths, self._store.project_at(project), progress)

    def export(self, path: Path, *, project: Path | None = None) -> None:
        """Write everything in scope as JSON Lines, which `import_paths` reads back."""
        export_to(self._store, absolute(path), self._scope(project))
