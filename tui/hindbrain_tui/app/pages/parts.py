"""Pieces that several pages and lists share."""

from dataclasses import replace

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from hindbrain_store.database.store import Store
from hindbrain_store.events.items import brief_item
from hindbrain_store.ledger.lookup import find
from hindbrain_tui.app.painter import Railed, plain
from hindbrain_tui.app.widgets.page import Block

MAX_LINKS = 200
KIND_NAMES = {"tool": "tool call", "journal": "change"}
# A sign as well as a colour, so that state never rests on colour alone.
_STATUS_LOOKS = {
    "active": ("●", "success"),
    "proposed": ("◇", "accent"),
    "disputed": ("▲", "warning"),
    "superseded": ("○", "muted"),
    "rejected": ("×", "error"),
}


def status_mark(status: str) -> Text:
    sign, colour = _STATUS_LOOKS[status]
    return Text.assemble((f"{sign} ", colour))


def status_name(status: str) -> Text:
    return Text(status, _STATUS_LOOKS[status][1])


def kind_name(kind: str) -> str:
    return KIND_NAMES.get(kind, kind)


def section(title: str, *body: RenderableType) -> Group:
    return Group(Text(title.upper(), "muted"), *body)


def titled(title: str, blocks: list[Block]) -> list[Block]:
    """The blocks with a section title over the first, so that the cursor need not stop at the title."""
    return [replace(block, body=section(title, block.body), gap=True) for block in blocks[:1]] + blocks[1:]


def labelled(rows: list[tuple[str, RenderableType]]) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="muted", no_wrap=True)
    table.add_column(overflow="fold")
    for label, value in rows:
        table.add_row(plain(label), value)
    return table


def link(store: Store, target: str) -> Block:
    """A line for a record, which Enter follows."""
    ref = find(store, target)
    if not ref:
        return Block(plain(f"  {target} is no longer stored", "muted"), gap=False)
    line = Text.assemble(
        (kind_name(ref.kind) + " (in the trash)" * bool(ref.trashed) + "  ", "muted"),
        plain(brief_item(store, ref).text),
    )
    line.no_wrap = True
    line.overflow = "ellipsis"
    return Block(Railed(line, Text("→ ", "primary")), link=target, copy=target, gap=False)
