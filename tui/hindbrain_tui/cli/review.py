"""Commands for the inbox. Each decision is one journal entry, which `undo` takes back."""

import sys
from typing import Any

import click

from hindbrain_store.base.errors import InvalidInputError, OutOfDateError
from hindbrain_store.base.text import counted, one_line
from hindbrain_store.browsing.facts import readable
from hindbrain_store.kinds import Kind
from hindbrain_store.memory import Memory
from hindbrain_store.models import ReviewItem
from hindbrain_store.states import FactKind, RunOutcome
from hindbrain_tui.cli.shared import (
    Command,
    json_option,
    nothing,
    open_memory,
    report,
    report_rows,
    say,
    scope_options,
    warn,
)
from hindbrain_tui.wording import run_totals, undo_outcome


@click.command()
@scope_options
@json_option
def review(project: str | None, as_json: bool) -> None:
    """List all that waits for your decision: conflicts and proposals, then proposed facts, habits and lessons.

    \b
    hindbrain review
    hindbrain review --all-projects
    """
    memory = open_memory()
    waiting = memory.review(project=project)
    learnt_ids = memory.browser.learnt_ids(memory.browser.scope_at(project))
    learnt = {fact.id: f"learnt {fact.kind}" for fact in memory.browser.get_facts(learnt_ids)}
    rows = [(item.id, learnt.get(item.id, item.kind), item.text) for item in waiting]
    report_rows(waiting, as_json, rows, nothing("reviews wait", project), wrap=True)
    if waiting and not as_json:
        click.echo(f"\n{_how_to_decide(waiting, has_learnt=bool(learnt))}", err=not sys.stdout.isatty())


def _how_to_decide(waiting: list[ReviewItem], *, has_learnt: bool) -> str:
    kinds = {item.kind for item in waiting}
    advice = []
    if Kind.CONFLICT in kinds:
        advice.append("Settle a conflict with `hindbrain resolve ID --keep FACT`; `hindbrain conflicts` has the ids.")
    if kinds != {Kind.CONFLICT}:
        advice.append("Accept with `hindbrain approve ID...`, or turn down with `hindbrain reject ID...`.")
    if has_learnt:
        advice.append("`hindbrain approve --learnt --except ID` accepts what was learnt, but for those that you name.")
    if FactKind.HABIT in kinds:
        advice.append("Word a habit with `hindbrain reword ID TEXT`; `approve ID --claude-md` offers it to CLAUDE.md.")
    advice.append("`hindbrain show ID` gives one in full, and `hindbrain undo` takes a decision back.")
    return "\n".join(advice)


@click.command()
@scope_options
@json_option
def audit(project: str | None, as_json: bool) -> None:
    """Find what could be retired and list the pending proposals. Changes no memory.

    \b
    hindbrain audit
    """
    memory = open_memory()
    found = memory.audit(project=project)
    rows = [
        (
            each.id,
            each.action,
            each.finding,
            f"“{one_line(each.text or memory.show(each.targets[0]).text, 70)}” {each.reason}",
        )
        for each in found
    ]
    report_rows(found, as_json, rows, "Nothing to propose.")


@click.command()
@click.argument("id")
@click.argument("text")
@json_option
def reword(id: str, text: str, as_json: bool) -> None:
    """Change what a MERGE or ADD proposal would write, or put a habit in your own words.

    \b
    hindbrain reword p7d2x "Velero backs up the cluster, for 14 days"
    """
    memory = open_memory()
    is_fact = memory.browser.look_up(id).kind == Kind.FACT
    reworded = memory.reword_habit(id, text) if is_fact else memory.reword(id, text)
    report(reworded, as_json, f"{reworded.id} now reads: {reworded.text}")


def _choice_options(command: Command) -> Command:
    """Those that `_chosen` reads."""
    options = (
        click.argument("ids", nargs=-1),
        click.option("--all", "everything", is_flag=True, help="Every pending audit proposal in scope."),
        click.option("--learnt", is_flag=True, help="All that a model has learnt in scope."),
        click.option("--except", "exceptions", metavar="ID", multiple=True, help="Leave this one waiting. Repeatable."),
        scope_options,
    )
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@_choice_options
@click.option("--claude-md", is_flag=True, help="Accept one habit, and show the diff that would add it to CLAUDE.md.")
@json_option
def approve(claude_md: bool, as_json: bool, **choice: Any) -> None:
    """Apply proposals, or accept proposed facts and lessons. Exits 1 if any was refused; the others are applied.

    \b
    hindbrain approve p7d2x p0a9c
    hindbrain approve --all
    hindbrain approve --learnt --except f3k9w
    hindbrain approve f3v9q --claude-md
    """
    memory = open_memory()
    chosen = _chosen(memory, **choice)
    if claude_md:
        if len(chosen) != 1:
            raise click.UsageError("--claude-md takes the id of one habit")
        _propose_habit(memory, chosen[0], as_json)
        return
    run = memory.approve(chosen)
    report_rows(
        run, as_json, [(row.id, row.action, row.outcome, row.detail) for row in run.rows], "Nothing to approve."
    )
    if run.rows and not as_json:
        say(run_totals(run))
    if run.warning:
        warn(run.warning)
    refused = [row for row in run.rows if row.outcome == RunOutcome.REFUSED]
    if refused:
        raise OutOfDateError(f"{counted(len(refused), 'proposal')} refused; {refused[0].id}: {refused[0].detail}")


def _propose_habit(memory: Memory, habit_id: str, as_json: bool) -> None:
    proposal = memory.propose_habit(habit_id)
    lines = []
    for patch in memory.browser.file_changes(proposal):
        lines.append(patch["file"])
        for _, old, new in patch["edits"]:
            lines += [f"- {readable(line)}".rstrip() for line in old]
            lines += [f"+ {readable(line)}".rstrip() for line in new]
    lines.append(f"\nAccepted into memory. `hindbrain approve {proposal.id}` writes the file.")
    report(proposal, as_json, "\n".join(lines))


@click.command()
@_choice_options
@json_option
def reject(as_json: bool, **choice: Any) -> None:
    """Turn down proposals, facts or proposed lessons. They do not return unless their targets change.

    \b
    hindbrain reject p7d2x
    """
    memory = open_memory()
    done = memory.reject(_chosen(memory, **choice))
    report(done, as_json, f"Rejected {counted(len(done), 'item')}.")


def _chosen(
    memory: Memory,
    ids: tuple[str, ...],
    everything: bool,
    learnt: bool,
    exceptions: tuple[str, ...],
    project: str | None,
) -> list[str]:
    if ids and exceptions:
        raise click.UsageError("--except goes with --learnt or --all, and is repeated for each id")
    if sum([bool(ids), everything, learnt]) != 1:
        raise click.UsageError("Give some ids or --all or --learnt; `hindbrain review` lists what is waiting")
    if ids:
        return list(ids)
    if learnt:
        waiting = memory.browser.learnt_ids(memory.browser.scope_at(project))
    else:
        waiting = [proposal.id for proposal in memory.proposals(project=project)]
    spared = {memory.browser.look_up(given).id for given in exceptions}
    strays = spared.difference(waiting)
    if strays:  # Going on would decide the one that was meant.
        raise InvalidInputError(f"{min(strays)} is not among those that wait, so nothing was decided")
    return [item for item in waiting if item not in spared]


@click.command()
@click.argument("id", required=False)
@json_option
def undo(id: str | None, as_json: bool) -> None:
    """Take back your latest change, or the journal entry ID. Refuses if its target has changed since.

    \b
    hindbrain undo
    """
    entry = open_memory().undo(id)
    report(entry, as_json, f"{undo_outcome(entry)} ({entry.id}).")
