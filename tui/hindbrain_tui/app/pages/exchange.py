"""The exchange that a suggestion came from, so that it can be judged without opening its session."""

from rich.console import Group
from rich.text import Text

from hindbrain_store.base.text import one_line
from hindbrain_store.kinds import Speaker
from hindbrain_store.memory import Memory
from hindbrain_store.models import Event, Fact
from hindbrain_tui.app.painter import Railed, plain, unmarked
from hindbrain_tui.app.widgets.document import Block

_WIDTH = 400
_NAMES: dict[str, str] = {Speaker.OWNER: "You", Speaker.AGENT: "Agent"}


def exchange_blocks(memory: Memory, fact: Fact) -> list[Block]:
    """Of the latest time that it was said."""
    quotes = [each for each in fact.evidence if each.event_id]
    if not quotes:
        return []
    source = quotes[-1]
    events = memory.browser.exchange_around(source.event_id or "")
    blocks = []
    for place, event in enumerate(events):
        text = " ".join(event.text.split())
        if event.id == source.event_id:
            start = text.find(" ".join(source.quote.split())) - _WIDTH // 4
        elif place == 0 and event.speaker == Speaker.AGENT:
            start = len(text) - _WIDTH  # The owner answers a reply's last words.
        else:
            start = 0
        if len(text) > _WIDTH and start > 0:
            text = "…" + text[start:].partition(" ")[2]
        blocks.append(_turn(event, one_line(text, _WIDTH)))
    return blocks


def _turn(event: Event, excerpt: str) -> Block:
    name = _NAMES.get(event.speaker, event.speaker.capitalize())
    colour = "primary" if event.speaker == Speaker.OWNER else "muted"
    body = Group(plain(name, colour), plain(unmarked(excerpt)))
    return Block(Railed(body, Text("│ ", colour)), link=event.id, copy=event.text, gap=False)
