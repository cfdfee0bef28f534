"""The `hindbrain` command group."""

import gc
import io
import sys
from importlib import import_module
from typing import NamedTuple

import click

from hindbrain_store.base.errors import InvalidInputError


class _Entry(NamedTuple):
    name: str
    module: str
    """Loaded only when needed: loading every module would double the time of a quick command."""
    guarded: bool
    """With some options it acts as the owner, changes memory or a file, or spends money, so an agent must ask."""


# By section of the help.
_SECTIONS = {
    "Set up": [
        _Entry("demo", "setup", guarded=False),
        _Entry("install", "setup", guarded=True),
        _Entry("uninstall", "setup", guarded=True),
        _Entry("doctor", "setup", guarded=True),
        _Entry("backup", "setup", guarded=True),
    ],
    "Bring in and take out": [
        _Entry("import", "transfer", guarded=True),
        _Entry("export", "transfer", guarded=True),
        _Entry("maintain", "transfer", guarded=True),
        _Entry("projects", "transfer", guarded=True),
    ],
    "Find": [
        _Entry("search", "finding", guarded=False),
        _Entry("timeline", "finding", guarded=False),
        _Entry("sessions", "finding", guarded=False),
        _Entry("show", "finding", guarded=False),
        _Entry("stats", "finding", guarded=False),
        _Entry("log", "finding", guarded=False),
        _Entry("lessons", "lessons", guarded=False),
        _Entry("insights", "lessons", guarded=False),
    ],
    "Facts": [
        _Entry("facts", "facts", guarded=False),
        _Entry("remember", "facts", guarded=True),
        _Entry("explain", "facts", guarded=False),
        _Entry("changes", "facts", guarded=False),
        _Entry("conflicts", "facts", guarded=False),
        _Entry("resolve", "facts", guarded=True),
        _Entry("pin", "facts", guarded=True),
        _Entry("promote", "facts", guarded=True),
    ],
    "Review": [
        _Entry("review", "review", guarded=False),
        _Entry("audit", "review", guarded=False),
        _Entry("approve", "review", guarded=True),
        _Entry("reject", "review", guarded=True),
        _Entry("reword", "review", guarded=True),
        _Entry("undo", "review", guarded=True),
    ],
    "Forget": [
        _Entry("forget", "forgetting", guarded=True),
        _Entry("trash", "forgetting", guarded=False),
        _Entry("restore", "forgetting", guarded=True),
        _Entry("purge", "forgetting", guarded=True),
    ],
    "What the agent is told": [
        _Entry("context", "context", guarded=False),
        _Entry("exclude", "context", guarded=True),
        _Entry("publish", "context", guarded=True),
        _Entry("mcp", "context", guarded=False),
    ],
    "Summaries": [
        _Entry("summaries", "summaries", guarded=False),
        _Entry("edit-summary", "summaries", guarded=True),
        _Entry("rewrite", "summaries", guarded=True),
        _Entry("dissolve", "summaries", guarded=True),
        _Entry("condense", "summaries", guarded=True),
        _Entry("transplant", "summaries", guarded=True),
        _Entry("repair-summaries", "summaries", guarded=True),
    ],
    "Size and cost": [
        _Entry("retention", "retention", guarded=True),
        _Entry("compact", "retention", guarded=True),
        _Entry("language-model", "retention", guarded=True),
    ],
}
_MODULES = {entry.name: entry.module for section in _SECTIONS.values() for entry in section}
GUARDED_COMMANDS = tuple(entry.name for section in _SECTIONS.values() for entry in section if entry.guarded)
_FIRST_ARGUMENT = "hindbrain.first_argument"


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[_FIRST_ARGUMENT] = args[0] if args else None
        return super().parse_args(ctx, args)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # A slip loads them all, for click to suggest the nearest.
        for module in [_MODULES[cmd_name]] if cmd_name in _MODULES else _MODULES.values():
            for member in vars(import_module(f"{__package__}.{module}")).values():
                if isinstance(member, click.Command):
                    self.add_command(member)
        return self.commands.get(cmd_name)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _MODULES))
        for title, entries in _SECTIONS.items():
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
