"""Sessions and their events, and the order in which a session reads."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from hindbrain_store.base.times import to_datetime
from hindbrain_store.database.connection import Database
from hindbrain_store.database.store import Store, as_list
from hindbrain_store.events.record import AGENT_TOOLS
from hindbrain_store.events.session_row import TOKEN_COUNTS
from hindbrain_store.kinds import Kind, Note
from hindbrain_store.ledger.tombstones import WITH_SOURCE
from hindbrain_store.models import Event, Session, SessionCommit

_COUNT = "(SELECT count(*) FROM records WHERE session = s.key AND kind = '{}' AND trashed = 0)"
_SESSIONS = f"""SELECT s.key, s.id AS id, session_id, agent, p.path AS project, folder,
    ifnull(title, session_id) AS title, branch, model, forked_from, {_COUNT.format(Kind.PROMPT)} AS prompts,
    {_COUNT.format(Kind.TOOL)} AS tool_calls, started_at, updated_at, automated
    FROM json_each(?) wanted JOIN sessions s ON s.id = wanted.value JOIN projects p ON p.key = s.project"""
_VISIBLE = "s.title IS NOT NULL AND NOT s.trashed"
_EVENTS = """SELECT r.id, kind, form, text, input, outcome, relevance, at, s.id AS session,
    nullif(thread, '') AS subagent, speaker, rewound
    FROM json_each(?) wanted JOIN records r ON r.id = wanted.value
    JOIN texts ON record = r.key JOIN sessions s ON s.key = r.session"""
_COMMITS = """SELECT record, hash, subject, from_git FROM session_commits c CROSS JOIN records r ON r.key = record
    WHERE c.session = ? AND NOT trashed AND NOT rewound AND NOT withheld AND from_git != 2
    ORDER BY c.at, c.rowid"""

_OUTLINE = f"""SELECT id, kind, form, thread FROM records WHERE session = ?1 AND kind != 'summary'
    AND trashed IN (0, ?2) AND form NOT IN ('{Note.TITLE}', '{Note.CUSTOM_TITLE}') ORDER BY position, key"""
_LAUNCHES = f"""SELECT id, thread, form, source_id, digest, meta ->> 'agent' AS agent, meta ->> 'call' AS call
    FROM records JOIN texts ON record = key WHERE session = ?1 AND trashed IN (0, ?2) AND kind IN ('tool', 'note')
    AND (form = '{Note.BRIEF}' OR form IN (SELECT value FROM json_each(?3))) ORDER BY position"""


def session_ids(store: Store, project: str | None, limit: int = -1) -> list[str]:
    """Most recently active first."""
    return store.db.column(
        f"SELECT id FROM sessions s WHERE {store.scope(project, 'project')} AND {_VISIBLE}"
        " ORDER BY updated_at DESC, key DESC LIMIT ?",
        limit,
    )


class Listed(NamedTuple):
    """What sorting, grouping and filtering need to know of every session."""

    id: str
    updated_at: int
    title: str
    branch: str
    project: str
    agent: str
    automated: int
    starred: int


def listed_sessions(store: Store, project: str | None) -> list[Listed]:
    """Most recently active first."""
    rows = store.db.rows(
        "SELECT id, updated_at, title, ifnull(nullif(branch, 'HEAD'), ''), path, agent, automated, starred"
        f" FROM sessions s CROSS JOIN projects p ON p.key = s.project WHERE {store.scope(project, 'project')}"
        f" AND {_VISIBLE} ORDER BY updated_at DESC, s.key DESC"
    )
    return list(map(Listed._make, rows))


def count_sessions(store: Store, project: str | None) -> int:
    return int(
        store.db.value(f"SELECT count(*) FROM sessions s WHERE {store.scope(project, 'project')} AND {_VISIBLE}")
    )


def get_sessions(store: Store, ids: Sequence[str]) -> list[Session]:
    sessions = []
    for row in list(store.db.named_rows(_SESSIONS, as_list(ids))):
        row["commits"] = [commit for _, commit in commits_of(store.db, row.pop("key"))]
        row["started_at"] = to_datetime(row["started_at"])
        row["updated_at"] = to_datetime(row["updated_at"])
        row["automated"] = bool(row["automated"])
        sessions.append(Session(**row))
    return sessions


def commits_of(db: Database, session: int) -> list[tuple[int, SessionCommit]]:
    """Each with the key of its event. One that was amended or rebased is given once, with the hash that git has now."""
    events: dict[str, int] = {}
    hashes: dict[str, str] = {}
    in_git: set[str] = set()
    for record, commit_hash, subject, from_git in db.rows(_COMMITS, session):
        if not from_git or subject not in events:
            events[subject] = record
        if from_git or subject not in in_git:
            hashes[subject] = commit_hash
        if from_git:
            in_git.add(subject)
    return [(record, SessionCommit(hash=hashes[subject], subject=subject)) for subject, record in events.items()]


def get_session(store: Store, session_id: str) -> Session:
    return get_sessions(store, [session_id])[0]


def exchange_around(store: Store, event_id: str) -> list[Event]:
    """The owner's turn that the event is or belongs to, with the agent's words before and after it."""
    place = store.db.row("SELECT session, position FROM records WHERE id = ? AND NOT trashed", event_id)
    if not place:
        return []
    session, position = place
    talk = "SELECT id FROM records WHERE session = ? AND thread = '' AND NOT trashed AND NOT rewound"
    owners = f"(kind = 'prompt' OR form IN ('{Note.ANSWER}', '{Note.REFUSAL}'))"
    turn = store.db.value(f"{talk} AND {owners} AND position <= ? ORDER BY position DESC LIMIT 1", session, position)
    if not turn:
        return get_events(store, [event_id])
    if turn != event_id:
        return get_events(store, [turn, event_id])
    either = f"{talk} AND (kind = 'reply' OR {owners})"
    before = store.db.value(f"{either} AND position < ? ORDER BY position DESC LIMIT 1", session, position)
    after = store.db.value(f"{either} AND position > ? ORDER BY position LIMIT 1", session, position)
    events = get_events(store, [each for each in (before, event_id, after) if each])
    return [event for event in events if event.id == event_id or event.kind == Kind.REPLY]


def get_events(store: Store, ids: Sequence[str]) -> list[Event]:
    events = []
    for row in store.db.named_rows(_EVENTS, as_list(ids)):
        row["input"] = json.loads(row["input"] or "{}")
        row["at"] = to_datetime(row["at"])
        row["rewound"] = bool(row["rewound"])
        events.append(Event(**row))
    return events


def token_use(store: Store, project: str | None = None, session: str | None = None) -> dict[str, int]:
    sums = ", ".join(f"ifnull(sum({name}), 0)" for name in TOKEN_COUNTS)
    select = f"SELECT {sums} FROM sessions s JOIN usage ON session = s.key"
    if session:
        row = store.db.rows(f"{select} WHERE s.id = ?", session)[0]
    else:
        row = store.db.rows(f"{select} WHERE {store.scope(project, 's.project')} AND NOT s.trashed")[0]
    return dict(zip(TOKEN_COUNTS, row, strict=True))


class OutlineRow(NamedTuple):
    id: str
    kind: str
    form: str
    depth: int
    """0 for the session's own events, 1 for its subagents', and so on."""


def outline(store: Store, session_id: str) -> list[OutlineRow]:
    """A trashed session is given as it would be restored."""
    session, in_trash = store.db.rows("SELECT key, trashed FROM sessions WHERE id = ?", session_id)[0]
    trashed = WITH_SOURCE if in_trash else 0
    rows = store.db.rows(_OUTLINE, session, trashed)
    threads: dict[str, list[tuple[str, str, str]]] = defaultdict(list)
    for event_id, kind, form, thread in rows:
        threads[thread].append((event_id, kind, form))
    launched = _launched_threads(store, session, trashed) if threads.keys() - {""} else {}
    present = {event_id for event_id, *_ in rows}
    nested = {thread for call, thread in launched.items() if call in present}
    ordered: list[OutlineRow] = []

    def add_thread(thread: str, depth: int) -> None:
        for event_id, kind, form in threads.pop(thread, []):
            add(event_id, kind, form, depth)

    def add(event_id: str, kind: str, form: str, depth: int) -> None:
        ordered.append(OutlineRow(event_id, kind, form, depth))
        if event_id in launched:
            add_thread(launched[event_id], depth + 1)

    threads.pop("", None)
    for event_id, kind, form, thread in rows:
        if not thread:
            add(event_id, kind, form, 0)
        elif thread not in nested and thread in threads:
            # Its call is unknown, so its first event stands at the top in the call's place.
            add(*threads[thread].pop(0), 0)
            add_thread(thread, 1)
    for thread in list(threads):
        add_thread(thread, 1)
    return ordered


def _launched_threads(store: Store, session: int, trashed: int) -> dict[str, str]:
    """By call. Clients link the two by the agent's id, by the call's id, or only by the words of the brief."""
    rows = list(store.db.named_rows(_LAUNCHES, session, trashed, as_list(AGENT_TOOLS)))
    calls = [row for row in rows if row["form"] != Note.BRIEF]
    briefs = [row for row in rows if row["form"] == Note.BRIEF]
    launched = {call["id"]: call["agent"] for call in calls if call["agent"]}
    for brief in briefs:
        if brief["thread"] in launched.values():
            continue
        free = [call for call in calls if call["id"] not in launched]
        by_id = [call for call in free if call["source_id"] == brief["call"]]
        matches = by_id or [call for call in free if call["digest"] == brief["digest"]]
        if matches:
            launched[matches[0]["id"]] = brief["thread"]
    return launched
