"""Commands for summaries."""

import sys

import click

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.text import counted, decode, one_line
from hindbrain_store.base.times import parse_date
from hindbrain_store.browsing.work import first_field
from hindbrain_store.models import Summary
from hindbrain_tui.cli.shared import json_option, nothing, open_memory, report, report_rows, say, scope_options, warn
from hindbrain_tui.wording import compact, day


@click.command()
@click.option("--since", metavar="DATE", help="Default: the start of the latest week with any work.")
@click.option("--until", metavar="DATE", help="Only up to then.")
@scope_options
@json_option
def worklog(since: str | None, until: str | None, project: str | None, as_json: bool) -> None:
    """Print what was done, by week and branch, as Markdown.

    \b
    hindbrain worklog
    hindbrain worklog --since yesterday --all-projects
    hindbrain worklog --since 2026-02 --until 2026-02
    """
    memory = open_memory()
    now = memory.browser.now()
    start = parse_date(since, now).start if since else None
    end = parse_date(until, now).end if until else None
    if start and end and start > end:
        raise InvalidInputError("--since is later than --until")
    text = memory.worklog(project=project, since=start, until=end)
    report({"text": text}, as_json, text or nothing("work in that period" if start or end else "work", project))


@click.command()
@click.option("--tree", is_flag=True, help="Draw the tree, with a line for each summary.")
@click.option("--roots", is_flag=True, help="The whole history in brief: the top of the tree, in full.")
@scope_options
@json_option
def summaries(tree: bool, roots: bool, project: str | None, as_json: bool) -> None:
    """List summaries, newest first.

    \b
    hindbrain summaries --roots
    hindbrain summaries --tree
    """
    found = [each for each in open_memory().summaries(project=project) if not (roots and each.parent)]
    if tree and found and not as_json:
        by_id = {each.id: each for each in found}
        say("\n".join(line for each in found if not each.parent for line in _branch(each, by_id, "", "")))
        return
    if roots and found and not as_json:
        say("\n\n".join(f"{each.id}  {day(each.at)}\n{each.text}" for each in found))
        return
    rows = [(each.id, day(each.at), f"depth {each.depth}", each.text) for each in found]
    report_rows(found, as_json, rows, nothing("summaries", project))


def _branch(summary: Summary, by_id: dict[str, Summary], first: str, rest: str) -> list[str]:
    saving = f"{compact(summary.source_tokens)} → {compact(summary.tokens)}"
    lines = [f"{summary.id}  {day(summary.at):>11}  {saving:>11}  {first}{one_line(first_field(summary.text), 70)}"]
    below = [by_id[source] for source in reversed(summary.sources) if source in by_id]
    for child in below:
        last = child is below[-1]
        lines += _branch(child, by_id, rest + ("└ " if last else "├ "), rest + ("  " if last else "│ "))
    return lines


@click.command("edit-summary")
@click.argument("id")
@click.argument("text", required=False)
@json_option
def edit_summary(id: str, text: str | None, as_json: bool) -> None:
    """Give a summary your own wording: TEXT, standard input for -, or else what you write in your editor.

    \b
    hindbrain edit-summary m4k2m "Moved refunds to the ledger service."
    """
    memory = open_memory()
    if text == "-":
        text = decode(sys.stdin.buffer.read())
    elif text is None and not sys.stdin.isatty():
        raise InvalidInputError("Give the new text, or - to read it from standard input")
    elif text is None:
        current = memory.show(id).text
        text = click.edit(current) or current
    summary = memory.edit_summary(id, text)
    report(summary, as_json, f"{summary.id} now reads:\n{summary.text}")


@click.command()
@click.argument("id")
@click.option("--yes", is_flag=True, help="Accept the new wording.")
@json_option
def rewrite(id: str, yes: bool, as_json: bool) -> None:
    """Word a summary afresh, by the model if one is on, and show the difference to accept.

    \b
    hindbrain rewrite m4k2m
    """
    from difflib import unified_diff

    memory = open_memory()
    draft = memory.draft_rewrite(id)
    if draft.fallback:
        warn(f"{draft.fallback}, so this is the extract")
    lines = list(unified_diff(draft.old.splitlines(), draft.new.splitlines(), "now", "rewritten", lineterm=""))
    if not as_json:
        say("\n".join(lines) or "It would come out the same.")
    accepted = bool(lines) and (yes or (not as_json and sys.stdin.isatty() and click.confirm("Accept it?")))
    if accepted:
        memory.accept_rewrite(draft)
    if lines or as_json:
        result = {"id": draft.id, "old": draft.old, "new": draft.new, "author": draft.author, "accepted": accepted}
        report(result, as_json, f"Rewrote {draft.id}." if accepted else "Nothing changed. --yes accepts it.")


@click.command()
@click.argument("id")
@json_option
def dissolve(id: str, as_json: bool) -> None:
    """Take a condensation apart, so that the summaries in it stand in its place.

    \b
    hindbrain dissolve m4k2m
    """
    freed = open_memory().dissolve(id)
    report(freed, as_json, f"Dissolved it into {counted(len(freed), 'summary', 'summaries')}.")


@click.command()
@scope_options
@json_option
def condense(project: str | None, as_json: bool) -> None:
    """Condense again what was dissolved or transplanted.

    \b
    hindbrain condense
    """
    made = open_memory().condense(project=project)
    report({"made": made}, as_json, f"Made {counted(made, 'condensation')}.")


@click.command()
@click.argument("id")
@click.option("--to", metavar="DIR", required=True, help="A folder of the project that gets it.")
@json_option
def transplant(id: str, to: str, as_json: bool) -> None:
    """Move a summary, and all beneath it, to another project. Its sessions stay where they are.

    \b
    hindbrain transplant m4k2m --to ~/code/billing
    """
    moved = open_memory().transplant(id, to=to)
    report({"moved": moved}, as_json, f"Moved {counted(moved, 'summary', 'summaries')}.")


@click.command("repair-summaries")
@click.option("--dry-run", is_flag=True, help="Only list the problems.")
@scope_options
@json_option
def repair_summaries(dry_run: bool, project: str | None, as_json: bool) -> None:
    """Retry sessions that were set aside and wordings that fell back, and mend broken links.

    \b
    hindbrain repair-summaries --dry-run
    """
    memory = open_memory()
    mended = [] if dry_run else memory.repair_summaries(project=project)
    result = {"mended": mended, "left": memory.summary_problems(project=project)}
    rows = [(each.id, state, each.kind, each.detail) for state, found in result.items() for each in found]
    report_rows(result, as_json, rows, "Nothing needs repair.")
