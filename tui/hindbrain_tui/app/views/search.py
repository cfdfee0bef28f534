"""Search results, shown in place of whichever tab was open."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text

from hindbrain_store.search.models import Hit
from hindbrain_store.search.searching import Results
from hindbrain_store.text import counted
from hindbrain_tui.app.pages.parts import kind_name
from hindbrain_tui.app.painter import joined, plain
from hindbrain_tui.app.views.view import View
from hindbrain_tui.app.widgets.lazy_list import Row
from hindbrain_tui.app.workspace import Workspace


class SearchView(View):
    TITLE = "Search"
    EMPTY = "Type to search prompts, replies, tool calls, facts and summaries."
    ACTIONS: ClassVar = {"next_match": "next match", "trash": "trash"}

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._hits: dict[str, Hit] = {}
        self._caption = ""

    def take(self, query: str, results: Results, seconds: float, *, keep_place: bool) -> None:
        self._hits = {hit.id: hit for hit in results.hits}
        self._caption = f"{counted(len(self._hits), 'result')} in {seconds * 1000:.0f} ms" if query.strip() else ""
        elsewhere = (
            "" if self.workspace.all_projects else " in this project.\n\nPress Tab, then p, to search all projects"
        )
        self.listing.empty = f"Nothing found{elsewhere}." if query.strip() else self.EMPTY
        self.listing.matcher = results.matcher
        if not keep_place:
            self.listing.replace([])
        self.reload()

    def ids(self) -> list[str]:
        return list(self._hits)

    def caption(self) -> str:
        return self._caption

    def rows(self, ids: Sequence[str]) -> list[Row]:
        return [
            Row(
                hit.id,
                plain(hit.preview),
                joined(Text(kind_name(hit.kind), "primary"), self._where(hit.project)),
                self._age(hit.at),
            )
            for hit in map(self._hits.__getitem__, ids)
        ]
