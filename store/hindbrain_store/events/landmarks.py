"""What a reader finds their way through a session by: its turns, their marks, and how much of it to show."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from hindbrain_store.base.text import Word, string
from hindbrain_store.database.store import Store
from hindbrain_store.events.diffs import Diff, diffs_of
from hindbrain_store.events.record import EDIT_TOOLS, PLAN_TOOL, READ_TOOLS, SEARCH_TOOLS
from hindbrain_store.events.sessions import get_events, outline
from hindbrain_store.kinds import Kind, Note, Outcome
from hindbrain_store.models import Event, Session

_LOOKING_TOOLS = READ_TOOLS | SEARCH_TOOLS
_TALK_NOTES = (Note.ANSWER, Note.ERROR, Note.INTERRUPT, Note.LINK, Note.REFUSAL, Note.SHELL, Note.WITHHELD)
_STATES = f"""SELECT r.id, outcome, rewound,
    r.key IN (SELECT record FROM decisions WHERE session = s.key AND source != 'commit'),
    r.key IN (SELECT record FROM session_commits WHERE session = s.key AND NOT from_git),
    form = '{PLAN_TOOL}' AND EXISTS (SELECT 1 FROM texts WHERE record = r.key AND input ->> 'plan' != '')
    FROM sessions s JOIN records r ON r.session = s.key WHERE s.id = ?"""


class Detail(Word):
    TALK = "talk"
    EDITS = "edits"
    EVERYTHING = "everything"


class Mark(Word):
    EDIT = "edit"
    FAILURE = "failure"
    COMMIT = "commit"
    DECISION = "decision"


class Entry(NamedTuple):
    """An event without its text."""

    id: str
    kind: str
    form: str
    depth: int
    """0 for the session's own events, 1 for its subagents', and so on."""
    marks: tuple[Mark, ...]
    is_plan: bool
    is_read: bool
    """It only looked at something, and that went well."""
    rewound: bool

    @property
    def opens_turn(self) -> bool:
        return not self.depth and (self.kind == Kind.PROMPT or self.form == Note.PLAN)

    def shows_in(self, detail: Detail) -> bool:
        if detail == Detail.EVERYTHING:
            return True
        if detail == Detail.EDITS and (Mark.EDIT in self.marks or Mark.COMMIT in self.marks):
            return True
        is_talk = self.kind in (Kind.PROMPT, Kind.REPLY) or (self.kind == Kind.NOTE and self.form in _TALK_NOTES)
        return not self.depth and (is_talk or self.is_plan)


def entries_of(store: Store, session_id: str) -> list[Entry]:
    """In reading order."""
    rows = outline(store, session_id)
    states = {state[0]: state for state in store.db.rows(_STATES, session_id)}
    entries = []
    for event_id, kind, form, depth in rows:
        if event_id not in states:  # Another process has just erased it.
            continue
        _, outcome, rewound, decided, committed, has_plan = states[event_id]
        went_well = outcome == Outcome.OK
        marks = []
        if went_well and form in EDIT_TOOLS:
            marks.append(Mark.EDIT)
        if outcome == Outcome.FAILED or (kind == Kind.NOTE and form == Note.ERROR):
            marks.append(Mark.FAILURE)
        if committed:
            marks.append(Mark.COMMIT)
        if decided:
            marks.append(Mark.DECISION)
        is_plan = bool(has_plan) or (kind == Kind.NOTE and form == Note.PLAN)
        is_read = went_well and form in _LOOKING_TOOLS
        entries.append(Entry(event_id, kind, form, depth, tuple(marks), is_plan, is_read, bool(rewound)))
    return entries


def turns_of(entries: Sequence[Entry]) -> dict[str, Counter[Mark]]:
    """By the id of the event that opens it, what happened in each turn."""
    turns: dict[str, Counter[Mark]] = {}
    marks = Counter[Mark]()
    for entry in entries:
        if entry.opens_turn:
            marks = turns.setdefault(entry.id, Counter())
        if entry.marks:
            marks.update(entry.marks)
    return turns


def plan_of(event: Event) -> str:
    """Empty if it is none."""
    if event.kind == Kind.NOTE and event.form == Note.PLAN:
        return event.text
    return string(event.input.get("plan")) if event.form == PLAN_TOOL else ""


def changes_of(store: Store, session: Session) -> dict[str, list[Diff]]:
    """By file, the edits that were made and not rewound, in order. Its subagents' are among them."""
    made = [entry.id for entry in entries_of(store, session.id) if Mark.EDIT in entry.marks and not entry.rewound]
    files: dict[str, list[Diff]] = {}
    for call in get_events(store, made):
        for diff in diffs_of(call, session):
            files.setdefault(diff.path, []).append(diff)
    return dict(sorted(files.items()))
