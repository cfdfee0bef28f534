"""Storing filtered records once, whether a hook or a transcript brings them first."""

from __future__ import annotations

import json
from collections.abc import Iterable

from hindbrain_store.capture.record import COPIED, NOTE, PROMPT, PROVISIONAL, REPLY, TOOL, USAGE, Note, Origin, Record
from hindbrain_store.capture.relevance import is_about_bug_or_design, relevance
from hindbrain_store.capture.tools import AGENT_TOOLS, subject_of
from hindbrain_store.ids import EVENT, SESSION, fingerprint, make_id
from hindbrain_store.sessions.titles import refresh_title
from hindbrain_store.store import Store, to_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

WITH_SOURCE = 2
"""`records.trashed` of a record that is in the trash because its session is."""
TOKEN_COUNTS = ("input", "output", "cache_read", "cache_write")
# Without a prompt id, only time says whether two sightings are one event.
_SAME_HOOK_MS, _SAME_EVENT_MS = 1_000, 30_000


def write_records(store: Store, origin: Origin, records: list[Record]) -> tuple[int, int]:
    """Returns how many sessions and events are new."""
    if not any(record.kind != USAGE for record in records) and not _session_row(store, origin):
        return 0, 0
    with store.db.transaction():
        writer = _SessionWriter(store, origin, records[0].at if records else store.now())
        for record in _with_results_joined(records):
            writer.add(record)
        return writer.finish(), writer.added


def content_digest(record: Record) -> int:
    """Equal for a hook's and a transcript's account of one event, and for a subagent's brief and its call."""
    if record.kind == TOOL:
        arguments = record.input or {}
        if record.form not in AGENT_TOOLS:
            return fingerprint(record.form, subject_of(arguments), arguments.get("offset"))
        return fingerprint(False, *str(arguments.get("prompt", "")).split())
    if record.form == Note.COMPACTION:
        return fingerprint(Note.COMPACTION)  # The two roads word it differently.
    return fingerprint(record.kind == REPLY, *record.text.split())


def _session_row(store: Store, origin: Origin) -> tuple[Any, ...] | None:
    return store.db.row(
        "SELECT key, project, focused, trashed, title FROM sessions WHERE id = ?", make_id(SESSION, origin.session_id)
    )


def _with_results_joined(records: list[Record]) -> Iterable[Record]:
    """Saves rewriting each call when its result is in the same batch."""
    calls: dict[str, Record] = {}
    joined = []
    for record in records:
        if record.kind == TOOL and record.input is None and (call := calls.pop(record.key, None)):
            call.text, call.outcome, call.meta = record.text, record.outcome, call.meta | record.meta
            continue
        if record.kind == TOOL and record.input is not None:
            calls[record.key] = record
        joined.append(record)
    return joined


class _SessionWriter:
    def __init__(self, store: Store, origin: Origin, at: int) -> None:
        self.db = store.db
        self.added = 0
        self._changed: list[Record] = []
        self._others: set[int] = set()
        self._columns: dict[str, object] = {}
        if not (row := _session_row(store, origin)):
            project = store.project_key(origin.project)
            key = self.db.insert(
                "sessions",
                id=make_id(SESSION, origin.session_id),
                session_id=origin.session_id,
                agent=origin.agent,
                project=project,
                folder=origin.folder,
                started_at=at,
                updated_at=at,
            )
            row = key, project, False, False, None
        self.session, self._project, self._focused, self._trashed, self._title = row

    def add(self, record: Record) -> None:
        if record.kind == USAGE:
            self._add_usage(record)
            return
        if record.kind == PROMPT:
            self._focused = is_about_bug_or_design(record.text)
        digest = content_digest(record)
        if record.standing == PROVISIONAL and record.kind != TOOL:
            where = (self.db.value("SELECT id FROM sessions WHERE key = ?", self.session), record.thread)
            event_id = make_id(EVENT, *where, record.turn or record.at, record.form, digest, record.key)
        else:
            event_id = make_id(EVENT, record.key)
        known = self.db.row("SELECT key, session, standing FROM records WHERE id = ?1 OR alias = ?1", event_id)
        if known:
            self._revisit(record, *known)
        elif record.kind == TOOL or not self._pair(record, event_id, digest):
            self._insert(record, event_id, digest)

    def finish(self) -> int:
        """Bring the session's row up to date; 1 if it has just become visible."""
        for other in self._others:
            self.db.update("sessions", other, summarised_by=0)
            refresh_title(self.db, other)
        if not self._changed:
            return 0
        times = [record.at for record in self._changed]
        branches = [record.branch for record in self._changed if record.branch and not record.thread]
        if branches:
            self._columns["branch"] = branches[-1]
        self.db.update("sessions", self.session, focused=self._focused, summarised_by=0, **self._columns)
        self.db.run(
            "UPDATE sessions SET started_at = min(started_at, ?), updated_at = max(updated_at, ?) WHERE key = ?",
            min(times),
            max(times),
            self.session,
        )
        if self._title and all(record.kind == TOOL for record in self._changed):
            return 0
        return int(bool(refresh_title(self.db, self.session)) and not self._title)

    def _insert(self, record: Record, event_id: str, digest: int) -> None:
        key = self.db.insert(
            "records",
            id=event_id,
            project=self._project,
            session=self.session,
            digest=digest,
            outcome=record.outcome,
            relevance=self._relevance(record, digest) if record.kind == TOOL else None,
            trashed=WITH_SOURCE if self._trashed else 0,
            **_placement(record),
        )
        arguments = to_json(record.input or {}) if record.kind == TOOL else None
        self.db.insert("texts", record=key, meta=_json_or_null(record.meta), input=arguments, text=record.text)
        self.added += 1
        self._changed.append(record)

    def _pair(self, record: Record, event_id: str, digest: int) -> bool:
        """Match a record with the other road's account of it, by session, content and occurrence."""
        turn = fingerprint(record.turn) if record.turn else None
        twins = self.db.rows(
            "SELECT key, standing, turn, at, alias FROM records WHERE session = ? AND digest = ? AND thread = ?"
            " AND kind != 'tool' ORDER BY turn IS ? DESC, position",
            *(self.session, digest, record.thread, turn),
        )
        for key, standing, twin_turn, at, alias in twins:
            if record.standing != PROVISIONAL:
                if standing == PROVISIONAL:
                    self.db.update("records", key, alias=event_id, **_placement(record))
                    self.db.update("texts", key, text=record.text, meta=_json_or_null(record.meta))
                    self._changed.append(record)
                    return True
            elif standing == PROVISIONAL or alias:
                if not turn and abs(at - record.at) < _SAME_HOOK_MS:
                    return True  # The hook is installed twice.
            elif (
                turn == twin_turn
                if turn and twin_turn and record.kind != NOTE
                else abs(at - record.at) < _SAME_EVENT_MS
            ):
                self.db.update("records", key, alias=event_id)
                return True
        return False

    def _revisit(self, record: Record, key: int, session: int, standing: str) -> None:
        """The id is taken: by the same event, by its first part, or by a copy in a fork."""
        if session != self.session:
            if standing != COPIED or record.standing:
                self._note_fork(self.session, session)
                return
            self.db.update("records", key, session=self.session, project=self._project, standing="")
            self._note_fork(session, self.session)
            self._others.add(session)
            self._changed.append(record)
        if record.kind == TOOL:
            self._complete_call(record, key, standing)
        elif record.kind == REPLY and "parts" in record.meta:
            self._extend_reply(record, key)
        elif record.form in (Note.TITLE, Note.CUSTOM_TITLE):  # An earlier title is in use again.
            self.db.update("records", key, position=record.position)
            self._changed.append(record)

    def _note_fork(self, fork: int, original: int) -> None:
        self.db.run(
            "UPDATE sessions SET forked_from = (SELECT id FROM sessions WHERE key = ?2) WHERE key = ?1"
            " AND id IS NOT (SELECT forked_from FROM sessions WHERE key = ?2)",
            fork,
            original,
        )

    def _complete_call(self, record: Record, key: int, standing: str) -> None:
        """Fill in what the stored call lacks. A transcript's account replaces a hook's."""
        tool, outcome, arguments, meta = self.db.rows(
            "SELECT form, outcome, input, meta FROM records JOIN texts ON record = key WHERE key = ?", key
        )[0]
        from_transcript = record.standing != PROVISIONAL
        if record.input is not None and (not tool or (from_transcript and standing == PROVISIONAL)):
            self.db.update("records", key, digest=content_digest(record), **_placement(record))
            self.db.update("texts", key, input=to_json(record.input))
            self._changed.append(record)
        if not record.outcome or (outcome and not from_transcript):
            return
        merged = json.loads(meta or "{}") | record.meta
        if outcome and record.meta.get("preview"):  # The hook saw more of the output than the transcript keeps.
            return
        self.db.update("texts", key, text=record.text, meta=_json_or_null(merged))
        if outcome != record.outcome:
            whole = Record(TOOL, record.text, form=tool, input=json.loads(arguments), outcome=record.outcome)
            score = self._relevance(whole, content_digest(whole), before=key)
            self.db.update("records", key, outcome=record.outcome, relevance=score)
            self._changed.append(record)

    def _extend_reply(self, record: Record, key: int) -> None:
        text, meta, event_id, alias, source_id, trashed = self.db.rows(
            "SELECT text, meta, id, alias, source_id, trashed FROM records JOIN texts ON record = key WHERE key = ?",
            key,
        )[0]
        if record.meta["parts"] <= json.loads(meta or "{}").get("parts", 1):
            return
        record.text, record.source_id = f"{text}\n\n{record.text}", source_id
        digest = content_digest(record)
        # Only now can the reply match the whole text that a Stop hook stored.
        if not alias and not trashed and self._pair(record, event_id, digest):
            self.db.run("DELETE FROM records WHERE key = ?", key)
            self.added = max(0, self.added - 1)
            return
        self.db.update("records", key, digest=digest)
        self.db.update("texts", key, text=record.text, meta=to_json(record.meta))
        self._changed.append(record)

    def _relevance(self, call: Record, digest: int, before: int = 1 << 62) -> float:
        repeated = self.db.value(
            "SELECT 1 FROM records WHERE session = ? AND digest = ? AND key < ? LIMIT 1", self.session, digest, before
        )
        return relevance(
            call.form, call.input or {}, call.text, call.outcome, repeated=bool(repeated), focused=bool(self._focused)
        )

    def _add_usage(self, record: Record) -> None:
        # Each line of a reply repeats its usage, and the output count may grow from one to the next.
        self.db.run(
            "INSERT INTO usage VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT (id) DO UPDATE"
            " SET output = max(output, excluded.output), session = iif(?9, session, excluded.session)",
            *(make_id(EVENT, USAGE, record.key), self.session, record.at, record.form),
            *(record.meta[name] for name in TOKEN_COUNTS),
            record.standing == COPIED,
        )
        if not record.thread:
            self._columns["model"] = record.form


def _placement(record: Record) -> dict[str, object]:
    return {
        "kind": record.kind,
        "form": record.form,
        "thread": record.thread,
        "turn": fingerprint(record.turn) if record.turn else None,
        "source_id": record.source_id,
        "at": record.at,
        "position": record.position,
        "standing": record.standing,
        "branch": record.branch,
    }


def _json_or_null(meta: dict[str, Any]) -> str | None:
    return to_json(meta) if meta else None
