"""The methods of `Memory` for facts."""

from datetime import datetime

from hindbrain_store.api import Api, Path
from hindbrain_store.facts import reading as facts
from hindbrain_store.facts.models import Fact
from hindbrain_store.facts.writing import remember
from hindbrain_store.lookup import resolve
from hindbrain_store.times import to_millis


class FactsApi(Api):
    def facts(self, *, project: Path | None = None, status: str = "active") -> list[Fact]:
        """Facts in one status, or "all", newest first. Global facts are included."""
        ids = facts.fact_ids(self._store, self._scope(project), None if status == "all" else status)
        return facts.get_facts(self._store, ids)

    def chain(self, id: str) -> list[Fact]:
        """A fact with all that it replaced and all that replaced it, oldest first."""
        return facts.chain(self._store, resolve(self._store, id, "fact").id)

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
        return remember(
            self._store,
            text,
            self._scope(project),
            kind=kind or "",
            at=to_millis(at) if at else None,
            replaces=replaces,
        )
