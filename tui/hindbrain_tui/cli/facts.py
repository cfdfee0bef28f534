"""Commands for facts."""

from datetime import datetime, timedelta

import click

from hindbrain_store.base.text import counted, one_line
from hindbrain_store.base.times import parse_date
from hindbrain_store.browsing.facts import SCOPES, VIEWS
from hindbrain_store.memory import Memory
from hindbrain_store.models import Conflict, Fact
from hindbrain_store.states import STATUSES
from hindbrain_tui.cli.shared import (
    json_option,
    nothing,
    open_memory,
    project_option,
    report,
    report_rows,
    scope_options,
    warn,
)
from hindbrain_tui.wording import day, period, scope_name, source_name


@click.command()
@click.option("--status", type=click.Choice([*map(str, STATUSES), "all"]), help="Default: active.")
@click.option("--view", type=click.Choice(list(VIEWS)), help="A ready selection.")
@click.option("--kind", metavar="K", help="Only this sort: stack, decision, convention, preference...")
@click.option("--scope", type=click.Choice(SCOPES), help="Only the project's own facts, or only global ones.")
@click.option("--as-of", metavar="DATE", help="What was true then.")
@click.option("--known-at", metavar="DATE", help="What the store believed then.")
@scope_options
@json_option
def facts(as_of: str | None, known_at: str | None, project: str | None, as_json: bool, **filters: str | None) -> None:
    """List facts, global ones included. A day means its end; the status shown is today's.

    \b
    hindbrain facts --status all
    hindbrain facts --view decisions
    hindbrain facts --as-of 2026-03-14
    """
    memory = open_memory()
    found = memory.facts(project=project, as_of=_end_of(memory, as_of), known_at=_end_of(memory, known_at), **filters)
    rows = [
        (
            fact.id,
            day(fact.valid_from),
            _state(fact),
            scope_name(memory, fact.project),
            fact.text,
        )
        for fact in found
    ]
    report_rows(found, as_json, rows, nothing("facts", project))


def _state(fact: Fact) -> str:
    if fact.gone:
        return f"{fact.status}, stale"
    return f"{fact.status}, pinned" if fact.pinned else fact.status


@click.command()
@click.argument("text")
@project_option
@click.option("--global", "is_global", is_flag=True, help="True in every project.")
@click.option("--kind", metavar="K", help="What sort of fact: decision, convention, preference...")
@click.option("--at", metavar="DATE", help="When it became true. Default: now.")
@click.option("--replaces", metavar="ID", help="The fact that this one supersedes.")
@click.option("--edit-files", is_flag=True, help="With --replaces: also correct the file that it came from.")
@click.option("--error", default="", metavar="TEXT", help="For a solution: the error that it answers.")
@click.option(
    "--alternative", multiple=True, metavar="TEXT", help="For a decision: what else was weighed. May be repeated."
)
@click.option("--outcome", default="", metavar="TEXT", help="How it turned out.")
@json_option
def remember(
    text: str,
    project: str,
    is_global: bool,
    kind: str | None,
    at: str | None,
    replaces: str | None,
    edit_files: bool,
    error: str,
    alternative: tuple[str, ...],
    outcome: str,
    as_json: bool,
) -> None:
    """Add a fact. With --alternative or --outcome it is by default a decision; with --error, a solution.

    \b
    hindbrain remember "Deploys need two approvals"
    hindbrain remember "We deploy to Hetzner" --replaces f3v9q
    hindbrain remember "Use an outbox" --kind decision --alternative "a Redis queue"
    """
    if edit_files and not replaces:
        raise click.UsageError("--edit-files goes with --replaces")
    memory = open_memory()
    if error or alternative or outcome:
        if at or replaces:
            raise click.UsageError("--at and --replaces do not go with --error, --alternative or --outcome")
        lesson = memory.record_lesson(
            text,
            kind=kind or ("solution" if error else "decision"),
            project=None if is_global else project,
            error=error,
            alternatives=alternative,
            outcome=outcome,
        )
        report(lesson, as_json, f"Remembered {lesson.id}: {lesson.text}")
        return
    named = click.get_current_context().get_parameter_source("project") == click.core.ParameterSource.COMMANDLINE
    scope = None if is_global or (replaces and not named) else project
    when = parse_date(at, memory.browser.now()).start if at else None
    file = memory.browser.file_of(replaces) if replaces else None
    if file and edit_files:
        if is_global:
            raise click.UsageError("An entry of a file has that file's scope, so --global does not go with it")
        scope = None  # The file says which project.
    fact = memory.remember(text, project=scope, kind=kind, at=when, replaces=replaces, edit_files=edit_files)
    report(fact, as_json, f"Remembered {fact.id}: {fact.text}")
    if file and edit_files:
        warn(f"corrected {file}; `hindbrain undo` takes that back")
    elif file:
        warn(f"{file} still has the old wording; undo, and add --edit-files, to correct it there")


@click.command()
@click.argument("id")
@json_option
def explain(id: str, as_json: bool) -> None:
    """Show why a fact is believed: its quotes, its chain, its conflicts and related facts.

    \b
    hindbrain explain f3v9q
    """
    memory = open_memory()
    found = memory.explain(id)
    fact = found.fact
    chain = found.chain if len(found.chain) > 1 else []
    sections = {
        "Reason": [fact.reason] if fact.reason else [],
        "Evidence": [
            f"“{one_line(each.quote, 400)}” ({source_name(each)}, {day(each.at)}) {each.event_id or ''}".rstrip()
            for each in fact.evidence
        ],
        "Chain": [f"{link.id}  {period(link)}  {link.status}  {link.text}" for link in chain],
        "Conflicts": [f"{each.id}  {_sides(each)}" for each in found.conflicts],
        "Related": [f"{each.id}  {each.text}" for each in found.related],
    }
    lines = [fact.text, "  ".join([fact.id, fact.status, fact.kind, scope_name(memory, fact.project), period(fact)])]
    for title, items in sections.items():
        if items:
            lines += [f"\n{title}", *(f"  {item}" for item in items)]
    report(found, as_json, "\n".join(lines))


@click.command()
@click.option("--since", metavar="DATE", help="Default: two weeks ago.")
@scope_options
@json_option
def changes(since: str | None, project: str | None, as_json: bool) -> None:
    """List the facts that were added, replaced or ended, latest first.

    \b
    hindbrain changes --since "last monday"
    """
    memory = open_memory()
    start = parse_date(since, memory.browser.now()).start if since else None
    found = memory.changes(project=project, since=start)
    rows = [
        (
            each.fact.id,
            day(each.at),
            each.change,
            each.fact.text + "".join(f" (was: {old.text})" for old in each.replaced),
        )
        for each in found
    ]
    report_rows(found, as_json, rows, nothing("changes", project))


@click.command()
@scope_options
@json_option
def conflicts(project: str | None, as_json: bool) -> None:
    """List pairs of facts that cannot both hold. Neither is told to the agent until you `resolve` them.

    \b
    hindbrain conflicts
    """
    found = open_memory().conflicts(project=project)
    rows = [(each.id, fact.id, day(fact.valid_from), fact.text) for each in found for fact in each.facts]
    report_rows(found, as_json, rows, nothing("conflicts", project))


@click.command()
@click.argument("id")
@click.option("--keep", metavar="FACT", help="Keep this fact; it supersedes the other.")
@click.option("--both", is_flag=True, help="Both are true.")
@click.option("--write", "text", metavar="TEXT", help="Replace both with a new fact.")
@json_option
def resolve(id: str, keep: str | None, both: bool, text: str | None, as_json: bool) -> None:
    """Settle a conflict.

    \b
    hindbrain resolve c81kd --keep f3v9q
    hindbrain resolve c81kd --write "MySQL for billing, PostgreSQL for the rest"
    """
    standing = open_memory().resolve(id, keep=keep, both=both, text=text)
    report(standing, as_json, "\n".join(f"Kept {fact.id}: {fact.text}" for fact in standing))


@click.command()
@click.argument("id")
@json_option
def promote(id: str, as_json: bool) -> None:
    """Make a fact global: true in every project.

    \b
    hindbrain promote f3v9q
    """
    fact = open_memory().promote(id)
    report(fact, as_json, f"Now global, as {fact.id}: {fact.text}")


@click.command()
@click.argument("ids", nargs=-1, required=True)
@click.option("--off", is_flag=True, help="Unpin them.")
@json_option
def pin(ids: tuple[str, ...], off: bool, as_json: bool) -> None:
    """Pin facts: a session is told them first, and the audit leaves them alone.

    \b
    hindbrain pin f3v9q
    """
    done = open_memory().pin(ids, pinned=not off)
    report(done, as_json, f"{'Unpinned' if off else 'Pinned'} {counted(len(done), 'fact')}.")


def _end_of(memory: Memory, date: str | None) -> datetime | None:
    if date is None:
        return None
    start, end = parse_date(date, memory.browser.now())
    return max(start, end - timedelta(milliseconds=1))


def _sides(conflict: Conflict) -> str:
    return " or ".join(f"“{fact.text}”" for fact in conflict.facts)


@click.command()
@click.option("--file", metavar="PATH", help="Only those that changed this file or folder. An ending will do.")
@scope_options
@json_option
def decisions(file: str | None, project: str | None, as_json: bool) -> None:
    """List what was decided and why, newest first, quoted from your answers, accepted plans and commits.

    \b
    hindbrain decisions --file src/db/pool.py
    hindbrain search "is:decision connection pool"
    """
    found = open_memory().decisions(project=project, file=file)
    rows = [(each.id, day(each.at), each.source, each.text.replace("\n\n", " · ")) for each in found]
    what = "decisions" if file is None else "decisions about that file"
    report_rows(found, as_json, rows, nothing(what, project), wrap=file is not None)
