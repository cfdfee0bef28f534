"""The pages of figures in the Activity tab: the overview, the insights and the history of a file."""

from collections.abc import Callable
from typing import NamedTuple

from rich.console import Group, RenderableType
from rich.text import Text

from hindbrain_store.base.text import counted
from hindbrain_store.browsing.general import Period
from hindbrain_store.memory import Memory
from hindbrain_store.models import Day, FileHistory
from hindbrain_tui import charts
from hindbrain_tui.app.pages.parts import MAX_LINKS, labelled, section, titled
from hindbrain_tui.app.painter import Railed, joined, plain, unmarked
from hindbrain_tui.app.widgets.document import Block, Page
from hindbrain_tui.charts import DailyChart, Filling
from hindbrain_tui.wording import ago, compact, day, short_path

ALL_TIME = 36_500
_CHART_DAYS = 30
_FEWEST_DAYS = 7
_OVERVIEW_LINES = 28
_CHARTS_LINES = 18
_STYLES = ("primary", "muted")
_MOST = 25


def overview_page(memory: Memory, scope: str | None) -> Page:
    counts = memory.stats(project=scope)
    state = memory.browser.capture_health()
    stored: list[tuple[str, RenderableType]] = [
        ("Sessions", f"{counts.sessions:,}"),
        ("Prompts", f"{counts.prompts:,}"),
        ("Replies", f"{counts.replies:,}"),
        ("Tool calls", f"{counts.tool_calls:,}, of which {counts.failed_tool_calls:,} failed"),
        ("Facts", f"{counts.facts:,} active"),
    ]
    tokens: list[tuple[str, RenderableType]] = [
        (name.replace("_", " ").capitalize(), compact(number)) for name, number in counts.tokens.items()
    ]
    capture: list[tuple[str, RenderableType]] = [
        ("Last event", ago(state.last_capture, memory.browser.now()) if state.last_capture else "none yet"),
        ("Waiting", counted(state.spooled, "event") if state.spooled else "nothing"),
        *(("✗ Fault", plain(fault, "error")) for fault in state.faults[:5]),
    ]
    parts = {"Stored": stored, "Tokens used": tokens, "Recording": capture}
    heading = plain(short_path(scope or "All projects"), "muted")
    blocks = [Block(section(title, labelled(rows))) for title, rows in parts.items()]
    if counts.sessions:
        with memory.browser.period(scope, _CHART_DAYS) as period:
            days = period.days()
        blocks.insert(0, Block(DailyChart(days, "prompts", Filling(_OVERVIEW_LINES, 1), *_STYLES)))
    warning = memory.storage().warning
    if warning:
        blocks.insert(0, Block(plain(f"▲ {warning}.", "warning")))
    return Page(None, [(heading, None)], blocks)


def _errors(period: Period, memory: Memory, scope: str | None) -> list[Block]:
    return [
        Block(
            Railed(
                Group(
                    plain(each.error),
                    joined(counted(each.sessions, "session"), Text("has a fix", "success") if each.lesson else None),
                ),
                Text(f"{each.count:>4}× ", "error"),
                Text(" " * 6),
            ),
            link=each.lesson or each.latest,
            copy=each.error,
        )
        for each in period.errors(_MOST)
    ]


def _files(period: Period, memory: Memory, scope: str | None) -> list[Block]:
    files = period.files(_MOST)
    return [Block(charts.files_table(files, scope, *_STYLES))] if files else []


def _since_first_work(days: list[Day]) -> list[Day]:
    """So that a short history fills the chart; at least a week is kept."""
    first = next((place for place, each in enumerate(days) if each.prompts or each.tool_calls), None)
    return [] if first is None else days[min(first, max(0, len(days) - _FEWEST_DAYS)) :]


def _over_time(period: Period, memory: Memory, scope: str | None) -> list[Block]:
    days = _since_first_work(period.days())
    if not days:
        return []
    height = Filling(_CHARTS_LINES, len(charts.MEASURES))
    return [
        Block(DailyChart(days, measure, height, "error" if measure == "failures" else "primary", "muted"))
        for measure in charts.MEASURES
    ]


def _tokens(period: Period, memory: Memory, scope: str | None) -> list[Block]:
    tables = (
        charts.tokens_table("Model", period.models(), *_STYLES),
        charts.tokens_table("Session", period.sessions(), *_STYLES),
        charts.tools_table(period.tools(), *_STYLES),
    )
    return [Block(table) for table in tables if table.rows]


def _cost(period: Period, memory: Memory, scope: str | None) -> list[Block]:
    parts = {"Tokens": charts.cost_lines(period.memory()), "Disk": charts.storage_lines(memory.storage())}
    return [
        block
        for title, lines in parts.items()
        for block in titled(title, [Block(labelled([(label, plain(value)) for label, value in lines]))])
    ]


class Insight(NamedTuple):
    title: str
    about: str
    blocks: Callable[[Period, Memory, str | None], list[Block]]


INSIGHTS = {
    "over-time": Insight("Activity over time", "prompts, calls, failures and tokens by day", _over_time),
    "errors": Insight("Recurring errors", "and whether each has a fix", _errors),
    "files": Insight("Busiest files", "by edits", _files),
    "tokens": Insight("Tokens and cache hits", "by model, session and tool", _tokens),
    "cost": Insight("What memory cost", "context, the model and disk", _cost),
}


def insight_page(memory: Memory, scope: str | None, name: str, days: int, range_key: str) -> Page:
    insight = INSIGHTS[name]
    with memory.browser.period(scope, days) as period:
        blocks = insight.blocks(period, memory, scope)
    span = "All time" if days == ALL_TIME else f"{days} days to {period.last.day} {period.last:%b %Y}"
    empty = "None so far." if days == ALL_TIME else f"None in these {days} days. Press {range_key} for a longer range."
    return Page(None, [(joined(span, insight.about), None)], blocks or [Block(plain(empty, "muted"))])


def file_page(path: str, history: FileHistory) -> Page:
    notes = [Block(plain(text), link=note_id) for note_id, text in history.notes.items()]
    visits = [
        Block(
            Group(
                plain(unmarked(visit.title)),
                joined(day(visit.at), counted(visit.edits, "edit"), counted(visit.reads, "read"), visit.path),
            ),
            link=visit.latest,
        )
        for visit in history.visits[:MAX_LINKS]
    ]
    blocks = [*titled("Decisions and past errors", notes), *titled("Sessions", visits)]
    return Page(None, [(plain(path, "bold"), None)], blocks)
