"""The `hindbrain` command group."""

import gc
import io
import sys
from importlib import import_module

import click

from hindbrain_store.errors import InvalidInputError

# By section of the help, then by module. Loading every module would double the time of a quick command.
_SECTIONS = {
    "Set up": {"setup": "demo install uninstall", "health": "doctor backup"},
    "Bring in and take out": {"feeding": "import export maintain", "projects": "projects"},
    "Find": {"searching": "search timeline", "browsing": "sessions show stats log", "lessons": "lessons insights"},
    "Facts": {"facts": "facts remember explain changes conflicts resolve pin promote"},
    "Review": {"deciding": "audit approve reject reword undo"},
    "Forget": {"forgetting": "forget trash restore purge"},
    "What the agent is told": {"recalling": "context exclude publish mcp"},
    "Summaries": {"summaries": "summaries edit-summary rewrite dissolve condense transplant repair-summaries"},
    "Size and cost": {"retention": "retention compact language-model"},
}
_MODULES = {
    name: module for section in _SECTIONS.values() for module, names in section.items() for name in names.split()
}


class _Commands(click.Group):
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
        for title, modules in _SECTIONS.items():
            commands = filter(None, (self.get_command(ctx, name) for name in " ".join(modules.values()).split()))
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
