"""The `hindbrain` command group."""

import gc
import io
import os
import sys
from importlib import import_module

import click

from hindbrain_store.errors import InvalidInputError


class _Commands(click.Group):
    """Every command in the modules beside this one. Loading them all would double the time of a quick command."""

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        definition = f"\ndef {cmd_name.replace('-', '_')}"
        for module, path in _modules():
            with open(path, encoding="utf-8") as file:
                if cmd_name not in self.commands and definition in file.read():
                    self._load(module)
        if cmd_name not in self.commands:  # Its function has another name, or it is a slip that needs suggestions.
            self.list_commands(ctx)
        return self.commands.get(cmd_name)

    def list_commands(self, ctx: click.Context) -> list[str]:
        for module, _ in _modules():
            self._load(module)
        return super().list_commands(ctx)

    def _load(self, module: str) -> None:
        for member in vars(import_module(f"{__package__}.{module}")).values():
            if isinstance(member, click.Command) and member is not self:
                self.add_command(member)


def _modules() -> list[tuple[str, str]]:
    with os.scandir(os.path.dirname(__file__)) as entries:
        return sorted((entry.name.removesuffix(".py"), entry.path) for entry in entries if entry.name.endswith(".py"))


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
    gc.freeze()  # The store is closed, and a last collection would only delay the exit.
    sys.exit(status)
