"""Pages that count a whole history, which takes a second in a large store. They are made off the app's thread."""

from collections.abc import Callable
from threading import Thread

from rich.text import Text

from hindbrain_store.database.connection import store_errors
from hindbrain_store.database.store import Store
from hindbrain_store.memory import Memory
from hindbrain_tui.app.painter import plain
from hindbrain_tui.app.widgets.page import Block, Page
from hindbrain_tui.app.workspace import Workspace

# Most are ready within this, and show without a placeholder first.
_WAIT_SECONDS = 0.03

Build = Callable[[Workspace], Page]


class SlowPages:
    def __init__(self, workspace: Workspace, on_made: Callable[[], object]) -> None:
        """`on_made` is called from the other thread."""
        self._workspace = workspace
        self._on_made = on_made
        self._made: dict[tuple[str, str | None], tuple[object, Page]] = {}
        self.busy = False

    def get(self, name: str, build: Build) -> Page:
        """The page as last made. If the store has changed since, it is made again, one page at a time."""
        store = self._workspace.store
        key = (name, self._workspace.scope)
        version = store.version(), store.db.connection.total_changes()
        if self._made.get(key, [None])[0] != version and not self.busy:
            self.busy, thread = True, Thread(target=self._make, args=(key, version, build), daemon=True)
            thread.start()
            thread.join(_WAIT_SECONDS)
        return self._made[key][1] if key in self._made else Page(blocks=[Block(Text("Counting…", "muted"))])

    def _make(self, key: tuple[str, str | None], version: object, build: Build) -> None:
        like = self._workspace.store
        try:
            with store_errors(like.db.path), Store(like.home, settings=like.settings, clock=like.now) as own:
                workspace = Workspace(Memory(own), key[1] or "")
                workspace.all_projects = key[1] is None
                page = build(workspace)
        except Exception as error:  # Whatever goes wrong, the next page must be made.
            page = Page(blocks=[Block(plain(f"▲ This cannot be shown: {error}", "warning"))])
        self._made[key] = (version, page)
        self.busy = False
        self._on_made()
