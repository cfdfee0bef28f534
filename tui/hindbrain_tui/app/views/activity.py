"""The Activity tab: an overview, then the journal."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text

from hindbrain_store.items import brief_item
from hindbrain_store.journal import entry_ids, get_entry
from hindbrain_store.lookup import find
from hindbrain_store.models import JournalEntry
from hindbrain_store.text import counted
from hindbrain_tui.app.keys import Key
from hindbrain_tui.app.painter import joined, plain
from hindbrain_tui.app.views.view import Host, View
from hindbrain_tui.app.widgets.lazy_list import Row
from hindbrain_tui.app.widgets.page import Page

_OVERVIEW = "overview"


class ActivityView(View):
    TITLE = "Activity"
    EMPTY = ""
    ACTIONS: ClassVar = {"undo_selected": "undo this", "undo": "undo latest"}
    KEYS = (Key("undo_selected", "U", "Undo the selected change"),)

    def ids(self) -> list[str]:
        return [_OVERVIEW, *entry_ids(self.store, self.workspace.scope)]

    def caption(self) -> str:
        changes = len(self.listing.ids) - 1
        return counted(changes, "change") if changes else "Changes to memory will be listed here"

    def record(self, item: str) -> str | None:
        return None if item == _OVERVIEW else item

    def rows(self, ids: Sequence[str]) -> list[Row]:
        overview = Row(_OVERVIEW, Text("Overview", "bold"), joined("counts, tokens and capture"))
        return [overview if item == _OVERVIEW else self._row(get_entry(self.store, item)) for item in ids]

    def page(self, item: str) -> Page:
        from hindbrain_tui.app.pages.overview import overview_page

        return overview_page(self.workspace) if item == _OVERVIEW else super().page(item)

    def do_undo_selected(self, host: Host) -> None:
        self.do_undo(host, self._one(host, "journal", "Select one change first."))

    def _row(self, entry: JournalEntry) -> Row:
        first = next(
            (ref for target in entry.targets[:3] if (ref := find(self.store, target)) and ref.kind != "proposal"), None
        )
        title = plain(f"{entry.action.capitalize()} ", "muted" if entry.undone else "primary")
        title = Text.assemble(title, plain(brief_item(self.store, first).text if first else ""))
        detail = joined("undone" * entry.undone, entry.actor, counted(len(entry.targets), "item"))
        return Row(entry.id, title, detail, self._age(entry.at))
