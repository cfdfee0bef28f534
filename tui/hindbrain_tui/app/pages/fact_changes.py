"""What has come to be believed since a date, and what no longer is."""

from datetime import datetime
from itertools import groupby

from rich.console import Group
from rich.text import Text

from hindbrain_store.models import Fact, FactChange
from hindbrain_tui.app.pages.parts import titled
from hindbrain_tui.app.painter import joined, plain, unmarked
from hindbrain_tui.app.rich_text import diff_line
from hindbrain_tui.app.widgets.document import Block, Page
from hindbrain_tui.app.workspace import Workspace
from hindbrain_tui.wording import day

_SIGNS = {"added": "+", "replaced": "+", "ended": "-"}


def changes_page(workspace: Workspace, since: datetime) -> Page:
    changes = workspace.memory.changes(project=workspace.scope, since=since)
    blocks = []
    for date, group in groupby(changes, lambda change: day(change.at)):
        blocks += titled(date, [_block(change) for change in group])
    counts = {name: sum(change.change == name for change in changes) for name in _SIGNS}
    tally = joined(*(f"{count:,} {name}" for name, count in counts.items() if count))
    copy = "\n".join(f"{sign} {fact.text}" for change in changes for sign, fact in _lines(change))
    page = Page(heading=[(tally or Text("Nothing has changed.", "muted"), None)], blocks=blocks, copy=copy)
    page.title = f"Changes since {day(since)}"
    return page


def _lines(change: FactChange) -> list[tuple[str, Fact]]:
    return [*(("-", old) for old in change.replaced), (_SIGNS[change.change], change.fact)]


def _block(change: FactChange) -> Block:
    body = Group(*(diff_line(sign, plain(unmarked(fact.text))) for sign, fact in _lines(change)))
    return Block(body, link=change.fact.id, record=change.fact.id, copy=change.fact.text, gap=bool(change.replaced))
