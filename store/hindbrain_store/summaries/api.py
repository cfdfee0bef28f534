"""The methods of `Memory` for summaries."""

from hindbrain_store.api import Api, Path
from hindbrain_store.summaries import editing, repairing, rewriting
from hindbrain_store.summaries.models import Rewrite, Summary, SummaryProblem
from hindbrain_store.summaries.reading import get_summaries, summary_ids


class SummariesApi(Api):
    def summaries(self, *, project: Path | None = None) -> list[Summary]:
        """Summaries of every depth, newest first. The roots are those without a `parent`."""
        return get_summaries(self._store, summary_ids(self._store, self._scope(project)))

    def edit_summary(self, id: str, text: str) -> Summary:
        """Give a summary your own wording."""
        return get_summaries(self._store, [editing.edit(self._store, id, text)])[0]

    def draft_rewrite(self, id: str) -> Rewrite:
        """A fresh wording, by the model if one is on. Nothing changes until it is accepted."""
        return rewriting.draft(self._store, id)

    def accept_rewrite(self, rewrite: Rewrite) -> None:
        """Put a draft in its summary's place, unless the summary has changed since."""
        rewriting.accept(self._store, rewrite)

    def dissolve(self, id: str) -> list[str]:
        """Take a condensation apart. Returns the summaries that stand in its place."""
        return editing.dissolve(self._store, id)

    def condense(self, *, project: Path | None = None) -> int:
        """Condense again what was dissolved or transplanted. Returns how many summaries that made."""
        return editing.condense_again(self._store, self._scope(project))

    def transplant(self, id: str, *, to: Path) -> int:
        """Move a summary, and all beneath it, to another project. Returns how many moved."""
        return editing.transplant(self._store, id, self._store.project_at(to))

    def summary_problems(self, *, project: Path | None = None) -> list[SummaryProblem]:
        """Sessions that were set aside, fallbacks and broken links."""
        return repairing.problems(self._store, self._scope(project))

    def repair_summaries(self, *, project: Path | None = None) -> list[SummaryProblem]:
        """Try each problem again. Returns those that were mended."""
        return repairing.repair(self._store, self._scope(project))
