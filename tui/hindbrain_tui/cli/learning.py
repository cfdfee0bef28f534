"""Commands for the optional language model."""

import sys
from typing import BinaryIO

import click

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.text import counted, decode
from hindbrain_store.memory import Memory
from hindbrain_tui.cli.shared import (
    json_option,
    open_memory,
    print_json,
    progress_bar,
    report,
    report_rows,
    say,
    scope_options,
    warn,
)
from hindbrain_tui.wording import NOTHING_UNREAD, learning_outcome

_HOW_TO_REVIEW = "`hindbrain review` lists what waits, and `hindbrain approve --learnt` accepts it."
_MAX_ANSWER_BYTES = 4_000_000


@click.command()
@click.option("--dry-run", is_flag=True, help="Only say what it would cost.")
@click.option("--yes", is_flag=True, help="If no model is set, use your Claude Code login, now and from now on.")
@click.option("--next", "wants_next", is_flag=True, help="Print the next batch, as a whole request for any model.")
@click.option("--submit", "answer", type=click.File("rb"), metavar="FILE", help="Take its answer; - is standard input.")
@scope_options
@json_option
def learn(
    dry_run: bool, yes: bool, wants_next: bool, answer: BinaryIO | None, project: str | None, as_json: bool
) -> None:
    """Have a language model read what is unread, and put what it learns in Review.

    \b
    hindbrain learn --dry-run
    hindbrain learn
    hindbrain learn --next | llm | hindbrain learn --submit -
    """
    if sum([dry_run, wants_next, answer is not None]) > 1:
        raise click.UsageError("Give only one of --dry-run, --next and --submit")
    if answer is not None:
        _submit(answer, project, as_json)
    elif wants_next:
        _print_next(project, as_json)
    elif dry_run:
        _print_cost(project, as_json)
    else:
        _read_unread(project, as_json, agreed=yes)


def _print_cost(project: str | None, as_json: bool) -> None:
    cost = open_memory().learn(project=project, dry_run=True)
    text = (
        f"{counted(cost.sessions, 'session')} to read, in {counted(cost.batches, 'batch', 'batches')}:"
        f" about {cost.tokens:,} tokens."
    )
    result = {"sessions": cost.sessions, "batches": cost.batches, "tokens": cost.tokens}
    report(result, as_json, text if cost.batches else NOTHING_UNREAD)


def _print_next(project: str | None, as_json: bool) -> None:
    request = open_memory().next_batch(project=project)
    if as_json:
        print_json(request)
    elif request:
        say(request.text)
    else:
        warn(NOTHING_UNREAD)  # Not on standard output, which may be going to a model.


def _submit(answer: BinaryIO, project: str | None, as_json: bool) -> None:
    # Read before the store is opened: at the end of a pipe, this waits for the model.
    text = decode(answer.read(_MAX_ANSWER_BYTES))
    if not text.strip():
        raise InvalidInputError("The answer is empty")
    result = open_memory().submit_answer(text, project=project)
    lines = [f"Refused {reason}." for reason in result.refused]
    lines.append(f"Took {counted(result.accepted, 'item')}, and refused {len(result.refused)}.")
    if result.accepted:
        lines.append(_HOW_TO_REVIEW)
    elif result.refused:
        lines.append("The batch is still unread: correct the answer, and submit it again.")
    report(result, as_json, "\n".join(lines))


def _read_unread(project: str | None, as_json: bool, *, agreed: bool) -> None:
    memory = open_memory()
    if not memory.browser.has_model():
        cost = memory.learn(project=project, dry_run=True)
        if not cost.batches:
            report(cost, as_json, NOTHING_UNREAD)
            return
        _ask_for_login(memory, memory.browser.login_offer(cost), agreed=agreed)
    with progress_bar() as progress:
        done = memory.learn(project=project, progress=progress)
    lines = [f"Refused {reason}." for reason in done.refused]
    lines.append(learning_outcome(done))
    if done.accepted:
        lines.append(_HOW_TO_REVIEW)
    report(done, as_json, "\n".join(lines))


def _ask_for_login(memory: Memory, offer: str, *, agreed: bool) -> None:
    """All on standard error, which leaves standard output to `--json`."""
    click.echo(f"{click.wrap_text(offer, preserve_paragraphs=True)}\n", err=True)
    if not agreed and sys.stdin.isatty() and sys.stderr.isatty():
        agreed = click.confirm("Use your Claude Code login?", err=True)
    if not agreed:
        raise InvalidInputError("Nothing was sent or changed. `hindbrain learn --yes` agrees to this")
    memory.browser.use_claude_login()
    click.echo("Learning is on, and will keep up by itself.", err=True)


@click.command("language-model")
@click.option("--check", is_flag=True, help="First make one small call, to see that the model answers.")
@json_option
def language_model(check: bool, as_json: bool) -> None:
    """Show whether the optional model is on, what it has cost, and what went wrong.

    \b
    hindbrain language-model --check
    """
    browser = open_memory().browser
    if check:
        browser.check_model()
    use = browser.model_use()
    rows = [
        ("Back end", f"{use.backend}, and it answers" if check else use.backend),
        ("Today", f"{use.tokens_today:,} of {use.daily_cap:,} tokens"),
        ("In all", f"{use.tokens:,} tokens"),
        *(("Problem", problem) for problem in use.problems),
    ]
    report_rows(use, as_json, rows, "")
