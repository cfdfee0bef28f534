"""The Sessions tab."""

from collections.abc import Sequence
from typing import ClassVar

from hindbrain_store.base.text import counted
from hindbrain_tui.app.painter import joined, plain
from hindbrain_tui.app.views.view import View
from hindbrain_tui.app.widgets.document import Page
from hindbrain_tui.app.widgets.lazy_list import Row
from hindbrain_tui.wording import other_agent

_ELSEWHERE = "No sessions in this project.\n\nPress p to see those of all projects."


class SessionsView(View):
    TITLE = "Sessions"
    EMPTY = (
        "No sessions yet.\n\nPress i to import your Claude Code history. With the hooks installed, new ones "
        "appear as you work."
    )
    ACTIONS: ClassVar = {"resume": "resume", "fork": "fork", "trash": "trash"}
    SHOWS_TRANSCRIPTS = True

    def ids(self) -> list[str]:
        self.listing.empty = _ELSEWHERE if self.memory.sessions(limit=1) else self.EMPTY
        return self.browser.session_ids(self.workspace.scope)

    def caption(self) -> str:
        return counted(len(self.listing.ids), "session")

    def page(self, item: str) -> Page:
        from hindbrain_tui.app.pages.card import card_page

        return card_page(self.memory, item, self.listing.matcher) if self.browser.find(item) else super().page(item)

    def rows(self, ids: Sequence[str]) -> list[Row]:
        return [
            Row(
                session.id,
                plain(session.title),
                joined(
                    self.workspace.where(session.project),
                    other_agent(session.agent),
                    "automated" if session.automated else None,
                    counted(session.prompts, "prompt"),
                    session.branch,
                ),
                self._age(session.updated_at),
            )
            for session in self.browser.get_sessions(ids)
        ]
