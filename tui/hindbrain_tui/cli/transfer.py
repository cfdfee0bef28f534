"""Commands that bring things into the store, take them out whole, or move them between projects."""

import os

import click

from hindbrain_store.base.paths import absolute
from hindbrain_store.base.text import counted
from hindbrain_store.browsing.events import Detail
from hindbrain_tui.cli.shared import (
    json_option,
    open_memory,
    progress_bar,
    project_option,
    report,
    report_rows,
    scope_options,
    warn,
)
from hindbrain_tui.wording import import_outcome

_AFTER_IMPORT = "`hindbrain maintain` finds the facts in them and prepares search by meaning; the app does too."


@click.command("import")
@click.argument("paths", nargs=-1, type=click.Path())
@click.option("--map", "maps", multiple=True, metavar="THERE=HERE", help="Put an export's folder THERE at HERE.")
@project_option
@json_option
def import_(paths: tuple[str, ...], maps: tuple[str, ...], project: str, as_json: bool) -> None:
    """Take in transcripts, memory folders, another memory tool's database or an export.

    By default, all that Claude Code, Codex, Gemini CLI, Copilot CLI and OpenCode have on this machine.
    Only what is new is read, so it is safe to interrupt and to repeat. --project is read first, and
    takes the memory folders that lie outside the client's folder.

    \b
    hindbrain import
    hindbrain import ~/.claude-mem/claude-mem.db
    hindbrain import laptop.jsonl --map /Users/ann/code=/home/ann/src
    """
    pairs = [given.partition("=") for given in maps]
    if not all(there and here for there, _, here in pairs):
        raise click.UsageError("--map takes two folders, as THERE=HERE")
    moves = {there.rstrip("/\\"): os.path.realpath(absolute(here)) for there, _, here in pairs}
    with progress_bar() as progress:
        result = open_memory().import_paths(paths or None, project=project, moves=moves, progress=progress)
    # A stray file in a folder is worth a message; a named file that could not be read is a failure.
    failed = any(problem.startswith(f"{absolute(path)} ") for path in paths for problem in result.problems)
    if not failed or result.events or result.facts:
        outcome = import_outcome(result)
        if result.events:
            outcome += f"\n{_AFTER_IMPORT}"
        report(result, as_json, outcome)
    for problem in result.problems:
        warn(problem)
    if failed:
        raise click.exceptions.Exit(1)


@click.command()
@json_option
def maintain(as_json: bool) -> None:
    """Run all pending work: the spool, new lines in known files, summaries and the index.

    Hooks and the app do this by themselves.

    \b
    hindbrain maintain
    """
    with progress_bar() as progress:
        problems = open_memory().maintain(progress=progress)
    report({"problems": problems}, as_json, counted(len(problems), "problem") + "." if problems else "Up to date.")
    for problem in problems:
        warn(problem)


@click.command()
@click.argument("file", type=click.Path())
@click.option(
    "--session", metavar="ID", help="Write only this session: as a web page if FILE ends in .html, else as Markdown."
)
@click.option(
    "--detail",
    type=click.Choice([each.value for each in Detail]),
    help="How much of that session: its talk, its talk and edits, or everything.",
)
@scope_options
@json_option
def export(file: str, session: str | None, detail: str | None, project: str | None, as_json: bool) -> None:
    """Write everything in scope as JSON Lines, which `import` reads back.

    \b
    hindbrain export backup.jsonl --all-projects
    hindbrain export cart-bug.md --session s4k2m
    hindbrain export cart-bug.html --session s4k2m --detail edits
    """
    if detail and not session:
        raise click.UsageError("--detail needs --session")
    if session:
        open_memory().browser.export_session(session, file, Detail(detail or Detail.EVERYTHING))
    else:
        open_memory().export(file, project=project)
    report({"file": file}, as_json, f"Wrote {file}.")


@click.command()
@click.option("--rename", nargs=2, metavar="PROJECT NAME", help="Give a project a name; an empty one takes it away.")
@click.option("--link", nargs=2, metavar="PROJECT DIR", help="Say that a project is now in the folder DIR.")
@click.option("--merge", nargs=2, metavar="PROJECT INTO", help="Make one project part of another, for good.")
@json_option
def projects(
    rename: tuple[str, str] | None, link: tuple[str, str] | None, merge: tuple[str, str] | None, as_json: bool
) -> None:
    """List, rename, re-link or merge projects. A PROJECT is a path or a name from the list.

    \b
    hindbrain projects
    hindbrain projects --rename ~/code/app storefront
    hindbrain projects --link ~/old/shop ~/code/shop
    hindbrain projects --merge unlinked:shop ~/code/shop
    """
    if len([option for option in (rename, link, merge) if option]) > 1:
        raise click.UsageError("Give one of --rename, --link and --merge")
    memory = open_memory()
    moving = link or merge
    if rename:
        path = memory.rename_project(*rename)
        report({"project": path}, as_json, f"{path} is called {memory.browser.project_label(path)}.")
    elif moving:
        given, destination = moving
        path = memory.browser.project_path(given)
        target = memory.link_project(path, to=destination) if link else memory.merge_project(path, into=destination)
        report({"project": target}, as_json, f"All of {path} is now in {target}.")
    else:
        found = memory.projects()
        rows = [
            (
                each.name,
                counted(each.sessions, "session"),
                counted(each.facts, "fact"),
                f"{each.path}  {each.remote or ''}",
            )
            for each in found
        ]
        report_rows(found, as_json, rows, "No projects yet. `hindbrain import` brings in your history.")
