"""Commands that forget and bring back."""

import click

from hindbrain_store.forgetting.trash import forgettable
from hindbrain_store.items import brief_item
from hindbrain_store.memory import Memory
from hindbrain_store.text import counted
from hindbrain_tui.cli.shared import (
    json_option,
    open_memory,
    open_store,
    report,
    report_rows,
    scope_options,
)
from hindbrain_tui.wording import moment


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
