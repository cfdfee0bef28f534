"""The methods of `Memory` for facts."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime

from hindbrain_store.api import Api, Path, several
from hindbrain_store.facts import conflicts, selection
from hindbrain_store.facts import reading as facts
from hindbrain_store.facts.explaining import explain
from hindbrain_store.facts.models import Conflict, Explanation, Fact, FactChange
from hindbrain_store.facts.writing import promote, remember, set_pinned
from hindbrain_store.lookup import resolve
from hindbrain_store.times import to_millis


class FactsApi(Api):
    def facts(
        self,
        *,
        project: Path | None = None,
        status: str | None = None,
        view: str | None = None,
        kind: str | None = None,
        scope: str | None = None,
        as_of: datetime | None = None,
        known_at: datetime | None = None,
    ) -> list[Fact]:
        """Facts, newest first, global ones included: the active ones, or those in `status`, which may be "all".

        `view` is decisions, conventions, architecture, changes, conflicts or pinned; `scope` is project or global.
        `as_of` selects by what was true at that time, and `known_at` by what the store believed then.
        """
        wanted = selection.ready_view(view) if view else selection.Selection()
        wanted = replace(
            wanted,
            status=None if status == "all" else status or wanted.status,
            kinds=(kind.lower(),) if kind else wanted.kinds,
            scope=scope,
            as_of=_millis(as_of),
            known_at=_millis(known_at),
        )
        return facts.get_facts(self._store, selection.select_ids(self._store, self._scope(project), wanted))

    def chain(self, id: str) -> list[Fact]:
        """A fact with all that it replaced and all that replaced it, oldest first."""
        return facts.chain(self._store, resolve(self._store, id, "fact").id)

    def explain(self, id: str) -> Explanation:
        """A fact with its quotes, its chain, its open conflicts and related facts."""
        return explain(self._store, id)

    def changes(self, *, project: Path | None = None, since: datetime | None = None) -> list[FactChange]:
        """What was added, replaced or ended, latest first; by default, in the last two weeks."""
        return selection.changes(self._store, self._scope(project), _millis(since))

    def conflicts(self, *, project: Path | None = None) -> list[Conflict]:
        """The open conflicts, newest first."""
        return conflicts.get_conflicts(self._store, conflicts.open_conflict_ids(self._store, self._scope(project)))

    def resolve(self, id: str, *, keep: str | None = None, both: bool = False, text: str | None = None) -> list[Fact]:
        """Settle a conflict: keep one of its facts, keep both, or replace both with `text`. Returns what stands."""
        return conflicts.settle(self._store, id, keep=keep, both=both, text=text)

    def remember(
        self,
        text: str,
        *,
        project: Path | None = None,
        kind: str | None = None,
        at: datetime | None = None,
        replaces: str | None = None,
    ) -> Fact:
        """Add an active fact, true from `at`. Without a project it is global, or in the scope of what it replaces."""
        return remember(self._store, text, self._scope(project), kind=kind or "", at=_millis(at), replaces=replaces)

    def pin(self, ids: Iterable[str], *, pinned: bool = True) -> list[str]:
        """Pinned facts are told to a session first, and the audit leaves them alone."""
        return set_pinned(self._store, several(ids), pinned)

    def promote(self, id: str) -> Fact:
        """Make a fact global. Returns the global fact, which is the next link of its chain."""
        return promote(self._store, id)


def _millis(when: datetime | None) -> int | None:
    return to_millis(when) if when else None
