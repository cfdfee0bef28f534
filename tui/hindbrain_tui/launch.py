"""Starting the app."""

import gc
import os
import sys

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.projects import top_of
from hindbrain_store.memory import Memory
from hindbrain_tui.app.workspace import Workspace


def open_app(folder: str | None = None, *, all_projects: bool = False) -> None:
    _require_terminal()
    with Memory.open() as memory:
        project = memory.browser.project_at(folder or ".")
        top = top_of(os.path.realpath(folder or "."))
        checkout = top if top and memory.browser.project_at(top) == project else None
        workspace = Workspace(memory, project, all_projects=all_projects, checkout=checkout)
        wants_demo = _run(workspace)
    if workspace.launch:
        from hindbrain_tui.client import become

        become(workspace.launch)
    if wants_demo:
        open_demo()


def open_demo() -> None:
    import signal
    import tempfile
    from pathlib import Path

    from hindbrain_tui.demo.build import CHECKOUT, PROJECT, build_demo

    _require_terminal()
    for ending in filter(None, (signal.SIGTERM, getattr(signal, "SIGHUP", None))):  # So that the folder is removed.
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    with tempfile.TemporaryDirectory(prefix="hindbrain-demo-") as folder:
        os.environ["CLAUDE_CONFIG_DIR"] = folder  # Or the demo would take in the person's own instruction files.
        with build_demo(Path(folder)) as memory:
            _run(Workspace(memory, PROJECT, demo=True, checkout=os.path.join(folder, CHECKOUT)))


def _run(workspace: Workspace) -> bool:
    # Importing Textual makes many objects and no garbage; collecting meanwhile only delays the first frame.
    gc.disable()
    from hindbrain_tui.app.app import HindbrainApp

    gc.freeze()
    gc.enable()
    app = HindbrainApp(workspace)
    wants_demo = app.run()
    if app.return_code:
        sys.exit(app.return_code)
    return bool(wants_demo)


def _require_terminal() -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise InvalidInputError("The app needs a terminal; `hindbrain --help` lists the commands")
