"""Driving the real app with real key presses."""

import asyncio
import os
from datetime import UTC, datetime

from textual._xterm_parser import XTermParser

from hindbrain_store.base.times import to_millis
from hindbrain_store.memory import Memory
from hindbrain_tui.app.app import HindbrainApp
from hindbrain_tui.app.background import SEARCH_LANES, Lane
from hindbrain_tui.app.workspace import Workspace
from hindbrain_tui.demo.build import build_demo
from tests.support import SHOP

NOW = to_millis(datetime(2026, 6, 18, 15, 30, tzinfo=UTC))


def demo_store(folder):
    os.environ["CLAUDE_CONFIG_DIR"] = str(folder / "demo")  # As `hindbrain demo` does.
    return build_demo(folder / "demo", stopped_at=NOW)._store


def make_app(store, project=SHOP, **options):
    return HindbrainApp(Workspace(Memory(store), project, **options))


class User:
    """A person at the keyboard."""

    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.settle()

    async def type(self, text):
        await self.pilot.press(*text)
        await self.settle()

    async def burst(self, sent):
        """What a terminal sends, all at once, as over a slow link."""
        for event in XTermParser().feed(sent):
            self.app.post_message(event)
        await self.pilot.pause()
        await self.settle()

    async def keys_handled(self):
        async with asyncio.timeout(60):
            while self.app.keys_waiting:
                await asyncio.sleep(0.002)

    async def settle(self):
        await self.keys_handled()
        await self.pilot.pause()
        window = self.app.window
        await self.until(lambda: not window.background.busy(*SEARCH_LANES))
        await self.until(lambda: not window.panes.preview_pending)
        if window.panes.view.TITLE == "Activity":
            await self.until(lambda: not window.background.busy(Lane.PAGES))
        if window.panes.view.TITLE == "Code":
            await self.until(
                lambda: not window.background.busy(Lane.CODE, Lane.PAGES) and "Tracing…" not in self.screen
            )

    async def until(self, condition, seconds=60):
        async with asyncio.timeout(seconds):
            while not condition():
                await asyncio.sleep(0.01)
        await self.pilot.pause()

    async def sees(self, text):
        await self.until(lambda: text in self.screen)

    @property
    def screen(self):
        """The text of the top screen."""
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def page(self):
        """The text of the right-hand pane."""
        document = self.app.window.panes.document
        document.begin_frame()
        return "\n".join(document.render_line(y).text for y in range(document.size.height))


def drive(app, story, size=(140, 40)):
    """Runs `await story(user)` against the app."""

    async def run():
        async with app.run_test(size=size, notifications=True) as pilot:
            user = User(pilot)
            await user.settle()
            await story(user)

    asyncio.run(run())
