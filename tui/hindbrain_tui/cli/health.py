"""Commands that check the store and keep it safe."""

import click

from hindbrain_store.base.paths import absolute, default_home
from hindbrain_tui.cli.root import GUARDED_COMMANDS
from hindbrain_tui.cli.shared import json_option, open_memory, open_store, progress_bar, project_option, report
from hindbrain_tui.wording import import_outcome


@click.command()
@click.option("--fix", is_flag=True, help="Apply the remedies that are safe.")
@project_option
@json_option
def doctor(fix: bool, project: str, as_json: bool) -> None:
    """Check the hooks, the MCP server and the store. Exits 1 if something is wrong.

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
    lines = [
        f"{'fixed' if each.name in mended else 'ok' if each.ok else 'FAIL':<6}{each.name:<10}{each.detail}"
        + (each.remedy and f"\n{'':16}{each.remedy}")
        for each in checks
    ]
    report(shown, as_json, "\n".join(lines))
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
    from hindbrain_store.transfer.recovery import merge_backup

    result = merge_backup(open_store(), absolute(file))
    report(result, as_json, import_outcome(result))
