"""The rows that head the Sessions tab after a first import: what was found, and what could come next.

They are rows and not dialogs, so that nothing takes a key from someone who is browsing meanwhile.
"""

from collections.abc import Callable, Sequence

from rich.text import Text

from hindbrain_tui.app.background import Background, Lane
from hindbrain_tui.app.widgets.document import Page
from hindbrain_tui.app.widgets.lazy_list import Row
from hindbrain_tui.app.workspace import Workspace

FOUND = "start:found"
_HOOKS = "start:hooks"
_LEARN = "start:learn"
_TITLES = {FOUND: "What was found", _HOOKS: "Record new sessions", _LEARN: "Learn more, with a model"}
_ACTIONS = {_HOOKS: "app.offer_hooks", _LEARN: "app.learn"}


class FirstMinute:
    HEADING = "Start here"

    def __init__(self, workspace: Workspace, background: Background) -> None:
        self._workspace = workspace
        self._background = background
        self._run_action: Callable[[str], object] | None = None

    def begin(self, run_action: Callable[[str], object]) -> None:
        """Show the rows until the app closes."""
        self._run_action = run_action

    def items(self) -> list[str]:
        if not self._run_action:
            return []
        from hindbrain_hooks.installer import is_installed

        workspace = self._workspace
        if workspace.demo:
            return [FOUND]
        done = {_HOOKS: is_installed(workspace.project), _LEARN: workspace.browser.has_model()}
        return [item for item in _TITLES if not done.get(item)]

    def rows(self, ids: Sequence[str]) -> list[Row]:
        return [
            Row(item, Text.assemble(("→ " if item in _ACTIONS else "◆ ", "primary"), _TITLES[item]))
            for item in ids
            if item in _TITLES
        ]

    def page(self, item: str) -> Page:
        from hindbrain_tui.app.pages.findings import findings_page, hooks_page, learning_page

        if item == FOUND:
            page = findings_page(self._workspace, still_reading=self._background.busy(Lane.IMPORT, Lane.MAINTAIN))
        else:
            page = hooks_page() if item == _HOOKS else learning_page()
        page.title = _TITLES[item]
        return page

    def act(self, item: str) -> bool:
        """False if the row is not an offer."""
        if item not in _ACTIONS or not self._run_action:
            return False
        self._run_action(_ACTIONS[item])
        return True
