"""Storing filtered records once, whether a hook or a transcript brings them first."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping

from hindbrain_store.base.ids import SESSION, fingerprint, make_id
from hindbrain_store.database.pending import session_changed
from hindbrain_store.database.store import Store, to_json
from hindbrain_store.events.record import (
    AGENT_TOOLS,
    EDIT_TOOLS,
    PLAN_TOOL,
    READ_TOOLS,
    SEARCH_TOOLS,
    USAGE,
    Origin,
    Record,
    Sighting,
    content_digest,
    file_of,
    id_of,
)
from hindbrain_store.events.session_row import SessionRow
from hindbrain_store.kinds import Kind, Note, Outcome, Speaker
from hindbrain_store.ledger.tombstones import WITH_SOURCE, Tombstone, is_purged, mark_purged, purged_key, tombstone_of
from hindbrain_store.privacy.filter import MAX_MESSAGE_BYTES, clip

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


# Without a prompt id, only time says whether two sightings are one event.
_SAME_HOOK_MS = 1_000
_SAME_EVENT_MS = 30_000
_IMAGE = "[image]\n"

_FOCUS_WORDS = frozenset(
    "bug bugs fix fixes error errors crash crashes crashing broken breaks fail fails failed failing failure "
    "regression debug exception wrong flaky design redesign architecture refactor decide decision tradeoff "
    "schema migrate migration".split()
)
_CONFIG_ENDINGS = (".json", ".toml", ".yaml", ".yml", ".ini", ".cfg", ".lock", "rc", "ignore", ".editorconfig", ".mod")
_BOOKKEEPING = ("Todo", "TaskCreate", "TaskUpdate", "TaskList", "TaskGet", "ToolSearch", "Kill")
_SEARCH_COMMANDS = ("grep", "rg", "find", "fd", "ag")
_LOOKING_COMMANDS = ("ls", "cat", "pwd", "cd", "head", "tail", "echo", "which", "wc", *_SEARCH_COMMANDS)
_NOTHING_FOUND = ("No matches found", "No files found", "(Bash completed with no output)", "Found 0 ")
_FOCUS_BONUS = 0.2


def write_records(
    store: Store, origin: Origin, records: list[Record], keys: Iterator[int] | None = None
) -> tuple[int, int]:
    """Returns how many sessions and events are new. They take `keys`, for as long as those last."""
    db = store.db
    session_id = make_id(SESSION, origin.session_id)
    has_events = any(record.kind != USAGE for record in records)
    if not records or not (has_events or db.value("SELECT 1 FROM sessions WHERE id = ?", session_id)):
        return 0, 0
    with db.transaction():
        if is_purged(store, session_id):
            return 0, 0
        writer = _EventWriter(store, SessionRow(store, origin, records[0].at), keys or iter(()))
        writer.add_all(records)
        return int(writer.session.save()), writer.added


class _EventWriter:
    def __init__(self, store: Store, session: SessionRow, keys: Iterator[int]) -> None:
        self._keys = keys
        self._store = store
        self.db = store.db
        self.session = session
        self.added = 0
        self._any_forgotten = bool(self.db.value("SELECT 1 FROM tombstones LIMIT 1"))

    def add_all(self, records: list[Record]) -> None:
        """A result that follows its call is joined to it first, which saves writing the call twice."""
        calls: dict[str, Record] = {}
        results: dict[str, Record] = {}
        joined = []
        for record in records:
            if record.kind == Kind.TOOL and record.input is None and record.key in calls:
                call = calls.pop(record.key)
                call.text = record.text
                call.outcome = record.outcome
                call.meta = call.meta | record.meta
                results[record.key] = record
                continue
            if record.kind == Kind.TOOL and record.input is not None:
                calls[record.key] = record
            joined.append(record)
        for record in joined:
            before = self.added
            self._add(record)
            if record.abandons is not None:
                self.session.rewind(record.abandons, record.position)
            if self.added > before and record.key in results:
                self.session.changed(results[record.key])

    def _add(self, record: Record) -> None:
        if record.kind == USAGE:
            self.session.add_usage(record)
            return
        if record.kind == Kind.PROMPT:
            self.session.focused = is_about_bug_or_design(record.text)
        digest = content_digest(record)
        event_id = id_of(record, self.session.id, digest)
        known = self.db.row("SELECT key, session, standing FROM records WHERE id = ?1 OR alias = ?1", event_id)
        if known:
            key, session, sighting = known
            self._revisit(record, key, session, sighting)
        elif self._is_purged(record, event_id, digest):
            return
        elif not (self._replace_borrowed(record, event_id, digest) or self._pair(record, event_id, digest)):
            self._insert(record, event_id, digest)

    def _is_purged(self, record: Record, event_id: str, digest: int) -> bool:
        if not self._any_forgotten:
            return False
        # A hook and a transcript give a tool call the same id, so only other events need looking up by their words.
        paired_by_words = record.kind != Kind.TOOL or self.session.borrowed
        by_words = paired_by_words and is_purged(self._store, purged_key(self.session.id, digest))
        if by_words:  # A fork's copy has this id, in another session.
            mark_purged(self._store, event_id, record.at)
        return by_words or is_purged(self._store, event_id)

    def _insert(self, record: Record, event_id: str, digest: int) -> None:
        in_trash = self._any_forgotten and tombstone_of(self._store, event_id) == Tombstone.TRASHED
        key = self.db.insert(
            "records",
            key=next(self._keys, None),
            id=event_id,
            project=self.session.project,
            session=self.session.key,
            digest=digest,
            outcome=record.outcome,
            relevance=self._relevance(record, digest) if record.kind == Kind.TOOL else None,
            trashed=1 if in_trash else self._trashed_with_session(),
            rewound=bool(record.thread) and self.session.was_rewound_at(record.position),
            **_placement(record),
        )
        arguments = to_json(record.input or {}) if record.kind == Kind.TOOL else None
        self.db.insert("texts", record=key, meta=_json_or_null(record.meta), input=arguments, text=record.text)
        self.added += 1
        self.session.changed(record)

    def _trashed_with_session(self) -> int:
        return WITH_SOURCE if self.session.trashed else 0

    def _replace_borrowed(self, record: Record, event_id: str, digest: int) -> bool:
        """A transcript's account takes the place of another memory tool's, which keeps its id."""
        if not self.session.borrowed or record.sighting:
            return False
        key = self.db.value(
            "SELECT key FROM records WHERE session = ? AND digest = ? AND kind = ? AND standing = ? ORDER BY position",
            self.session.key,
            digest,
            record.kind,
            Sighting.BORROWED,
        )
        if key:
            arguments = to_json(record.input or {}) if record.kind == Kind.TOOL else None
            self.db.update("records", key, alias=event_id, outcome=record.outcome, **_placement(record))
            self.db.update("texts", key, input=arguments, text=record.text, meta=_json_or_null(record.meta))
            self.session.changed(record)
        return bool(key)

    def _pair(self, record: Record, event_id: str, digest: int) -> bool:
        """Match a record with the other account of it, a hook's or a transcript's, by content and occurrence."""
        if record.kind == Kind.TOOL or record.sighting == Sighting.BORROWED:
            return False
        turn = fingerprint(record.turn) if record.turn else None
        twins = self.db.rows(
            "SELECT key, standing, turn, at, alias FROM records WHERE session = ? AND digest IN (?, ?) AND thread = ?"
            " AND kind != 'tool' ORDER BY turn IS ? DESC, position",
            self.session.key,
            digest,
            _digest_without_image(record) or digest,
            record.thread,
            turn,
        )
        for key, sighting, twin_turn, at, alias in twins:
            if record.sighting != Sighting.PROVISIONAL:
                if sighting == Sighting.PROVISIONAL:
                    self.db.update("records", key, alias=event_id, digest=digest, **_placement(record))
                    self.db.update("texts", key, text=record.text, meta=_json_or_null(record.meta))
                    self.session.changed(record)
                    return True
            elif sighting == Sighting.PROVISIONAL or alias:
                if not turn and abs(at - record.at) < _SAME_HOOK_MS:
                    return True  # The hook is installed twice.
            elif _is_same_occurrence(record, turn, twin_turn, at):
                self.db.update("records", key, alias=event_id)
                return True
        return False

    def _revisit(self, record: Record, key: int, session: int, sighting: str) -> None:
        """The id is taken: by the same event, by its first part, or by a copy in a fork."""
        if session != self.session.key:
            if sighting != Sighting.COPIED or record.sighting:
                self.session.is_fork_of(session)
                self._withhold(record, key)
                return
            self.session.took_back_from(session)
            if self._pair(record, id_of(record, self.session.id, 0), content_digest(record)):
                self.db.run("DELETE FROM records WHERE key = ?", key)  # A hook had it here all along.
                return
            self.db.run(
                "UPDATE records SET session = ?, project = ?, standing = '', position = ?,"
                " trashed = iif(trashed = 1, 1, ?) WHERE key = ?",
                self.session.key,
                self.session.project,
                record.position,
                self._trashed_with_session(),
                key,
            )
            self.session.changed(record)
        if record.sighting == Sighting.BORROWED:
            return
        if record.kind == Kind.TOOL:
            self._complete_call(record, key, sighting)
        elif record.kind == Kind.REPLY and "parts" in record.meta:
            self._extend_reply(record, key)
        elif record.form in (Note.TITLE, Note.CUSTOM_TITLE):  # An earlier title is in use again.
            self.db.update("records", key, position=record.position)
            self.session.changed(record)
        else:
            self._withhold(record, key)
            self._correct_speaker(record, key)

    def _correct_speaker(self, record: Record, key: int) -> None:
        """A prompt that came in an export may have been taken for the owner's."""
        if record.sighting or record.speaker is Speaker.OWNER or record.form == Note.WITHHELD:
            return
        kind, speaker = self.db.rows("SELECT kind, speaker FROM records WHERE key = ?", key)[0]
        if kind == Kind.PROMPT and speaker != record.speaker:
            self.db.update("records", key, kind=record.kind, form=record.form, speaker=record.speaker)
            self.session.changed(record)

    def _withhold(self, record: Record, key: int) -> None:
        """A fork that begins at a compaction has the summary, and no sign that it retells a private turn."""
        if record.form != Note.WITHHELD:
            return
        if self.db.value("SELECT form FROM records WHERE key = ?", key) == Note.COMPACTION:
            self.db.update("records", key, form=record.form, digest=content_digest(record))
            self.db.update("texts", key, text=record.text)
            session_changed(self.db, self.db.value("SELECT session FROM records WHERE key = ?", key))

    def _complete_call(self, record: Record, key: int, sighting: str) -> None:
        """Fill in what the stored call lacks. A transcript's account replaces a hook's."""
        tool, outcome, arguments, meta = self.db.rows(
            "SELECT form, outcome, input, meta FROM records JOIN texts ON record = key WHERE key = ?", key
        )[0]
        from_transcript = record.sighting != Sighting.PROVISIONAL
        if record.input is not None and (not tool or (from_transcript and sighting == Sighting.PROVISIONAL)):
            self.db.update("records", key, digest=content_digest(record), **_placement(record))
            self.db.update("texts", key, input=to_json(record.input))
            self.session.changed(record)
        if not record.outcome or (outcome and not from_transcript):
            return
        merged = json.loads(meta or "{}") | record.meta
        if outcome and record.meta.get("preview"):  # The hook saw more of the output than the transcript keeps.
            return
        self.db.update("texts", key, text=record.text, meta=_json_or_null(merged))
        if outcome != record.outcome:
            whole = Record(Kind.TOOL, record.text, form=tool, input=json.loads(arguments), outcome=record.outcome)
            score = self._relevance(whole, content_digest(whole), before=key)
            self.db.update("records", key, outcome=record.outcome, relevance=score)
            self.session.changed(record)

    def _extend_reply(self, record: Record, key: int) -> None:
        text, meta, event_id, alias, source_id, trashed = self.db.rows(
            "SELECT text, meta, id, alias, source_id, trashed FROM records JOIN texts ON record = key WHERE key = ?",
            key,
        )[0]
        if record.meta["parts"] <= json.loads(meta or "{}").get("parts", 1):
            return
        record.text = clip(f"{text}\n\n{record.text}", MAX_MESSAGE_BYTES)
        record.source_id = source_id
        digest = content_digest(record)
        # Only now can the reply match the whole text that a Stop hook stored.
        may_pair = not alias and not trashed
        if self._is_purged(record, event_id, digest) or (may_pair and self._pair(record, event_id, digest)):
            self.db.run("DELETE FROM records WHERE key = ?", key)
            self.added = max(0, self.added - 1)
            return
        self.db.update("records", key, digest=digest)
        self.db.update("texts", key, text=record.text, meta=to_json(record.meta))
        self.session.changed(record)

    def _relevance(self, call: Record, digest: int, before: int = 1 << 62) -> float:
        repeated = self.db.value(
            "SELECT 1 FROM records WHERE session = ? AND digest = ? AND key < ? LIMIT 1",
            self.session.key,
            digest,
            before,
        )
        return relevance(
            call.form,
            call.input or {},
            call.text,
            call.outcome,
            repeated=bool(repeated),
            focused=bool(self.session.focused),
        )


def _digest_without_image(record: Record) -> int | None:
    """No hook is told of a prompt's image."""
    if record.kind == Kind.PROMPT and record.text.startswith(_IMAGE):
        return content_digest(Record(Kind.PROMPT, record.text.removeprefix(_IMAGE)))
    return None


def _is_same_occurrence(record: Record, turn: int | None, twin_turn: int | None, twin_at: int) -> bool:
    if turn and twin_turn and record.kind != Kind.NOTE:
        return turn == twin_turn
    return abs(twin_at - record.at) < _SAME_EVENT_MS


def _placement(record: Record) -> dict[str, object]:
    return {
        "kind": record.kind,
        "form": record.form,
        "speaker": record.speaker,
        "thread": record.thread,
        "turn": fingerprint(record.turn) if record.turn else None,
        "source_id": record.source_id,
        "at": record.at,
        "position": record.position,
        "standing": record.sighting,
        "branch": record.branch,
    }


def _json_or_null(meta: dict[str, Any]) -> str | None:
    return to_json(meta) if meta else None


def is_about_bug_or_design(prompt: str) -> bool:
    return any(word.strip(".,:;!?()'\"`") in _FOCUS_WORDS for word in prompt[:2000].lower().split())


def relevance(
    tool: str, arguments: Mapping[str, object], output: str, outcome: str, *, repeated: bool, focused: bool
) -> float:
    command = str(arguments.get("command", "")) if tool == "Bash" else ""
    program = command.lstrip().partition(" ")[0]
    searching = tool in SEARCH_TOOLS or program in _SEARCH_COMMANDS
    found_nothing = searching and outcome == Outcome.OK and (not output.strip() or output.startswith(_NOTHING_FOUND))
    if outcome in (Outcome.FAILED, Outcome.REFUSED):
        score = 0.8
    elif tool.startswith(_BOOKKEEPING) or (tool in READ_TOOLS and repeated) or found_nothing:
        return 0.1
    elif tool in READ_TOOLS and file_of(arguments).endswith(_CONFIG_ENDINGS):
        return 0.2
    elif tool in EDIT_TOOLS or "git commit" in command or tool in ("AskUserQuestion", PLAN_TOOL):
        score = 0.8
    elif tool in AGENT_TOOLS:
        score = 0.6
    elif tool in READ_TOOLS or searching or program in _LOOKING_COMMANDS:
        score = 0.4
    else:
        score = 0.5
    if focused:
        score += _FOCUS_BONUS
    return round(score, 2)
