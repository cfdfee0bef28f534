"""Commands that connect Hindbrain to the client, check it, or show it off."""

import click

from hindbrain_store.places import default_home
from hindbrain_tui.cli.shared import json_option, report

_where = click.option("--project", metavar="DIR", help="Only for this project, in its .claude/settings.local.json.")
_dry_run = click.option("--dry-run", is_flag=True, help="Show the change and do not make it.")


@click.command()
@_where
@_dry_run
@json_option
def install(project: str | None, dry_run: bool, as_json: bool) -> None:
    """Add the hooks to Claude Code's settings.

    \b
    hindbrain install --dry-run
    hindbrain install --project .
    """
    from hindbrain_hooks import installer

    file = installer.install(default_home(), project, dry_run=dry_run)
    done = file.diff() if dry_run else f"Installed in {file.path}. New sessions will be recorded."
    text = done if file.changed else f"Already installed in {file.path}."
    report({"file": str(file.path), "changed": file.changed, "diff": file.diff()}, as_json, text)


@click.command()
@_where
@_dry_run
@json_option
def uninstall(project: str | None, dry_run: bool, as_json: bool) -> None:
    """Take the hooks out of Claude Code's settings. What is stored stays.

    \b
    hindbrain uninstall
    """
    from hindbrain_hooks import installer

    file = installer.uninstall(default_home(), project, dry_run=dry_run)
    done = file.diff() if dry_run else f"Removed from {file.path}. Your memory is still in {default_home()}."
    text = done if file.changed else f"Not installed in {file.path}."
    report({"file": str(file.path), "changed": file.changed, "diff": file.diff()}, as_json, text)


@click.command()
def demo() -> None:
    """Open the app on an invented history, in a temporary store.

    \b
    hindbrain demo
    """
    from hindbrain_tui.launch import open_demo

    open_demo()
