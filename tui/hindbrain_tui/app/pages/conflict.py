"""A conflict: its two facts side by side."""

from rich.console import Group
from rich.table import Table
from rich.text import Text

from hindbrain_store.base.text import counted, one_line
from hindbrain_store.database.store import Store
from hindbrain_store.facts.conflicts import get_conflicts
from hindbrain_store.models import Fact
from hindbrain_store.states import ConflictState
from hindbrain_tui.app.pages.parts import link, section, titled
from hindbrain_tui.app.painter import Railed, joined, plain
from hindbrain_tui.app.widgets.page import Block, Page
from hindbrain_tui.fact_wording import source_name
from hindbrain_tui.wording import day, scope_name


def conflict_page(store: Store, conflict_id: str) -> Page:
    [conflict] = get_conflicts(store, [conflict_id])
    sides = Table.grid(padding=(0, 2), expand=True)
    for _ in conflict.facts:
        sides.add_column(ratio=1, overflow="fold")
    sides.add_row(*map(_side, ("Earlier", "Later"), conflict.facts))
    heading = joined(Text("▲ conflict", "warning"), conflict.state, scope_name(store, conflict.project))
    ways = (
        [Block(Text("Press s to keep one, keep both or write a third.", "muted"))]
        if conflict.state == ConflictState.OPEN
        else []
    )
    blocks = [
        Block(plain(conflict.reason)),
        Block(sides),
        *ways,
        *titled("Facts", [link(store, fact.id) for fact in conflict.facts]),
    ]
    copy = "\n".join(fact.text for fact in conflict.facts)
    return Page(conflict_id, [(heading, Text(conflict_id, "muted"))], blocks, copy)


def _side(title: str, fact: Fact) -> Group:
    quotes = [
        Railed(Group(plain(one_line(each.quote, 240)), plain(source_name(each), "muted")), Text("┃ ", "accent"))
        for each in fact.evidence[-1:]
    ]
    told = joined(day(fact.valid_from), fact.branch, counted(len(fact.evidence), "quote"))
    return section(title, plain(fact.text, "bold"), told, Text(), *quotes)
