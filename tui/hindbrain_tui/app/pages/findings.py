"""What a history turned out to hold, and the two offers that follow a first import."""

from rich.table import Table
from rich.text import Text

from hindbrain_hooks.installer import settings_path
from hindbrain_store.base.text import counted, one_line
from hindbrain_store.states import FactKind
from hindbrain_tui.app.pages.insights import ALL_TIME
from hindbrain_tui.app.pages.parts import titled
from hindbrain_tui.app.painter import joined, plain
from hindbrain_tui.app.widgets.document import Block, Page
from hindbrain_tui.app.workspace import Workspace
from hindbrain_tui.wording import asked_in, short_path

_MOST = 4
_ERRORS_EXAMINED = 40
_WIDTH = 90
_LEARNING = (
    "Without a model, Hindbrain counts what recurs and quotes what you said. A model can also word the rules, "
    "decisions and pitfalls in your history. Each waits in Review, with its quote, until you accept it.",
    "It can use your Claude Code login. You are shown the cost, and asked, before anything is sent.",
)


def findings_page(workspace: Workspace, *, still_reading: bool) -> Page:
    browser = workspace.browser
    scope = workspace.scope
    sections = {
        "Failures that recur": _failures(workspace),
        "What you keep asking for": _requests(workspace),
        "Unfinished work": _unfinished(workspace),
    }
    nothing = Block(Text("Still looking…" if still_reading else "None found.", "muted"))
    waiting = browser.count_waiting(scope)
    about = joined(
        Text("Still reading", "accent") if still_reading else None,
        counted(browser.count_sessions(scope), "session"),
        f"{waiting} to decide in Review" if waiting else None,
    )
    blocks = [block for title, found in sections.items() for block in titled(title, found or [nothing])]
    page = Page(None, [(about, None)], blocks)
    page.hints = {"open": "follow"}
    return page


def hooks_offer() -> str:
    return (
        f"This adds Hindbrain's hooks to {short_path(str(settings_path(None)))}, so that new sessions in "
        "every project are recorded and each starts with what the last one knew.\n\n"
        "`hindbrain uninstall` takes them out again."
    )


def hooks_page() -> Page:
    return _offer_page(hooks_offer())


def learning_page() -> Page:
    return _offer_page("\n\n".join(_LEARNING))


def _offer_page(text: str) -> Page:
    return Page(blocks=[Block(plain(text)), Block(Text("Open this row to go on; you are asked first.", "primary"))])


def _failures(workspace: Workspace) -> list[Block]:
    """Of commands. An edit that missed, or a file that was not there, says nothing about the project."""
    browser = workspace.browser
    with browser.period(workspace.scope, ALL_TIME) as period:
        errors = [error for error in period.errors(_ERRORS_EXAMINED) if error.sessions > 1]
    commands = {call.id for call in browser.get_events([error.latest for error in errors]) if "command" in call.input}
    shown = [error for error in errors if error.latest in commands][:_MOST]
    return [_line(error.error, counted(error.sessions, "session"), error.lesson or error.latest) for error in shown]


def _requests(workspace: Workspace) -> list[Block]:
    browser = workspace.browser
    habits = [fact for fact in browser.get_facts(browser.inbox_ids(workspace.scope)) if fact.kind == FactKind.HABIT]
    habits.sort(key=lambda habit: -len({each.session_id for each in habit.evidence}))
    return [_line(habit.text, asked_in(habit), habit.id) for habit in habits[:_MOST]]


def _unfinished(workspace: Workspace) -> list[Block]:
    browser = workspace.browser
    sessions = browser.get_sessions(browser.unfinished_sessions(workspace.scope)[:_MOST])
    return [_line(session.title, browser.loose_end(session.id), session.id) for session in sessions]


def _line(text: str, note: str, target: str) -> Block:
    line = Table.grid(expand=True, padding=(0, 1))
    line.add_column(width=1)
    line.add_column(ratio=1, overflow="fold")
    line.add_column(no_wrap=True)
    line.add_row(Text("→", "primary"), plain(one_line(text, _WIDTH)), Text(note, "muted"))
    return Block(line, link=target, record=target, copy=text, gap=False)
