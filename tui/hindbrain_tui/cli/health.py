"""Commands that check the store and keep it safe."""

import click

from hindbrain_store.places import absolute, default_home
from hindbrain_tui.cli.shared import json_option, project_option, report

_where = click.option("--project", metavar="DIR", help="Only for this project, in its .claude/settings.local.json.")
_dry_run = click.option("--dry-run", is_flag=True, help="Show the change and do not make it.")


@click.command()
@project_option
@json_option
def doctor(project: str, as_json: bool) -> None:
    """Check that capture works. Exits 1 if something is wrong.

    \b
    hindbrain doctor
    """
    from hindbrain_hooks.doctor import examine

    checks = examine(default_home(), absolute(project))
    lines = [
        f"{'ok  ' if check.ok else 'FAIL'}  {check.name:<9} {check.detail}"
        + (check.remedy and f"\n{'':16}{check.remedy}")
        for check in checks
    ]
    report(checks, as_json, "\n".join(lines))
    if not all(check.ok for check in checks):
        raise click.exceptions.Exit(1)
