"""Search: the box, and the results that take the place of the open tab.

It searches by words at once, and by meaning when typing pauses.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.suggester import Suggester
from textual.timer import Timer
from textual.widgets import Input

from hindbrain_store.base.ids import SESSION, make_id
from hindbrain_store.base.text import counted, printable
from hindbrain_store.browsing import Browser
from hindbrain_store.browsing.events import Results, names_a_project
from hindbrain_store.memory import Memory
from hindbrain_store.models import Hit
from hindbrain_tui.app.background import Background, Lane
from hindbrain_tui.app.pages.parts import kind_name
from hindbrain_tui.app.painter import joined, plain
from hindbrain_tui.app.views.view import View
from hindbrain_tui.app.widgets.lazy_list import Row
from hindbrain_tui.app.workspace import Workspace

_PAGE = 40
_ALL = 10_000_000
_PAUSE_SECONDS = 0.25


class Request(NamedTuple):
    text: str
    project: str | None


class _Completer(Suggester):
    def __init__(self, browser: Browser) -> None:
        super().__init__(use_cache=False, case_sensitive=True)
        self._browser = browser

    async def get_suggestion(self, value: str) -> str | None:

        return printable(self._browser.complete(value) or "") or None


class SearchBox(Input):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "complete", show=False),
        Binding("ctrl+r", "recall", show=False),
    ]

    @dataclass
    class Found(Message):
        request: Request
        semantic: bool
        results: Results
        seconds: float
        problem: str

    def __init__(self, workspace: Workspace, background: Background) -> None:
        placeholder = 'Search: words, "a phrase", -not, kind: tool: file: branch: is:error since:'
        super().__init__(placeholder=placeholder, compact=True, suggester=_Completer(workspace.browser))
        self._workspace = workspace
        self._background = background
        self.stopwatch = time.perf_counter
        self._pause: Timer | None = None
        self._limit = _PAGE
        self.wanted: Request | None = None
        """The query and scope last asked for. Any other is stale, and is neither run nor shown."""

    def search(self) -> None:

        request = Request(self.value, None if names_a_project(self.value) else self._workspace.scope)
        again = request == self.wanted
        self.wanted = request
        self._limit = self._limit if again else _PAGE
        typed = bool(self.value.strip())  # Even without a model, the second search reaches further back.
        if self._pause:
            self._pause.stop()
        self._start(request, semantic=again and typed)
        if typed and not again:
            self._pause = self.set_timer(_PAUSE_SECONDS, partial(self._start, request, semantic=True))

    def reach_past(self, place: int) -> None:
        """Fetch more if that place in the list is near the end of what was asked for."""
        if place > self._limit - _PAGE // 4:
            self._limit *= 2
            self.search()

    def reach_all(self) -> None:
        self._limit = _ALL
        self.search()

    def keep(self) -> None:

        self._workspace.browser.keep_query(self.value)

    def enter(self, text: str) -> None:
        self.value = text
        self.cursor_position = len(text)

    async def action_complete(self) -> None:
        completed = await self.suggester.get_suggestion(self.value) if self.suggester else None
        if completed and completed != self.value:
            self.enter(completed)
        else:
            self.screen.focus_next()

    def action_recall(self) -> None:

        earlier = list(map(printable, self._workspace.browser.earlier_queries()))
        if self.value in earlier:
            self.enter(earlier[(earlier.index(self.value) + 1) % len(earlier)])
        elif earlier:
            self.enter(earlier[0])

    def on_input_changed(self) -> None:
        if self.display:
            self.search()

    def _start(self, request: Request, *, semantic: bool) -> None:
        def search(own: Memory) -> SearchBox.Found | None:
            if request != self.wanted:
                return None
            started = self.stopwatch()
            results = own.browser.search(request.text, request.project, limit=self._limit, semantic=semantic)
            return self.Found(request, semantic, results, self.stopwatch() - started, "")

        def show(found: SearchBox.Found | None) -> None:
            if found:
                self.post_message(found)

        def failed(problem: str) -> None:
            show(self.Found(request, semantic, Results(), 0, problem))

        self._background.run(Lane.MEANING if semantic else Lane.WORDS, search, show, failed)


class SearchView(View):
    TITLE = "Search"
    EMPTY = (
        "Type to search prompts, replies, tool calls, facts, summaries and lessons.\n\n"
        "Tab completes a filter; ctrl+r recalls earlier queries."
    )
    ACTIONS: ClassVar = {"next_match": "next match", "similar": "more like this", "trash": "trash"}
    SHOWS_TRANSCRIPTS = True

    def __init__(self, workspace: Workspace, background: Background) -> None:
        super().__init__(workspace, background)
        self.box = SearchBox(workspace, background)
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
        typed = bool(found.request.text.strip())
        selected = self._hits.get(self.listing.selected or "")
        if not same:
            self.listing.replace([])
        elif found.semantic and selected:
            # What the person is about to open stays under the cursor, and the rest is ranked around it.
            hits = [hit for hit in hits if hit.id != selected.id]
            hits.insert(self.listing.cursor, selected)
        self._hits = {hit.id: hit for hit in hits}
        self.notices = found.results.notices
        self.more = found.results.more
        count = counted(len(hits), "result").replace(" ", "+ " if self.more else " ")
        self._caption = f"{count} in {found.seconds * 1000:.0f} ms" if typed else ""
        elsewhere = " in this project.\n\nPress Tab, then p, to search all projects" if found.request.project else ""
        self.listing.empty = found.problem or (f"Nothing found{elsewhere}." if typed else self.EMPTY)
        self.listing.matcher = found.results.matcher
        self.reload()
        return same

    def ids(self) -> list[str]:
        refs = {hit: self.browser.find(hit) for hit in self._hits}
        return [hit for hit, ref in refs.items() if ref and not ref.trashed]

    def caption(self) -> str:
        return self._caption

    def rows(self, ids: Sequence[str]) -> list[Row]:
        hits = [self._hits[item] for item in ids]
        sessions = self.browser.get_sessions([make_id(SESSION, hit.session_id) for hit in hits])
        titles = {session.session_id: session.title for session in sessions}
        return [
            Row(
                hit.id,
                plain(hit.preview),
                joined(
                    Text(kind_name(hit.kind), "primary"),
                    self.workspace.where(hit.project),
                    titles.get(hit.session_id or ""),
                ),
                self._age(hit.at),
            )
            for hit in hits
        ]
