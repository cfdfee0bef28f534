"""Searching off the app's thread, on a connection of its own."""

import threading
import time
from dataclasses import dataclass

from textual.message import Message
from textual.message_pump import MessagePump

from hindbrain_store.errors import HindbrainError
from hindbrain_store.search.matching import Matcher
from hindbrain_store.search.searching import Results, search
from hindbrain_store.store import Store

_LIMIT = 100


@dataclass
class Searched(Message):
    query: str
    scope: str | None
    results: Results
    seconds: float
    problem: str = ""


class Searcher:
    def __init__(self, like: Store) -> None:
        self._like = like
        self._store: Store | None = None
        self._turn = threading.Lock()
        self.wanted: tuple[str, str | None] | None = None
        """The query and scope last asked for. Any other is stale, and is neither run nor shown."""

    def run(self, query: str, scope: str | None, reply_to: MessagePump) -> None:
        with self._turn:
            if (query, scope) != self.wanted:
                return
            started, problem = time.perf_counter(), ""
            try:
                like = self._like
                self._store = self._store or Store(like.home, settings=like.settings, clock=like.now)
                results = search(self._store, query, scope, limit=_LIMIT)
            except HindbrainError as error:
                results, problem = Results([], Matcher()), str(error)
            reply_to.post_message(Searched(query, scope, results, time.perf_counter() - started, problem))

    def close(self) -> None:
        self.wanted = None
        with self._turn:
            if self._store:
                self._store.db.close()
