"""The part of a history that holds what is worth knowing, as short lines that a model can cite."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hindbrain_store.base.text import estimate_tokens, one_line, string
from hindbrain_store.changes.reasons import commit_message, plan_reasons, without_code
from hindbrain_store.database.store import Store
from hindbrain_store.english.own_words import Voice, passages
from hindbrain_store.events.record import PLAN_TOOL
from hindbrain_store.events.sessions import get_events
from hindbrain_store.kinds import Kind, Note, Outcome, Speaker
from hindbrain_store.lessons.signatures import error_line, first_sentence, signature
from hindbrain_store.models import Event

ID_LENGTH = 7
OWNER = "owner"

_EVENTS = """SELECT id, position FROM records WHERE session = ? AND position > ? AND position <= ? AND thread = ''
    AND NOT trashed AND NOT rewound AND (kind IN ('prompt', 'reply')
        OR form IN ('answer', 'refusal', 'plan', 'ExitPlanMode', 'Bash'))
    AND id NOT IN (SELECT id FROM context_choices WHERE excluded) ORDER BY position, key"""
_NAMES_A_CAUSE = re.compile(
    r"(?i)\b(?:root cause|the (?:real |actual )?(?:issue|problem|bug|cause|reason) (?:is|was)|turns out|caused by"
    r"|fail(?:s|ed|ing) because)\b"
)
_LOOKS_ONLY = re.compile(
    r"(?:ls|cat|cd|head|tail|echo|wc|grep|rg|find|sed|sleep|pwd|hindbrain|git (?:status|diff|log|show|add|branch))\b"
)
_OCCASIONS: dict[str, str] = {Note.ANSWER: ", answering", Note.REFUSAL: ", refusing a tool call"}
# Characters kept from the head and from the tail.
_TURN_SIZE = (600, 200)
_PASTE_SIZE = (120, 60)
_REPLY_SIZE = (420, 160)
_PLAN_SIZE = (1300, 0)
_COMMIT_SIZE = (520, 0)
_BARE_TURN_WORDS = 3
_SHORTEST_REPLY = 160
_CAUSES_A_TURN = 2
_MOST_COUNTED = 6


@dataclass(frozen=True)
class Line:
    event: Event
    label: str
    text: str

    @property
    def id(self) -> str:
        return self.event.id[:ID_LENGTH]

    @property
    def plan(self) -> str:
        """A plan's title; for any other line, nothing."""
        return self.text.partition(" … ")[0] if self.label.endswith(" plan") else ""

    def __str__(self) -> str:
        return f"{self.id} {self.label}: {self.text}"


@dataclass
class Turn:
    """From one thing that the owner said up to the next. A batch ends only between turns."""

    events: list[Event]
    end: int
    """The position of its last event."""

    def __post_init__(self) -> None:
        self.lines = list(_lines(self.events))
        self.tokens = sum(estimate_tokens(str(line)) for line in self.lines)

    @property
    def is_asked_for(self) -> bool:
        return _opens_turn(self.events[0])


def turns_of(store: Store, session: int, after: int, until: int = 1 << 62) -> list[Turn]:
    positions: dict[str, int] = dict(store.db.rows(_EVENTS, session, after, until))
    groups: list[list[Event]] = []
    for event in get_events(store, list(positions)):
        if not groups or _opens_turn(event):
            groups.append([])
        groups[-1].append(event)
    return [Turn(events, positions[events[-1].id]) for events in groups]


def counted_lines(turns: Sequence[Turn]) -> list[Line]:
    """What says little alone and something by recurring: errors, commands that work, and bare requests."""
    errors: dict[str, list[Event]] = defaultdict(list)
    commands: dict[str, list[Event]] = defaultdict(list)
    for event in (event for turn in turns for event in turn.events if event.form == "Bash"):
        command = _command(event)
        if event.outcome == Outcome.FAILED and error_line(event.text):
            errors[str(signature(error_line(event.text)))].append(event)
        elif event.outcome == Outcome.OK and not _LOOKS_ONLY.match(command) and not commit_message(command):
            commands[one_line(re.split(r" 2>| \| ", command)[0], 100)].append(event)
    lines = []
    for _, calls in _recurring(errors):
        error = first_sentence(error_line(calls[0].text))
        lines.append(
            Line(calls[0], f"error, {len(calls)} times", f"{error} (from: {one_line(_command(calls[0]), 100)})")
        )
    for command, calls in _recurring(commands):
        lines.append(Line(calls[0], f"command that worked, {len(calls)} times", command))
    return lines


def _recurring(groups: dict[str, list[Event]]) -> list[tuple[str, list[Event]]]:
    sessions = Counter({key: len({event.session for event in events}) for key, events in groups.items()})
    return [(key, groups[key]) for key, count in sessions.most_common(_MOST_COUNTED) if count > 1]


def _opens_turn(event: Event) -> bool:
    return event.kind == Kind.PROMPT or event.form == Note.PLAN


def _lines(events: Sequence[Event]) -> Iterator[Line]:
    replies = [event for event in events if event.kind == Kind.REPLY]
    commits = any(commit_message(_command(event)) for event in events)
    only_commits = commits and len(events[0].text.split()) <= _BARE_TURN_WORDS + 2 and events[0].kind == Kind.PROMPT
    causes = 0
    for event in events:
        if event.kind == Kind.PROMPT or event.form in (Note.ANSWER, Note.REFUSAL):
            label = OWNER if event.speaker == Speaker.OWNER else "script"
            label += _OCCASIONS.get(event.form, "")
            yield Line(event, label, _said(event))
        elif event.form in (Note.PLAN, PLAN_TOOL):
            title, reasons = plan_reasons(string(event.input.get("plan")) or event.text)
            is_accepted = event.form == Note.PLAN or event.outcome == Outcome.OK
            yield Line(
                event, "accepted plan" if is_accepted else "proposed plan", _cut(f"{title} … {reasons}", _PLAN_SIZE)
            )
        elif event.kind == Kind.TOOL:
            message = commit_message(_command(event))
            if message and event.outcome == Outcome.OK:
                yield Line(event, "commit", _cut(" ".join(message), _COMMIT_SIZE))
        elif only_commits:
            continue
        elif event is replies[-1]:
            text = _prose(event.text)
            if len(text) >= _SHORTEST_REPLY or "?" in text or not commits:
                yield Line(event, "agent", _cut(text, _REPLY_SIZE))
        elif causes < _CAUSES_A_TURN and (cause := _cause_in(event.text)):
            causes += 1
            yield Line(event, "agent", cause)


def _said(event: Event) -> str:
    if event.form == Note.ANSWER:
        return _cut(event.text, _PLAN_SIZE)
    parts = [
        f"[pasted: {_cut(passage.text, _PASTE_SIZE)}]" if passage.voice is Voice.PASTED else passage.text
        for passage in passages(event.text)
    ]
    return _cut(" ".join(parts), _TURN_SIZE)


def _command(event: Event) -> str:
    return string(event.input.get("command")).strip()


def _prose(reply: str) -> str:
    """Tables and code are long, and hold details that do not last."""
    return re.sub(r"(?m)(?:^[ \t]*\|.*\n?)+", "… ", without_code(reply)).replace("**", "")


def _cause_in(reply: str) -> str:
    text = " ".join(_prose(reply).split())
    found = _NAMES_A_CAUSE.search(text)
    if not found:
        return ""
    sentence_start = text.rfind(". ", 0, found.start()) + 1
    return one_line(text[sentence_start:], _REPLY_SIZE[0])


def _cut(text: str, size: tuple[int, int]) -> str:
    head, tail = size
    text = " ".join(text.split())
    if len(text) <= head + tail:
        return text
    ending = text[-tail:].partition(" ")[2] if tail else ""
    return f"{one_line(text, head)} {ending}".rstrip()
