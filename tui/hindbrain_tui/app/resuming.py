"""Leaving the app for a session's client."""

from collections.abc import Callable
from functools import partial

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.browsing.sessions import Launch
from hindbrain_tui.app.views.view import Host
from hindbrain_tui.app.workspace import Workspace
from hindbrain_tui.client import located
from hindbrain_tui.wording import fresh_start_offer


def resume_chosen(workspace: Workspace, host: Host, leave: Callable[[], None], *, fork: bool) -> None:
    browser = workspace.browser
    sessions = {browser.session_behind(record) for record in host.chosen()}
    if len(sessions) != 1:
        raise InvalidInputError("Select one session, or something in it.")
    if workspace.demo:
        raise InvalidInputError("The demo's sessions are invented, so no client has them.")
    session = sessions.pop()

    def start(launch: Launch) -> None:
        workspace.launch = located(launch)
        leave()

    obstacle = browser.obstacle(session, fork=fork)
    if obstacle:
        fresh = browser.fresh_start(session)
        title = f"This session cannot be {'forked' if fork else 'resumed'}"
        host.confirm(title, f"{obstacle}\n\n{fresh_start_offer(fresh.folder)}", "start it", partial(start, fresh))
    else:
        start(browser.resumption(session, fork=fork))
