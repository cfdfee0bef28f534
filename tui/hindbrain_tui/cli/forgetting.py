"""Commands that forget, bring back, and keep the store's size down."""

import os
from collections import Counter

import click

from hindbrain_store.base.text import counted, one_line
from hindbrain_store.browsing.trash import kind_counts
from hindbrain_store.models import Whereabouts
from hindbrain_tui.cli.shared import json_option, open_memory, report, report_rows, scope_options, warn
from hindbrain_tui.wording import megabytes, moment, receipt_lines


@click.command()
@click.argument("text", required=False)
@click.option("--id", "--session", "ids", metavar="ID", multiple=True, help="A record or a session. May be repeated.")
@click.option("--since", metavar="DATE", help="Only from then on.")
@click.option("--until", metavar="DATE", help="Only up to then.")
@click.option(
    "--filter", "filters", default="", metavar="FILTERS", help="Search filters, such as 'tool:Bash branch:wip'."
)
@click.option("--everything", is_flag=True, help="The whole project.")
@click.option("--in-place", is_flag=True, help="Replace TEXT and keep its messages. The originals go to the trash.")
@click.option("--edit-files", is_flag=True, help="Also take facts out of the memory files that hold them.")
@click.option("--reason", default="", metavar="TEXT", help="Shown in the trash and the journal.")
@click.option("--yes", is_flag=True, help="Do it. Without this, only shows what would go.")
@scope_options
@json_option
def forget(
    text: str | None,
    ids: tuple[str, ...],
    since: str | None,
    until: str | None,
    filters: str,
    everything: bool,
    in_place: bool,
    edit_files: bool,
    reason: str,
    yes: bool,
    project: str | None,
    as_json: bool,
) -> None:
    """Move to the trash all that contains TEXT, in any case, spacing or escaping, or that the options choose.

    \b
    hindbrain forget "acme-internal"
    hindbrain forget "Ann Müller" --in-place --all-projects --yes
    hindbrain forget --session s8c1n --yes
    hindbrain forget --since 2026-03-01 --until 2026-03-07 --filter kind:tool
    """
    filters += "".join(f' {name}:"{date}"' for name, date in (("since", since), ("until", until)) if date)
    ways_chosen = [bool(ids), everything, text is not None or bool(filters)]
    if ways_chosen.count(True) != 1 or (everything and project is None):
        raise click.UsageError("Give text and filters, or --id, or --everything for one project")
    if in_place and (filters or not text):
        raise click.UsageError("--in-place takes the text to replace, and no dates or filters")
    memory = open_memory()
    browser = memory.browser
    if ids:
        items = browser.forgettable(ids)
    elif everything:
        items = browser.whole_project(browser.project_at(project or "."))
    else:
        items = memory.containing(text, project=project, filters=filters)
    chosen = [item.id for item in items]
    effects = memory.effects(chosen)
    phrase = "" if filters else text or ""  # With filters, only some of its occurrences are meant.
    elsewhere = browser.whereabouts(phrase, browser.scope_at(project)) if phrase else None
    if yes:
        items = memory.forget(
            chosen, reason=reason, edit_files=edit_files, text=phrase, project=project, in_place=in_place
        )
    nothing = "No live record holds it." if elsewhere and elsewhere.traces else "Nothing to forget."
    report_rows(items, as_json, [(item.id, item.kind, item.text) for item in items], nothing)
    for record in [] if as_json or in_place else effects.hidden:
        warn(f"also gone: {record}" if yes else f"also goes: {record} {one_line(memory.show(record).text, 80)}")
    if effects.rebuilt and not (as_json or in_place):
        warn(f"made again without it: {' '.join(effects.rebuilt)}")
    for file in effects.files:
        if not edit_files:
            warn(f"{file} says it too; --edit-files takes it out there")
        elif not yes:
            warn(f"it would be taken out of {file}; a topic file goes to the trash whole")
        else:
            warn(f"taken out of {file}" if os.path.exists(file) else f"{file} went to the trash with it")
    if elsewhere:
        files = [file for file in browser.files_holding(phrase) if file not in effects.files]
        _say_where_else(elsewhere, files, done=yes, any_items=bool(items))
        for file in [] if as_json else browser.clients_files(phrase, chosen):
            warn(f"the client keeps it in {file}")
    if items and not as_json and in_place:
        where = kind_counts(Counter(item.kind for item in items))
        then = "`hindbrain purge` erases the originals, and until then `hindbrain undo` takes it back"
        warn(f"replaced in {where}; {then}" if yes else f"would be replaced in {where}; add --yes")
    elif items and not as_json:
        outcome = "moved to the trash; `hindbrain undo` takes that back" if yes else "would go to the trash; add --yes"
        warn(f"{counted(len(items), 'item')} {outcome}")


def _say_where_else(elsewhere: Whereabouts, files: list[str], *, done: bool, any_items: bool) -> None:
    if elsewhere.traces:
        remedy = "`hindbrain purge` erases it there" if done or any_items else "add --yes, and then purge"
        warn(f"also in: {', '.join(elsewhere.traces)}; {remedy}")
    for project in elsewhere.projects:
        warn(f"it stays in {project}; --all-projects forgets it there too")
    for file in files:
        warn(f"{file} says it too")


@click.command()
@click.argument("ids", nargs=-1)
@click.option("--yes", is_flag=True, help="Do it. Without this, only shows what would be erased.")
@scope_options
@json_option
def purge(ids: tuple[str, ...], yes: bool, project: str | None, as_json: bool) -> None:
    """Erase the trash, or the items named, for good. This cannot be undone.

    \b
    hindbrain purge
    hindbrain purge f3v9q --yes
    """
    memory = open_memory()
    chosen = list(ids) or [item.id for item in memory.trash(project=project)]
    if yes:
        receipt = memory.purge(chosen)
        idle = receipt.verified and not (receipt.erased or receipt.notes)
        report(receipt, as_json, "The trash is empty." if idle else "\n".join(receipt_lines(receipt)))
        return
    named = {memory.show(each).id for each in ids} or set(chosen)
    items = [item for item in memory.trash() if item.id in named]
    besides = memory.browser.also_erased([item.id for item in items])
    nothing = "No record to purge." if besides else "Nothing to purge."
    report_rows(items, as_json, [(item.id, item.kind, item.preview) for item in items], nothing)
    for line in besides:
        warn(f"also goes: {line}")
    if items or besides:
        warn(f"{counted(len(items), 'item') if items else 'that'} would be erased for good; add --yes")


@click.command()
@scope_options
@json_option
def trash(project: str | None, as_json: bool) -> None:
    """List what is in the trash.

    \b
    hindbrain trash
    """
    memory = open_memory()
    found = memory.trash(project=project)
    rows = [(item.id, moment(item.trashed_at), item.kind, item.preview) for item in found]
    report_rows(found, as_json, rows, "The trash is empty.")
    phrases = 0 if found else memory.browser.count_waiting_phrases()
    if phrases:
        warn(f"still stored until a purge: {counted(phrases, 'forgotten phrase')}")


@click.command()
@click.argument("ids", nargs=-1, required=True)
@json_option
def restore(ids: tuple[str, ...], as_json: bool) -> None:
    """Bring things back from the trash. The id of a `forget` in the log brings back its whole batch.

    \b
    hindbrain restore f3v9q
    """
    items = open_memory().restore(ids)
    report(items, as_json, f"Restored {counted(len(items), 'item')}.")


@click.command()
@click.option("--sweep", is_flag=True, help="First evict what the settings allow, without waiting after the warning.")
@json_option
def retention(sweep: bool, as_json: bool) -> None:
    """Show the store's size against its limit, and the latest sweep.

    \b
    hindbrain retention --sweep
    """
    from dataclasses import replace

    from hindbrain_tui.charts import storage_lines

    memory = open_memory()
    swept = memory.sweep() if sweep else None
    state = replace(memory.storage(), last_sweep=swept) if swept else memory.storage()
    report_rows(state, as_json, storage_lines(state), "")
    if swept and swept.problems:
        warn("; ".join(swept.problems))
        raise click.exceptions.Exit(1)


@click.command()
@json_option
def compact(as_json: bool) -> None:
    """Give the store's free space back to the disk. It needs as much free disk as the store uses.

    \b
    hindbrain compact
    """
    freed = open_memory().compact()
    report({"freed": freed}, as_json, f"Gave back {megabytes(freed)}.")
