"""How each kind of event looks in a transcript."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.text import Text

from hindbrain_store.base.text import counted, one_line
from hindbrain_store.english.own_words import Voice, passages
from hindbrain_store.events.record import EDIT_TOOLS, file_of, subject_of
from hindbrain_store.kinds import MID_TURN, Kind, Note, Outcome, Speaker
from hindbrain_store.models import Event
from hindbrain_tui.app.painter import Railed, joined, plain
from hindbrain_tui.app.rich_text import changed_lines, code, diff, language_of, markdown
from hindbrain_tui.wording import moment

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


@dataclass(frozen=True)
class _Line:
    """One line, cut in the middle part so that its tail stays in sight."""

    head: Text
    tail: Text

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        head = self.head.copy()
        head.truncate(max(12, options.max_width - self.tail.cell_len - 2 * bool(self.tail)), overflow="ellipsis")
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
    if call.outcome != Outcome.OK or not (sizes := [changed_lines(old, new) for old, new in _edits(call)]):
        return None
    added, removed = map(sum, zip(*sizes, strict=True))
    return Text.assemble((f"+{added}", "success"), (f" −{removed}" if removed else "", "error"))


def _call_details(call: Event, nested: int) -> Iterator[RenderableType]:
    language = language_of(file_of(call.input))
    output = call.text.strip("\n")
    edits = _edits(call)
    if edits:
        yield from (diff(old, new, language) for old, new in edits)
        output = "" if call.outcome == Outcome.OK else output
    elif isinstance(patch := call.input.get("patch"), str):
        yield code(patch, "diff")
    elif isinstance(command := call.input.get("command"), str):
        yield code(f"$ {command}", "bash")
    elif isinstance(todos := call.input.get("todos"), list) and all(isinstance(todo, dict) for todo in todos):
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
