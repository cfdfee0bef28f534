"""The application: themes, the command palette, the first run, and work in the background."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from textual import work
from textual.actions import ActionParseResult
from textual.app import SystemCommand
from textual.dom import DOMNode
from textual.screen import Screen

from hindbrain_store.base.errors import HindbrainError, InvalidInputError
from hindbrain_store.base.text import counted
from hindbrain_store.database.connection import store_errors
from hindbrain_store.forgetting.trash import trash_ids
from hindbrain_tui.app import keys, themes
from hindbrain_tui.app.jobs import AUDIT, IMPORT, MAINTAIN, run_job
from hindbrain_tui.app.key_order import OrderedKeysApp
from hindbrain_tui.app.window import TABS, Window
from hindbrain_tui.app.workspace import Workspace
from hindbrain_tui.safe_text import printable
from hindbrain_tui.wording import short_path

_NO_HISTORY = (
    "There are no Claude Code sessions on this machine yet.\n\n"
    "The demo opens an invented history in a temporary store. `hindbrain demo` shows it at any time."
)


class HindbrainApp(OrderedKeysApp):
    """Exits with True when the person asks for the demo."""

    TITLE = "Hindbrain"
    CSS_PATH = "app.tcss"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.register_theme(themes.DARK)
        self.register_theme(themes.LIGHT)
        wanted = workspace.store.settings.theme
        known = next((name for name in (wanted, f"hindbrain-{wanted}") if name in self.available_themes), None)
        self._warnings = [] if known else [f"config.toml: there is no theme {wanted!r}; ctrl+p lists them"]
        self.theme = known or themes.DARK.name

    def get_default_screen(self) -> Screen[None]:
        self.window = Window(self.workspace)
        return self.window

    def on_ready(self) -> None:
        store = self.workspace.store
        warnings = [*store.settings.warnings, *self._warnings, *self.window.warnings]
        if warnings:
            self.notify(printable("\n".join(warnings)), severity="warning", markup=False, timeout=15)
        if self.workspace.demo:
            return
        if not self.workspace.has_history(None) and not trash_ids(store, None):
            self.action_import_history()
        elif store.settings.background:
            self.action_maintain()

    async def run_action(
        self,
        action: "str | ActionParseResult",
        default_namespace: DOMNode | None = None,
        namespaces: Mapping[str, DOMNode] | None = None,
    ) -> bool:
        """Every key and click comes through here, so this is where a refusal becomes a message."""
        try:
            with store_errors(self.workspace.store.db.path):
                return await super().run_action(action, default_namespace, namespaces)
        except HindbrainError as error:
            self.window.tell(str(error), problem=True)
            return True

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        if screen is not self.window:  # The others would act on what a dialog is covering.
            yield SystemCommand("Change the theme", "", self.action_change_theme)
            return
        commands = {f"Go to {tab.TITLE}": (f"tab({number})", str(number + 1)) for number, tab in enumerate(TABS)}
        for key in (*self.window.panes.view.KEYS, *keys.FINDING, *keys.CHANGING, *keys.OTHER):
            commands[key.meaning] = key.action, keys.shown(self.window.key_table[key.name])[0]
        commands["Install the hooks"] = "app.offer_hooks", ""
        commands["Catch up now"] = "app.maintain", ""
        commands["Change the theme"] = "app.change_theme", ""
        for title, (action, key_name) in commands.items():
            yield SystemCommand(title, key_name and f"Key: {key_name}", partial(self.run_action, action, self.window))

    def action_import_history(self) -> None:
        self._refuse_in_demo()
        self._import_history()

    def action_offer_hooks(self) -> None:
        self._refuse_in_demo()
        self.run_worker(self._offer_hooks(), group="setup")

    def action_maintain(self) -> None:
        self._refuse_in_demo()
        self.run_worker(self._run(MAINTAIN), group="maintain", exclusive=True)

    def action_audit(self) -> None:
        self.run_worker(self._run(AUDIT, list(filter(None, [self.workspace.scope]))), group="audit", exclusive=True)

    def _refuse_in_demo(self) -> None:
        if self.workspace.demo:
            raise InvalidInputError("The demo leaves your own history and settings alone.")

    @work(group="setup")
    async def _import_history(self) -> None:
        from hindbrain_hooks.installer import is_installed
        from hindbrain_store.agents.discovery import client_projects
        from hindbrain_tui.app.dialogs import Offer, ProjectPicker

        workspace = self.workspace
        found = await asyncio.to_thread(client_projects, workspace.store.settings)
        if found:
            chosen = await self.push_screen_wait(ProjectPicker(found))
            if not chosen:
                return
            await self._run(IMPORT, [str(source) for project in chosen for source in project.sources])
            self.action_maintain()
        elif await self.push_screen_wait(Offer("Welcome to Hindbrain", _NO_HISTORY, "open the demo")):
            self.exit(True)
            return
        if not is_installed(workspace.project):
            await self._offer_hooks()

    async def _offer_hooks(self) -> None:
        from hindbrain_hooks import installer
        from hindbrain_tui.app.dialogs import Offer
        from hindbrain_tui.cli.root import GUARDED_COMMANDS

        body = (
            f"This adds Hindbrain's hooks to {short_path(str(installer.settings_path(None)))}, so that new sessions in "
            "every project are recorded and each starts with what the last one knew.\n\n"
            "`hindbrain uninstall` takes them out again."
        )
        # Not Enter: this opens by itself, perhaps just as that is pressed for something else.
        if await self.push_screen_wait(Offer("Record new sessions?", body, "install the hooks", key="y")):
            try:
                installer.install(self.workspace.store.home, None, GUARDED_COMMANDS)
            except HindbrainError as error:
                self.window.tell(str(error), problem=True)
            else:
                self.window.tell("Installed. New sessions will be recorded.")
                self.window.poll()

    async def _run(self, job: str, paths: Sequence[str] = ()) -> None:
        if job == IMPORT:
            self.window.show_progress(("Reading", 0, 1))
        outcome, problems = await run_job(self.workspace.store.home, job, paths, self.window.show_progress)
        self.call_later(self._finish, outcome, problems)  # Which is not called if the app is closing.

    def _finish(self, outcome: str, problems: list[str]) -> None:
        self.window.reload()
        self.window.show_progress(None)
        if problems:
            more = f" And {counted(len(problems) - 1, 'more problem')}." if problems[1:] else ""
            self.window.tell(f"{outcome} {problems[0]}{more}".strip(), problem=True)
        elif outcome:
            self.window.tell(outcome)
