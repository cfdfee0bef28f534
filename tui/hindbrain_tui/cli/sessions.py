"""Commands that act on sessions."""

import sys
from typing import TYPE_CHECKING

import click

from hindbrain_store.base.errors import InvalidInputError, NotFoundError
from hindbrain_store.base.text import counted, one_line
from hindbrain_store.memory import Memory
from hindbrain_store.models import Session
from hindbrain_tui.cli.shared import json_option, nothing, open_memory, report, report_rows, say, scope_options
from hindbrain_tui.client import STILL_OPEN, become, located
from hindbrain_tui.wording import ago, fresh_start_offer

if TYPE_CHECKING:
    from hindbrain_store.browsing.sessions import Launch

_OFFERED = 15


@click.command()
@click.argument("id", required=False)
@click.option("--fork", is_flag=True, help="Go on in a copy, and leave the session as it is.")
@click.option("--new", is_flag=True, help="Start a new Claude Code session that is told this one's card.")
@scope_options
def resume(id: str | None, fork: bool, new: bool, project: str | None) -> None:
    """Take a session up again in its client, in its folder.

    ID is the session's, or that of anything in it, such as a search hit. Without one, pick from the latest.

    \b
    hindbrain resume
    hindbrain resume s7hq2 --fork
    """
    if fork and new:
        raise InvalidInputError("Give --fork or --new, not both")
    memory = open_memory()
    session = memory.browser.session_behind(id) if id else _pick(memory, project)
    launch = located(memory.browser.fresh_start(session) if new else _resumption(memory, session, fork))
    memory.close()
    become(launch)


def _resumption(memory: Memory, session: Session, fork: bool) -> "Launch":
    obstacle = memory.browser.obstacle(session, fork=fork)
    if not obstacle:
        if not fork and sys.stdin.isatty() and session.id in memory.browser.running_sessions(None):
            click.confirm(f"{STILL_OPEN}\nResume it anyway?", abort=True)
        return memory.browser.resumption(session, fork=fork)
    if not sys.stdin.isatty():
        raise InvalidInputError(f"{obstacle} `hindbrain resume {session.id} --new` starts a new session from its card")
    launch = memory.browser.fresh_start(session)
    say(f"“{one_line(session.title, 60)}” cannot be taken up. {obstacle}")
    say(fresh_start_offer(launch.folder))
    click.confirm("Start it?", default=True, abort=True)
    return launch


def _pick(memory: Memory, project: str | None) -> Session:
    browser = memory.browser
    sessions = memory.sessions(project=project, limit=_OFFERED)
    if not sessions:
        raise NotFoundError(nothing("sessions", project))
    rows = [
        (str(number), ago(session.updated_at, browser.now()), one_line(session.branch or "", 24), session.title)
        for number, session in enumerate(sessions, 1)
    ]
    report_rows(sessions, False, rows, "")
    try:
        number: int = click.prompt("Which", type=click.IntRange(1, len(sessions)), default=1)
    except click.Abort:
        if sys.stdin.isatty():
            raise
        raise InvalidInputError("Give the id of a session; `hindbrain sessions` lists them") from None
    return sessions[number - 1]


@click.command()
@click.argument("id")
@click.argument("name")
@json_option
def rename(id: str, name: str, as_json: bool) -> None:
    """Give a session a title of your own. An empty NAME takes it away.

    \b
    hindbrain rename s7hq2 "Round cart totals once"
    """
    browser = open_memory().browser
    session = browser.get_session(browser.rename_session(id, name))
    report(session, as_json, f"{session.id} is called “{session.title}”.")


@click.command()
@click.argument("ids", nargs=-1, required=True)
@click.option("--off", is_flag=True, help="Take the star away.")
@json_option
def star(ids: tuple[str, ...], off: bool, as_json: bool) -> None:
    """Keep sessions at the top of the app's list.

    \b
    hindbrain star s7hq2
    """
    changed = open_memory().browser.star_sessions(ids, not off)
    report(changed, as_json, f"{'Unstarred' if off else 'Starred'} {counted(len(changed), 'session')}.")
