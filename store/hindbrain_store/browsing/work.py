"""Summaries, cards, and the sessions behind code."""

from collections.abc import Sequence

from hindbrain_store.changes import annotating
from hindbrain_store.changes.annotating import CodeFile, CodeLine, EditedFile
from hindbrain_store.database.connection import only_our_errors
from hindbrain_store.database.store import Store
from hindbrain_store.lessons.recall import notes_on
from hindbrain_store.models import (
    Blame,
    Summary,
    SummaryProblem,
)
from hindbrain_store.summaries.card import Card, card_of
from hindbrain_store.summaries.extract import BULLET, SEPARATOR, first_field, parsed
from hindbrain_store.summaries.reading import branches, get_summaries, other_projects, turn_openings
from hindbrain_store.summaries.worklog import Week, worklog, worklog_markdown

__all__ = [
    "BULLET",
    "SEPARATOR",
    "CodeFile",
    "CodeLine",
    "EditedFile",
    "WorkPart",
    "first_field",
    "parsed",
    "worklog_markdown",
]


@only_our_errors
class WorkPart:
    _store: Store

    def edited_files(self, project: str | None) -> list[EditedFile]:
        return annotating.edited_files(self._store, project)

    def tracked_files(self, checkout: str) -> list[str]:
        return annotating.tracked_files(checkout)

    def sessions_behind(self, file: CodeFile) -> list[Blame]:
        return annotating.sessions_behind(self._store, file)

    def annotate(self, file: CodeFile) -> list[CodeLine]:
        return annotating.annotate(self._store, file)

    def explain_line(self, file: CodeFile, line: CodeLine) -> list[Blame]:
        return annotating.explain_line(self._store, file, line)

    def notes_on(self, project: str, path: str) -> list[tuple[str, str]]:
        return notes_on(self._store, project, path)

    def branches(self, project: str | None) -> dict[str | None, list[str]]:
        return branches(self._store, project)

    def card(self, session_id: str) -> Card:
        return card_of(self._store, session_id)

    def latest_week(self, project: str | None) -> list[Week]:
        return worklog(self._store, project)

    def get_summaries(self, ids: Sequence[str]) -> list[Summary]:
        return get_summaries(self._store, ids)

    def turn_openings(self, leaf: Summary) -> list[str]:
        return turn_openings(self._store, leaf)

    def other_projects(self, project: str) -> list[str]:
        return other_projects(self._store, project)

    def evident_problems(self, project: str | None) -> list[SummaryProblem]:
        """Those of `Memory.summary_problems` that show without looking up every event."""
        from hindbrain_store.learning.rewriting import problems

        return problems(self._store, project, thorough=False)
