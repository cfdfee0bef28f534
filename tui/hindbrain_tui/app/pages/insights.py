"""The pages of insights in the Activity tab."""

from collections.abc import Callable
from typing import NamedTuple

from rich.console import Group
from rich.text import Text

from hindbrain_store.base.text import counted
from hindbrain_store.forgetting.retention import storage
from hindbrain_store.insights import DAYS, Period
from hindbrain_store.models import FileHistory
from hindbrain_tui import charts
from hindbrain_tui.app.pages.parts import MAX_LINKS, labelled, titled
from hindbrain_tui.app.painter import Railed, joined, plain
from hindbrain_tui.app.widgets.page import Block, Page
from hindbrain_tui.app.workspace import Workspace
from hindbrain_tui.wording import day

_STYLES = ("primary", "muted")
_MOST = 25


def _errors(period: Period, workspace: Workspace) -> list[Block]:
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


def _files(period: Period, workspace: Workspace) -> list[Block]:
    files = period.files(_MOST)
    if not files:
        return []
    return [Block(charts.files_table(files, workspace.scope, *_STYLES)), Block(Text("F shows one's history.", "muted"))]


def _over_time(period: Period, workspace: Workspace) -> list[Block]:
    days = period.days()
    return [
        Block(charts.DailyChart(days, measure, 4, "error" if measure == "failures" else "primary", "muted"))
        for measure in charts.MEASURES
    ]


def _tokens(period: Period, workspace: Workspace) -> list[Block]:
    tables = (
        charts.tokens_table("Model", period.models(), *_STYLES),
        charts.tokens_table("Session", period.sessions(), *_STYLES),
        charts.tools_table(period.tools(), *_STYLES),
    )
    return [Block(table) for table in tables if table.rows]


def _cost(period: Period, workspace: Workspace) -> list[Block]:
    parts = {"Tokens": charts.cost_lines(period.memory()), "Disk": charts.storage_lines(storage(workspace.store))}
    return [
        block
        for title, lines in parts.items()
        for block in titled(title, [Block(labelled([(label, plain(value)) for label, value in lines]))])
    ]


class Insight(NamedTuple):
    title: str
    about: str
    blocks: Callable[[Period, Workspace], list[Block]]


INSIGHTS = {
    "over-time": Insight("Activity over time", "prompts, calls, failures and tokens by day", _over_time),
    "errors": Insight("Recurring errors", "and whether each has a fix", _errors),
    "files": Insight("Busiest files", "by edits", _files),
    "tokens": Insight("Tokens and cache hits", "by model, session and tool", _tokens),
    "cost": Insight("What memory cost", "context, the model and disk", _cost),
}


def insight_page(workspace: Workspace, name: str) -> Page:
    insight = INSIGHTS[name]
    period = Period(workspace.store, workspace.scope)
    heading = joined(Text(insight.title, "bold"), f"{DAYS} days to {period.last.day} {period.last:%b %Y}")
    return Page(None, [(heading, None)], insight.blocks(period, workspace) or [Block(Text("None so far.", "muted"))])


def file_page(path: str, history: FileHistory) -> Page:
    notes = [Block(plain(text), link=note_id) for note_id, text in history.notes.items()]
    visits = [
        Block(
            Group(
                plain(visit.title),
                joined(day(visit.at), counted(visit.edits, "edit"), counted(visit.reads, "read"), visit.path),
            ),
            link=visit.latest,
        )
        for visit in history.visits[:MAX_LINKS]
    ]
    blocks = [*titled("Decisions and past errors", notes), *titled("Sessions", visits)]
    return Page(None, [(plain(path, "bold"), None)], blocks)
