"""The views that the snapshot tests hold and the README shows, all from the demo's history.

python -m tests.tui.screenshots FOLDER
"""

import os
import sys
import time
from itertools import count
from pathlib import Path

from hindbrain_tui.demo.build import CHECKOUT
from tests.benchmarks.common import sandbox
from tests.tui.support import demo_store, drive, make_app

VIEWS = {
    "sessions": ["enter", "j", "j", "j", "j", "j", "enter"],
    "facts": ["2"],
    "summaries": ["3"],
    "review": ["4"],
    "context": ["5"],
    "trash": ["6"],
    "activity": ["7"],
    "code": ["8", "j", "enter"],
    "search": ["/", *"rounding"],
    "keys": ["?"],
}


def demo_app(store, theme="hindbrain-dark"):
    app = make_app(store, demo=True, checkout=str(Path(store.home).with_name(CHECKOUT)))
    app.theme = theme
    return app


async def go_to(user, view):
    user.app.window.search_box.cursor_blink = False
    user.app.window.search_box.stopwatch = count(step=0.004).__next__
    await user.settle()
    await user.press(*VIEWS[view])


def save(view, path, theme="hindbrain-dark"):
    async def story(user):
        await go_to(user, view)
        path.write_text(user.app.export_screenshot(title="hindbrain demo"), encoding="utf-8")

    with sandbox() as root, demo_store(root) as store:
        drive(demo_app(store, theme), story, (132, 38))


if __name__ == "__main__":
    os.environ["TZ"] = "UTC"
    os.environ.pop("NO_COLOR", None)
    time.tzset()
    for name in ("sessions", "facts", "summaries", "review", "context", "activity", "code", "search"):
        save(name, Path(sys.argv[1], f"{name}.svg"), "hindbrain-light" if name == "search" else "hindbrain-dark")
