"""The methods of `Memory` for summaries."""

from hindbrain_store.api import Api, Path
from hindbrain_store.summaries.models import Summary
from hindbrain_store.summaries.reading import get_summaries, summary_ids


class SummariesApi(Api):
    def summaries(self, *, project: Path | None = None) -> list[Summary]:
        """Summaries, newest first."""
        return get_summaries(self._store, summary_ids(self._store, self._scope(project)))
