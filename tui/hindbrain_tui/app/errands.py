"""Slow work that a key starts: it runs in a thread, on a connection of its own, while the app stays alive."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from threading import Thread
from typing import TypeVar, cast

from textual.screen import Screen

from hindbrain_store.base.errors import HindbrainError, InvalidInputError
from hindbrain_store.database.connection import store_errors
from hindbrain_store.database.store import Store
from hindbrain_store.memory import Memory
from hindbrain_tui.app.views.view import Host

T = TypeVar("T")
_GROUP = "errand"


def window_of(host: Host) -> Screen[None]:
    return cast("Screen[None]", host)


def run_errand(host: Host, store: Store, doing: str, work: Callable[[Memory], T], then: Callable[[T], None]) -> None:
    window = window_of(host)
    if any(worker.group == _GROUP for worker in window.workers):
        raise InvalidInputError("Wait for the work under way to end.")
    loop = asyncio.get_running_loop()
    outcome: asyncio.Future[T] = loop.create_future()

    def in_thread() -> None:
        with suppress(RuntimeError):  # The app may have closed meanwhile.
            try:
                with store_errors(store.db.path), Store(store.home, settings=store.settings, clock=store.now) as own:
                    own.derivers = store.derivers
                    result = work(Memory(own))
            except Exception as error:
                loop.call_soon_threadsafe(outcome.set_exception, error)
            else:
                loop.call_soon_threadsafe(outcome.set_result, result)

    async def wait() -> None:
        try:
            then(await asyncio.shield(outcome))
        except HindbrainError as error:
            host.tell(str(error), problem=True)

    host.tell(f"{doing}…")
    # A daemon, so that quitting does not wait for a model.
    Thread(target=in_thread, daemon=True).start()
    window.run_worker(wait(), group=_GROUP)
