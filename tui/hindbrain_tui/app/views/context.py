"""The Context tab: what the next session will be told, and what past ones were."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.text import counted, estimate_tokens
from hindbrain_store.context.building import build_context
from hindbrain_store.context.entries import EXCLUDED, NO_ROOM, Context, Entry
from hindbrain_store.context.past import briefed_ids, get_briefings, is_excluded_from_context, set_excluded
from hindbrain_store.events.sessions import get_sessions, session_ids
from hindbrain_store.memory_files.publishing import publish
from hindbrain_tui.app.fact_actions import toggle_pin
from hindbrain_tui.app.keys import Key
from hindbrain_tui.app.pages.context import briefing_page, cost, entry_page, message_page
from hindbrain_tui.app.painter import joined, plain
from hindbrain_tui.app.views.view import Host, View
from hindbrain_tui.app.widgets.lazy_list import Row
from hindbrain_tui.app.widgets.page import Page

_WHOLE = "whole"
_KINDS = {"f": "fact", "s": "session", "e": "message", "m": "summary"}
_REFUSALS = {EXCLUDED: "excluded", NO_ROOM: "no room"}
_NONE_TOLD = "No session has been told anything yet.\n\nEach one will be listed here with all that it was given."
_OFF = 'Sessions are told nothing here: `context_mode` is "off" in config.toml.'


class ContextView(View):
    TITLE = "Context"
    EMPTY = (
        "A new session would be told nothing yet.\n\n"
        "Active facts and the latest turns will be here, exactly as it gets them."
    )
    ACTIONS: ClassVar = {"pin_entry": "pin", "exclude_entry": "exclude", "filter": "next or past", "copy": "copy"}
    KEYS = (
        Key("pin_entry", "P", "Pin a fact, so that it is told first; or unpin it"),
        Key("exclude_entry", "X", "Never volunteer this to a session; or let it back in"),
        Key("publish_facts", "W", "Write the active facts to .claude/rules"),
    )
    _context = Context([], [])
    _project = ""
    _past = False

    def ids(self) -> list[str]:
        # Context is always one project's; where this folder has none, take the one last worked in.
        latest = get_sessions(self.store, session_ids(self.store, None, 1))
        own = self.workspace.has_history(self.workspace.project)
        self._project = self.workspace.project if own or not latest else latest[0].project
        if self._past:
            self.listing.empty = _NONE_TOLD
            return briefed_ids(self.store, self.workspace.scope)
        self.listing.empty = (
            _OFF if self.store.settings.for_project(self._project).context_mode == "off" else self.EMPTY
        )
        self._context = build_context(self.store, self._project)
        return (
            [_WHOLE, *(entry.id for entry in self._context.entries)]
            if self._context.entries or self._context.text
            else []
        )

    def caption(self) -> str:
        return (
            "What past sessions were told"
            if self._past
            else f"For a new session in {self.store.project_label(self._project)}"
        )

    def record(self, item: str) -> str | None:
        return None if item == _WHOLE else item

    def rows(self, ids: Sequence[str]) -> list[Row]:
        if self._past:
            return [
                Row(
                    each.session,
                    plain(each.title),
                    joined(self._where(each.project), counted(each.entries, "entry", "entries"), cost(each.tokens)),
                    self._age(each.at),
                )
                for each in get_briefings(self.store, ids)
            ]
        entries = self._context.entries
        out = sum(not entry.included for entry in entries)
        detail = joined(f"{len(entries) - out:,} in", f"{out:,} out" if out else None)
        whole = Row(_WHOLE, Text("The whole message", "bold"), detail, cost(estimate_tokens(self._context.text)))
        return [whole, *(_row(entry) for entry in entries if entry.id in ids)]

    def page(self, item: str) -> Page:
        if self._past:
            return briefing_page(self.store, item)
        entry = next((entry for entry in self._context.entries if entry.id == item), None)
        if entry:
            return entry_page(self.store, entry)
        return message_page(self._context, self.store.settings.for_project(self._project).context_budget_tokens)

    def do_filter(self, host: Host) -> None:
        self._past = not self._past
        self.listing.ids = []
        self.listing.cursor = 0
        self.listing.top = 0
        host.reload()

    def do_pin_entry(self, host: Host) -> None:
        toggle_pin(self.store, host, host.chosen())

    def do_exclude_entry(self, host: Host) -> None:
        ids = host.chosen()
        if not ids:
            raise InvalidInputError("Select an entry to exclude it.")
        exclude = not all(is_excluded_from_context(self.store, each) for each in ids)
        what = counted(len(set_excluded(self.store, ids, exclude)), "entry", "entries")
        host.changed(f"Excluded {what}." if exclude else f"Let {what} back in.")

    def do_publish_facts(self, host: Host) -> None:
        draft = publish(self.store, self._project, dry_run=True)

        def write(choice: int) -> None:
            if choice == 0:
                done = publish(self.store, self._project)
                host.reload()
                host.tell(f"Wrote {counted(done.facts, 'fact')} to {done.path}.")

        host.choose(f"Publish to {draft.path}", [f"Write {counted(draft.facts, 'fact')}", "Cancel"], write)


def _row(entry: Entry) -> Row:
    state = None if entry.included else Text(f"× {_REFUSALS.get(entry.refusal, 'loaded from a file')}", "warning")
    detail = joined(state, "pinned" if entry.pinned else None, _KINDS[entry.id[0]])
    return Row(entry.id, plain(entry.gist, "" if entry.included else "muted"), detail, cost(entry.tokens))
