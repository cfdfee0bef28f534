"""The Trash tab."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.text import counted
from hindbrain_store.models import TrashItem
from hindbrain_tui.app.host import Host
from hindbrain_tui.app.keys import Key
from hindbrain_tui.app.pages.parts import kind_name
from hindbrain_tui.app.painter import joined, plain, unmarked
from hindbrain_tui.app.views.purging import offer_purge
from hindbrain_tui.app.views.view import View
from hindbrain_tui.app.widgets.document import Page
from hindbrain_tui.app.widgets.lazy_list import Column, Row
from hindbrain_tui.wording import actor_name, ago


class TrashView(View):
    TITLE = "Trash"
    EMPTY = (
        "The trash is empty.\n\nWhat you forget with d waits here, out of search and out of the agent's sight, "
        "until you restore it. To be rid of a name or a key everywhere, press ctrl+x."
    )
    ACTIONS: ClassVar = {"restore": "restore", "purge": "erase for good", "mark": "select", "undo": "undo"}
    KEYS = (
        Key("restore", "b", "Bring back"),
        Key("restore_batch", "B", "Bring back all that went with it"),
        Key("purge", "x", "Erase for good"),
        Key("purge_all", "X", "Erase the whole trash for good"),
    )
    COLUMNS = (Column(9),)
    SPLIT = 50

    def ids(self) -> list[str]:
        self.listing.columns = (Column(12), *self.COLUMNS) if self.workspace.all_projects else self.COLUMNS
        return self.browser.trash_ids(self.workspace.scope)

    def caption(self) -> str:
        return counted(len(self.listing.ids), "item")

    def headings(self, ids: Sequence[str]) -> dict[str, Text]:
        firsts = self.browser.get_trash(self.browser.first_of_batches(ids))
        return {item.id: plain(self._story(item)) for item in firsts}

    def rows(self, ids: Sequence[str]) -> list[Row]:
        rows = []
        for item in self.browser.get_trash(ids):
            cells = [self.workspace.where(item.project)] if self.workspace.all_projects else []
            cells.append(kind_name(item.kind))
            rows.append(Row(item.id, plain(unmarked(item.preview)), cells=[joined(cell) for cell in cells]))
        return rows

    def page(self, item: str) -> Page:
        page = super().page(item)
        for trashed in self.browser.get_trash([item]):
            notes = [joined(Text("In the trash", "warning"), self._story(trashed))]
            if self.browser.has_stand_in(item):
                notes.append(Text("A copy without the string is in its place.", "muted"))
            page.heading = [*((note, None) for note in notes), *page.heading]
        return page

    def applies(self, name: str) -> bool:
        return name != "reject" and super().applies(name)

    def do_restore(self, host: Host) -> None:
        self._restore(host, self.items())

    def do_reject(self, host: Host) -> None:
        """People may have bound this action to restore with."""
        self.do_restore(host)

    def do_restore_batch(self, host: Host) -> None:
        self._restore(host, [item.batch or item.id for item in self.browser.get_trash(self.items())])

    def do_purge(self, host: Host) -> None:
        self._purge(host, self.items())

    def do_purge_all(self, host: Host) -> None:
        self._purge(host, self.browser.trash_ids(self.workspace.scope))

    def _restore(self, host: Host, ids: list[str]) -> None:
        if not ids:
            raise InvalidInputError("The trash is empty.")
        host.changed(f"Restored {counted(len(self.memory.restore(ids)), 'item')}.")

    def _purge(self, host: Host, ids: list[str]) -> None:
        offer_purge(self, host, ids)

    def _story(self, item: TrashItem) -> str:
        by = f"by {actor_name(item.actor)}" if item.actor else "on another machine"
        return joined(f"{ago(item.trashed_at, self.workspace.now())} {by}", item.reason).plain
