"""Any record as text, and a session as Markdown."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any

from hindbrain_store.base.text import one_line, printable
from hindbrain_store.base.times import iso, to_datetime
from hindbrain_store.database.store import Store
from hindbrain_store.events.diffs import as_patch, diffs_of
from hindbrain_store.events.landmarks import Detail, entries_of
from hindbrain_store.events.record import headline
from hindbrain_store.events.sessions import get_events, get_session
from hindbrain_store.kinds import TRAITS, Kind, Outcome, Speaker
from hindbrain_store.ledger.journal import get_entry
from hindbrain_store.ledger.lookup import Ref
from hindbrain_store.models import Event, Item, Session
from hindbrain_store.states import CONFLICT_REASONS

_SPEAKERS: dict[str, str] = {
    Speaker.OWNER: "You",
    Speaker.AGENT: "Agent",
    Speaker.OTHER_AGENT: "Another agent",
    Speaker.SCRIPT: "Script",
    Speaker.CLIENT: "Client",
    Speaker.TOOL: "Tool",
}
# Only where Markdown would act on them, so that snake_case, issue #12 and C:\Users stay as they are.
_MARKUP = re.compile(r"[`*~$\[\]{]|\\(?![A-Za-z0-9])|(?<![^\W_])_|_(?![^\W_])|#(?!\w)|^[>+-]|(?<=\d)[.)](?= )")

_PREVIEW_LENGTH = 160


def call_as_text(tool: str, arguments: Mapping[str, object], output: str) -> str:
    lines = [tool]
    for name, value in arguments.items():
        shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        lines.append(f"{name}: {shown}")
    return "\n".join([*lines, "", output]).rstrip()


def speaker_name(event: Event) -> str:
    return _SPEAKERS.get(event.speaker, "Unknown speaker")


def session_as_markdown(store: Store, session: Session, card: str = "", detail: Detail = Detail.EVERYTHING) -> str:
    """Stored text stays text: it is escaped in a heading and fenced elsewhere, and has no terminal escapes."""
    events = get_events(store, [entry.id for entry in entries_of(store, session.id) if entry.shows_in(detail)])
    about = [session.project, session.branch, iso(session.started_at), session.session_id]
    if session.automated:
        about.append("automated")
    blocks = [f"# {inline(session.title)}", " · ".join(inline(part) for part in about if part)]
    if card:
        blocks.append(card)
    return "\n\n".join([*blocks, *(_event_as_markdown(event, session) for event in events)]) + "\n"


def _event_as_markdown(event: Event, session: Session) -> str:
    marks = []
    if event.kind == Kind.NOTE:
        marks.append(event.form.replace("-", " "))
    if event.subagent:
        marks.append("subagent")
    if event.rewound:
        marks.append("rewound")
    if event.outcome and event.outcome != Outcome.OK:
        marks.append(event.outcome)
    marks.append(event.id)
    diffs = diffs_of(event, session) if event.outcome == Outcome.OK else []
    if diffs:
        label = "Edit"
        body = _fenced(as_patch(diffs), "diff")
    elif event.kind == Kind.TOOL:
        label = "Tool call"
        body = _fenced(call_as_text(event.form, event.input, event.text))
    else:
        label = speaker_name(event)
        body = _fenced(event.text)
    return f"## {label} ({inline(', '.join(marks))})\n\n{body}"


def inline(text: str) -> str:
    """One line that renders as it was written."""
    line = " ".join(printable(text).split())
    line = _MARKUP.sub(r"\\\g<0>", line)
    return re.sub(r"&(?=\\?#|\w+;)", "&amp;", line).replace("<", "&lt;")


def _fenced(text: str, language: str = "") -> str:
    """The fence is longer than any in the text, once the escapes that could hide one are gone."""
    text = printable(text)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def whole_item(store: Store, ref: Ref) -> Item:
    text_of = _TEXT_OF.get(ref.kind, _record_text)
    return as_item(store, ref, text_of(store, ref))


def brief_item(store: Store, ref: Ref) -> Item:
    """With one line as its text."""
    if ref.kind == Kind.SESSION:
        text = store.db.value("SELECT ifnull(title, session_id) FROM sessions WHERE key = ?", ref.key)
    elif ref.kind == Kind.TOOL:
        tool, arguments, _ = _call(store, ref)
        text = headline(tool, arguments)
    else:
        text = whole_item(store, ref).text
    return as_item(store, ref, one_line(text, _PREVIEW_LENGTH))


def as_item(store: Store, ref: Ref, text: str) -> Item:
    traits = TRAITS[ref.kind]
    at = store.db.value(f"SELECT {traits.time_column} FROM {traits.table} WHERE key = ?", ref.key)
    return Item(
        id=ref.id,
        kind=ref.kind,
        text=text,
        project=store.db.value("SELECT path FROM projects WHERE key = ?", ref.project),
        at=to_datetime(at),
        trashed=bool(ref.trashed),
    )


def _call(store: Store, ref: Ref) -> tuple[str, dict[str, Any], str]:
    """The tool's name, its arguments and its output."""
    select = "SELECT form, input, text FROM records JOIN texts ON record = key WHERE key = ?"
    tool, arguments, output = store.db.rows(select, ref.key)[0]
    return tool, json.loads(arguments), output


def _record_text(store: Store, ref: Ref) -> str:
    text: str = store.db.column("SELECT text FROM texts WHERE record = ?", ref.key)[0]
    return text


def _call_text(store: Store, ref: Ref) -> str:
    return call_as_text(*_call(store, ref))


def _session_text(store: Store, ref: Ref) -> str:
    return session_as_markdown(store, get_session(store, ref.id))


def _proposal_text(store: Store, ref: Ref) -> str:
    select = "SELECT action, targets, finding, reason FROM proposals WHERE key = ?"
    action, targets, finding, reason = store.db.rows(select, ref.key)[0]
    return f"{action} {' '.join(json.loads(targets))} ({finding}): {reason}"


def _conflict_text(store: Store, ref: Ref) -> str:
    cause = store.db.value("SELECT cause FROM conflicts WHERE key = ?", ref.key)
    sides = store.db.column(
        "SELECT r.id || ': ' || text FROM conflicts c JOIN records r ON r.id IN (earlier, later)"
        " JOIN texts ON record = r.key WHERE c.key = ? AND NOT trashed ORDER BY r.id = later",
        ref.key,
    )
    return "\n".join([CONFLICT_REASONS[cause], *sides])


def _journal_text(store: Store, ref: Ref) -> str:
    entry = get_entry(store, ref.id)
    return f"{entry.actor}: {entry.action} {' '.join(entry.targets)}\n{entry.reason}".rstrip()


# The kinds that are more than their row of `texts`.
_TEXT_OF: dict[str, Callable[[Store, Ref], str]] = {
    Kind.TOOL: _call_text,
    Kind.SESSION: _session_text,
    Kind.PROPOSAL: _proposal_text,
    Kind.CONFLICT: _conflict_text,
    Kind.JOURNAL: _journal_text,
}
