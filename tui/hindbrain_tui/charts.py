"""Insights as tables and charts, for the app and the command line alike."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from rich.console import Console, ConsoleOptions, RenderResult
from rich.table import Table
from rich.text import Text

from hindbrain_store.base.text import counted, printable
from hindbrain_store.models import BusyFile, Day, MemoryCost, Storage, TokenUse, ToolUse
from hindbrain_tui.wording import compact, megabytes, short_path

_EIGHTHS = " ▁▂▃▄▅▆▇█"
_LOWEST_CHART = 3
_NARROWEST_WITH_GAPS = 3
_BAR_SHARE = 0.22
_NARROWEST_WITH_BARS = 60
_WIDEST_TABLE = 140
MEASURES = {"prompts": "Prompts", "tool_calls": "Tool calls", "failures": "Failed calls", "tokens": "Tokens"}


class Filling(NamedTuple):
    """A chart's height: its share of the screen's lines, once the others are set aside."""

    other_lines: int
    charts: int


class DailyChart:
    """A column for each day, or for each few days when they would not fit."""

    def __init__(self, days: Sequence[Day], measure: str, height: int | Filling, colour: str, muted: str) -> None:
        self._days = days
        self._measure = measure
        self._height = height
        self._colour = colour
        self._muted = muted

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        counts = [getattr(day, self._measure) for day in self._days]
        span = -(-len(counts) // options.max_width)
        columns = [sum(counts[max(0, end - span) : end]) for end in range(len(counts), 0, -span)][::-1]
        peak = max(columns)
        edges = [number * options.max_width // len(columns) for number in range(len(columns) + 1)]
        widths = [right - left for left, right in pairwise(edges)]
        gap = 1 if min(widths) >= _NARROWEST_WITH_GAPS else 0
        height = self._height
        if isinstance(height, Filling):
            height = max(_LOWEST_CHART, (options.size.height - height.other_lines) // height.charts)
        unit = "/day" if span == 1 else f"/{span} days"
        totals = f"  {compact(sum(counts))} in all, peak {compact(peak)}{unit}"
        yield Text.assemble(MEASURES[self._measure], (totals, self._muted))
        # Rounded up, so that a quiet day is told from an empty one.
        levels = [-(-count * height * 8 // peak) if peak else 0 for count in columns]
        for row in reversed(range(height if peak else 0)):
            marks = [_EIGHTHS[min(8, max(0, level - row * 8))] for level in levels]
            bars = [(mark * (width - gap)).ljust(width) for mark, width in zip(marks, widths, strict=True)]
            yield Text("".join(bars), self._colour, no_wrap=True)
        first, last = (f"{day.day.day} {day.day:%b %Y}" for day in (self._days[0], self._days[-1]))
        yield Text(f"{first} {'─' * (options.max_width - len(first) - len(last) - 2)} {last}", self._muted)


class Ranking:
    """Each row is a name, the size of its bar, and its figures. The bars give way when room is short."""

    def __init__(
        self, headings: Sequence[str], rows: Sequence[tuple[str, int, Sequence[str]]], colour: str, muted: str
    ) -> None:
        self.rows = rows
        self._headings = headings
        self._colour = colour
        self._muted = muted

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        width = min(options.max_width, _WIDEST_TABLE)
        table = Table(box=None, padding=(0, 1), pad_edge=False, width=width, expand=True, header_style=self._muted)
        table.add_column(self._headings[0], ratio=1, no_wrap=True, overflow="ellipsis")
        bar_width = int(width * _BAR_SHARE)
        with_bars = width >= _NARROWEST_WITH_BARS
        if with_bars:
            table.add_column(width=bar_width, style=self._colour, no_wrap=True)
        for heading in self._headings[1:]:
            table.add_column(heading, justify="right", no_wrap=True)
        largest = max((size for _, size, _ in self.rows), default=0) or 1
        for name, size, figures in self.rows:
            bar = ["■" * -(-size * bar_width // largest)] * with_bars
            table.add_row(Text(" ".join(printable(name).split())), *bar, *figures)
        yield table


def file_name(path: str, project: str | None) -> str:
    """The name before its folder, so that cutting it to fit keeps the name."""
    inside = path.removeprefix(f"{project}/") if project else path
    *folders, name = inside.split("/") if inside != path else short_path(path).split("/")[-3:]
    return f"{name} in {'/'.join(folders)}" if folders else name


def files_table(files: Sequence[BusyFile], project: str | None, *styles: str) -> Ranking:
    rows = [(file_name(f.path, project), f.edits, [str(f.edits), str(f.reads), str(f.sessions)]) for f in files]
    return Ranking(["File", "edits", "reads", "sessions"], rows, *styles)


def tokens_table(heading: str, uses: Sequence[TokenUse], *styles: str) -> Ranking:
    rows = [
        (use.name, read + use.output, [compact(read), compact(use.output), f"{use.cache_hits:.0%}"])
        for use in uses
        for read in [use.input + use.cache_read + use.cache_write]
    ]
    return Ranking([heading, "in", "out", "cached"], rows, *styles)


def tools_table(uses: Sequence[ToolUse], *styles: str) -> Ranking:
    rows = [(use.tool, use.tokens, [f"{use.calls:,}", f"{use.failures:,}", compact(use.tokens)]) for use in uses]
    return Ranking(["Tool", "calls", "failed", "~tokens"], rows, *styles)


def cost_lines(cost: MemoryCost) -> list[tuple[str, str]]:
    told = sum(cost.injected.values())
    model = cost.model
    lines = [("Told to agents", f"about {compact(told)} tokens" if told else "nothing yet")]
    lines += [(f"  {event}", compact(tokens)) for event, tokens in cost.injected.items()]
    today = f"{model.tokens_today:,} of {model.daily_cap:,} tokens today"
    lines.append(("Model", "off" if model.backend == "off" else f"{model.backend}: {today}"))
    if model.calls:
        lines.append(("  in all", f"{model.tokens:,} tokens in {counted(model.calls, 'call')}"))
    return lines + [("  ▲ problem", problem) for problem in model.problems]


def storage_lines(state: Storage) -> list[tuple[str, str]]:
    limit = f" of {state.limit // 1_000_000:,} MB" if state.limit else ", without a limit"
    lines = [("Size", megabytes(state.used) + limit), ("Reclaimable", megabytes(state.reclaimable))]
    last = state.last_sweep
    if last:
        ending = "" if last.finished else "; its time ran out"
        evicted = f"{counted(last.evicted, 'output')} evicted, {megabytes(last.freed)}"
        lines += [("Last sweep", f"{last.level}: {evicted}{ending}"), *(("▲ Problem", each) for each in last.problems)]
    return lines + [("▲ Warning", state.warning)] * bool(state.warning)
