"""The methods of `Memory` for insights."""

import os

from hindbrain_store.api import Api, Path
from hindbrain_store.insights.models import FileHistory, Insights
from hindbrain_store.insights.reading import DAYS, file_history, insights


class InsightsApi(Api):
    def insights(self, *, project: Path | None = None, days: int = DAYS) -> Insights:
        """Recurring errors, busy files, activity and tokens, over the `days` up to the latest session."""
        return insights(self._store, self._scope(project), days)

    def file_history(self, path: Path, *, project: Path | None = None) -> FileHistory:
        """The sessions that read or edited a file, and the decisions and lessons that name it."""
        return file_history(self._store, self._scope(project), os.fspath(path))
