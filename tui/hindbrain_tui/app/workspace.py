"""The memory, and which part of it the person is looking at."""

from datetime import datetime
from typing import TYPE_CHECKING

from hindbrain_store.memory import Memory

if TYPE_CHECKING:
    from hindbrain_store.browsing.sessions import Launch


class Workspace:
    def __init__(
        self,
        memory: Memory,
        project: str,
        *,
        all_projects: bool = False,
        demo: bool = False,
        checkout: str | None = None,
    ) -> None:
        """`checkout` is where the project's files are, if not in its own folder: a worktree, or the demo's."""
        self._checkouts = {project: checkout or project}
        self.memory = memory
        self.browser = memory.browser
        self.demo = demo
        self.project = project
        self.all_projects = all_projects or not self.browser.has_history(project)
        self.launch: Launch | None = None
        """The client that takes over the terminal when the app has closed."""

    @property
    def scope(self) -> str | None:
        return None if self.all_projects else self.project

    def checkout_of(self, project: str) -> str:
        return self._checkouts.get(project, project)

    def now(self) -> datetime:
        return self.browser.now()

    def where(self, project: str | None) -> str | None:
        """The project's name, when that is not obvious."""
        if project is None:
            return "global"
        return self.browser.project_label(project) if self.all_projects else None
