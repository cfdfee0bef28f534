"""Commands that connect Hindbrain to the client, check it, back it up, or show it off."""

from typing import TYPE_CHECKING

import click

from hindbrain_store.base.paths import absolute, default_home
from hindbrain_tui.cli.shared import json_option, open_memory, progress_bar, project_option, report, warn
from hindbrain_tui.command_table import GUARDED_COMMANDS

if TYPE_CHECKING:
    from hindbrain_hooks.installer import Edits
    from hindbrain_store.models import Check

_where = click.option("--project", metavar="DIR", help="Only for this project, in its .claude/settings.local.json.")
_dry_run = click.option("--dry-run", is_flag=True, help="Show the change and do not make it.")
_agent = click.option(
    "--agent",
    type=click.Choice(["claude-code", "codex", "gemini"]),
    default="claude-code",
    show_default=True,
    help="Whose settings to change.",
)


@click.command()
@_agent
@_where
@_dry_run
@json_option
def install(agent: str, project: str | None, dry_run: bool, as_json: bool) -> None:
    """Add the hooks, the MCP server and permission rules to an agent's settings.

    \b
    hindbrain install --dry-run
    hindbrain install --project .
    hindbrain install --agent codex
    """
    from hindbrain_hooks import installer

    edits = installer.install(default_home(), project, GUARDED_COMMANDS, dry_run=dry_run, agent=agent)
    done = f"Installed in {_files(edits)}."
    if agent in installer.OTHER_AGENTS:
        obstacle = None if dry_run else installer.OTHER_AGENTS[agent].obstacle()
    else:
        obstacle = ("the client's settings have `disableAllHooks`", "") if installer.hooks_disabled(project) else None
    if obstacle:
        warn(f"nothing is recorded yet: {obstacle[0]}. {obstacle[1]}".rstrip())
    else:
        done += " New sessions will be recorded."
    if agent == installer.CLAUDE_CODE and installer.plugin_enabled(project):
        done = f"The plugin brings the hooks and the server, so {edits.settings.path} has only the permission rules."
    _report(edits, as_json, edits.diff() if dry_run else done, f"Already installed in {edits.settings.path}.")


@click.command()
@_agent
@_where
@_dry_run
@json_option
def uninstall(agent: str, project: str | None, dry_run: bool, as_json: bool) -> None:
    """Take what `install` added out of an agent's settings. What is stored stays.

    \b
    hindbrain uninstall
    hindbrain uninstall --agent gemini
    """
    from hindbrain_hooks import installer

    edits = installer.uninstall(default_home(), project, GUARDED_COMMANDS, dry_run=dry_run, agent=agent)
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


def _check_line(check: "Check", fixed: bool) -> str:
    state = "ok" if check.ok else "FAIL"
    if fixed:
        state = "fixed"
    line = f"{state:<6}{check.name:<10}{check.detail}"
    return f"{line}\n{'':16}{check.remedy}" if check.remedy else line


def _files(edits: "Edits") -> str:
    return " and ".join(str(file.path) for file in edits.changed)


def _report(edits: "Edits", as_json: bool, done: str, needless: str) -> None:
    files = {"file": str(edits.settings.path), "mcp_file": str(edits.servers.path)}
    changed = bool(edits.changed)
    report(files | {"changed": changed, "diff": edits.diff()}, as_json, done if changed else needless)


@click.command()
@click.option("--fix", is_flag=True, help="Apply the remedies that are safe, and the changes that are offered.")
@project_option
@json_option
def doctor(fix: bool, project: str, as_json: bool) -> None:
    """Check each agent's hooks and MCP server, and the store. Exits 1 if something is wrong.

    \b
    hindbrain doctor
    hindbrain doctor --fix
    """
    from hindbrain_hooks.doctor import examine, repair

    home = default_home()
    folder = absolute(project)
    with progress_bar() as progress:
        if fix:
            mended, checks = repair(home, folder, progress, GUARDED_COMMANDS)
        else:
            mended = []
            checks = examine(home, folder, GUARDED_COMMANDS)
    shown = [
        {"name": each.name, "ok": each.ok, "detail": each.detail, "remedy": each.remedy, "fixed": each.name in mended}
        for each in checks
    ]
    report(shown, as_json, "\n".join(_check_line(each, each.name in mended) for each in checks))
    if not all(each.ok for each in checks):
        raise click.exceptions.Exit(1)


@click.command()
@click.argument("file", required=False, type=click.Path())
@click.option("--merge", is_flag=True, help="Bring in what the backup FILE has and the store lacks.")
@json_option
def backup(file: str | None, merge: bool, as_json: bool) -> None:
    """Copy the database, safely even while hooks write.

    Without FILE the copy goes to the store's `backups` folder, which keeps the latest three.

    \b
    hindbrain backup
    hindbrain backup /mnt/drive/memory.db
    hindbrain backup --merge /mnt/drive/memory.db
    """
    if not merge:
        path = open_memory().backup(file)
        report({"file": path}, as_json, f"Wrote {path}.")
        return
    if not file:
        raise click.UsageError("Name the backup to merge")
    from hindbrain_tui.wording import import_outcome  # It loads the library, which `install` does without.

    result = open_memory().merge_backup(file)
    report(result, as_json, import_outcome(result))
