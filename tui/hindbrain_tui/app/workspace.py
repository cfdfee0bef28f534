"""The store, and which part of it the person is looking at."""

from datetime import datetime

from hindbrain_store.base.times import to_datetime
from hindbrain_store.events.sessions import count_sessions
from hindbrain_store.facts.reading import fact_ids, get_facts
from hindbrain_store.memory import Memory


class Workspace:
    def __init__(self, memory: Memory, project: str, *, all_projects: bool = False, demo: bool = False) -> None:
        self.memory = memory
        self.store = memory._store
        self.demo = demo
        self.project = project
        self.all_projects = all_projects or not self.has_history(project)

    @property
    def scope(self) -> str | None:
        return None if self.all_projects else self.project

    def now(self) -> datetime:
        return to_datetime(self.store.now())

    def has_history(self, project: str | None) -> bool:
        """Global facts are no history of a project."""
        if count_sessions(self.store, project):
            return True
        facts = get_facts(self.store, fact_ids(self.store, project)[:200])
        return any(project is None or fact.project for fact in facts)
