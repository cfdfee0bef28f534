"""The command that says why code is as it is."""

import shutil
import sys
import textwrap

import click

from hindbrain_store.base.text import one_line, printable
from hindbrain_store.models import Blame
from hindbrain_tui.cli.shared import json_option, limit_option, open_memory, print_json, project_option
from hindbrain_tui.wording import moment

_TOLD_IN_FULL = 3
_WIDEST = 110
_LABEL = 9
_MOST_SPANS = 6
_DIFF_COLOURS = {"+": "green", "-": "red"}


@click.command()
@click.argument("target")
@project_option
@limit_option
@json_option
def blame(target: str, project: str, limit: int | None, as_json: bool) -> None:
    """Show the session, the request and the reasons behind a commit, a file or some lines.

    TARGET is a commit, PATH, PATH:LINE or PATH:LINE-LINE. The first three answers are told in full, or as many
    as --limit says.

    \b
    hindbrain blame HEAD~2
    hindbrain blame shop/cart.py:41
    """
    found = open_memory().blame(target, project=project)[:limit]
    if as_json:
        print_json(found)
        return
    if not found:
        click.echo(printable(f"No recorded session matches {target}."), err=not sys.stdout.isatty())
        return
    in_full = limit or _TOLD_IN_FULL
    width = max(40, min(shutil.get_terminal_size().columns, _WIDEST))
    blocks = [_in_full(each, width) for each in found[:in_full]]
    if found[in_full:]:
        rest = [_heading(each, width) for each in found[in_full:]]
        blocks.append("\n".join([f"{len(rest)} more; --limit {len(found)} tells them all:", *rest]))
    click.echo("\n\n".join(blocks))


def _heading(found: Blame, width: int) -> str:
    when = f"Earlier, {moment(found.at)}" if found.earlier else moment(found.at)
    title = one_line(printable(found.title), width - len(when) - 2)
    return f"{click.style(when, fg='yellow')}  {click.style(title, bold=True)}"


def _in_full(found: Blame, width: int) -> str:
    lines = [_heading(found, width)]
    lines += _field(found.confidence.capitalize(), found.basis, width)
    if found.commit:
        lines += _field("Commit", f"{found.commit[:7]} {found.subject}", width)
    elif not found.earlier:
        lines += _field("Commit", "not yet committed", width)
    lines += _field("Asked", found.prompt, width)
    lines += _field("Agent", found.explanation, width)
    if found.path:
        lines += _field("File", found.path + _spans(found.lines), width)
    for line in printable(found.diff).expandtabs(4).splitlines():
        lines.append(" " * _LABEL + click.style(line, fg=_DIFF_COLOURS.get(line[:1])))
    lines += _field("More", f"hindbrain timeline {found.event}", width)
    return "\n".join(lines)


def _field(label: str, text: str, width: int) -> list[str]:
    wrapped = [piece for line in printable(text).splitlines() for piece in textwrap.wrap(line, width - _LABEL)]
    labels = [click.style(label.ljust(_LABEL), dim=True), *[" " * _LABEL] * len(wrapped)]
    return [margin + piece for margin, piece in zip(labels, wrapped, strict=False)]


def _spans(numbers: list[int]) -> str:
    """Such as `:3-5, 9`."""
    present = set(numbers)
    starts = [number for number in numbers if number - 1 not in present]
    ends = [number for number in numbers if number + 1 not in present]
    spans = [str(start) if start == end else f"{start}-{end}" for start, end in zip(starts, ends, strict=True)]
    if len(spans) > _MOST_SPANS:
        spans[_MOST_SPANS:] = ["…"]
    return ":" + ", ".join(spans) if spans else ""
