"""The search box. It searches off the app's thread: by words at once, and by meaning when typing pauses."""

import threading
import time
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from textual.binding import Binding, BindingType
from textual.message import Message
from textual.suggester import Suggester
from textual.timer import Timer
from textual.widgets import Input

from hindbrain_store.base.errors import HindbrainError
from hindbrain_store.database.connection import store_errors
from hindbrain_store.database.store import Store
from hindbrain_tui.app.workspace import Workspace
from hindbrain_tui.safe_text import printable

if TYPE_CHECKING:
    from hindbrain_store.search.searching import Results

_PAGE = 40
_PAUSE_SECONDS = 0.25
Request = tuple[str, str | None]


class _Completer(Suggester):
    def __init__(self, store: Store) -> None:
        super().__init__(use_cache=False, case_sensitive=True)
        self._store = store

    async def get_suggestion(self, value: str) -> str | None:
        from hindbrain_store.search.searching import complete

        return printable(complete(self._store, value) or "") or None


class _Lane:
    """A connection that one search uses at a time. Words and meaning have one each, so neither waits for the other."""

    def __init__(self) -> None:
        self.turn = threading.Lock()
        self.store: Store | None = None


class SearchBox(Input):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "complete", show=False),
        Binding("ctrl+r", "recall", show=False),
    ]

    @dataclass
    class Found(Message):
        request: Request
        semantic: bool
        results: "Results"
        seconds: float
        problem: str

    def __init__(self, workspace: Workspace) -> None:
        placeholder = 'Search: words, "a phrase", -not, kind: tool: file: branch: is:error since:'
        super().__init__(placeholder=placeholder, compact=True, suggester=_Completer(workspace.store))
        self._workspace = workspace
        self._lanes = {False: _Lane(), True: _Lane()}
        self.stopwatch = time.perf_counter
        self._pause: Timer | None = None
        self._limit = _PAGE
        self.wanted: Request | None = None
        """The query and scope last asked for. Any other is stale, and is neither run nor shown."""

    def search(self) -> None:
        from hindbrain_store.search.query import names_a_project

        request = self.value, None if names_a_project(self.value) else self._workspace.scope
        again = request == self.wanted
        self.wanted = request
        self._limit = self._limit if again else _PAGE
        settles = bool(self.value.strip())  # Even without a model, the second search reaches further back.
        if self._pause:
            self._pause.stop()
        self._start(request, semantic=again and settles)
        if settles and not again:
            self._pause = self.set_timer(_PAUSE_SECONDS, partial(self._start, request, semantic=True))

    def reach_past(self, place: int) -> None:
        """Fetch more if that place in the list is near the end of what was asked for."""
        if place > self._limit - _PAGE // 4:
            self._limit *= 2
            self.search()

    def keep(self) -> None:
        from hindbrain_store.search.searching import keep_query

        keep_query(self._workspace.store, self.value)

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
        from hindbrain_store.search.searching import earlier_queries

        earlier = list(map(printable, earlier_queries(self._workspace.store)))
        if earlier:
            self.enter(earlier[(earlier.index(self.value) + 1) % len(earlier) if self.value in earlier else 0])

    def on_input_changed(self) -> None:
        if self.display:
            self.search()

    def on_unmount(self) -> None:
        self.wanted = None
        for lane in self._lanes.values():
            with lane.turn:
                if lane.store:
                    lane.store.db.close()

    def _start(self, request: Request, *, semantic: bool) -> None:
        self.run_worker(partial(self._run, request, semantic), group="search", thread=True)

    def _run(self, request: Request, semantic: bool) -> None:
        from hindbrain_store.search.searching import Results, search

        lane = self._lanes[semantic]
        like = self._workspace.store
        with lane.turn:
            if request != self.wanted:
                return
            started = self.stopwatch()
            results = Results()
            problem = ""
            try:
                with store_errors(like.db.path):
                    lane.store = lane.store or Store(like.home, settings=like.settings, clock=like.now)
                    results = search(lane.store, *request, limit=self._limit, semantic=semantic)
            except HindbrainError as error:
                problem = str(error)
            self.post_message(self.Found(request, semantic, results, self.stopwatch() - started, problem))
