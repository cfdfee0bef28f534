"""The Context tab: what the next session will be told, and what past ones were."""

from collections.abc import Sequence
from itertools import groupby
from typing import ClassVar

from rich.console import Group
from rich.padding import Padding
from rich.text import Text

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.text import counted, estimate_tokens
from hindbrain_store.browsing import EXCLUDED, NO_ROOM, STALE, Context, ContextEntry
from hindbrain_store.memory import Memory
from hindbrain_tui.app.keys import Key
from hindbrain_tui.app.pages.parts import link, section, titled
from hindbrain_tui.app.painter import joined, plain
from hindbrain_tui.app.views.facts import toggle_pin
from hindbrain_tui.app.views.view import Host, View
from hindbrain_tui.app.widgets.document import Block, Page
from hindbrain_tui.app.widgets.lazy_list import Row
from hindbrain_tui.wording import moment

_WHOLE = "whole"
_KINDS = {"f": "fact", "s": "session", "e": "message", "m": "summary"}
_REFUSALS = {EXCLUDED: "excluded", NO_ROOM: "no room", STALE: "stale"}
_NONE_TOLD = "No session has been told anything yet.\n\nEach one will be listed here with all that it was given."
_OFF = 'Sessions are told nothing here: `context_mode` is "off" in config.toml.'

_OCCASIONS = {
    "SessionStart": "At a start",
    "UserPromptSubmit": "On a prompt",
    "PostToolUseFailure": "After a failed call",
    "PreToolUse": "Before a call",
}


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
        latest = self.memory.sessions(limit=1)
        own = self.browser.has_history(self.workspace.project)
        self._project = self.workspace.project if own or not latest else latest[0].project
        if self._past:
            self.listing.empty = _NONE_TOLD
            return self.browser.briefed_ids(self.workspace.scope)
        is_off = self.browser.settings.for_project(self._project).context_mode == "off"
        self.listing.empty = _OFF if is_off else self.EMPTY
        self._context = self.browser.build_context(self._project)
        if not (self._context.entries or self._context.text):
            return []
        return [_WHOLE, *(entry.id for entry in self._context.entries)]

    def caption(self) -> str:
        if self._past:
            return "What past sessions were told"
        return f"For a new session in {self.browser.project_label(self._project)}"

    def record(self, item: str) -> str | None:
        return None if item == _WHOLE else item

    def rows(self, ids: Sequence[str]) -> list[Row]:
        if self._past:
            return [
                Row(
                    each.session,
                    plain(each.title),
                    joined(
                        self.workspace.where(each.project), counted(each.entries, "entry", "entries"), cost(each.tokens)
                    ),
                    self._age(each.at),
                )
                for each in self.browser.get_briefings(ids)
            ]
        entries = self._context.entries
        out = len([entry for entry in entries if not entry.included])
        detail = joined(f"{len(entries) - out:,} in", f"{out:,} out" if out else None)
        whole = Row(_WHOLE, Text("The whole message", "bold"), detail, cost(estimate_tokens(self._context.text)))
        return [whole, *(_row(entry) for entry in entries if entry.id in ids)]

    def page(self, item: str) -> Page:
        if self._past:
            return briefing_page(self.memory, item)
        entry = next((entry for entry in self._context.entries if entry.id == item), None)
        if entry:
            return entry_page(self.memory, entry)
        return message_page(self._context, self.browser.settings.for_project(self._project).context_budget_tokens)

    def do_filter(self, host: Host) -> None:
        self._past = not self._past
        self.listing.ids = []
        self.listing.cursor = 0
        self.listing.top = 0
        host.reload()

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


def _row(entry: ContextEntry) -> Row:
    state = None if entry.included else Text(f"× {_REFUSALS.get(entry.refusal, 'loaded from a file')}", "warning")
    detail = joined(state, "pinned" if entry.pinned else None, _KINDS[entry.id[0]])
    return Row(entry.id, plain(entry.gist, "" if entry.included else "muted"), detail, cost(entry.tokens))


def cost(tokens: int) -> Text:
    return Text(counted(tokens, "token"), "muted")


def message_page(context: Context, budget: int) -> Page:
    """The text as it is sent; each entry in it leads to its record."""
    blocks = []
    rest = context.text
    included = [entry for entry in context.entries if entry.included]
    for entry in included:
        frame, _, rest = rest.partition(f"{entry.text}\n")
        blocks += [*_frame(frame), Block(plain(entry.text), entry.id, entry.id, entry.text, gap=False)]
    size = Text(f"{estimate_tokens(context.text):,} of {budget:,} tokens", "muted")
    return Page(None, [(Text("The whole message", "bold"), size)], [*blocks, *_frame(rest)], context.text)


def entry_page(memory: Memory, entry: ContextEntry) -> Page:
    blocks = [
        Block(plain(entry.text)),
        Block(section("Why", plain(entry.refusal or entry.why))),
        *titled("Source", [link(memory, entry.id)]),
    ]
    heading = Text("Told to the next session" if entry.included else "Left out", "bold")
    return Page(entry.id, [(heading, cost(entry.tokens))], blocks, entry.text)


def briefing_page(memory: Memory, session: str) -> Page:
    briefings = memory.browser.get_briefings([session])
    told = memory.told(session)
    blocks = titled("Session", [link(memory, session)])
    for (event, at), given in groupby(told, lambda each: (each.event, moment(each.at))):
        lines = []
        for each in given:
            about = joined(Text(f"now {each.since}", "warning") if each.since else None, cost(each.tokens), each.why)
            words = plain(each.text or each.id, "muted" if each.since else "")
            body = Group(words, Padding(about, (0, 0, 0, 2)))
            lines.append(Block(body, each.id if each.text else None, each.id, each.text, gap=False))
        blocks += titled(f"{_OCCASIONS.get(event, event)}, {at}", lines)
    heading = [(plain(f"Told to: {each.title}", "bold"), cost(each.tokens)) for each in briefings]
    return Page(None, heading, blocks, "\n".join(each.text for each in told))


def _frame(text: str) -> list[Block]:
    return [
        Block(plain(line or " ", "bold" if line.startswith("#") else "muted"), gap=False) for line in text.splitlines()
    ]
