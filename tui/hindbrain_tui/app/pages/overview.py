"""What is stored, and whether capture is working."""

from rich.console import RenderableType
from rich.text import Text

from hindbrain_store.base.text import counted
from hindbrain_store.doctor import capture_health
from hindbrain_store.forgetting.retention import storage
from hindbrain_store.insights import Period, stats
from hindbrain_tui.app.pages.parts import labelled, section
from hindbrain_tui.app.painter import plain
from hindbrain_tui.app.widgets.page import Block, Page
from hindbrain_tui.app.workspace import Workspace
from hindbrain_tui.charts import DailyChart
from hindbrain_tui.wording import ago, compact, short_path

_CHART_DAYS = 30


def overview_page(workspace: Workspace) -> Page:
    counts = stats(workspace.store, workspace.scope)
    state = capture_health(workspace.store)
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
        ("Last hook", ago(state.last_capture, workspace.now()) if state.last_capture else "none yet"),
        ("Spool", f"{counted(state.spooled, 'event')} waiting"),
        *(("✗ Fault", plain(fault, "error")) for fault in state.faults[:5]),
    ]
    parts = {"Stored": stored, "Tokens used": tokens, "Capture": capture}
    heading = Text.assemble(("Overview  ", "bold"), plain(short_path(workspace.scope or "all projects"), "muted"))
    blocks = [Block(section(title, labelled(rows))) for title, rows in parts.items()]
    if counts.sessions:
        days = Period(workspace.store, workspace.scope, _CHART_DAYS).days()
        blocks.insert(0, Block(DailyChart(days, "prompts", 3, "primary", "muted")))
    warning = storage(workspace.store).warning
    if warning:
        blocks.insert(0, Block(plain(f"▲ {warning}.", "warning")))
    return Page(None, [(heading, None)], blocks)
