"""The Trash tab."""

import os
from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.text import counted, one_line
from hindbrain_store.models import Receipt
from hindbrain_tui.app.keys import Key
from hindbrain_tui.app.pages.parts import kind_name
from hindbrain_tui.app.painter import joined, plain
from hindbrain_tui.app.views.view import Host, View
from hindbrain_tui.app.widgets.document import Page
from hindbrain_tui.app.widgets.lazy_list import Row
from hindbrain_tui.wording import moment, receipt_lines


class TrashView(View):
    TITLE = "Trash"
    EMPTY = (
        "The trash is empty.\n\nWhat you forget with d waits here, out of search and out of the agent's sight, "
        "until you restore it."
    )
    ACTIONS: ClassVar = {"reject": "restore", "purge": "purge", "mark": "select", "undo": "undo"}
    KEYS = (
        Key("restore_batch", "b", "Restore all that was trashed along with this"),
        Key("purge", "x", "Purge: erase for good"),
        Key("purge_all", "X", "Purge the whole trash"),
    )

    def ids(self) -> list[str]:
        return self.browser.trash_ids(self.workspace.scope)

    def caption(self) -> str:
        return counted(len(self.listing.ids), "item")

    def rows(self, ids: Sequence[str]) -> list[Row]:
        return [
            Row(
                item.id,
                plain(item.preview),
                joined(kind_name(item.kind), self.workspace.where(item.project)),
                self._age(item.trashed_at),
            )
            for item in self.browser.get_trash(ids)
        ]

    def page(self, item: str) -> Page:
        page = super().page(item)
        for trashed in self.browser.get_trash([item]):
            story = joined(
                Text("In the trash", "warning"), moment(trashed.trashed_at), f"by {trashed.actor}", trashed.reason
            )
            page.heading = [(story, None), *page.heading]
        return page

    def do_reject(self, host: Host) -> None:
        self._restore(host, self.items())

    def do_restore_batch(self, host: Host) -> None:
        self._restore(host, [item.batch or item.id for item in self.browser.get_trash(self.items())])

    def do_purge(self, host: Host) -> None:
        self._purge(host, self.items())

    def do_purge_all(self, host: Host) -> None:
        self._purge(host, list(self.listing.ids))

    def _restore(self, host: Host, ids: list[str]) -> None:
        host.changed(f"Restored {counted(len(self.memory.restore(self._some(ids))), 'item')}.")

    def _purge(self, host: Host, ids: list[str]) -> None:

        def done(receipt: Receipt) -> None:
            host.reload()
            host.report("Receipt", plain("\n\n".join(receipt_lines(receipt))))

        def erase() -> None:
            self._in_background(host, "Erasing", lambda own: own.purge(ids), done)

        besides = self.browser.also_erased(ids)
        self._some(ids + besides)
        lines = [f"· {one_line(item.preview, 60)}" for item in self.browser.get_trash(ids[:5])]
        # Without the store's folder, so that each backup fits on a line.
        lines += [f"· {line.replace(self.browser.home + os.sep, '')}" for line in besides]
        body = "\n".join([*lines, "", "This cannot be undone."])
        host.confirm(f"Erase {counted(len(ids), 'item') if ids else 'this'} for good?", body, "erase", erase)

    @staticmethod
    def _some(ids: list[str]) -> list[str]:
        if not ids:
            raise InvalidInputError("The trash is empty.")
        return ids
