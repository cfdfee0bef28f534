"""Commands that bring things into the store or take them out of it whole."""

import click

from hindbrain_store.text import counted
from hindbrain_tui.cli.shared import json_option, open_memory, progress_bar, project_option, report, scope_options, warn
from hindbrain_tui.wording import import_outcome


@click.command("import")
@click.argument("paths", nargs=-1, type=click.Path())
@project_option
@json_option
def import_(paths: tuple[str, ...], project: str, as_json: bool) -> None:
    """Take in transcripts, memory folders or an export; by default, all of Claude Code's.

    Only what is new is read, so it is safe to interrupt and to repeat. --project takes the memory
    folders that lie outside the client's folder.

    \b
    hindbrain import
    hindbrain import ~/old-laptop/projects backup.jsonl
    """
    with progress_bar() as progress:
        result = open_memory().import_paths(paths or None, project=project, progress=progress)
    # A stray file in a folder is worth a message; a named file that could not be read is a failure.
    named = [click.format_filename(path).rpartition("/")[2] for path in paths]
    failed = any(f"{name} " in problem for name in named if name for problem in result.problems)
    if not failed or result.events or result.facts:
        report(result, as_json, import_outcome(result))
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
@scope_options
@json_option
def export(file: str, project: str | None, as_json: bool) -> None:
    """Write everything in scope as JSON Lines, which `import` reads back.

    \b
    hindbrain export backup.jsonl --all-projects
    """
    open_memory().export(file, project=project)
    report({"file": file}, as_json, f"Wrote {file}.")
