"""The `hindbrain` command group."""

import gc
import io
import sys
from importlib import import_module

import click

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_tui.command_table import MODULES, SECTIONS

_FIRST_ARGUMENT = "hindbrain.first_argument"


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[_FIRST_ARGUMENT] = args[0] if args else None
        return super().parse_args(ctx, args)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # A slip loads them all, for click to suggest the nearest.
        for module in [MODULES[cmd_name]] if cmd_name in MODULES else MODULES.values():
            for member in vars(import_module(f"{__package__}.{module}")).values():
                if isinstance(member, click.Command):
                    self.add_command(member)
        return self.commands.get(cmd_name)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(MODULES)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, MODULES))
        for title, entries in SECTIONS.items():
            commands = filter(None, (self.get_command(ctx, entry.name) for entry in entries))
            with formatter.section(title):
                formatter.write_dl([(f"{each.name:<{width}}", each.get_short_help_str(200)) for each in commands])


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
    elif context.meta[_FIRST_ARGUMENT] != context.invoked_subcommand:
        # Anything before the command, even `--`, would take it past its ask rule.
        raise click.UsageError(f"Put --project, --all-projects and all else after `{context.invoked_subcommand}`")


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
