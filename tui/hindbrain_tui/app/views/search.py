"""Search results, shown in place of whichever tab was open."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text

from hindbrain_store.base.ids import SESSION, make_id
from hindbrain_store.base.text import counted
from hindbrain_store.events.sessions import get_sessions
from hindbrain_store.ledger.lookup import find
from hindbrain_store.models import Hit
from hindbrain_tui.app.pages.parts import kind_name
from hindbrain_tui.app.painter import joined, plain
from hindbrain_tui.app.search_box import Request, SearchBox
from hindbrain_tui.app.views.view import View
from hindbrain_tui.app.widgets.lazy_list import Row
from hindbrain_tui.app.workspace import Workspace


class SearchView(View):
    TITLE = "Search"
    EMPTY = (
        "Type to search prompts, replies, tool calls, facts, summaries and lessons.\n\n"
        "Tab completes a filter; ctrl+r recalls earlier queries."
    )
    ACTIONS: ClassVar = {"next_match": "next match", "similar": "more like this", "trash": "trash"}

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._hits: dict[str, Hit] = {}
        self.request: Request | None = None
        self._caption = ""
        self.notices: list[str] = []
        self.more = False

    def take(self, found: SearchBox.Found) -> bool:
        """Returns whether these are more results for the query shown, so that the person's place was kept."""
        same = found.request == self.request
        self.request = found.request
        hits = list(found.results.hits)
        typed = bool(found.request[0].strip())
        if not same:
            self.listing.replace([])
        elif found.semantic and (selected := self._hits.get(self.listing.selected or "")):
            # What the person is about to open stays under the cursor, and the rest is ranked around it.
            hits = [hit for hit in hits if hit.id != selected.id]
            hits.insert(self.listing.cursor, selected)
        self._hits = {hit.id: hit for hit in hits}
        self.notices = found.results.notices
        self.more = found.results.more
        count = counted(len(hits), "result").replace(" ", "+ " if self.more else " ")
        self._caption = f"{count} in {found.seconds * 1000:.0f} ms" if typed else ""
        elsewhere = " in this project.\n\nPress Tab, then p, to search all projects" if found.request[1] else ""
        self.listing.empty = found.problem or (f"Nothing found{elsewhere}." if typed else self.EMPTY)
        self.listing.matcher = found.results.matcher
        self.reload()
        return same

    def ids(self) -> list[str]:
        return [hit for hit in self._hits if (ref := find(self.store, hit)) and not ref.trashed]

    def caption(self) -> str:
        return self._caption

    def rows(self, ids: Sequence[str]) -> list[Row]:
        hits = [self._hits[item] for item in ids]
        sessions = get_sessions(self.store, [make_id(SESSION, hit.session_id) for hit in hits])
        titles = {session.session_id: session.title for session in sessions}
        return [
            Row(
                hit.id,
                plain(hit.preview),
                joined(
                    Text(kind_name(hit.kind), "primary"), self._where(hit.project), titles.get(hit.session_id or "")
                ),
                self._age(hit.at),
            )
            for hit in hits
        ]
