"""What sessions are told, and why."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from hindbrain_store.context.building import Start, build_context
from hindbrain_store.context.entries import Context, log_told
from hindbrain_store.context.entries import Entry as ContextEntry
from hindbrain_store.context.past import briefed_ids, get_briefings, is_excluded_from_context
from hindbrain_store.context.prompting import MOST_CHARACTERS, Recall
from hindbrain_store.context.remedies import Remedy, remedy_for
from hindbrain_store.context.why import NearMiss, PastPrompt, past_prompts, tokens_by_section, try_prompt
from hindbrain_store.database.connection import only_our_errors
from hindbrain_store.database.store import Store
from hindbrain_store.models import (
    Briefing,
)

if TYPE_CHECKING:
    from hindbrain_store.memory_files.publishing import Publication

__all__ = [
    "MOST_CHARACTERS",
    "Context",
    "ContextEntry",
    "ContextsPart",
    "NearMiss",
    "PastPrompt",
    "Recall",
    "Remedy",
    "remedy_for",
    "tokens_by_section",
]


@only_our_errors
class ContextsPart:
    _store: Store

    def build_context(self, project: str) -> Context:
        return build_context(self._store, project)

    def brief(self, session_id: str, project: str) -> None:
        """Record that a session was told its context when it started, as the hook does. For the demo."""
        context = build_context(self._store, project, Start(session_id=session_id, folder=project), hooks=1)
        told = [entry for entry in context.entries if entry.included]
        log_told(self._store, session_id, "SessionStart", told)

    def try_prompt(self, project: str, prompt: str) -> Recall:
        return try_prompt(self._store, project, prompt)

    def past_prompts(self, session: str) -> list[PastPrompt]:
        return past_prompts(self._store, session)

    def briefed_ids(self, project: str | None) -> list[str]:
        return briefed_ids(self._store, project)

    def get_briefings(self, ids: Sequence[str]) -> list[Briefing]:
        return get_briefings(self._store, ids)

    def is_excluded_from_context(self, record_id: str) -> bool:
        return is_excluded_from_context(self._store, record_id)

    def publish(self, project: str | None, *, dry_run: bool = False) -> "Publication":
        from hindbrain_store.memory_files.publishing import publish

        return publish(self._store, project, dry_run=dry_run)
