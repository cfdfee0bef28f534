"""Commands that change memory. Each is one journal entry, which `undo` takes back."""

import click

from hindbrain_store.dates import parse_date
from hindbrain_store.forgetting.trash import forgettable
from hindbrain_store.items import brief_item
from hindbrain_store.memory import Memory
from hindbrain_store.text import counted
from hindbrain_store.times import to_datetime
from hindbrain_tui.cli.shared import (
    json_option,
    open_memory,
    open_store,
    project_option,
    report,
    report_rows,
    scope_options,
)
from hindbrain_tui.wording import moment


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
@click.argument("text", required=False)
@click.option("--id", "ids", metavar="ID", multiple=True, help="A record or a session. May be repeated.")
@click.option("--reason", default="", metavar="TEXT", help="Shown in the trash and the journal.")
@click.option("--yes", is_flag=True, help="Do it. Without this, only shows what would go.")
@scope_options
@json_option
def forget(text: str | None, ids: tuple[str, ...], reason: str, yes: bool, project: str | None, as_json: bool) -> None:
    """Move to the trash all that contains TEXT literally, in any letter case.

    \b
    hindbrain forget "acme-internal"
    hindbrain forget --id s8c1n --yes
    """
    if (text is None) == (not ids):
        raise click.UsageError("Give either some text or --id")
    store = open_store()
    memory = Memory(store)
    if text is None:
        items = [brief_item(store, ref) for ref in forgettable(store, ids)]
    else:
        items = memory.containing(text, project=project)
    if yes:
        items = memory.forget([item.id for item in items], reason=reason)
    report_rows(items, as_json, [(item.id, item.kind, item.text) for item in items], "Nothing to forget.")
    if items and not as_json:
        outcome = "moved to the trash; `hindbrain undo` takes that back" if yes else "would go to the trash; add --yes"
        click.echo(f"{counted(len(items), 'item')} {outcome}.", err=True)


@click.command()
@scope_options
@json_option
def trash(project: str | None, as_json: bool) -> None:
    """List what is in the trash.

    \b
    hindbrain trash
    """
    found = open_memory().trash(project=project)
    rows = [(item.id, moment(item.trashed_at), item.kind, item.preview) for item in found]
    report_rows(found, as_json, rows, "The trash is empty.")


@click.command()
@click.argument("ids", nargs=-1, required=True)
@json_option
def restore(ids: tuple[str, ...], as_json: bool) -> None:
    """Bring things back from the trash.

    \b
    hindbrain restore f3v9q
    """
    items = open_memory().restore(ids)
    report(items, as_json, f"Restored {counted(len(items), 'item')}.")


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
