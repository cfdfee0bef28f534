"""A session from top to bottom, and how each kind of event looks in it.

Only its outline is loaded; text comes as it is scrolled to.
"""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.text import Text

from hindbrain_store.base.text import counted, one_line, strings_in
from hindbrain_store.browsing.events import EDIT_TOOLS, Matcher, Voice, file_of, passages, subject_of
from hindbrain_store.kinds import MID_TURN, Kind, Note, Outcome, Speaker
from hindbrain_store.memory import Memory
from hindbrain_store.models import Event, Session
from hindbrain_tui.app.pages.parts import link, titled
from hindbrain_tui.app.painter import Railed, joined, plain
from hindbrain_tui.app.rich_text import changed_lines, code, diff, language_of, markdown
from hindbrain_tui.app.widgets.document import Block, Page
from hindbrain_tui.wording import compact, moment

_FETCH = 100

_LONG_LINES: dict[str, int] = {Kind.PROMPT: 24, Kind.REPLY: 150}
_LONG_CHARACTERS: dict[str, int] = {Kind.PROMPT: 3_000, Kind.REPLY: 12_000}
_USER_NOTES: dict[str, str] = {Note.REFUSAL: "You, refusing", Note.ANSWER: "You answered", Note.SHELL: "You ran"}
_FOLDED_NOTES: dict[str, str] = {
    Note.BRIEF: "Brief",
    Note.COMPACTION: "Compacted",
    Note.MESSAGE: "Another agent",
    Note.NOTICE: "Notice",
    Note.NOTIFICATION: "Background task",
    Note.PLAN: "Plan",
    Note.SCHEDULED: "Scheduled by the agent",
    Note.SHELL_OUTPUT: "Output",
    Note.THINKING: "Thinking",
}
_NOTE_LABELS: dict[str, str] = {
    Note.RECAP: "Recap",
    Note.ERROR: "✗ Error",
    Note.LINK: "Pull request",
    Note.WITHHELD: "Private",
}
_OUTCOMES = {
    Outcome.FAILED: Text("✗ failed", "error"),
    Outcome.REFUSED: Text("× refused", "warning"),
    "": Text("no result", "muted"),
}
_TODO_MARKS = {"completed": "✓", "in_progress": "›"}


class TranscriptPage(Page):
    def __init__(self, memory: Memory, session_id: str, at: str | None = None, matcher: Matcher | None = None) -> None:
        self._browser = memory.browser
        self._session = memory.browser.get_session(session_id)
        super().__init__(session_id, _heading(memory, self._session), copy=self._browser.resume_command(self._session))
        self.matcher = matcher
        self._entries = memory.browser.outline(session_id)
        self._places = {entry.id: place for place, entry in enumerate(self._entries)}
        origin = self._session.forked_from
        self._preface = titled("Forked from", [link(memory, origin)]) if origin else []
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
        events = self._browser.get_events([entry.id])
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
        if not any(map(folds, self._browser.get_events([event_id]))):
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
        self.top = self._index_like(old, old.top)
        self.cursor = self._index_like(old, old.cursor)
        self.skipped = old.skipped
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
                is_open = entry.id in self._unfolded or not is_one_line(entry.kind, entry.form)
                deepest = entry.depth + 1 if is_open else entry.depth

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
            for event in self._browser.get_events([entry.id for entry in self._entries[start : start + _FETCH]]):
                if _matches(event, matcher):
                    yield self._places[event.id]


def _matches(event: Event, matcher: Matcher) -> bool:
    return any(matcher.spans(text) for text in (event.text, *strings_in(event.input)))


def _heading(memory: Memory, session: Session) -> list[tuple[Text, Text | None]]:
    tokens = memory.browser.token_use(session.id)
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


@dataclass(frozen=True)
class _Line:
    """One line, cut in the middle part so that its tail stays in sight."""

    head: Text
    tail: Text

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        head = self.head.copy()
        tail_width = self.tail.cell_len + 2 if self.tail else 0
        head.truncate(max(12, options.max_width - tail_width), overflow="ellipsis")
        yield Text.assemble(head, "  ", self.tail, no_wrap=True, overflow="crop")


def folds(event: Event) -> bool:
    return event.kind == Kind.TOOL or event.form in _FOLDED_NOTES or _shortened(event) != event.text


def is_one_line(kind: str, form: str) -> bool:
    return kind == Kind.TOOL or form in _FOLDED_NOTES


def draw_event(event: Event, folder: str, *, unfolded: bool, nested: int) -> RenderableType:
    """`nested` is how many subagent events lie under it."""
    drawn = _draw(event, folder, unfolded, nested)
    return Railed(drawn, Text("↶ ", "warning")) if event.rewound else drawn


def _draw(event: Event, folder: str, unfolded: bool, nested: int) -> RenderableType:
    if event.kind == Kind.TOOL:
        return _tool_call(event, folder, unfolded, nested)
    text = event.text if unfolded else _shortened(event)
    more = [Text(f"▸ {len(event.text) - len(text):,} more characters", "muted")] if text != event.text else []
    if event.kind == Kind.PROMPT or event.form in _USER_NOTES:
        heading = Text.assemble((_sender(event), "accent.bold"), (f"  {moment(event.at)}", "muted"))
        return Railed(Group(heading, *_with_pastes_marked(text), *more), Text("┃ ", "accent"))
    if event.kind == Kind.REPLY:
        return Group(markdown(text), *more)
    if event.form in _FOLDED_NOTES:
        head = Text.assemble(_arrow(unfolded), (f"{_FOLDED_NOTES[event.form]} ", "muted"))
        line = _Line(head if unfolded else head + plain(one_line(text, 200), "muted"), _subagent_size(nested))
        body = code(text) if event.form == Note.SHELL_OUTPUT else markdown(text, "muted")
        return Group(line, Railed(body, Text("  "))) if unfolded else line
    label = _NOTE_LABELS.get(event.form, "")
    return Text.assemble(
        (f"{label}  " if label else "", "error" if event.form == Note.ERROR else "secondary"), plain(text, "muted")
    )


def _sender(event: Event) -> str:
    label = _USER_NOTES.get(event.form, "You, mid-turn" if event.form == MID_TURN else "You")
    if event.speaker == Speaker.SCRIPT:
        label = label.replace("You", "A script")
    return f"{label}, rewound" if event.rewound else label


def _with_pastes_marked(message: str) -> Iterator[RenderableType]:
    for is_pasted, run in groupby(passages(message), lambda passage: passage.voice is Voice.PASTED):
        text = "".join(passage.text for passage in run).strip("\n")
        if is_pasted:
            yield Railed(Group(Text("Pasted", "secondary"), plain(text, "muted")), Text("│ ", "muted"))
        elif text:
            yield plain(text)


def _shortened(event: Event) -> str:
    if event.kind not in _LONG_LINES:
        return event.text
    lines = _LONG_LINES[event.kind]
    short = "\n".join(event.text[: _LONG_CHARACTERS[event.kind]].split("\n")[:lines])
    return short if len(event.text) - len(short) > 200 else event.text


def _arrow(unfolded: bool) -> Text:
    return Text("▾ " if unfolded else "▸ ", "muted")


def _subagent_size(nested: int) -> Text:
    return Text(f"subagent, {counted(nested, 'step')}" if nested else "", "secondary")


def _tool_call(call: Event, folder: str, unfolded: bool, nested: int) -> RenderableType:
    subject = subject_of(call.input).replace(f"{folder}/", "") if folder else subject_of(call.input)
    name = call.form.removeprefix("mcp__").replace("__", " ") or "Result"
    head = Text.assemble(_arrow(unfolded), plain(name, "error" if call.outcome == Outcome.FAILED else "primary"), " ")
    head.append_text(plain(one_line(subject, 300), "" if unfolded else "muted"))
    line = _Line(head, joined(_edit_size(call), _subagent_size(nested), _OUTCOMES.get(call.outcome)))
    return Group(line, Railed(Group(*_call_details(call, nested)), Text("  "))) if unfolded else line


def _edits(call: Event) -> list[tuple[str, str]]:
    listed = call.input.get("edits")
    edits = [edit for edit in listed if isinstance(edit, dict)] if isinstance(listed, list) else [call.input]
    new_fields = ("new_string", "content", "new_source")
    return [
        (str(edit.get("old_string", "")), str(next((edit[name] for name in new_fields if name in edit), "")))
        for edit in (edits if call.form in EDIT_TOOLS and "patch" not in call.input else [])
    ]


def _edit_size(call: Event) -> Text | None:
    if call.outcome != Outcome.OK:
        return None
    sizes = [changed_lines(old, new) for old, new in _edits(call)]
    if not sizes:
        return None
    added, removed = map(sum, zip(*sizes, strict=True))
    return Text.assemble((f"+{added}", "success"), (f" −{removed}" if removed else "", "error"))


def _call_details(call: Event, nested: int) -> Iterator[RenderableType]:
    language = language_of(file_of(call.input))
    output = call.text.strip("\n")
    edits = _edits(call)
    patch = call.input.get("patch")
    command = call.input.get("command")
    todos = call.input.get("todos")
    if edits:
        yield from (diff(old, new, language) for old, new in edits)
        output = "" if call.outcome == Outcome.OK else output
    elif isinstance(patch, str):
        yield code(patch, "diff")
    elif isinstance(command, str):
        yield code(f"$ {command}", "bash")
    elif isinstance(todos, list) and all(isinstance(todo, dict) for todo in todos):
        yield from (plain(f"{_TODO_MARKS.get(str(todo.get('status')), '·')} {todo.get('content')}") for todo in todos)
        output = ""
    elif call.form == "Read" and call.outcome == Outcome.OK:
        yield code(re.sub(r"(?m)^ *\d+[→\t]", "", output), language)
        output = ""
    elif nested:  # Its brief and its answer follow as events of their own.
        output = "" if call.outcome == Outcome.OK else output
    else:
        for name, value in call.input.items():
            shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            yield markdown(shown) if name == "plan" else Text.assemble(plain(f"{name}: ", "muted"), plain(shown))
    if output:
        yield plain(output, "error" if call.outcome == Outcome.FAILED else "muted")
