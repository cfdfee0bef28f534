"""The store itself, any record by its id, the journal and the figures."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import TYPE_CHECKING

from hindbrain_store.agents.claude_layout import slug
from hindbrain_store.base.settings import Settings
from hindbrain_store.base.times import to_datetime
from hindbrain_store.database.connection import only_our_errors, our_errors
from hindbrain_store.database.store import Progress, Store
from hindbrain_store.events.items import brief_item
from hindbrain_store.events.sessions import (
    count_sessions,
)
from hindbrain_store.facts.reading import (
    fact_ids,
    get_facts,
)
from hindbrain_store.insights import DAYS, Period
from hindbrain_store.learning.spending import is_on, model_use
from hindbrain_store.ledger.journal import entries_about, entry_ids, get_entry
from hindbrain_store.ledger.lookup import Ref, find, look_up
from hindbrain_store.models import (
    JournalEntry,
    Learning,
    ModelUse,
)

if TYPE_CHECKING:
    from hindbrain_store.agents.discovery import FoundProject
    from hindbrain_store.doctor import Health


__all__ = ["DAYS", "FoundProject", "GeneralPart", "Period", "Progress", "Ref", "slug"]

_FACTS_SAMPLED = 200


@only_our_errors
class GeneralPart:
    _store: Store

    @property
    def home(self) -> str:
        return self._store.home

    @property
    def settings(self) -> Settings:
        return self._store.settings

    def now(self) -> datetime:
        return to_datetime(self._store.now())

    def version(self) -> int:
        """Changes whenever another connection has written."""
        return self._store.version()

    def own_changes(self) -> int:
        """Grows whenever this connection has written."""
        return self._store.db.connection.total_changes()

    def project_at(self, folder: str) -> str:
        """The project that a person means by a folder or a name."""
        return self._store.project_at(folder)

    def scope_at(self, folder: str | None) -> str | None:
        return None if folder is None else self._store.project_at(folder)

    def project_path(self, given: str) -> str:
        """Like `project_at`, but it must be stored, and the name of its folder will do."""
        from hindbrain_store.transfer.merging import existing

        return existing(self._store, given)

    def project_label(self, project: str) -> str:
        return self._store.project_label(project)

    def has_history(self, project: str | None) -> bool:
        """Global facts are no history of a project."""
        if count_sessions(self._store, project):
            return True
        facts = get_facts(self._store, fact_ids(self._store, project)[:_FACTS_SAMPLED])
        return any(project is None or fact.project for fact in facts)

    def capture_health(self) -> "Health":
        from hindbrain_store.doctor import capture_health

        return capture_health(self._store)

    def client_projects(self) -> list["FoundProject"]:
        """What there is to import."""
        from hindbrain_store.agents.discovery import client_projects

        return client_projects(self._store.settings)

    def model_use(self) -> ModelUse:
        return model_use(self._store)

    def check_model(self) -> None:
        """Make one small call to the optional model, and raise if it does not answer."""
        from hindbrain_store.learning.asking import check

        check(self._store)

    def has_model(self) -> bool:
        return is_on(self._store)

    def login_offer(self, cost: Learning) -> str:
        """What a person agrees to by letting `learn` use their Claude Code login."""
        from hindbrain_store.learning.consent import offer

        return offer(self._store, cost)

    def use_claude_login(self) -> None:
        from hindbrain_store.learning.consent import use_claude_login

        use_claude_login(self._store)

    def find(self, exact_id: str) -> Ref | None:
        return find(self._store, exact_id)

    def find_all(self, ids: Iterable[str], *kinds: str) -> list[Ref]:
        """Those that are still stored and, if any `kinds` are given, of one of them."""
        refs = [find(self._store, each) for each in ids]
        return [ref for ref in refs if ref and (not kinds or ref.kind in kinds)]

    def look_up(self, given: str) -> Ref:
        return look_up(self._store, given)

    def brief_text(self, ref: Ref) -> str:
        return brief_item(self._store, ref).text

    def entry_ids(self, project: str | None) -> list[str]:
        return entry_ids(self._store, project)

    def get_entry(self, entry_id: str) -> JournalEntry:
        return get_entry(self._store, entry_id)

    def entries_about(self, target: str) -> list[JournalEntry]:
        return entries_about(self._store, target)

    @contextmanager
    def period(self, project: str | None, days: int = DAYS) -> Iterator[Period]:
        """Counts each figure only when asked for it, where `Memory.insights` counts them all."""
        with our_errors(self._store.home):
            yield Period(self._store, project, days)
