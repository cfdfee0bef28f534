"""The Context tab: what the next session will be told, what a prompt would bring, and what past sessions were told."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.ids import FACT, LESSON
from hindbrain_store.base.text import counted, estimate_tokens, one_line
from hindbrain_store.browsing.context import MOST_CHARACTERS, Context, ContextEntry, Recall, remedy_for
from hindbrain_tui.app.host import Host
from hindbrain_tui.app.keys import Key
from hindbrain_tui.app.pages.context import briefing_page, entry_page, message_page, recall_page
from hindbrain_tui.app.painter import joined, plain, unmarked
from hindbrain_tui.app.views.facts import toggle_pin
from hindbrain_tui.app.views.view import View
from hindbrain_tui.app.widgets.document import Page
from hindbrain_tui.app.widgets.lazy_list import Column, Row

_WHOLE = "whole"
_KINDS = {"f": "fact", "l": "lesson", "s": "session", "e": "message", "m": "summary"}
_NONE_TOLD = "No session has been told anything yet.\n\nEach one will be listed here with all that it was given."
_OFF = 'Sessions are told nothing here: `context_mode` is "off" in config.toml.'


class ContextView(View):
    TITLE = "Context"
    EMPTY = (
        "A new session would be told nothing yet.\n\n"
        "Active facts and the latest turns will be here, exactly as it gets them."
    )
    ACTIONS: ClassVar = {
        "try_prompt": "try a prompt",
        "pin_entry": "pin",
        "exclude_entry": "exclude",
        "filter": "past",
        "copy": "copy",
    }
    KEYS = (
        Key("try_prompt", "T", "Try a prompt, to see what it would bring and the near misses"),
        Key("pin_entry", "P", "Pin a fact, so that it is told first; or unpin it"),
        Key("exclude_entry", "-", "Never volunteer this to a session; or let it back in"),
        Key("publish_facts", "W", "Write the active facts to .claude/rules"),
    )
    COLUMNS = (Column(18, title_room=24), Column(6, right=True, title_room=16))
    SPLIT = 50
    _context: Context | Recall = Context([], [])
    _prompt = ""
    _project = ""
    _past = False

    def ids(self) -> list[str]:
        # Context is always one project's; where this folder has none, take the one last worked in.
        latest = self.memory.sessions(limit=1)
        own = self.browser.has_history(self.workspace.project)
        self._project = self.workspace.project if own or not latest else latest[0].project
        if self._past:
            self.listing.empty = _NONE_TOLD
            return self.browser.briefed_ids(self.workspace.scope)
        if self._prompt:
            self._context = self.browser.try_prompt(self._project, self._prompt)
            return [_WHOLE, *(entry.id for entry in self._context.told + self._context.missed)]
        is_off = self.browser.settings.for_project(self._project).context_mode == "off"
        self.listing.empty = _OFF if is_off else self.EMPTY
        self._context = self.browser.build_context(self._project)
        if not (self._context.entries or self._context.text):
            return []
        return [_WHOLE, *(entry.id for entry in self._context.entries)]

    def caption(self) -> str:
        if self._past:
            return "past sessions, with the tokens told"
        if self._prompt:
            return f"tokens on “{one_line(self._prompt, 40)}”"
        return f"tokens for a new session in {self.browser.project_label(self._project)}"

    def record(self, item: str) -> str | None:
        return None if item == _WHOLE else item

    def rows(self, ids: Sequence[str]) -> list[Row]:
        if self._past:
            return [
                Row(
                    each.session,
                    Text.assemble(plain(each.title), "  ", joined(self.workspace.where(each.project))),
                    (joined(self._age(each.at)), _tokens(each.tokens)),
                )
                for each in self.browser.get_briefings(ids)
            ]
        entries = self._context.entries
        out = len([entry for entry in entries if not entry.included])
        detail = joined(f"{len(entries) - out:,} in", f"{out:,} out" if out else None)
        whole = Row(_WHOLE, Text("The whole message", "bold"), (detail, _tokens(estimate_tokens(self._context.text))))
        return [whole, *(_row(entry) for entry in entries if entry.id in ids)]

    def page(self, item: str) -> Page:
        keys = self.key
        if self._past:
            return briefing_page(self.memory, item, keys)
        entry = next((entry for entry in self._context.entries if entry.id == item), None)
        if entry:
            return entry_page(self.memory, entry, keys, on_prompt=bool(self._prompt))
        if isinstance(self._context, Recall):
            return recall_page(self._prompt, self._context, MOST_CHARACTERS // 4, keys)
        return message_page(self._context, self.browser.settings.for_project(self._project).context_budget_tokens)

    def page_title(self, item: str) -> str:
        return "What it was told" if self._past else "What the agent is told"

    def hints(self, *, reading: bool) -> dict[str, str]:
        if self._past or self._prompt:
            return self.ACTIONS | {"filter": "next session"}
        return self.ACTIONS

    def do_filter(self, host: Host) -> None:
        self._switch(host, past=not (self._past or self._prompt), prompt="")

    def do_try_prompt(self, host: Host) -> None:
        title = "Try a prompt: what would it bring, and what nearly?"
        host.ask(title, self._prompt, lambda text: self._switch(host, past=False, prompt=text.strip()))

    def do_approve(self, host: Host) -> None:
        ids = host.chosen()
        if not ids or any(each[0] not in (FACT, LESSON) for each in ids):
            raise InvalidInputError("Select a proposed fact or lesson to approve it.")
        self.memory.approve(ids)
        host.changed("Approved.")

    def do_pin_entry(self, host: Host) -> None:
        toggle_pin(self.memory, host, host.chosen())

    def do_exclude_entry(self, host: Host) -> None:
        ids = host.chosen()
        if not ids:
            raise InvalidInputError("Select an entry to exclude it.")
        exclude = not all(self.browser.is_excluded_from_context(each) for each in ids)
        what = counted(len(self.memory.exclude(ids, excluded=exclude)), "entry", "entries")
        host.changed(f"Excluded {what}." if exclude else f"Let {what} back in.")

    def do_publish_facts(self, host: Host) -> None:
        draft = self.browser.publish(self._project, dry_run=True)

        def write(choice: int) -> None:
            if choice == 0:
                done = self.browser.publish(self._project)
                host.reload()
                host.tell(f"Wrote {counted(done.facts, 'fact')} to {done.path}.")

        host.choose(f"Publish to {draft.path}", [f"Write {counted(draft.facts, 'fact')}", "Cancel"], write)

    def _switch(self, host: Host, *, past: bool, prompt: str) -> None:
        self._past = past
        self._prompt = prompt
        self.listing.ids = []
        self.listing.cursor = 0
        self.listing.top = 0
        host.reload()


def _row(entry: ContextEntry) -> Row:
    state = joined("pinned" if entry.pinned else _KINDS[entry.id[0]])
    title = plain(unmarked(entry.gist))
    if not entry.included:
        state = Text(remedy_for(entry.id, entry.refusal).label, "warning")
        title = Text.assemble(("× ", "warning"), title, style="muted")
    return Row(entry.id, title, (state, _tokens(entry.tokens)))


def _tokens(count: int) -> Text:
    return Text(f"{count:,}", "muted")
