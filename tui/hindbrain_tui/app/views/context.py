"""The Context tab: what the next session will be told."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text

from hindbrain_store.context import CLIENT_CAP, Context, build_context, units
from hindbrain_store.projects import project_name
from hindbrain_store.sessions.reading import get_sessions, session_ids
from hindbrain_store.text import estimate_tokens
from hindbrain_tui.app.pages.parts import link, section, titled
from hindbrain_tui.app.painter import joined, plain
from hindbrain_tui.app.views.view import View
from hindbrain_tui.app.widgets.lazy_list import Row
from hindbrain_tui.app.widgets.page import Block, Page

_WHOLE = "whole"


class ContextView(View):
    TITLE = "Context"
    EMPTY = (
        "A new session would be told nothing yet.\n\n"
        "Active facts and the latest turns will be here, exactly as it gets them."
    )
    ACTIONS: ClassVar = {"copy": "copy", "trash": "trash"}
    _context = Context([], 0)
    _project = ""

    def ids(self) -> list[str]:
        # Context is always one project's; where this folder has none, take the one last worked in.
        latest = get_sessions(self.store, session_ids(self.store, None, 1))
        own = self.workspace.has_history(self.workspace.project)
        self._project = self.workspace.project if own or not latest else latest[0].project
        self._context = build_context(self.store, self._project)
        entries = sorted(self._context.entries, key=lambda entry: not entry.included)
        return [_WHOLE, *(entry.id for entry in entries)] if entries else []

    def caption(self) -> str:
        return f"For a new session in {project_name(self._project)}"

    def record(self, item: str) -> str | None:
        return None if item == _WHOLE else item

    def rows(self, ids: Sequence[str]) -> list[Row]:
        rows = [Row(_WHOLE, Text("The whole message", "bold"), joined("as it is sent"), _cost(self._context.text))]
        for entry in self._context.entries:
            if entry.id in ids:
                title = plain(entry.line.removeprefix("- "), "" if entry.included else "muted")
                state = None if entry.included else Text("× left out", "warning")
                rows.append(Row(entry.id, title, joined(state, entry.section.lower()), _cost(entry.line)))
        return rows

    def page(self, item: str) -> Page:
        for entry in self._context.entries:
            if entry.id == item:
                blocks = [
                    Block(plain(entry.line)),
                    Block(section("Why", plain(entry.why))),
                    *titled("Source", [link(self.store, item)]),
                ]
                heading = Text("Told to the next session" if entry.included else "Left out", "bold")
                return Page(item, [(heading, _cost(entry.line))], blocks, entry.line)
        text = self._context.text
        size = Text(f"{units(text):,} of {CLIENT_CAP:,} characters", "muted")
        links = {entry.line: entry.id for entry in self._context.entries}
        lines = [
            Block(
                plain(line, "" if line in links else "bold" if line.startswith("#") else "muted"),
                links.get(line),
                gap=False,
            )
            for line in text.splitlines()
        ]
        return Page(None, [(Text("The whole message", "bold"), size)], lines, text)


def _cost(text: str) -> Text:
    return Text(f"{estimate_tokens(text):,} tokens", "muted")
