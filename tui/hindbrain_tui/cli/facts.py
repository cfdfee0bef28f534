"""Commands for facts."""

import click

from hindbrain_store.dates import parse_date
from hindbrain_store.facts.status import STATUSES
from hindbrain_store.memory import Memory
from hindbrain_store.times import to_datetime
from hindbrain_tui.cli.shared import (
    json_option,
    nothing,
    open_memory,
    open_store,
    project_option,
    report,
    report_rows,
    scope_options,
)
from hindbrain_tui.wording import day, scope_name


@click.command()
@click.option("--status", type=click.Choice([*STATUSES, "all"]), default="active", show_default=True)
@scope_options
@json_option
def facts(status: str, project: str | None, as_json: bool) -> None:
    """List facts, global ones included.

    \b
    hindbrain facts --status all
    """
    found = open_memory().facts(project=project, status=status)
    rows = [(fact.id, day(fact.valid_from), fact.status, scope_name(fact.project), fact.text) for fact in found]
    report_rows(found, as_json, rows, nothing("facts", project))


@click.command()
@click.argument("text")
@project_option
@click.option("--global", "is_global", is_flag=True, help="True in every project.")
@click.option("--kind", metavar="K", help="What sort of fact: decision, convention, preference...")
@click.option("--at", metavar="DATE", help="When it became true. Default: now.")
@click.option("--replaces", metavar="ID", help="The fact that this one supersedes.")
@json_option
def remember(
    text: str, project: str, is_global: bool, kind: str | None, at: str | None, replaces: str | None, as_json: bool
) -> None:
    """Add a fact.

    \b
    hindbrain remember "Deploys need two approvals"
    hindbrain remember "We deploy to Hetzner" --replaces f3v9q
    """
    store = open_store()
    named = click.get_current_context().get_parameter_source("project") == click.core.ParameterSource.COMMANDLINE
    scope = None if is_global or (replaces and not named) else project
    when = parse_date(at, to_datetime(store.now())).start if at else None
    fact = Memory(store).remember(text, project=scope, kind=kind, at=when, replaces=replaces)
    report(fact, as_json, f"Remembered {fact.id}: {fact.text}")
