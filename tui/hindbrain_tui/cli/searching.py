"""Commands that search."""

import click

from hindbrain_tui.cli.shared import (
    json_option,
    limit_option,
    nothing,
    open_memory,
    report_rows,
    scope_options,
)
from hindbrain_tui.wording import day


@click.command()
@click.argument("query", nargs=-1, required=True)
@scope_options
@limit_option
@json_option
def search(query: tuple[str, ...], project: str | None, limit: int | None, as_json: bool) -> None:
    """Search prompts, replies, tool calls, facts and summaries.

    \b
    hindbrain search preview flickering
    """
    hits = open_memory().search(" ".join(query), project=project, limit=20 if limit is None else limit)
    rows = [(hit.id, day(hit.at), hit.kind, hit.preview) for hit in hits]
    report_rows(hits, as_json, rows, nothing("matches", project))
