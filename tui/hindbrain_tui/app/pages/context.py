"""The pages of the Context tab."""

from collections.abc import Callable
from datetime import datetime

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from hindbrain_store.base.text import counted, estimate_tokens
from hindbrain_store.browsing.context import (
    Context,
    ContextEntry,
    NearMiss,
    PastPrompt,
    Recall,
    Remedy,
    remedy_for,
    tokens_by_section,
)
from hindbrain_store.memory import Memory
from hindbrain_store.models import Told
from hindbrain_tui.app.pages.parts import labelled, link, section, titled
from hindbrain_tui.app.painter import joined, plain
from hindbrain_tui.app.widgets.document import Block, Page
from hindbrain_tui.wording import moment

KeyNames = Callable[[str], str]
"""Each action's key, as the owner has bound it."""

_BAR_CELLS = 7
_OCCASIONS = {
    "SessionStart": "At a start",
    "UserPromptSubmit": "On a prompt",
    "PostToolUse": "On a plan",
    "PostToolUseFailure": "After a failed call",
    "PreToolUse": "Before a call",
}


def cost(tokens: int) -> Text:
    return Text(counted(tokens, "token"), "muted")


def message_page(context: Context, budget: int) -> Page:
    size = Text(f"{estimate_tokens(context.text):,} of {budget:,} tokens", "muted")
    blocks = [*_budget(context, budget), *titled("As it is sent", _message(context))]
    return Page(None, [(Text("The whole message", "bold"), size)], blocks, context.text)


def recall_page(prompt: str, recall: Recall, budget: int, keys: KeyNames) -> Page:
    blocks = [Block(section("Prompt", plain(prompt)))]
    if recall.no_brief:
        blocks.append(Block(plain(f"No earlier work was sought. {recall.no_brief}", "muted")))
    elif not recall.told:
        blocks.append(Block(plain("It would bring nothing." if recall.missed else "Nothing is close to it.", "muted")))
    misses = [
        NearMiss(
            id=each.id, text=each.gist, refusal=each.refusal, why=each.why, remedy=remedy_for(each.id, each.refusal)
        )
        for each in recall.missed
    ]
    blocks += _budget(recall, budget)
    blocks += titled("As it is sent", _message(recall))
    blocks += titled("Near misses", [_near_miss(miss, keys) for miss in misses])
    size = Text(f"{estimate_tokens(recall.text):,} of {budget:,} tokens", "muted")
    return Page(None, [(Text("What it brings", "bold"), size)], blocks, recall.text)


def entry_page(memory: Memory, entry: ContextEntry, keys: KeyNames, *, on_prompt: bool) -> Page:
    blocks = [Block(plain(entry.text))]
    if entry.included or on_prompt:
        blocks.append(Block(section("Why" if entry.included else "How near", plain(entry.why))))
    if not entry.included:
        advice = _advice(remedy_for(entry.id, entry.refusal), keys)
        blocks.append(Block(section("Held back", plain(entry.refusal), advice)))
    blocks += titled("Source", [link(memory, entry.id)])
    told = "Told on this prompt" if on_prompt else "Told to the next session"
    heading = Text(told if entry.included else "Left out", "bold")
    return Page(entry.id, [(heading, cost(entry.tokens))], blocks, entry.text)


def briefing_page(memory: Memory, session: str, keys: KeyNames) -> Page:
    told = memory.told(session)
    prompts = {(each.at, each.event): each for each in memory.browser.past_prompts(session)}
    occasions: dict[tuple[datetime, str], list[Block]] = {key: _asked(each) for key, each in prompts.items()}
    for each in told:
        occasions.setdefault((each.at, each.event), []).append(_told(each))
    for key, prompt in prompts.items():
        occasions[key] += [_near_miss(miss, keys) for miss in prompt.near_misses]
    blocks = titled("Session", [link(memory, session)])
    before = ""
    for (at, event), lines in sorted(occasions.items(), key=lambda each: each[0]):
        title = f"{_OCCASIONS.get(event, event)}, {moment(at)}"
        is_next_part = title == before and (at, event) not in prompts  # Each hook of a start logs its own.
        blocks += lines if is_next_part else titled(title, lines)
        before = title
    briefings = memory.browser.get_briefings([session])
    heading = [(plain(f"Told to: {each.title}", "bold"), cost(each.tokens)) for each in briefings]
    return Page(None, heading, blocks, "\n".join(each.text for each in told))


def _asked(prompt: PastPrompt) -> list[Block]:
    lines = [plain(f"No earlier work was sought. {prompt.no_brief}", "muted")] if prompt.no_brief else []
    body = _with_notes(plain(f"“{prompt.text}”", "bold"), *lines)
    return [Block(body, prompt.id or None, prompt.id or None, prompt.text, gap=False)]


def _told(told: Told) -> Block:
    lines = [joined(Text(f"now {told.since}", "warning") if told.since else None, cost(told.tokens), told.why)]
    if told.used:
        lines.append(plain(told.used, "accent"))
    body = _with_notes(plain(told.text or told.id, "muted" if told.since else ""), *lines)
    return Block(body, told.id if told.text else None, told.id, told.text, gap=False)


def _near_miss(miss: NearMiss, keys: KeyNames) -> Block:
    words = Text.assemble((f"× {miss.remedy.label}  ", "warning"), plain(miss.text))
    body = _with_notes(words, plain(f"{miss.why} {miss.refusal}", "muted"), _advice(miss.remedy, keys))
    return Block(body, miss.id, miss.id, miss.id, gap=False)


def _with_notes(line: Text, *notes: Text) -> RenderableType:
    return Group(line, *(Padding(note, (0, 0, 0, 2)) for note in notes))


def _advice(remedy: Remedy, keys: KeyNames) -> Text:
    if not remedy.action:
        return plain(remedy.advice)
    return Text.assemble((keys(remedy.action), "bold accent"), plain(f" {remedy.advice}"))


def _budget(message: Context | Recall, budget: int) -> list[Block]:
    rows: list[tuple[str, RenderableType]] = []
    for name, tokens in tokens_by_section(message).items():
        filled = min(_BAR_CELLS, max(1, round(_BAR_CELLS * tokens / max(budget, 1))))
        bar = Text.assemble(("━" * filled, "primary"), ("─" * (_BAR_CELLS - filled), "muted"), f" {tokens:>5,}")
        rows.append((name, bar))
    return [Block(section("Tokens by section", labelled(rows)))] if rows else []


def _message(message: Context | Recall) -> list[Block]:
    """The text as it is sent; each entry in it leads to its record."""
    blocks = []
    rest = message.text
    for entry in message.entries:
        if entry.included:
            frame, _, rest = rest.partition(f"{entry.text}\n")
            blocks += [*_frame(frame), Block(plain(entry.text), entry.id, entry.id, entry.text, gap=False)]
    return [*blocks, *_frame(rest)]


def _frame(text: str) -> list[Block]:
    return [
        Block(plain(line or " ", "bold" if line.startswith("#") else "muted"), gap=False) for line in text.splitlines()
    ]
