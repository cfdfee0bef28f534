"""A summary with its sources, and the list of what needs repair."""

from collections.abc import Sequence
from datetime import datetime

from rich.console import Group
from rich.text import Text

from hindbrain_store.base.text import counted
from hindbrain_store.browsing import SEPARATOR, job, parsed
from hindbrain_store.memory import Memory
from hindbrain_store.models import Summary, SummaryProblem
from hindbrain_tui.app.pages.parts import MAX_LINKS, Fields, link, titled
from hindbrain_tui.app.painter import joined, plain
from hindbrain_tui.app.widgets.document import Block, Page
from hindbrain_tui.wording import compact, day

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
    fields = [(label, value.split(SEPARATOR)) for label, value in parsed(summary.text)]
    blocks = [Block(Fields(fields) if any(label for label, _ in fields) else plain(summary.text), copy=summary.text)]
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
