"""Commands about what the agent is told."""

import click

from hindbrain_store.base.text import counted, estimate_tokens, one_line
from hindbrain_store.browsing import ContextEntry
from hindbrain_store.memory import Memory
from hindbrain_tui.cli.shared import json_option, open_memory, project_option, report, report_rows
from hindbrain_tui.wording import moment

_NOTHING = "A new session would be told nothing yet."


@click.command()
@project_option
@click.option("--all-projects", is_flag=True, hidden=True)
@click.option("--why", is_flag=True, help="List each entry with its tokens, and why it is in or out.")
@click.option("--session", metavar="ID", help="List what that past session was told instead.")
@json_option
def context(project: str, all_projects: bool, why: bool, session: str | None, as_json: bool) -> None:
    """Print what a new session would be told.

    \b
    hindbrain context --project ~/code/shop
    hindbrain context --why
    hindbrain context --session s7k2m
    """
    memory = open_memory()
    if session:
        _report_told(memory, session, as_json)
        return
    projects = [each.project for each in memory.sessions()] if all_projects else [memory.browser.project_at(project)]
    contexts = [memory.browser.build_context(each) for each in dict.fromkeys(projects)]
    text = "\n\n".join(filter(None, (each.text for each in contexts)))
    entries = [entry for each in contexts for entry in each.entries]
    value = {"text": text, "tokens": estimate_tokens(text), "entries": [_described(entry) for entry in entries]}
    if why:
        report_rows(value, as_json, [_row(entry) for entry in entries], _NOTHING)
    else:
        report(value, as_json, text or _NOTHING)


@click.command()
@click.argument("ids", nargs=-1, required=True)
@click.option("--off", is_flag=True, help="Let them back in.")
@json_option
def exclude(ids: tuple[str, ...], off: bool, as_json: bool) -> None:
    """Keep facts, lessons, messages, summaries or sessions out of what sessions are told. Search still finds them.

    \b
    hindbrain exclude f3k9q
    hindbrain exclude --off f3k9q
    """
    done = open_memory().exclude(ids, excluded=not off)
    report(done, as_json, f"{'No longer excluding' if off else 'Excluded'} {counted(len(done), 'record')}.")


@click.command()
@project_option
@click.option("--global", "everywhere", is_flag=True, help="Write the global facts, to Claude Code's own rules folder.")
@click.option("--remove", is_flag=True, help="Delete the published file.")
@click.option("--dry-run", is_flag=True, help="Print the file and do not write it.")
@json_option
def publish(project: str, everywhere: bool, remove: bool, dry_run: bool, as_json: bool) -> None:
    """Write the project's active facts to .claude/rules/hindbrain.md, which Claude Code loads by itself.

    \b
    hindbrain publish --dry-run
    hindbrain publish --global
    """
    if remove and dry_run:
        raise click.UsageError("--remove has no dry run")
    memory = open_memory()
    scope = None if everywhere else project
    if remove:
        path = memory.unpublish(project=scope)
        report({"path": path}, as_json, f"Removed {path}.")
    else:
        done = memory.browser.publish(memory.browser.scope_at(scope), dry_run=dry_run)
        report(done, as_json, done.text.rstrip() if dry_run else f"Wrote {counted(done.facts, 'fact')} to {done.path}.")


@click.command()
def mcp() -> None:
    """Serve the memory to an agent over MCP, on standard input and output. `install` registers it.

    \b
    hindbrain mcp
    """
    from hindbrain_hooks.mcp_server.server import serve

    serve()


def _report_told(memory: Memory, session: str, as_json: bool) -> None:
    told = memory.told(session)
    rows = [
        (
            each.id,
            moment(each.at),
            f"{each.tokens} tokens",
            each.why,
            f"(now {each.since}) {each.text}" if each.since else each.text,
        )
        for each in told
    ]
    report_rows(told, as_json, rows, "That session was told nothing.")


def _described(entry: ContextEntry) -> dict[str, object]:
    named = {name: getattr(entry, name) for name in ("id", "section", "text", "tokens", "included")}
    return named | {"why": entry.refusal or entry.why}


def _row(entry: ContextEntry) -> tuple[str, ...]:
    state = "in" if entry.included else "out"
    return entry.id, state, f"{entry.tokens} tokens", entry.refusal or entry.why, one_line(entry.gist, 200)
