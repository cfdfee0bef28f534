"""What commands have in common: their options, the memory, and how they print."""

import dataclasses
import functools
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import TYPE_CHECKING, Any

import click

from hindbrain_store.base.text import printable
from hindbrain_store.base.times import iso

if TYPE_CHECKING:
    from hindbrain_store.browsing.general import Progress
    from hindbrain_store.memory import Memory

Command = Callable[..., None]

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value and nothing else.")
_LEAST_COLUMN = 28

project_option = click.option(
    "--project", metavar="DIR", default=".", help="A folder of the project. Default: the current folder."
)
limit_option = click.option("--limit", type=click.IntRange(0, 10**9), metavar="N", help="At most this many.")


def scope_options(command: Command) -> Command:
    """Gives the command a `project`, which is None for all of them."""

    @project_option
    @click.option("--all-projects", is_flag=True, help="Every project.")
    @functools.wraps(command)
    def scoped(project: str, all_projects: bool, **options: Any) -> None:
        command(project=None if all_projects else project, **options)

    return scoped


def open_memory() -> "Memory":
    """Closed when the command ends."""
    from hindbrain_store.memory import Memory  # The whole library, which the quickest commands do without.

    context = click.get_current_context()
    memory = context.with_resource(Memory.open())
    settings = memory.browser.settings
    for warning in settings.warnings:
        if warning == settings.stopped:
            context.with_resource(_warning_at_the_end(warning))
        else:
            warn(warning)
    return memory


@contextmanager
def _warning_at_the_end(text: str) -> Iterator[None]:
    """Not after an error, which may well say the same."""
    yield
    warn(text)


def say(text: str) -> None:
    click.echo(printable(text))


def warn(text: str) -> None:
    click.echo(f"hindbrain: {printable(text)}", err=True)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, default=_jsonable, indent=2 if sys.stdout.isatty() else None))


def report(value: object, as_json: bool, text: str) -> None:
    if as_json:
        print_json(value)
    else:
        say(text)


def report_rows(value: object, as_json: bool, rows: Sequence[Sequence[str]], empty: str, *, wrap: bool = False) -> None:
    """A row to a line: whole and tab-separated in a pipe; in a terminal, aligned, and cut to fit unless `wrap`."""
    cells = [[" ".join(printable(cell).split()) for cell in row] for row in rows]
    if as_json:
        print_json(value)
    elif not cells:
        click.echo(printable(empty), err=not sys.stdout.isatty())
    elif sys.stdout.isatty():
        _print_table(cells, wrap)
    else:
        click.echo("\n".join("\t".join(row) for row in cells))


def nothing(what: str, project: str | None) -> str:
    return f"No {what}." if project is None else f"No {what} in this project. --all-projects looks in all of them."


@contextmanager
def progress_bar() -> Iterator["Progress"]:
    if not sys.stderr.isatty():
        yield lambda activity, done, total: None
        return
    from rich import progress as bars
    from rich.console import Console

    with bars.Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Looking", total=None)
        yield lambda activity, done, total: bar.update(task, description=activity, completed=done, total=total)


def _print_table(cells: list[list[str]], wrap: bool) -> None:
    import shutil

    from rich.cells import cell_len, set_cell_size
    from rich.console import Console
    from rich.text import Text

    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    console = Console(width=shutil.get_terminal_size().columns)
    _leave_room_for_last(widths, console.width)
    for *leading, last in cells:
        line = Text()
        for column, (cell, width) in enumerate(zip(leading, widths, strict=False)):
            fitted = set_cell_size(cell, width - 1) + "…" if cell_len(cell) > width else set_cell_size(cell, width)
            line.append(fitted + "  ", "dim" if column else "cyan")
        margin = line.cell_len
        pieces = list(Text(last).wrap(console, max(console.width - margin, 20))) if wrap else [Text(last)]
        for piece in pieces:
            piece.rstrip()
            console.print(line.append(piece), no_wrap=True, overflow="ellipsis")
            line = Text(" " * margin)


def _leave_room_for_last(widths: list[int], room: int) -> None:
    """It has the text, so the widest column before it gives way. The first, which has ids, never does."""
    middle = range(1, len(widths) - 1)
    excess = sum(width + 2 for width in widths[:-1]) + min(widths[-1], _LEAST_COLUMN) - room
    if middle and excess > 0:
        widest = max(middle, key=widths.__getitem__)
        widths[widest] = max(widths[widest] - excess, min(widths[widest], _LEAST_COLUMN))


def _jsonable(value: Any) -> object:
    if isinstance(value, datetime):
        return iso(value)
    return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
