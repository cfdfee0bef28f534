"""The summaries of one session: one for each piece of work, kept in step with its events."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from hindbrain_store.base.errors import HindbrainError, StoreError
from hindbrain_store.base.ids import SUMMARY, make_id
from hindbrain_store.base.paths import log_fault
from hindbrain_store.base.text import counted
from hindbrain_store.database.pending import Work, mark_done, session_changed
from hindbrain_store.database.store import Progress, Store, to_json
from hindbrain_store.events.session_row import refresh_title, work_title
from hindbrain_store.events.sessions import outline
from hindbrain_store.kinds import Kind, Note
from hindbrain_store.ledger.tombstones import is_purged
from hindbrain_store.summaries.card import name_session
from hindbrain_store.summaries.condensing import condense_all
from hindbrain_store.summaries.extract import SUMMARISER_VERSION, summarise
from hindbrain_store.summaries.outcomes import SUBSTANTIAL_PROMPT, SessionWork
from hindbrain_store.summaries.steps import among
from hindbrain_store.summaries.tree import add_node, refresh_tree

CHUNK_TOKENS = 20_000
FRESH_MESSAGES = 32
LIVE_MS = 30 * 60_000
"""A session is live until it has been quiet for this long."""
_SIZES = """SELECT id, at,
    iif(rewound, 0, (max(octet_length(text), ifnull(meta ->> 'evicted', 0)) + ifnull(octet_length(input), 0)) / 4)
    FROM records JOIN texts ON record = key WHERE session = ? AND kind != 'summary' AND trashed = 0"""
_LEAVES = """SELECT part, sources, withdrawn, key, trashed = 0 AND parent IS NULL AND revision IS NULL,
    source_tokens, version, extract
    FROM records JOIN summaries ON record = key WHERE session = ?1 AND kind = 'summary'
    UNION ALL SELECT part, sources, '[]', NULL, 0, 0, 0, '' FROM purged_leaves WHERE session = ?1"""

MAX_ATTEMPTS = 3
_MADE_BY = "summariser version"
_BACKLOG = -1
# Changed sessions first, then those of an older summariser: a time limit cuts that backlog into batches.
_DUE = f"""SELECT key FROM pending CROSS JOIN sessions ON key = item WHERE work = 'summaries' AND NOT trashed
    AND (at <= ?2 OR at > ?2 + 2 * {LIVE_MS})
    AND key NOT IN (SELECT session FROM summary_failures WHERE version = ?1 AND attempts >= {MAX_ATTEMPTS})
    ORDER BY at = {_BACKLOG}, updated_at DESC"""


class _Event(NamedTuple):
    id: str
    kind: str
    asks: bool
    """It is a request in the main thread."""
    at: int
    tokens: int


@dataclass
class _Leaf:
    part: int
    sources: list[str] = field(default_factory=list)
    """As stored, like the fields down to `extract`."""
    withdrawn: list[str] = field(default_factory=list)
    key: int | None = None
    growing: bool = True
    """Nothing has been built on it, so it may take more events."""
    source_tokens: int = 0
    version: int = 0
    extract: str = ""
    events: list[_Event] = field(default_factory=list)
    tokens: int = 0

    def take(self, events: Sequence[_Event]) -> None:
        self.events += events
        self.tokens += sum(event.tokens for event in events)


def summarise_session(store: Store, session: int) -> None:
    """Call inside a transaction. An event stays in the leaf it was first given to, so ids and edits last."""
    db = store.db
    row = db.row("SELECT id, project, updated_at FROM sessions WHERE key = ? AND NOT trashed", session)
    if not row:
        return
    session_id, project, updated_at = row
    work = SessionWork(store, session)
    name_session(store, session, work)
    events = _events_of(store, session, session_id)
    leaves = [
        _Leaf(part, json.loads(sources), json.loads(withdrawn), *rest)
        for part, sources, withdrawn, *rest in db.rows(_LEAVES, session)
    ]
    live = abs(store.now() - updated_at) < LIVE_MS
    _share_out(events, leaves, _fresh_tail(events) if live else set())
    for leaf in leaves:
        ids = [event.id for event in leaf.events]
        if leaf.sources and not leaf.key:  # It was purged.
            continue
        summary_id = make_id(SUMMARY, session_id, leaf.part) if leaf.part else make_id(SUMMARY, session_id)
        if is_purged(store, summary_id):
            db.run("INSERT OR REPLACE INTO purged_leaves VALUES (?, ?, ?)", session, leaf.part, to_json(ids))
            continue
        text = _extract(store, session, work, leaf)
        stored = (leaf.sources, leaf.source_tokens, leaf.version, leaf.extract)
        if (ids, leaf.tokens, SUMMARISER_VERSION, text) == stored or not (leaf.key or text):
            continue
        key = leaf.key or add_node(store, summary_id, project, 0, session)
        times = [event.at for event in leaf.events] or [updated_at]
        db.update("records", key, at=max(times))
        db.update("summaries", key, withdrawn=to_json(sorted({*leaf.sources, *leaf.withdrawn} - set(ids))))
        db.update(
            "summaries",
            key,
            part=leaf.part,
            sources=to_json(ids),
            extract=text,
            version=SUMMARISER_VERSION,
            stale=1,
            source_tokens=leaf.tokens,
            events=len(ids),
            started_at=min(times),
        )
    mark_done(db, Work.SUMMARIES, session)
    if live:  # Its tail is looked at when the session has gone quiet.
        db.insert("pending", work=Work.SUMMARIES, item=session, at=updated_at + LIVE_MS)


def _events_of(store: Store, session: int, session_id: str) -> list[_Event]:
    sizes = {event_id: (at, tokens) for event_id, at, tokens in store.db.rows(_SIZES, session)}
    events = []
    for event_id, kind, form, depth in outline(store, session_id):
        at, tokens = sizes[event_id]
        is_request = kind == Kind.PROMPT or (kind == Kind.NOTE and form == Note.PLAN)
        events.append(_Event(event_id, kind, is_request and not depth, at, tokens))
    return events


def _fresh_tail(events: Sequence[_Event]) -> set[str]:
    messages = [place for place, event in enumerate(events) if event.kind in (Kind.PROMPT, Kind.REPLY, Kind.TOOL)]
    start = messages[-FRESH_MESSAGES] if len(messages) > FRESH_MESSAGES else 0
    return {event.id for event in events[start:]}


def _extract(store: Store, session: int, work: SessionWork, leaf: _Leaf) -> str:
    """Empty if it holds nothing to tell."""
    steps = among(work.steps, [event.id for event in leaf.events])
    text = summarise(
        work.outcomes(steps), steps, work_title(store.db, session) or "", is_last=steps[-1:] == work.steps[-1:]
    )
    messages = [event for event in leaf.events if event.kind != Kind.NOTE and event.tokens]
    if text or not messages:
        return text
    title = store.db.value("SELECT title FROM sessions WHERE key = ?", session)
    return f"Work: {title} ({counted(len(messages), 'step')})"


def _share_out(events: Sequence[_Event], leaves: list[_Leaf], left_alone: set[str]) -> None:
    owners = {event_id: leaf.part for leaf in leaves for event_id in (*leaf.sources, *leaf.withdrawn)}
    by_part = {leaf.part: leaf for leaf in leaves}
    wanted = [event for event in events if event.id in owners or event.id not in left_alone]
    runs = [(by_part.get(part), list(run)) for part, run in groupby(wanted, lambda event: owners.get(event.id, -1))]
    for place, (owner, run) in enumerate(runs):
        before = runs[place - 1][0] if place else None
        after = runs[place + 1][0] if place + 1 < len(runs) else None
        small = sum(event.tokens for event in run) < CHUNK_TOKENS // 2
        if owner:
            owner.take(run)
        elif after and (small or before is after):  # Restored, or read late from a transcript.
            (before or after).take(run)
        elif before and before.key and all(event.kind == Kind.NOTE and not event.asks for event in run):
            before.take(run)
        else:
            _append(run, before if before and before.growing else None, leaves)


def _append(events: Sequence[_Event], leaf: _Leaf | None, leaves: list[_Leaf]) -> None:
    """Cuts only before a new request, so that a leaf has both what was asked and how it ended."""
    for event in events:
        if not leaf or (event.asks and event.tokens * 4 >= SUBSTANTIAL_PROMPT and leaf.tokens >= CHUNK_TOKENS):
            leaf = _Leaf(max((other.part for other in leaves), default=-1) + 1)
            leaves.append(leaf)
        leaf.take([event])


def summarise_changed(store: Store, progress: Progress) -> None:
    if store.property(_MADE_BY) != SUMMARISER_VERSION:
        with store.db.transaction():
            store.db.run(
                "INSERT OR IGNORE INTO pending (work, item, at) SELECT ?, key, ? FROM sessions",
                Work.SUMMARIES,
                _BACKLOG,
            )
            store.set_property(_MADE_BY, SUMMARISER_VERSION)
    sessions = store.db.column(_DUE, SUMMARISER_VERSION, store.now())
    for done, session in enumerate(sessions):
        progress("Summarising", done, len(sessions))
        with store.db.transaction():
            try_session(store, session)
            refresh_tree(store)
    if store.db.value("SELECT 1 FROM summaries WHERE stale LIMIT 1"):
        with store.db.transaction():
            refresh_tree(store)
    condense_all(store, progress)


def try_session(store: Store, session: int) -> bool:
    """Call inside a transaction. A failure is counted, and leaves the session's summaries as they were."""
    try:
        with store.db.savepoint():
            summarise_session(store, session)
    except StoreError:
        raise
    except Exception as error:  # One session must not hold up the rest.
        if not store.db.connection.in_transaction:
            raise
        log_fault(store.home, "summarising", error)
        store.db.run(
            "INSERT INTO summary_failures VALUES (?1, ?2, 1, ?3) ON CONFLICT (session) DO UPDATE"
            " SET attempts = iif(version = ?2, attempts + 1, 1), version = ?2, error = ?3",
            session,
            SUMMARISER_VERSION,
            str(error) if isinstance(error, HindbrainError) else type(error).__name__,
        )
        return False
    store.db.run("DELETE FROM summary_failures WHERE session = ?", session)
    return True


def resummarise(store: Store, session: int) -> None:
    """After events were forgotten or restored. If that fails, no summary is better than the old words."""
    if not try_session(store, session):
        store.db.run(
            "UPDATE summaries SET extract = '', version = 0, stale = 1"
            " WHERE record IN (SELECT key FROM records WHERE session = ? AND kind = 'summary')",
            session,
        )
        store.db.update("sessions", session, work_title=None)
        refresh_title(store.db, session)
        session_changed(store.db, session)
    refresh_tree(store)
