"""Commands that only read."""

import click

from hindbrain_store.memory import Memory
from hindbrain_tui.cli.shared import (
    json_option,
    limit_option,
    nothing,
    open_memory,
    open_store,
    report,
    report_rows,
    scope_options,
)
from hindbrain_tui.wording import moment, other_agent


@click.command()
@scope_options
@json_option
def stats(project: str | None, as_json: bool) -> None:
    """Count what is stored.

    \b
    hindbrain stats --all-projects
    """
    found = open_memory().stats(project=project)
    counts = {name: value for name, value in vars(found).items() if isinstance(value, int)}
    counts |= {f"{name} tokens": value for name, value in found.tokens.items()}
    report(found, as_json, "\n".join(f"{value:>13,}  {name.replace('_', ' ')}" for name, value in counts.items()))


@click.command()
@scope_options
@limit_option
@json_option
def sessions(project: str | None, limit: int | None, as_json: bool) -> None:
    """List sessions, newest first.

    \b
    hindbrain sessions --limit 10
    """
    store = open_store()
    found = Memory(store).sessions(project=project, limit=limit)
    rows = [
        (each.id, moment(each.updated_at), f"{store.project_label(each.project)} {other_agent(each.agent)}", each.title)
        for each in found
    ]
    report_rows(found, as_json, rows, nothing("sessions", project))


@click.command()
@click.argument("id")
@json_option
def show(id: str, as_json: bool) -> None:
    """Print any record in full; a session as Markdown. The first five characters of an id will do.

    \b
    hindbrain show e4k2m
    """
    item = open_memory().show(id)
    report(item, as_json, f"(in the trash)\n{item.text}" if item.trashed else item.text)


@click.command()
@scope_options
@limit_option
@json_option
def log(project: str | None, limit: int | None, as_json: bool) -> None:
    """List who changed what, latest first.

    \b
    hindbrain log --limit 5
    """
    found = open_memory().log(project=project, limit=limit)
    rows = [
        (entry.id, moment(entry.at), entry.actor, entry.action + " (undone)" * entry.undone, " ".join(entry.targets))
        for entry in found
    ]
    report_rows(found, as_json, rows, nothing("changes", project))
