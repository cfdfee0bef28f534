"""Handling keys in the order in which they were pressed."""

import asyncio
from collections import deque

from textual import events
from textual.app import App
from textual.message_pump import MessagePump
from textual.widgets import Input

_PATIENCE_SECONDS = 2


class OrderedKeysApp(App[bool]):
    """Textual types a letter at once, but runs a binding only when its key has bubbled up to the app.

    Keys that arrive together, as they do over ssh, would overtake each other, or miss the dialog that the first opens.
    So each waits here until the one before has had its effect.
    """

    def __init__(self) -> None:
        super().__init__()
        self.keys_waiting: deque[events.Key | events.Paste] = deque()

    async def on_event(self, event: events.Event) -> None:
        due = bool(self.keys_waiting) and event is self.keys_waiting[0]
        if isinstance(event, events.Key | events.Paste) and not (due or event.is_forwarded):
            self.keys_waiting.append(event)
            if len(self.keys_waiting) == 1:
                self.run_worker(self._feed(), group="keys")
            return
        if isinstance(event, events.Paste) and isinstance(self.focused, Input):  # It would keep only the first line.
            event.text = " ".join(event.text.splitlines())
        await super().on_event(event)

    async def _feed(self) -> None:
        while self.keys_waiting and self.post_message(event := self.keys_waiting[0]):
            typed = isinstance(event, events.Key) and event.is_printable and isinstance(self.focused, Input)
            await _caught_up(self)
            # Once for the key to bubble up, once for what its action posts, and once for a dialog that this opens.
            # A letter typed into a box does not bubble, and what follows it goes through the same box.
            for _ in range(0 if typed else 3):
                for node in (self.focused or self.screen).ancestors_with_self if self.screen_stack else ():
                    await _caught_up(node)
            self.keys_waiting.popleft()


async def _caught_up(node: MessagePump) -> None:
    """Returns when `node` has handled the messages that it has now, or is gone."""
    reached = asyncio.get_running_loop().create_future()
    if node.call_later(reached.set_result, None):
        gone = [] if isinstance(node, App) else [node.task]
        await asyncio.wait([reached, *gone], timeout=_PATIENCE_SECONDS, return_when=asyncio.FIRST_COMPLETED)
