"""Commands that change memory. Each is one journal entry, which `undo` takes back."""

import click

from hindbrain_store.memory import Memory
from hindbrain_store.text import counted
from hindbrain_tui.cli.shared import (
    json_option,
    open_memory,
    report,
    report_rows,
    scope_options,
)


@click.command()
@scope_options
@json_option
def audit(project: str | None, as_json: bool) -> None:
    """Find what could be retired and list the pending proposals. Changes no memory.

    \b
    hindbrain audit
    """
    memory = open_memory()
    found = memory.audit(project=project)
    rows = [
        (each.id, each.action, each.finding, f"“{memory.show(each.targets[0]).text}” {each.reason}") for each in found
    ]
    report_rows(found, as_json, rows, "Nothing to propose.")


@click.command()
@click.argument("ids", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Every pending proposal in scope.")
@scope_options
@json_option
def approve(ids: tuple[str, ...], everything: bool, project: str | None, as_json: bool) -> None:
    """Apply proposals.

    \b
    hindbrain approve p7d2x p0a9c
    hindbrain approve --all
    """
    memory = open_memory()
    done = memory.approve(_chosen(memory, ids, everything, project))
    report(done, as_json, f"Approved {counted(len(done), 'proposal')}.")


@click.command()
@click.argument("ids", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Every pending proposal in scope.")
@scope_options
@json_option
def reject(ids: tuple[str, ...], everything: bool, project: str | None, as_json: bool) -> None:
    """Turn proposals down. They do not return unless their facts change.

    \b
    hindbrain reject p7d2x
    """
    memory = open_memory()
    done = memory.reject(_chosen(memory, ids, everything, project))
    report(done, as_json, f"Rejected {counted(len(done), 'proposal')}.")


def _chosen(memory: Memory, ids: tuple[str, ...], everything: bool, project: str | None) -> list[str]:
    if bool(ids) == everything:
        raise click.UsageError("Give some ids or --all; `hindbrain audit` lists what is waiting")
    return list(ids) or [proposal.id for proposal in memory.proposals(project=project)]


@click.command()
@click.argument("id", required=False)
@json_option
def undo(id: str | None, as_json: bool) -> None:
    """Take back your latest change, or the journal entry ID. Refuses if its target has changed since.

    \b
    hindbrain undo
    """
    entry = open_memory().undo(id)
    report(entry, as_json, f"Undid {entry.action} of {counted(len(entry.targets), 'item')} ({entry.id}).")
