"""Commands that connect Hindbrain to the client, check it, or show it off."""

from typing import TYPE_CHECKING

import click

from hindbrain_store.base.paths import default_home
from hindbrain_tui.cli.root import GUARDED_COMMANDS
from hindbrain_tui.cli.shared import json_option, report, warn

if TYPE_CHECKING:
    from hindbrain_hooks.installer import Edits

_where = click.option("--project", metavar="DIR", help="Only for this project, in its .claude/settings.local.json.")
_dry_run = click.option("--dry-run", is_flag=True, help="Show the change and do not make it.")


@click.command()
@_where
@_dry_run
@json_option
def install(project: str | None, dry_run: bool, as_json: bool) -> None:
    """Add the hooks and the MCP server to Claude Code's settings.

    \b
    hindbrain install --dry-run
    hindbrain install --project .
    """
    from hindbrain_hooks import installer

    edits = installer.install(default_home(), project, GUARDED_COMMANDS, dry_run=dry_run)
    done = f"Installed in {_files(edits)}. New sessions will be recorded."
    if installer.plugin_enabled(project):
        done = f"The plugin brings the hooks and the server, so {edits.settings.path} has only the permission rules."
    if installer.hooks_disabled(project):
        warn("nothing is recorded while the client's settings have `disableAllHooks`")
    _report(edits, as_json, edits.diff() if dry_run else done, f"Already installed in {edits.settings.path}.")


@click.command()
@_where
@_dry_run
@json_option
def uninstall(project: str | None, dry_run: bool, as_json: bool) -> None:
    """Take the hooks and the server out of Claude Code's settings. What is stored stays.

    \b
    hindbrain uninstall
    """
    from hindbrain_hooks import installer

    edits = installer.uninstall(default_home(), project, GUARDED_COMMANDS, dry_run=dry_run)
    done = f"Removed from {_files(edits)}. Your memory is still in {default_home()}."
    _report(edits, as_json, edits.diff() if dry_run else done, f"Not installed in {edits.settings.path}.")


@click.command()
def demo() -> None:
    """Open the app on an invented history, in a temporary store.

    \b
    hindbrain demo
    """
    from hindbrain_tui.launch import open_demo

    open_demo()


def _files(edits: "Edits") -> str:
    return " and ".join(str(file.path) for file in edits if file.changed)


def _report(edits: "Edits", as_json: bool, done: str, needless: str) -> None:
    files = {"file": str(edits.settings.path), "mcp_file": str(edits.servers.path)}
    report(files | {"changed": edits.changed, "diff": edits.diff()}, as_json, done if edits.changed else needless)
