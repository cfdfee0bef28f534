"""The Facts tab."""

from collections.abc import Sequence
from typing import ClassVar

from hindbrain_store.facts.reading import fact_ids, get_facts, replacement_counts
from hindbrain_store.facts.status import ACTIVE, MEMORY_FILE, SUPERSEDED
from hindbrain_store.text import counted
from hindbrain_tui.app.pages.parts import status_mark
from hindbrain_tui.app.painter import joined, plain
from hindbrain_tui.app.views.view import Host, View
from hindbrain_tui.app.widgets.lazy_list import Row

_STATUSES = (ACTIVE, None, SUPERSEDED)


class FactsView(View):
    TITLE = "Facts"
    EMPTY = (
        "No facts here yet.\n\nThey come from Claude Code's memory files and from `hindbrain remember`. Press + "
        "to add one."
    )
    ACTIONS: ClassVar = {"edit": "edit", "add": "add", "trash": "trash", "filter": "view"}
    _status: str | None = ACTIVE

    def ids(self) -> list[str]:
        return fact_ids(self.store, self.workspace.scope, self._status)

    def caption(self) -> str:
        count = len(self.listing.ids)
        return counted(count, f"{self._status} fact") if self._status else f"{counted(count, 'fact')} in any state"

    def do_filter(self, host: Host) -> None:
        self._status = _STATUSES[(_STATUSES.index(self._status) + 1) % len(_STATUSES)]
        host.reload()

    def rows(self, ids: Sequence[str]) -> list[Row]:
        replaced = replacement_counts(self.store, ids)
        return [
            Row(
                fact.id,
                status_mark(fact.status) + plain(fact.text),
                plain("  ")
                + joined(
                    None if fact.status == ACTIVE else fact.status,
                    self._where(fact.project),
                    "memory file" if fact.origin == MEMORY_FILE else fact.kind,
                    "has history" if replaced.get(fact.id) else None,
                ),
                self._age(fact.valid_from),
            )
            for fact in get_facts(self.store, ids)
        ]
