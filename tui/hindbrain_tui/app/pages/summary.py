"""A summary with its sources, the work log, and the list of what needs repair."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby

from rich.console import Group, RenderableType
from rich.text import Text

from hindbrain_store.base.text import counted
from hindbrain_store.browsing.work import BULLET, SEPARATOR, parsed, worklog_markdown
from hindbrain_store.memory import Memory
from hindbrain_store.models import Summary, SummaryProblem
from hindbrain_tui.app.pages.parts import MAX_LINKS, Fields, bulleted, link, titled
from hindbrain_tui.app.painter import Railed, joined, plain
from hindbrain_tui.app.widgets.document import Block, Page
from hindbrain_tui.wording import day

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
    title = joined(Text(span(summary), "bold"), authorship(summary))
    size = joined(
        counted(summary.descendants, "summary", "summaries") if summary.depth else None,
        counted(summary.events, "event"),
    )
    blocks = [Block(Group(*_wording(summary.text)), copy=summary.text)]
    if summary.fallback:
        blocks.append(Block(plain(f"▲ {summary.fallback}, so this is the extract.", "warning")))
    sources = summary.sources if summary.depth else memory.browser.turn_openings(summary)
    blocks += titled("Sources", [link(memory, target) for target in sources[:MAX_LINKS]])
    blocks += titled("Part of", [link(memory, target) for target in (summary.session, summary.parent) if target])
    return Page(summary_id, [(title, Text(summary_id, "muted")), (size, None)], blocks, summary.text)


def _wording(text: str) -> Iterator[RenderableType]:
    for is_labelled, run in groupby(parsed(text), lambda line: bool(line[0])):
        if is_labelled:
            yield Fields([(label, value.split(SEPARATOR)) for label, value in run])
            continue
        for _, line in run:
            yield bulleted([line.removeprefix(BULLET)]) if line.startswith(BULLET) else plain(line)


def worklog_page(memory: Memory, scope: str | None) -> Page:
    blocks = []
    weeks = memory.browser.latest_week(scope)
    for strand in weeks[0].strands if weeks else ():
        blocks.append(Block(joined(plain(strand.name, "bold"), strand.merge_state)))
        for line in strand.lines:
            text = Text.assemble((f"{line.label}: " if line.label else "", "muted"), plain(line.text))
            body = Railed(text, Text("• ", "muted"), Text("  "))
            blocks.append(Block(body, link=line.session, gap=False))
    heading = joined(Text("Work log", "bold"), weeks[0].name if weeks else None)
    return Page(None, [(heading, None)], blocks, worklog_markdown(weeks))


def problems_page(memory: Memory, problems: Sequence[SummaryProblem]) -> Page:
    blocks = [
        Block(Group(plain(f"{each.kind.capitalize()}: {each.detail}"), link(memory, each.id).body), link=each.id)
        for each in problems[:MAX_LINKS]
    ]
    return Page(None, [(Text("What needs repair", "bold"), None)], blocks)
