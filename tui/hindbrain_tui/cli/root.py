"""The `hindbrain` command group."""

import io
import os
import pkgutil
import sys
from importlib import import_module
from typing import Any

import click

from hindbrain_store.errors import InvalidInputError


class _Commands(click.Group):
    """Every command in the modules beside this one."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        for module in pkgutil.iter_modules([os.path.dirname(__file__)]):
            members = {} if module.name == "root" else vars(import_module(f"{__package__}.{module.name}"))
            for member in members.values():
                if isinstance(member, click.Command):
                    self.add_command(member)


@click.group(cls=_Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--project", metavar="DIR", help="Open the app on this project.")
@click.option("--all-projects", is_flag=True, help="Open the app on every project.")
@click.version_option(package_name="hindbrain")
@click.pass_context
def hindbrain(context: click.Context, project: str | None, all_projects: bool) -> None:
    """A memory for Claude Code that you can see into and correct. Without a command, opens the app."""
    if context.invoked_subcommand is None:
        from hindbrain_tui.launch import open_app

        open_app(project, all_projects=all_projects)
    elif project or all_projects:
        raise click.UsageError(f"Put --project or --all-projects after `{context.invoked_subcommand}`")


def run() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # The locale may not have every script.
    try:
        status = hindbrain.main(prog_name="hindbrain", standalone_mode=False)
    except click.Abort:
        raise KeyboardInterrupt from None
    except click.ClickException as error:
        raise InvalidInputError(error.format_message()) from None
    sys.exit(status)
