"""How each kind of event looks, folded and open, and what is taken when it is copied."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import PurePath

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.text import Text

from hindbrain_store.base.text import counted, one_line
from hindbrain_store.browsing.events import (
    GAP,
    Diff,
    Voice,
    as_patch,
    call_as_text,
    diffs_of,
    file_of,
    passages,
    plan_of,
    subject_of,
)
from hindbrain_store.kinds import MID_TURN, Kind, Note, Outcome, Speaker
from hindbrain_store.models import Event
from hindbrain_tui.app.painter import Railed, joined, plain, unmarked
from hindbrain_tui.app.rich_text import code, diff_line, highlighted_lines, language_of, markdown
from hindbrain_tui.wording import moment

GLANCE_LINES = 16
_SHORT_LINES: dict[str, int] = {Kind.PROMPT: 12, Kind.REPLY: 150}
_SHORT_CHARACTERS: dict[str, int] = {Kind.PROMPT: 1_200, Kind.REPLY: 12_000}
_PASTE_LINES = 4
_PASTE_CHARACTERS = 400
_NOT_WORTH_FOLDING = 200
_LINE_NUMBER = re.compile(r"(?m)^ *\d+[→\t]")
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
# The client also reports a refusal when a plan is carried out in a fresh session.
_PLAN_OUTCOMES: dict[str, Text] = {
    Outcome.OK: Text("accepted", "success"),
    Outcome.REFUSED: Text("not taken up here", "muted"),
}
_TODO_MARKS = {"completed": "✓", "in_progress": "›"}


@dataclass(frozen=True)
class Line:
    """One line, cut in the middle part so that its tail stays in sight."""

    head: Text
    tail: Text

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        head = self.head.copy()
        tail_width = self.tail.cell_len + 2 if self.tail else 0
        head.truncate(max(12, options.max_width - tail_width), overflow="ellipsis")
        yield Text.assemble(head, "  ", self.tail, no_wrap=True, overflow="crop")


def folds(event: Event) -> bool:
    if is_one_line(event.kind, event.form):
        return True
    return _shortened(event.text, event.kind) != event.text or any(left for _, _, left in _prompt_parts(event, False))


def is_one_line(kind: str, form: str) -> bool:
    return kind == Kind.TOOL or form in _FOLDED_NOTES


def arrow(unfolded: bool) -> Text:
    return Text("▾ " if unfolded else "▸ ", "muted")


def draw_event(event: Event, folder: str, *, unfolded: bool, nested: int, glance: bool = False) -> RenderableType:
    """`nested` is how many subagent events lie under it. At a `glance`, a folded call shows a few lines."""
    drawn = _draw(event, folder, unfolded, nested, glance)
    return Railed(drawn, Text("↶ ", "warning")) if event.rewound else drawn


def draw_reads(calls: Sequence[Event], *, unfolded: bool) -> RenderableType:
    """One line for a run of calls that only looked."""
    files = list(dict.fromkeys(file_of(call.input) for call in calls if file_of(call.input)))
    searches = [subject_of(call.input) for call in calls if not file_of(call.input)]
    done = [f"read {counted(len(files), 'file')}"] if files else []
    if searches:
        done.append("searched once" if len(searches) == 1 else f"searched {len(searches)} times")
    names = [PurePath(file).name for file in files] or searches
    head = Text.assemble(arrow(unfolded), (", ".join(done).capitalize(), "primary"), " ")
    return Line(head + plain(one_line(", ".join(names), 300), "muted"), Text())


def draw_diff(diff: Diff, most: int | None = None) -> RenderableType:
    lines = diff.lines
    if most and len(lines) > most + 2:
        lines = lines[:most]
    language = language_of(diff.path)
    # Each side is coloured by itself, as the code that it was or became.
    before = iter(highlighted_lines([line[1:] for line in lines if line[0] in "- "], language))
    after = iter(highlighted_lines([line[1:] for line in lines if line[0] in "+ "], language))
    drawn: list[RenderableType] = []
    for line in lines:
        if line == GAP:
            drawn.append(Text("⋮", "muted"))
            continue
        if line[0] == " ":
            next(before)
        drawn.append(diff_line(line[0], next(before if line[0] == "-" else after)))
    return Group(*drawn, *_more(len(diff.lines) - len(lines), "line"))


def diff_size(diffs: Sequence[Diff]) -> Text:
    added = sum(diff.added for diff in diffs)
    removed = sum(diff.removed for diff in diffs)
    return Text.assemble((f"+{added}", "success"), (f" −{removed}" if removed else "", "error"))


def whole_text(event: Event) -> tuple[str, str]:
    """All that it holds, and the ending of a file that would suit that."""
    if event.kind != Kind.TOOL or plan_of(event):
        return plan_of(event) or event.text, ".md"
    diffs = diffs_of(event)
    command = event.input.get("command")
    if diffs:
        return as_patch(diffs), ".diff"
    if isinstance(command, str):
        return f"$ {command}\n{event.text}".rstrip(), ".txt"
    if _is_file_read(event):
        ending = PurePath(file_of(event.input)).suffix
        return _LINE_NUMBER.sub("", event.text), ending if re.fullmatch(r"\.\w{1,12}", ending) else ".txt"
    return call_as_text(event.form, event.input, event.text), ".txt"


def _draw(event: Event, folder: str, unfolded: bool, nested: int, glance: bool) -> RenderableType:
    if plan_of(event):
        return _plan(event, unfolded)
    if event.kind == Kind.TOOL:
        return _tool_call(event, folder, unfolded, nested, glance)
    if event.kind == Kind.PROMPT or event.form in _USER_NOTES:
        heading = Text.assemble((_sender(event), "accent.bold"), (f"  {moment(event.at)}", "muted"))
        return Railed(Group(heading, *_with_pastes_marked(event, unfolded)), Text("┃ ", "accent"))
    text = event.text if unfolded else _shortened(event.text, event.kind)
    if event.kind == Kind.REPLY:
        return Group(markdown(text), *_left_out(event.text[len(text) :]))
    if event.form in _FOLDED_NOTES:
        head = Text.assemble(arrow(unfolded), (f"{_FOLDED_NOTES[event.form]}  ", "muted"))
        if not unfolded:
            return Line(head + plain(one_line(unmarked(text[:400]), 200), "muted"), _subagent_size(nested))
        body = code(text) if event.form == Note.SHELL_OUTPUT else markdown(text, "muted")
        return Group(Line(head, _subagent_size(nested)), Railed(body, Text("  ")))
    label = _NOTE_LABELS.get(event.form, "")
    return Text.assemble(
        (f"{label}  " if label else "", "error" if event.form == Note.ERROR else "secondary"), plain(text, "muted")
    )


def _plan(event: Event, unfolded: bool) -> RenderableType:
    plan = plan_of(event)
    head = Text.assemble(arrow(unfolded), ("Plan", "secondary.bold"))
    outcome = _PLAN_OUTCOMES.get(event.outcome, Text())
    if not unfolded:
        title = unmarked(plan.strip().partition("\n")[0]).removeprefix("Plan: ")
        return Line(Text.assemble(head, " ", plain(title)), outcome)
    return Group(Line(head, outcome), Railed(markdown(plan), Text("│ ", "secondary")))


def _sender(event: Event) -> str:
    label = _USER_NOTES.get(event.form, "You, mid-turn" if event.form == MID_TURN else "You")
    if event.speaker == Speaker.SCRIPT:
        label = label.replace("You", "A script")
    return f"{label}, rewound" if event.rewound else label


def _prompt_parts(event: Event, unfolded: bool) -> Iterator[tuple[bool, str, str]]:
    """For each stretch: whether it was pasted, what is shown of it, and what is left out.

    Each is folded by itself, so that the question after a long paste stays in sight.
    """
    if event.kind != Kind.PROMPT and event.form not in _USER_NOTES:
        return
    for is_pasted, run in groupby(passages(event.text), lambda passage: passage.voice is Voice.PASTED):
        text = "".join(passage.text for passage in run).strip("\n")
        short = _cut(text, _PASTE_LINES, _PASTE_CHARACTERS) if is_pasted else _shortened(text, Kind.PROMPT)
        shown = text if unfolded else short
        if text:
            yield is_pasted, shown, text[len(shown) :]


def _with_pastes_marked(event: Event, unfolded: bool) -> Iterator[RenderableType]:
    for is_pasted, shown, left in _prompt_parts(event, unfolded):
        if is_pasted:
            yield Railed(
                Group(Text("Pasted", "secondary"), plain(shown, "muted"), *_left_out(left)), Text("│ ", "muted")
            )
        else:
            yield Group(plain(shown), *_left_out(left))


def _shortened(text: str, kind: str) -> str:
    return _cut(text, _SHORT_LINES[kind], _SHORT_CHARACTERS[kind]) if kind in _SHORT_LINES else text


def _cut(text: str, lines: int, characters: int) -> str:
    short = "\n".join(text[:characters].split("\n")[:lines])
    left = text[len(short) :]
    return short if len(left) > _NOT_WORTH_FOLDING or left.count("\n") > lines else text


def _left_out(text: str) -> list[Text]:
    lines = text.rstrip().count("\n")
    return _more(lines, "line") if lines > 1 else _more(len(text), "character")


def _more(number: int, noun: str) -> list[Text]:
    return [Text(f"▸ {counted(number, f'more {noun}')}", "secondary")] if number else []


def _subagent_size(nested: int) -> Text:
    return Text(f"subagent, {counted(nested, 'step')}" if nested else "", "secondary")


def _tool_call(call: Event, folder: str, unfolded: bool, nested: int, glance: bool) -> RenderableType:
    diffs = diffs_of(call)
    subject = ", ".join(diff.path for diff in diffs) or subject_of(call.input)
    subject = subject.replace(f"{folder}/", "") if folder else subject
    name = call.form.removeprefix("mcp__").replace("__", " ") or "Result"
    head = Text.assemble(
        arrow(unfolded or glance), plain(name, "error" if call.outcome == Outcome.FAILED else "primary")
    )
    head.append_text(plain(f" {one_line(subject, 300)}", "" if unfolded or glance else "muted"))
    size = diff_size(diffs) if diffs and call.outcome == Outcome.OK else None
    line = Line(head, joined(size, _subagent_size(nested), _OUTCOMES.get(call.outcome)))
    if not (unfolded or glance):
        return line
    details = _call_details(call, diffs, nested) if unfolded else _glance_at(call, diffs)
    return Group(line, Railed(Group(*details), Text("  ")))


def _glance_at(call: Event, diffs: Sequence[Diff]) -> Iterator[RenderableType]:
    """The start of an edit. Of a failure, the end, since that is where a command says what went wrong."""
    if call.outcome == Outcome.OK:
        yield from (draw_diff(diff, GLANCE_LINES) for diff in diffs)
        return
    lines = call.text.strip("\n").split("\n")
    yield from _more(max(0, len(lines) - GLANCE_LINES), "line")
    yield plain("\n".join(line[:_PASTE_CHARACTERS] for line in lines[-GLANCE_LINES:]), "error")


def _is_file_read(call: Event) -> bool:
    return call.form == "Read" and call.outcome == Outcome.OK


def _call_details(call: Event, diffs: Sequence[Diff], nested: int) -> Iterator[RenderableType]:
    output = call.text.strip("\n")
    command = call.input.get("command")
    todos = call.input.get("todos")
    if diffs:
        for diff in diffs:
            if len(diffs) > 1:
                yield plain(diff.path, "muted")
            yield draw_diff(diff)
        output = "" if call.outcome == Outcome.OK else output
    elif isinstance(command, str):
        yield code(f"$ {command}", "bash")
    elif isinstance(todos, list) and all(isinstance(todo, dict) for todo in todos):
        yield from (plain(f"{_TODO_MARKS.get(str(todo.get('status')), '·')} {todo.get('content')}") for todo in todos)
        output = ""
    elif _is_file_read(call):
        yield code(_LINE_NUMBER.sub("", output), language_of(file_of(call.input)))
        output = ""
    elif nested:  # Its brief and its answer follow as events of their own.
        output = "" if call.outcome == Outcome.OK else output
    else:
        for name, value in call.input.items():
            shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            yield Text.assemble(plain(f"{name}: ", "muted"), plain(shown))
    if output:
        yield plain(output, "error" if call.outcome == Outcome.FAILED else "muted")
