"""What the next session will be told, and what a past one was."""

from itertools import groupby

from rich.console import Group
from rich.padding import Padding
from rich.text import Text

from hindbrain_store.base.text import counted, estimate_tokens
from hindbrain_store.context.entries import Context, Entry
from hindbrain_store.context.past import get_briefings, told_to
from hindbrain_store.database.store import Store
from hindbrain_tui.app.pages.parts import link, section, titled
from hindbrain_tui.app.painter import joined, plain
from hindbrain_tui.app.widgets.page import Block, Page
from hindbrain_tui.wording import moment

_OCCASIONS = {
    "SessionStart": "At a start",
    "UserPromptSubmit": "On a prompt",
    "PostToolUseFailure": "After a failed call",
    "PreToolUse": "Before a call",
}


def cost(tokens: int) -> Text:
    return Text(counted(tokens, "token"), "muted")


def message_page(context: Context, budget: int) -> Page:
    """The text as it is sent; each entry in it leads to its record."""
    blocks = []
    rest = context.text
    for entry in filter(lambda each: each.included, context.entries):
        frame, _, rest = rest.partition(f"{entry.text}\n")
        blocks += [*_frame(frame), Block(plain(entry.text), entry.id, entry.id, entry.text, gap=False)]
    size = Text(f"{estimate_tokens(context.text):,} of {budget:,} tokens", "muted")
    return Page(None, [(Text("The whole message", "bold"), size)], [*blocks, *_frame(rest)], context.text)


def entry_page(store: Store, entry: Entry) -> Page:
    blocks = [
        Block(plain(entry.text)),
        Block(section("Why", plain(entry.refusal or entry.why))),
        *titled("Source", [link(store, entry.id)]),
    ]
    heading = Text("Told to the next session" if entry.included else "Left out", "bold")
    return Page(entry.id, [(heading, cost(entry.tokens))], blocks, entry.text)


def briefing_page(store: Store, session: str) -> Page:
    briefings = get_briefings(store, [session])
    told = told_to(store, session)
    blocks = titled("Session", [link(store, session)])
    for (event, at), given in groupby(told, lambda each: (each.event, moment(each.at))):
        lines = []
        for each in given:
            about = joined(Text(f"now {each.since}", "warning") if each.since else None, cost(each.tokens), each.why)
            words = plain(each.text or each.id, "muted" if each.since else "")
            body = Group(words, Padding(about, (0, 0, 0, 2)))
            lines.append(Block(body, each.id if each.text else None, each.id, each.text, gap=False))
        blocks += titled(f"{_OCCASIONS.get(event, event)}, {at}", lines)
    heading = [(plain(f"Told to: {each.title}", "bold"), cost(each.tokens)) for each in briefings]
    return Page(None, heading, blocks, "\n".join(each.text for each in told))


def _frame(text: str) -> list[Block]:
    return [
        Block(plain(line or " ", "bold" if line.startswith("#") else "muted"), gap=False) for line in text.splitlines()
    ]
