"""A summary with its sources, and the list of what needs repair."""

from collections.abc import Sequence
from datetime import datetime

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.text import Text

from hindbrain_store.base.text import counted
from hindbrain_store.browsing import SEPARATOR, job, parsed
from hindbrain_store.memory import Memory
from hindbrain_store.models import Summary, SummaryProblem
from hindbrain_tui.app.pages.parts import MAX_LINKS, labelled, link, titled
from hindbrain_tui.app.painter import Railed, joined, plain
from hindbrain_tui.app.widgets.document import Block, Page
from hindbrain_tui.wording import compact, day

_ROOMY = 60
_AUTHORS = {"person": "edited", "model": "by the model"}


def span(summary: Summary, now: datetime | None = None) -> str:
    """Without the year, if it is that of `now`."""
    first = day(summary.started_at)
    last = day(summary.at)
    start = first.removesuffix(last[-9:]).removesuffix(last[-5:])  # What the two ends share is said once.
    text = last if first == last else f"{start}–{last}"
    return text.removesuffix(f" {now.year}") if now else text


def authorship(summary: Summary) -> str:
    if summary.author in _AUTHORS:
        return _AUTHORS[summary.author]
    return "fallback" if summary.fallback else ""


def summary_page(memory: Memory, summary_id: str) -> Page:
    [summary] = memory.browser.get_summaries([summary_id])
    title = joined(Text(job(summary.depth).capitalize(), "bold"), span(summary), authorship(summary))
    saved = 1 - summary.tokens / max(1, summary.source_tokens)
    saving = f"{compact(summary.source_tokens)} → {compact(summary.tokens)} tokens"
    if saved > 0:
        saving += f", {min(saved, 0.999):.1%} saved"
    size = joined(
        saving,
        counted(summary.events, "event"),
        counted(summary.descendants, "summary", "summaries") if summary.depth else None,
    )
    fields = parsed(summary.text)
    blocks = [Block(_Fields(fields) if any(label for label, _ in fields) else plain(summary.text), copy=summary.text)]
    if summary.fallback:
        blocks.append(Block(plain(f"▲ {summary.fallback}, so this is the extract.", "warning")))
    sources = summary.sources if summary.depth else memory.browser.turn_openings(summary)
    blocks += titled("Sources", [link(memory, target) for target in sources[:MAX_LINKS]])
    blocks += titled("Part of", [link(memory, target) for target in (summary.session, summary.parent) if target])
    return Page(summary_id, [(title, Text(summary_id, "muted")), (size, None)], blocks, summary.text)


def problems_page(memory: Memory, problems: Sequence[SummaryProblem]) -> Page:
    blocks = [
        Block(Group(plain(f"{each.kind.capitalize()}: {each.detail}"), link(memory, each.id).body), link=each.id)
        for each in problems[:MAX_LINKS]
    ]
    return Page(None, [(Text("What needs repair", "bold"), None)], blocks)


class _Fields:
    """Labels beside their values; in a narrow pane, above them."""

    def __init__(self, fields: list[tuple[str, str]]) -> None:
        self._rows = [(label, _items(value)) for label, value in fields]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        if options.max_width >= _ROOMY:
            yield labelled(self._rows)
            return
        for label, value in self._rows:
            yield from (Text(label, "muted"), value) if label else (value,)


def _items(value: str) -> RenderableType:
    items = value.split(SEPARATOR)
    if len(items) == 1:
        return plain(value)
    return Group(*(Railed(plain(item), Text("• ", "muted"), Text("  ")) for item in items))
