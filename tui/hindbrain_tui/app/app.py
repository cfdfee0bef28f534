"""The application: the order of keys, the command palette, the first run, and the jobs that it starts."""

import asyncio
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from textual import events
from textual.actions import ActionParseResult
from textual.app import App, SystemCommand
from textual.dom import DOMNode
from textual.message_pump import MessagePump
from textual.screen import Screen
from textual.widgets import Input

from hindbrain_store.base.errors import HindbrainError, InvalidInputError
from hindbrain_store.base.text import counted, printable
from hindbrain_tui.app.background import JobResult, Lane
from hindbrain_tui.app.preferences import DARK, LIGHT, first_theme
from hindbrain_tui.app.views.sessions import SessionsView
from hindbrain_tui.app.window import Window
from hindbrain_tui.app.workspace import Workspace
from hindbrain_tui.command_table import GUARDED_COMMANDS
from hindbrain_tui.wording import NOTHING_UNREAD

if TYPE_CHECKING:
    from hindbrain_store.browsing.general import FoundProject
    from hindbrain_store.models import Learning


_PATIENCE_SECONDS = 2
_RUNNING_POLL_SECONDS = 2

_NO_HISTORY = (
    "There are no Claude Code sessions on this machine yet.\n\n"
    "The demo opens an invented history in a temporary store. `hindbrain demo` shows it at any time."
)


class OrderedKeysApp(App[bool]):
    """Textual types a letter at once, but runs a binding only when its key has bubbled up to the app.

    Keys that arrive together, as they do over ssh, would overtake each other, or miss the dialog that the first opens.
    So each waits here until the one before has had its effect.
    """

    def __init__(self) -> None:
        super().__init__()
        self.keys_waiting: deque[events.Key | events.Paste] = deque()

    async def on_event(self, event: events.Event) -> None:
        due = bool(self.keys_waiting) and event is self.keys_waiting[0]
        if isinstance(event, events.Key | events.Paste) and not (due or event.is_forwarded):
            self.keys_waiting.append(event)
            if len(self.keys_waiting) == 1:
                self.run_worker(self._feed(), group="keys")
            return
        if isinstance(event, events.Paste) and isinstance(self.focused, Input):  # It would keep only the first line.
            event.text = " ".join(event.text.splitlines())
        await super().on_event(event)

    async def _feed(self) -> None:
        while self.keys_waiting and self.post_message(self.keys_waiting[0]):
            event = self.keys_waiting[0]
            typed = isinstance(event, events.Key) and event.is_printable and isinstance(self.focused, Input)
            await _caught_up(self)
            # Once for the key to bubble up, once for what its action posts, and once for a dialog that this opens.
            # A letter typed into a box does not bubble, and what follows it goes through the same box.
            if not typed:
                for _ in range(3):
                    await self._bubbled()
            self.keys_waiting.popleft()

    async def _bubbled(self) -> None:
        if self.screen_stack:
            for node in (self.focused or self.screen).ancestors_with_self:
                await _caught_up(node)


async def _caught_up(node: MessagePump) -> None:
    """Returns when `node` has handled the messages that it has now, or is gone."""
    reached = asyncio.get_running_loop().create_future()
    if node.call_later(reached.set_result, None):
        gone = [] if isinstance(node, App) else [node.task]
        await asyncio.wait([reached, *gone], timeout=_PATIENCE_SECONDS, return_when=asyncio.FIRST_COMPLETED)


def _ignore(outcome: object) -> None:
    """The window's polling shows what is new, and `maintain` tells of a file that cannot be read."""


class HindbrainApp(OrderedKeysApp):
    """Exits with True when the person asks for the demo."""

    TITLE = "Hindbrain"
    CSS_PATH = "app.tcss"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        self.theme, self._warnings = first_theme(workspace.browser, self.available_themes)

    def get_default_screen(self) -> Screen[None]:
        self.window = Window(self.workspace)
        self._sessions = next(tab for tab in self.window.tabs if isinstance(tab, SessionsView))
        return self.window

    def on_ready(self) -> None:
        browser = self.workspace.browser
        warnings = [*browser.settings.warnings, *self._warnings, *self.window.warnings]
        if warnings:
            self.notify(printable("\n".join(warnings)), severity="warning", markup=False, timeout=15)
        if self.workspace.demo:
            return
        self.set_interval(_RUNNING_POLL_SECONDS, self._follow_running)
        if not browser.has_history(None) and not browser.trash_ids(None):
            self.action_import_history()
        elif browser.settings.background:
            self.action_maintain()

    async def run_action(
        self,
        action: "str | ActionParseResult",
        default_namespace: DOMNode | None = None,
        namespaces: Mapping[str, DOMNode] | None = None,
    ) -> bool:
        """Every key and click comes through here, so this is where a refusal becomes a message."""
        try:
            return await super().run_action(action, default_namespace, namespaces)
        except HindbrainError as error:
            self.window.tell(str(error), problem=True)
            return True

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        if screen is not self.window:  # The others would act on what a dialog is covering.
            yield SystemCommand("Change the theme", "", self.action_change_theme)
            return
        commands = {title: (action, key) for title, key, action in self.window.commands()}
        commands["What was found in your history"] = "app.show_findings", ""
        if not self.workspace.demo:
            commands["Install the hooks"] = "app.offer_hooks", ""
            commands["Catch up now"] = "app.maintain", ""
        commands["Change the theme"] = "app.change_theme", ""
        for title, (action, key_name) in commands.items():
            hint = f"Key: {key_name}" if key_name else ""
            yield SystemCommand(title, hint, partial(self.run_action, action, self.window))

    def action_import_history(self) -> None:
        self._refuse_in_demo()
        self.window.background.run(Lane.DISCOVERY, lambda own: own.browser.client_projects(), self._offer_import)

    def action_offer_hooks(self) -> None:
        from hindbrain_tui.app.dialogs import Offer
        from hindbrain_tui.app.pages.findings import hooks_offer

        self._refuse_in_demo()
        offer = Offer("Record new sessions?", hooks_offer(), "install the hooks", key="y")
        self.push_screen(offer, self._install_hooks)

    def action_show_findings(self) -> None:
        self._sessions.start_here(lambda action: self.call_later(self.run_action, action))
        self.window.action_tab(self.window.tabs.index(self._sessions))

    def action_maintain(self) -> None:
        self._refuse_in_demo()
        self._run_job(Lane.MAINTAIN)

    def action_audit(self) -> None:
        scope = self.workspace.scope
        self._run_job(Lane.AUDIT, [scope] if scope else [])

    def action_learn(self) -> None:
        self._refuse_in_demo()
        background = self.window.background
        if background.busy(Lane.LEARN):
            raise InvalidInputError("Learning is under way.")
        scope = self.workspace.scope
        self.window.tell("Looking for what is unread…")
        background.run(
            Lane.LEARN, lambda own: own.learn(project=scope, dry_run=True), partial(self._offer_learning, scope)
        )

    def _offer_learning(self, scope: str | None, cost: "Learning") -> None:
        browser = self.workspace.browser

        def start() -> None:
            self.window.tell(f"Learning is on. This will take about {cost.tokens:,} tokens.")
            self.window.show_progress("Learning", 0, cost.batches)
            self._run_job(Lane.LEARN, [scope] if scope else [])

        def agree() -> None:
            browser.use_claude_login()
            start()

        if not cost.batches:
            self.window.tell(NOTHING_UNREAD)
        elif browser.has_model():
            start()
        else:
            self.window.confirm("Learn from your history?", browser.login_offer(cost), "use my login", agree)

    def _refuse_in_demo(self) -> None:
        if self.workspace.demo:
            raise InvalidInputError("The demo leaves your own history and settings alone.")

    def _offer_import(self, found: list["FoundProject"]) -> None:
        from hindbrain_tui.app.dialogs import Offer, ProjectPicker

        if found:
            self.push_screen(ProjectPicker(found), self._import)
        else:
            self.push_screen(Offer("Welcome to Hindbrain", _NO_HISTORY, "open the demo"), self._after_welcome)

    def _after_welcome(self, wants_demo: bool | None) -> None:
        from hindbrain_hooks.installer import is_installed

        if wants_demo:
            self.exit(True)
        elif not is_installed(self.workspace.project):
            self.action_offer_hooks()

    def _import(self, chosen: list["FoundProject"] | None) -> None:
        if not chosen:
            return
        window = self.window
        is_first = not self.workspace.browser.count_sessions(None)

        def imported(result: JobResult) -> None:
            window.background.run_job(Lane.MAINTAIN, (), window.show_progress, caught_up)
            self._show_result(result)

        def caught_up(result: JobResult) -> None:
            news = "All read. What was found is at the top of Sessions." if is_first else ""
            self._show_result(result._replace(outcome=news))

        paths = [str(source) for project in chosen for source in project.sources]
        window.show_progress("Reading", 0, 1)
        window.background.run_job(Lane.IMPORT, paths, window.show_progress, imported)
        if is_first:
            self.action_show_findings()

    def _follow_running(self) -> None:
        background = self.window.background
        with suppress(HindbrainError):  # The window's own polling says what is wrong.
            if not background.busy(Lane.WATCH) and self.workspace.browser.running_sessions(None):
                background.run(Lane.WATCH, lambda own: own.browser.read_running(), _ignore, _ignore)
            if self.window.panes.view is self._sessions and self._sessions.has_news():
                self.window.reload()

    def _install_hooks(self, agreed: bool | None) -> None:
        from hindbrain_hooks import installer

        if not agreed:
            return
        try:
            installer.install(self.workspace.browser.home, None, GUARDED_COMMANDS)
        except HindbrainError as error:
            self.window.tell(str(error), problem=True)
        else:
            self.window.tell("Installed. New sessions will be recorded.")
            self.window.reload()
            self.window.poll()

    def _run_job(self, lane: Lane, paths: Sequence[str] = ()) -> None:
        self.window.background.run_job(lane, paths, self.window.show_progress, self._show_result)

    def _show_result(self, result: JobResult) -> None:
        self.window.reload()
        self.window.clear_progress()
        if result.problems:
            first, *others = result.problems
            more = f" And {counted(len(others), 'more problem')}." if others else ""
            self.window.tell(f"{result.outcome} {first}{more}".strip(), problem=True)
        elif result.outcome:
            self.window.tell(result.outcome)
