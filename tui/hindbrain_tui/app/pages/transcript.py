"""A session, read from top to bottom. Only its outline is loaded; text comes as it is scrolled to."""

import shlex
from bisect import bisect_right
from collections.abc import Iterator

from rich.text import Text

from hindbrain_store.base.text import counted, strings_in
from hindbrain_store.database.store import Store
from hindbrain_store.events.record import CLAUDE_CODE, CODEX, subject_of
from hindbrain_store.events.sessions import get_events, get_session, outline, token_use
from hindbrain_store.kinds import Kind
from hindbrain_store.models import Event, Session
from hindbrain_store.search.matching import Matcher
from hindbrain_tui.app.pages.events import draw_event, folds, is_one_line
from hindbrain_tui.app.pages.parts import link, titled
from hindbrain_tui.app.painter import Railed, joined, plain
from hindbrain_tui.app.widgets.page import Block, Page
from hindbrain_tui.wording import compact, moment

_FETCH = 100
_RESUME = {CLAUDE_CODE: "claude --resume", CODEX: "codex resume"}


def resume_command(session: Session) -> str:
    if session.agent not in _RESUME:
        return session.session_id
    move = f"cd {shlex.quote(session.folder)} && " if session.folder else ""
    return f"{move}{_RESUME[session.agent]} {shlex.quote(session.session_id)}"


class TranscriptPage(Page):
    def __init__(self, store: Store, session_id: str, at: str | None = None, matcher: Matcher | None = None) -> None:
        self._store = store
        self._session = get_session(store, session_id)
        super().__init__(session_id, _heading(store, self._session), copy=resume_command(self._session))
        self.matcher = matcher
        self._entries = outline(store, session_id)
        self._places = {entry.id: place for place, entry in enumerate(self._entries)}
        origin = self._session.forked_from
        self._preface = titled("Forked from", [link(store, origin)]) if origin else []
        self._unfolded: set[str] = set()
        self._visible: list[int] = []
        self._fold()
        if at in self._places:
            self._go_to(self._places[at])

    def __len__(self) -> int:
        return len(self._preface) + len(self._visible)

    def block(self, index: int) -> Block:
        if index < len(self._preface):
            return self._preface[index]
        place = self._place(index)
        entry = self._entries[place]
        above = self._entries[max(0, self._place(index - 1))]
        events = get_events(self._store, [entry.id])
        if not events:
            return Block(Text("No longer stored.", "muted"))
        event = events[0]
        body = draw_event(event, self._session.folder, unfolded=entry.id in self._unfolded, nested=self._nested(place))
        packed = is_one_line(entry.kind, entry.form) and is_one_line(above.kind, above.form)
        return Block(
            Railed(body, Text("  │ " * entry.depth, "secondary")) if entry.depth else body,
            record=entry.id,
            copy=subject_of(event.input) if event.kind == Kind.TOOL else event.text,
            gap=not entry.depth and not (packed and above.id not in self._unfolded and not above.depth),
        )

    def unfold(self) -> bool:
        if self.cursor < len(self._preface) or not self._visible:
            return False
        event_id = self._entries[self._place(self.cursor)].id
        if not any(map(folds, get_events(self._store, [event_id]))):
            return False
        self._unfolded ^= {event_id}
        self._fold()
        if self.top == self.cursor:
            self.skipped = 0
        return True

    def step_to_match(self, direction: int) -> str:
        """Without a search, steps through the prompts."""
        noun = "match" if self.matcher else "prompt"
        places = list(self._matching(self.matcher)) if self.matcher else self._prompts()
        if not places:
            return f"No {noun} in this session."
        here = self._place(self.cursor)
        number = (bisect_right(places, here) if direction > 0 else bisect_right(places, here - 1) - 1) % len(places)
        self._go_to(places[number])
        return f"{noun.capitalize()} {number + 1} of {len(places)}"

    def resume_from(self, old: Page) -> None:
        if not isinstance(old, TranscriptPage) or not old._visible:
            return
        self.matcher = old.matcher
        self._unfolded = old._unfolded
        self.seek = False
        self._fold()
        self.top, self.cursor, self.skipped = (
            self._index_like(old, old.top),
            self._index_like(old, old.cursor),
            old.skipped,
        )
        if old.cursor == len(old) - 1 and 0 < old.cursor < len(self) - 1:  # Keep up with a live session.
            self.cursor = len(self) - 1
            self.seek = True

    def _index_like(self, old: "TranscriptPage", index: int) -> int:
        """Of the event at `index` in `old`, or of the first after it that is still here."""
        later = (self._places.get(entry.id) for entry in old._entries[old._place(index) :])
        place = next((place for place in later if place is not None), len(self._entries))
        return self._index(place) if index >= len(old._preface) else index

    def _place(self, index: int) -> int:
        """From a block's index to its place in the outline; -1 before the first event."""
        return self._visible[index - len(self._preface)] if len(self._preface) <= index < len(self) else -1

    def _index(self, place: int) -> int:
        return len(self._preface) + max(0, bisect_right(self._visible, place) - 1)

    def _nested(self, place: int) -> int:
        depth = self._entries[place].depth
        end = place + 1
        while end < len(self._entries) and self._entries[end].depth > depth:
            end += 1
        return end - place - 1

    def _fold(self) -> None:
        """A subagent's events show only while the line that they lie under is unfolded."""
        self._visible = []
        deepest = 0
        for place, entry in enumerate(self._entries):
            if entry.depth <= deepest:
                self._visible.append(place)
                deepest = entry.depth + (entry.id in self._unfolded or not is_one_line(entry.kind, entry.form))

    def _go_to(self, place: int) -> None:
        depth = self._entries[place].depth
        if self.matcher or self._entries[place].kind != Kind.PROMPT:
            self._unfolded.add(self._entries[place].id)
        for entry in reversed(self._entries[:place] if depth else []):
            if entry.depth < depth:
                self._unfolded.add(entry.id)
                depth = entry.depth
        self._fold()
        self.cursor = self._index(place)
        self.seek = True

    def _prompts(self) -> list[int]:
        return [place for place, entry in enumerate(self._entries) if entry.kind == Kind.PROMPT]

    def _matching(self, matcher: Matcher) -> Iterator[int]:
        for start in range(0, len(self._entries), _FETCH):
            for event in get_events(self._store, [entry.id for entry in self._entries[start : start + _FETCH]]):
                if _matches(event, matcher):
                    yield self._places[event.id]


def _matches(event: Event, matcher: Matcher) -> bool:
    return any(matcher.spans(text) for text in (event.text, *strings_in(event.input)))


def _heading(store: Store, session: Session) -> list[tuple[Text, Text | None]]:
    tokens = token_use(store, session=session.id)
    sent = sum(tokens.values()) - tokens["output"]
    facts = joined(
        moment(session.started_at),
        session.branch,
        counted(session.prompts, "prompt"),
        counted(session.tool_calls, "call"),
        session.model,
        f"{compact(sent)} tokens in, {compact(tokens['output'])} out" if sent else None,
    )
    return [(plain(session.title, "bold"), None), (facts, None)]
