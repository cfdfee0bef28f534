"""The Summaries tab."""

from collections.abc import Sequence
from typing import ClassVar

from hindbrain_store.summaries.reading import get_summaries, summary_ids
from hindbrain_store.text import counted
from hindbrain_tui.app.painter import joined, plain
from hindbrain_tui.app.views.view import View
from hindbrain_tui.app.widgets.lazy_list import Row
from hindbrain_tui.wording import compact


class SummariesView(View):
    TITLE = "Summaries"
    EMPTY = "No summaries yet.\n\nEach session gets one after it is imported or a turn ends."
    ACTIONS: ClassVar = {"copy": "copy", "trash": "trash"}

    def ids(self) -> list[str]:
        return summary_ids(self.store, self.workspace.scope)

    def caption(self) -> str:
        return counted(len(self.listing.ids), "summary", "summaries")

    def rows(self, ids: Sequence[str]) -> list[Row]:
        return [
            Row(
                summary.id,
                plain(summary.text.partition("\n")[0].partition(": ")[2]),
                joined(self._where(summary.project), f"{compact(summary.source_tokens)} → {summary.tokens} tokens"),
                self._age(summary.at),
            )
            for summary in get_summaries(self.store, ids)
        ]
