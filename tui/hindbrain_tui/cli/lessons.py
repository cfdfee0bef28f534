"""Commands for lessons and insights."""

import click

from hindbrain_store.base.text import counted
from hindbrain_store.models import FileHistory, Insights, Lesson
from hindbrain_tui.cli.shared import json_option, nothing, open_memory, print_json, report_rows, scope_options
from hindbrain_tui.wording import day, since_told, track_record


@click.command()
@scope_options
@json_option
def lessons(project: str | None, as_json: bool) -> None:
    """List fixes that were learnt from errors, and recorded solutions, patterns and decisions.

    \b
    hindbrain lessons
    """
    found = open_memory().lessons(project=project)
    rows = [(each.id, day(each.at), each.status, each.kind, _with_counts(each)) for each in found]
    report_rows(found, as_json, rows, nothing("lessons", project), wrap=True)


def _with_counts(lesson: Lesson) -> str:
    counts = "; ".join(filter(None, (track_record(lesson), since_told(lesson))))
    return f"{lesson.text} (seen {counts})" if lesson.seen else lesson.text


@click.command()
@click.option("--file", "path", metavar="PATH", help="One file's history. An ending of its path will do.")
@click.option("--days", type=click.IntRange(1, 36_500), default=90, show_default=True, help="Up to the latest session.")
@scope_options
@json_option
def insights(path: str | None, days: int, project: str | None, as_json: bool) -> None:
    """Show recurring errors, the busiest files, activity, token use and what memory itself cost.

    \b
    hindbrain insights --days 30
    hindbrain insights --file src/db/pool.py
    """
    memory = open_memory()
    if path is not None:
        history = memory.file_history(path, project=project)
        report_rows(history, as_json, _history_rows(history), nothing("record of that file", project))
    elif as_json:
        found = memory.insights(project=project, days=days)
        print_json(vars(found) | {"days": [vars(each) | {"day": each.day.isoformat()} for each in found.days]})
    else:
        sessions = memory.sessions(project=project, limit=1) if project else []
        _print_insights(memory.insights(project=project, days=days), sessions[0].project if sessions else None)


def _history_rows(history: FileHistory) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = [(note_id, "", "", text) for note_id, text in history.notes.items()]
    for visit in history.visits:
        counts = ((visit.edits, "edit"), (visit.reads, "read"), (visit.failures, "failure"))
        done = ", ".join(counted(number, noun) for number, noun in counts if number)
        rows.append((visit.session, day(visit.at), done, visit.title))
    return rows


def _print_insights(found: Insights, project: str | None) -> None:
    from rich.console import Console, RenderableType
    from rich.text import Text

    from hindbrain_store.base.text import printable
    from hindbrain_tui import charts

    styles = ("cyan", "dim")
    errors = [
        (each.error, each.count, [str(each.count), str(each.sessions), each.lesson or ""]) for each in found.errors
    ]
    parts: list[tuple[object, RenderableType]] = [
        *((True, charts.DailyChart(found.days, measure, 3, *styles)) for measure in charts.MEASURES),
        (errors, charts.Ranking(["Recurring error", "times", "sessions", "lesson"], errors, *styles)),
        (found.files, charts.files_table(found.files, project, *styles)),
        (found.sessions, charts.tokens_table("Session", found.sessions, *styles)),
        (found.models, charts.tokens_table("Model", found.models, *styles)),
        (found.tools, charts.tools_table(found.tools, *styles)),
    ]
    console = Console(markup=False, highlight=False, emoji=False)
    console.width = min(console.width, 110)
    for present, part in parts:
        if present:
            console.print(part)
            console.print()
    for label, value in charts.cost_lines(found.memory):
        console.print(Text(printable(f"{label:<22}{value}")))
