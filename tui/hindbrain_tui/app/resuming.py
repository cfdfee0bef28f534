"""Leaving the app for a session's client."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_tui.app.host import Host
from hindbrain_tui.app.workspace import Workspace
from hindbrain_tui.client import STILL_OPEN, located
from hindbrain_tui.wording import fresh_start_offer

if TYPE_CHECKING:
    from hindbrain_store.browsing.sessions import Launch


def resume_chosen(workspace: Workspace, host: Host, leave: Callable[[], None], *, fork: bool) -> None:
    browser = workspace.browser
    sessions = {browser.session_behind(record) for record in host.chosen()}
    if len(sessions) != 1:
        raise InvalidInputError("Select one session, or something in it.")
    if workspace.demo:
        raise InvalidInputError("The demo's sessions are invented, so no client has them.")
    session = sessions.pop()

    def start(launch: "Launch") -> None:
        workspace.launch = located(launch)
        leave()

    obstacle = browser.obstacle(session, fork=fork)
    if obstacle:
        fresh = browser.fresh_start(session)
        title = f"This session cannot be {'forked' if fork else 'resumed'}"
        host.confirm(title, f"{obstacle}\n\n{fresh_start_offer(fresh.folder)}", "start it", partial(start, fresh))
    elif not fork and session.id in browser.running_sessions(None):
        launch = browser.resumption(session, fork=False)
        host.confirm("This session is still open", STILL_OPEN, "resume it anyway", partial(start, launch))
    else:
        start(browser.resumption(session, fork=fork))
