"""The Trash tab."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text

from hindbrain_store.forgetting.trash import get_trash, trash_ids
from hindbrain_store.text import counted
from hindbrain_tui.app.pages.parts import kind_name
from hindbrain_tui.app.painter import joined, plain
from hindbrain_tui.app.views.view import Host, View
from hindbrain_tui.app.widgets.lazy_list import Row
from hindbrain_tui.app.widgets.page import Page
from hindbrain_tui.wording import moment


class TrashView(View):
    TITLE = "Trash"
    EMPTY = (
        "The trash is empty.\n\nWhat you forget with d waits here, out of search and out of the agent's sight, "
        "until you restore it."
    )
    ACTIONS: ClassVar = {"reject": "restore", "mark": "select", "undo": "undo"}

    def ids(self) -> list[str]:
        return trash_ids(self.store, self.workspace.scope)

    def caption(self) -> str:
        return counted(len(self.listing.ids), "item")

    def rows(self, ids: Sequence[str]) -> list[Row]:
        return [
            Row(
                item.id,
                plain(item.preview),
                joined(kind_name(item.kind), self._where(item.project)),
                self._age(item.trashed_at),
            )
            for item in get_trash(self.store, ids)
        ]

    def page(self, item: str) -> Page:
        page = super().page(item)
        for trashed in get_trash(self.store, [item]):
            story = joined(
                Text("In the trash", "warning"), moment(trashed.trashed_at), f"by {trashed.actor}", trashed.reason
            )
            page.heading = [(story, None), *page.heading]
        return page

    def do_reject(self, host: Host) -> None:
        if chosen := [self.listing.selected] if self.listing.selected and not self.listing.marked else host.chosen():
            host.changed(f"Restored {counted(len(self.workspace.memory.restore(chosen)), 'item')}.")
