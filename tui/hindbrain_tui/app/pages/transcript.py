"""A session from top to bottom. Only its outline is loaded; text comes as it is scrolled to."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from functools import partial

from rich.console import RenderableType
from rich.text import Text

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.text import counted, one_line, strings_in
from hindbrain_store.browsing.events import Detail, Entry, Mark, Matcher, subject_of, turns_of
from hindbrain_store.kinds import Kind
from hindbrain_store.memory import Memory
from hindbrain_store.models import Event, Session
from hindbrain_tui.app import preferences
from hindbrain_tui.app.host import Host
from hindbrain_tui.app.pages.changes import ChangesPage
from hindbrain_tui.app.pages.events import draw_event, draw_reads, folds, is_one_line, whole_text
from hindbrain_tui.app.pages.folding import Choices, Folding, Stop
from hindbrain_tui.app.pages.parts import link, titled
from hindbrain_tui.app.pages.session_page import DETAIL_NAMES, SessionPage, neighbour
from hindbrain_tui.app.painter import Railed, joined, plain, unmarked
from hindbrain_tui.app.widgets.document import Block, Page
from hindbrain_tui.app.widgets.lazy_list import Column, Listing, Row
from hindbrain_tui.app.widgets.side import Side
from hindbrain_tui.wording import compact, moment

_FETCH = 100
_LONGEST_DRAFT = 400
_SIGNS = {
    Mark.EDIT: ("±", "primary"),
    Mark.FAILURE: ("✗", "error"),
    Mark.COMMIT: ("✓", "success"),
    Mark.DECISION: ("◆", "accent"),
}
_LEGEND = Text(" ", "not bold").join(Text.assemble(sign, (f" {mark}", "muted")) for mark, sign in _SIGNS.items())
_NEXT_DETAIL = {Detail.EVERYTHING: Detail.TALK, Detail.TALK: Detail.EDITS, Detail.EDITS: Detail.EVERYTHING}


class TranscriptPage(SessionPage):
    def __init__(self, memory: Memory, session_id: str, at: str | None = None, matcher: Matcher | None = None) -> None:
        browser = memory.browser
        session = browser.get_session(session_id)
        super().__init__(memory, session, _about(memory, session), browser.resume_command(session))
        self.title = session.title
        self._about = self.heading[0][0]
        self._entries = browser.entries_of(session_id)
        self._places = {entry.id: place for place, entry in enumerate(self._entries)}
        self._turns = turns_of(self._entries)
        self._turn_places = [self._places[turn] for turn in self._turns]
        self._preface = titled("Forked from", [link(memory, session.forked_from)]) if session.forked_from else []
        kept = preferences.recall(browser.home).get("detail")
        detail = next((each for each in Detail if each == kept), Detail.EVERYTHING)
        self._folding = Folding(self._entries, Choices(detail))
        outline = Listing(self._outline_rows, list(self._turns), columns=[Column(len(_SIGNS), title_room=12)])
        outline.headings = dict.fromkeys(outline.ids[:1], _LEGEND)
        self.side = Side("Outline", outline, self._go_to_turn, self._turn) if self._turns else None
        self.matcher = matcher
        self._show_state()
        if at in self._places:
            self._open_at(self._places[at])

    def __len__(self) -> int:
        return len(self._preface) + len(self._folding.stops)

    def block(self, index: int) -> Block:
        stop = self._stop(index)
        if not stop:
            return self._preface[index]
        entry = self._entries[stop.place]
        events = self._events_at(stop)
        if not events:
            return Block(Text("No longer stored.", "muted"), record=entry.id)
        body: RenderableType
        if stop.is_event:
            unfolded = self._folding.is_unfolded(entry)
            glance = self._at_a_glance(entry)
            nested = self._folding.nested_in(stop.place)
            body = draw_event(events[0], self._session.folder, unfolded=unfolded, nested=nested, glance=glance)
            only_named = entry.kind == Kind.TOOL and not (unfolded or glance or entry.is_plan)
            copy = subject_of(events[0].input) if only_named else whole_text(events[0])[0]
        else:
            body = draw_reads(events, unfolded=entry.id in self._choices.open_runs)
            copy = "\n".join(subject_of(event.input) for event in events)
        margin = Text("  │ " * entry.depth + ("  " if self._is_in_run(stop) else ""), "secondary")
        return Block(Railed(body, margin) if margin else body, record=entry.id, copy=copy, gap=self._has_gap(index))

    def look_of(self, index: int) -> Hashable:
        stop = self._stop(index)
        if not stop:
            return None
        entry = self._entries[stop.place]
        is_open = self._folding.is_unfolded(entry) if stop.is_event else entry.id in self._choices.open_runs
        return stop, is_open, self._at_a_glance(entry), self._is_in_run(stop), self._has_gap(index)

    def unfold(self) -> bool:
        stop = self._stop(self.cursor)
        if not stop:
            return False
        entry = self._entries[stop.place]
        if not stop.is_event:
            self._choices.open_runs ^= {entry.id}
        elif any(map(folds, self._events_at(stop))):
            self._choices.unfolded[entry.id] = not self._folding.is_unfolded(entry)
        else:
            return False
        self._folding.arrange()
        if self.top == self.cursor:
            self.skipped = 0
        return True

    def step_to_match(self, direction: int) -> str:
        """Without a search, steps through the prompts."""
        self._show_state()
        places = list(self._matching(self.matcher)) if self.matcher else self._turn_places
        noun = "match" if self.matcher else "prompt"
        if not places:
            return f"No {noun} in this session."
        number = neighbour(places, self._place(), direction)
        if self.matcher:
            self._open_at(places[number])
        else:
            self._go_to(places[number])
        return f"{noun.capitalize()} {number + 1} of {len(places)}"

    def resume_from(self, old: Page) -> None:
        if not isinstance(old, TranscriptPage) or not old._folding.stops:
            return
        self.matcher = old.matcher
        self._folding = Folding(self._entries, old._choices)
        self._show_state()
        self.seek = False
        self.top = self._index_like(old, old.top)
        self.cursor = self._index_like(old, old.cursor)
        self.skipped = old.skipped
        if old.cursor == len(old) - 1 and 0 < old.cursor < len(self) - 1:  # Keep up with a live session.
            self.cursor = len(self) - 1
            self.seek = True

    def do_next_section(self, host: Host, block: Block | None) -> None:
        self._step(host, "prompt", self._turn_places, 1)

    def do_previous_section(self, host: Host, block: Block | None) -> None:
        self._step(host, "prompt", self._turn_places, -1)

    def do_next_edit(self, host: Host, block: Block | None) -> None:
        self._step(host, "edit", self._marked(Mark.EDIT), 1)

    def do_previous_edit(self, host: Host, block: Block | None) -> None:
        self._step(host, "edit", self._marked(Mark.EDIT), -1)

    def do_next_failure(self, host: Host, block: Block | None) -> None:
        self._step(host, "failure", self._marked(Mark.FAILURE), 1)

    def do_previous_failure(self, host: Host, block: Block | None) -> None:
        self._step(host, "failure", self._marked(Mark.FAILURE), -1)

    def do_filter(self, host: Host, block: Block | None) -> None:
        place = self._place()
        detail = _NEXT_DETAIL[self._choices.detail]
        self._folding = Folding(self._entries, Choices(detail))
        self.cursor = self._index(Stop(place)) if place >= 0 else 0
        self.seek = True
        self._show_state()
        preferences.keep(self._browser.home, detail=detail)

    def do_changes(self, host: Host, block: Block | None) -> None:
        if not any(Mark.EDIT in entry.marks and not entry.rewound for entry in self._entries):
            raise InvalidInputError("This session edited no files.")
        host.open_page(partial(ChangesPage, self._memory, self._session.id))

    def do_add(self, host: Host, block: Block | None) -> None:
        event = self._event()
        is_short_talk = event.kind != Kind.TOOL and len(event.text) <= _LONGEST_DRAFT

        def remember(text: str) -> None:
            self._browser.remember_from(text, event.id)
            host.changed("Remembered, with this turn as evidence.")

        draft = unmarked(event.text) if is_short_talk else ""
        host.edit_text("Remember, from this turn", draft, remember, is_draft=True)

    @property
    def _choices(self) -> Choices:
        return self._folding.choices

    def _whole_text(self) -> tuple[str, str]:
        return whole_text(self._event())

    def _exported_detail(self) -> Detail:
        return self._choices.detail

    def _show_state(self) -> None:
        self.heading = [(self._about, Text(DETAIL_NAMES[self._choices.detail], "secondary"))]
        step = {"next_match": "match"} if self.matcher else {}
        ways = {"next_section": "prompt", "next_edit": "edit", "next_failure": "failure"}
        views = {"filter": "detail", "side": "outline", "changes": "changes"}
        self.hints = step | views | ways | {"open": "unfold", "copy": "copy", "add": "remember", "export": "export"}

    def _stop(self, index: int) -> Stop | None:
        first = len(self._preface)
        return self._folding.stops[index - first] if first <= index < len(self) else None

    def _index(self, stop: Stop) -> int:
        return min(len(self._preface) + self._folding.index_of(stop), max(0, len(self) - 1))

    def _place(self) -> int:
        """Of the cursor, in the session; -1 before the first event."""
        stop = self._stop(self.cursor)
        return stop.place if stop else -1

    def _index_like(self, old: "TranscriptPage", index: int) -> int:
        """Of the event at `index` in `old`, or of the first after it that is still here."""
        stop = old._stop(index)
        if not stop:
            return min(index, max(0, len(self) - 1))
        later = (self._places.get(entry.id) for entry in old._entries[stop.place :])
        place = next((place for place in later if place is not None), len(self._entries))
        return self._index(Stop(place, stop.is_event or place not in self._folding.runs))

    def _events_at(self, stop: Stop) -> list[Event]:
        last = stop.place if stop.is_event else self._folding.runs[stop.place]
        entries = self._entries[stop.place : last + 1]
        return self._browser.get_events([entry.id for entry in entries if stop.is_event or entry.is_read])

    def _event(self) -> Event:
        stop = self._stop(self.cursor)
        events = self._events_at(stop) if stop else []
        if not events:
            raise InvalidInputError("Move to a message or a call first.")
        return events[0]

    def _at_a_glance(self, entry: Entry) -> bool:
        """An edit or a failure shows a few lines when it is what the person is after, until they fold or unfold it."""
        choices = self._choices
        if entry.kind != Kind.TOOL or entry.id in choices.unfolded:
            return False
        if Mark.EDIT in entry.marks:
            return choices.detail == Detail.EDITS or entry.id in choices.visited
        return Mark.FAILURE in entry.marks and entry.id in choices.visited

    def _is_in_run(self, stop: Stop) -> bool:
        return stop.is_event and self._choices.detail == Detail.EVERYTHING and stop.place in self._folding.run_starts

    def _is_one_line(self, stop: Stop) -> bool:
        entry = self._entries[stop.place]
        is_open = self._folding.is_unfolded(entry) or self._at_a_glance(entry)
        return not stop.is_event or (is_one_line(entry.kind, entry.form) and not is_open)

    def _has_gap(self, index: int) -> bool:
        stop = self._stop(index)
        above = self._stop(index - 1)
        if not stop or not above:
            return index > 0
        entry = self._entries[stop.place]
        packed = is_one_line(entry.kind, entry.form) and not entry.is_plan and self._is_one_line(above)
        return not entry.depth and not (packed and not self._entries[above.place].depth)

    def _marked(self, mark: Mark) -> list[int]:
        return [place for place, entry in enumerate(self._entries) if mark in entry.marks]

    def _step(self, host: Host, noun: str, places: Sequence[int], direction: int) -> None:
        if not places:
            raise InvalidInputError(f"No {noun} in this session.")
        number = neighbour(places, self._place(), direction)
        self._go_to(places[number])
        host.tell(f"{noun.capitalize()} {number + 1} of {len(places)}")

    def _go_to(self, place: int) -> None:
        self._folding.reveal(place)
        self.cursor = self._index(Stop(place))
        self.seek = True

    def _open_at(self, place: int) -> None:
        entry = self._entries[place]
        if self.matcher or entry.kind != Kind.PROMPT:
            self._choices.unfolded[entry.id] = True
        self._go_to(place)

    def _go_to_turn(self, event_id: str) -> None:
        self._go_to(self._places[event_id])

    def _turn(self) -> str | None:
        number = bisect_right(self._turn_places, self._place()) - 1
        return self._entries[self._turn_places[max(0, number)]].id if self._turn_places else None

    def _outline_rows(self, ids: Sequence[str]) -> list[Row]:
        return [
            Row(
                event.id,
                plain(one_line(unmarked(event.text), 120), "muted" if event.rewound else ""),
                cells=[_signs(self._turns[event.id])],
            )
            for event in self._browser.get_events(ids)
        ]

    def _matching(self, matcher: Matcher) -> Iterator[int]:
        for start in range(0, len(self._entries), _FETCH):
            for event in self._browser.get_events([entry.id for entry in self._entries[start : start + _FETCH]]):
                if any(matcher.spans(text, 1) for text in (event.text, *strings_in(event.input))):
                    yield self._places[event.id]


def _signs(marks: Counter[Mark]) -> Text:
    return Text.assemble(*((sign if marks[mark] else " ", colour) for mark, (sign, colour) in _SIGNS.items()))


def _about(memory: Memory, session: Session) -> Text:
    if memory.browser.is_unread(session.id):
        return joined(moment(session.started_at), "not read yet")
    tokens = memory.browser.token_use(session.id)
    sent = sum(tokens.values()) - tokens["output"]
    return joined(
        moment(session.started_at),
        session.branch,
        counted(session.prompts, "prompt"),
        counted(session.tool_calls, "call"),
        session.model,
        f"{compact(sent)} tokens in, {compact(tokens['output'])} out" if sent else None,
    )
