"""Pieces that several pages and lists share."""

from dataclasses import replace

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.table import Table
from rich.text import Text

from hindbrain_store.kinds import Kind
from hindbrain_store.memory import Memory
from hindbrain_store.states import TENTATIVE, Status
from hindbrain_tui.app.painter import Railed, plain, unmarked
from hindbrain_tui.app.widgets.document import Block

MAX_LINKS = 200
_ROOMY = 50
_KIND_NAMES: dict[str, str] = {Kind.TOOL: "tool call", Kind.JOURNAL: "change"}
# A sign as well as a colour, so that state never rests on colour alone.
_STATUS_LOOKS: dict[str, tuple[str, str]] = {
    Status.ACTIVE: ("●", "success"),
    Status.PROPOSED: ("◇", "accent"),
    TENTATIVE: ("◌", "muted"),
    Status.DISPUTED: ("▲", "warning"),
    Status.SUPERSEDED: ("○", "muted"),
    Status.REJECTED: ("×", "error"),
}


def status_mark(status: str) -> Text:
    sign, colour = _STATUS_LOOKS[status]
    return Text.assemble((f"{sign} ", colour))


def status_name(status: str) -> Text:
    return Text(status, _STATUS_LOOKS[status][1])


def kind_name(kind: str) -> str:
    return _KIND_NAMES.get(kind, kind)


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


class Fields:
    """Labels beside their items; in a narrow pane, above them."""

    def __init__(self, fields: list[tuple[str, list[str]]]) -> None:
        self._rows = [(label, _items(items)) for label, items in fields]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        if options.max_width >= _ROOMY:
            yield labelled(self._rows)
            return
        for label, value in self._rows:
            yield from (Text(label, "muted"), value) if label else (value,)


def _items(items: list[str]) -> RenderableType:
    if len(items) == 1:
        return plain(items[0])
    return bulleted(items)


def bulleted(items: list[str]) -> Group:
    return Group(*(Railed(plain(item), Text("• ", "muted"), Text("  ")) for item in items))


def link(memory: Memory, target: str) -> Block:
    """A line for a record, which Enter follows."""
    ref = memory.browser.find(target)
    if not ref:
        return Block(plain("  No longer stored", "muted"), gap=False)
    label = kind_name(ref.kind)
    if ref.trashed:
        label += " (in the trash)"
    line = Text.assemble((f"{label}  ", "muted"), plain(unmarked(memory.browser.brief_text(ref))))
    line.no_wrap = True
    line.overflow = "ellipsis"
    return Block(Railed(line, Text("→ ", "primary")), link=target, copy=target, gap=False)
