"""Commands that search, list and show what is stored."""

import click

from hindbrain_store.browsing.events import REGEX_FLAG, names_a_project
from hindbrain_store.states import FactOrigin
from hindbrain_tui.cli.shared import (
    json_option,
    limit_option,
    nothing,
    open_memory,
    report,
    report_rows,
    scope_options,
    warn,
)
from hindbrain_tui.wording import asked_in, day, moment, other_agent


@click.command()
@scope_options
@json_option
def stats(project: str | None, as_json: bool) -> None:
    """Count what is stored.

    \b
    hindbrain stats --all-projects
    """
    found = open_memory().stats(project=project)
    counts = {name: value for name, value in vars(found).items() if isinstance(value, int)}
    counts |= {f"{name} tokens": value for name, value in found.tokens.items()}
    report(found, as_json, "\n".join(f"{value:>13,}  {name.replace('_', ' ')}" for name, value in counts.items()))


@click.command()
@scope_options
@limit_option
@json_option
def sessions(project: str | None, limit: int | None, as_json: bool) -> None:
    """List sessions, newest first.

    \b
    hindbrain sessions --limit 10
    """
    memory = open_memory()
    found = memory.sessions(project=project, limit=limit)
    rows = [
        (
            each.id,
            moment(each.updated_at),
            f"{memory.browser.project_label(each.project)} {other_agent(each.agent)}",
            each.title,
        )
        for each in found
    ]
    report_rows(found, as_json, rows, nothing("sessions", project))


@click.command()
@click.argument("id")
@json_option
def show(id: str, as_json: bool) -> None:
    """Print any record in full; a session as Markdown. The first five characters of an id will do.

    \b
    hindbrain show e4k2m
    """
    memory = open_memory()
    item = memory.show(id)
    lines = ["(in the trash)", item.text] if item.trashed else [item.text]
    for fact in memory.browser.get_facts([item.id]):
        if fact.origin == FactOrigin.REPEATED:
            lines.append(f"\nAsked for in {asked_in(fact)}:")
            lines += [f"  {day(each.at):>11}  {each.event_id}  “{each.quote}”" for each in fact.evidence]
    report(item, as_json, "\n".join(lines))


@click.command()
@scope_options
@limit_option
@json_option
def log(project: str | None, limit: int | None, as_json: bool) -> None:
    """List who changed what, latest first.

    \b
    hindbrain log --limit 5
    """
    found = open_memory().log(project=project, limit=limit)
    rows = [
        (
            entry.id,
            moment(entry.at),
            entry.actor,
            f"{entry.action} (undone)" if entry.undone else entry.action,
            " ".join(entry.targets),
        )
        for entry in found
    ]
    report_rows(found, as_json, rows, nothing("changes", project))


# Unknown options are part of the query: `-word` excludes it.
@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("query", nargs=-1, required=True)
@click.option("--regex", is_flag=True, help="Take the query, filters aside, as a regular expression.")
@click.option("--words", is_flag=True, help="Skip the search by meaning, and the time it takes to load its model.")
@scope_options
@limit_option
@json_option
def search(
    query: tuple[str, ...], regex: bool, words: bool, project: str | None, limit: int | None, as_json: bool
) -> None:
    """Search prompts, replies, tool calls, facts, summaries and lessons.

    A query has words, "phrases", -excluded words, and the filters kind: tool: file: branch: project:
    agent: is: since: until: and like:ID. Filters alone list by time.

    \b
    hindbrain search the preview kept flickering
    hindbrain search tool:Bash is:error since:yesterday
    hindbrain search --regex 'ENT-[0-9]+'
    """
    browser = open_memory().browser
    text = " ".join([REGEX_FLAG, *query] if regex else query)
    if project == "." and names_a_project(text):
        project = None
    if words:
        browser.settings.embeddings = False
    scope = browser.scope_at(project)
    results = browser.search(text, scope, limit=20 if limit is None else limit, semantic=True)
    rows = [(hit.id, day(hit.at), hit.kind, hit.preview) for hit in results.hits]
    report_rows(results.hits, as_json, rows, nothing("matches", scope))
    for notice in results.notices:
        warn(notice)


@click.command()
@click.argument("id")
@click.option("--before", type=click.IntRange(0), default=5, show_default=True, help="Events before it.")
@click.option("--after", type=click.IntRange(0), default=5, show_default=True, help="Events after it.")
@json_option
def timeline(id: str, before: int, after: int, as_json: bool) -> None:
    """Show what happened around a hit.

    \b
    hindbrain timeline e4k2m --after 20
    """
    memory = open_memory()
    items = memory.timeline(id, before=before, after=after)
    centre = memory.browser.look_up(id).id
    rows = [
        (item.id, moment(item.at), f">{item.kind}" if item.id == centre else item.kind, item.text) for item in items
    ]
    report_rows(items, as_json, rows, "Nothing is left of that session.")
