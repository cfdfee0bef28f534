"""The views that the snapshot tests hold and the README shows, all from the demo's history.

python -m tests.tui.screenshots FOLDER
"""

import os
import sys
import time
from pathlib import Path

from hindbrain_tui.demo.build import CHECKOUT
from tests.benchmarks.common import sandbox
from tests.tui.support import demo_store, drive, make_app

VIEWS = {
    "sessions": ["j"],
    "reading": ["j", "enter", "v", "v", "."],
    "changes": ["j", "c"],
    "facts": ["2"],
    "file": ["2", "G", "k"],
    "past": ["2", "@", *"2026-04-01", "enter", "c"],
    "summaries": ["3"],
    "month": ["3", "G"],
    "review": ["4"],
    "context": ["5"],
    "prompt": ["5", "T", *"split a refund between the gift card and the bank", "enter"],
    "trash": ["6"],
    "purge": ["6", "x"],
    "activity": ["7"],
    "code": ["8", "enter"],
    "search": ["/", *"refund"],
    "keys": ["?"],
}
IN_THE_README = ("sessions", "reading", "facts", "review", "context", "code", "search")


def demo_app(store, theme="hindbrain-dark"):
    app = make_app(store, demo=True, checkout=str(Path(store.home).with_name(CHECKOUT)))
    app.theme = theme
    return app


async def go_to(user, keys):
    user.app.window.search_box.cursor_blink = False
    await user.settle()
    await user.press(*keys)
    user.app.window.message.display = False


def save(view, path, theme="hindbrain-dark"):
    async def story(user):
        await go_to(user, VIEWS[view])
        path.write_text(user.app.export_screenshot(title="hindbrain demo"), encoding="utf-8")

    with sandbox() as root, demo_store(root) as store:
        drive(demo_app(store, theme), story, (132, 38))


if __name__ == "__main__":
    os.environ["TZ"] = "UTC"
    os.environ.pop("NO_COLOR", None)
    time.tzset()
    for name in IN_THE_README:
        save(name, Path(sys.argv[1], f"{name}.svg"), "hindbrain-light" if name == "search" else "hindbrain-dark")
