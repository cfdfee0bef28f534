"""Commands for summaries."""

import click

from hindbrain_tui.cli.shared import (
    json_option,
    nothing,
    open_memory,
    report_rows,
    scope_options,
)
from hindbrain_tui.wording import day


@click.command()
@scope_options
@json_option
def summaries(project: str | None, as_json: bool) -> None:
    """List summaries, newest first.

    \b
    hindbrain summaries
    """
    found = open_memory().summaries(project=project)
    report_rows(found, as_json, [(each.id, day(each.at), each.text) for each in found], nothing("summaries", project))
