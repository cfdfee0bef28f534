"""What every tab has in common."""

from collections.abc import Sequence
from datetime import datetime
from typing import ClassVar

from rich.text import Text

from hindbrain_store.projects import project_name
from hindbrain_tui.app.widgets.lazy_list import Listing, Row
from hindbrain_tui.app.widgets.page import Page
from hindbrain_tui.app.workspace import Workspace
from hindbrain_tui.wording import ago


class View:
    TITLE: ClassVar[str]
    EMPTY: ClassVar[str]
    """Says what will fill the view."""
    ACTIONS: ClassVar[dict[str, str]] = {}
    """The actions worth a hint in the footer, with their labels."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.store = workspace, workspace.store
        self.listing = Listing(self.rows, empty=self.EMPTY)

    def ids(self) -> list[str]:
        raise NotImplementedError

    def rows(self, ids: Sequence[str]) -> list[Row]:
        raise NotImplementedError

    def page(self, item: str) -> Page:
        from hindbrain_tui.app.pages.records import page_for

        return page_for(self.store, item, self.listing.matcher)

    def record(self, item: str) -> str | None:
        """The id that keys act on while `item` is selected."""
        return item

    def caption(self) -> str:
        """A line above the list, saying what it holds."""
        return ""

    def next_filter(self) -> bool:
        """False if the view has no filters."""
        return False

    def reload(self) -> None:
        self.listing.replace(self.ids())

    def _age(self, when: datetime) -> Text:
        return Text(ago(when, self.workspace.now()), "muted")

    def _where(self, project: str | None) -> str | None:
        """The project's name, when that is not obvious."""
        if project is None:
            return "global"
        return project_name(project) if self.workspace.all_projects else None
