"""The sessions of claude-recall and claude-mem."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from hindbrain_store.agents.claude_records import read_call, read_user_text, response_text
from hindbrain_store.agents.foreign_database import ForeignDatabase, Row
from hindbrain_store.base.ids import SESSION, make_id
from hindbrain_store.base.projects import UNLINKED, project_of
from hindbrain_store.base.text import mapping, string, strings_in
from hindbrain_store.database.store import Store
from hindbrain_store.events.record import CLAUDE_CODE, CODEX, GEMINI, Origin, Record, Sighting
from hindbrain_store.events.whole_sessions import take_session
from hindbrain_store.kinds import Kind, Note, Outcome
from hindbrain_store.models import ImportResult
from hindbrain_store.privacy.marks import PrivateMarks
from hindbrain_store.privacy.spans import withholds_turn

_PRIVATE_PROMPT = "[PRIVATE - prompt not stored]"
_REPLIES = "_assistant_responses"
_AGENTS = {"": CLAUDE_CODE, "claude": CLAUDE_CODE, "codex": CODEX, "gemini-cli": GEMINI}
_SUMMARY_PARTS = "request investigated learned completed next_steps notes"
_OBSERVATION_PARTS = "title subtitle narrative text"


def import_sessions(store: Store, peer: ForeignDatabase, result: ImportResult, tick: Callable[[], None]) -> None:
    sessions = list(
        peer.rows(
            "sdk_sessions", "id content_session_id memory_session_id platform_source project custom_title started_at"
        )
    )
    folders = {row["content_session_id"]: row["cwd"] for row in reversed(list(_cwds(peer)))}
    projects = _projects_by_name(store, sessions, folders)
    prompts = peer.grouped("user_prompts", "id session_db_id prompt_text created_at", "content_session_id")
    digests = peer.grouped("consolidated_sessions", "summary original_started_at", "content_session_id")
    notes = _model_notes(peer)
    for session in sessions:
        session_id = session["content_session_id"]
        if not session_id:
            result.skipped += 1
            continue
        own = [row for row in prompts[session_id] if row["session_db_id"] in ("", session["id"])]
        events = sorted([*_prompts(peer, own), *_calls(peer, session_id)], key=lambda record: record.at)
        written = [record for _, record in notes.pop(session["memory_session_id"] or None, [])]
        written += [
            _note(peer, Note.RECAP, "digest", row["summary"], row["original_started_at"]) for row in digests[session_id]
        ]
        written += [_note(peer, Note.CUSTOM_TITLE, "title", session["custom_title"], session["started_at"])]
        if _has_own_events(store, session_id):
            # Only what the tool wrote about it is new, and that may retell a turn that it alone knows was private.
            events = []
            if any(row["prompt_text"] == _PRIVATE_PROMPT for row in own):
                written = []
        folder = folders.get(session_id, "")
        source = session["platform_source"]
        project = project_of(folder) if folder else projects.get(session["project"], _unlinked(session["project"]))
        origin = Origin(session_id, project, folder, _AGENTS.get(source) or source)
        if events and not _has_private_turn(store, session_id, events):
            events = _with_replies(peer, session_id, events)
        for record in events:
            record.standing = Sighting.BORROWED
        _take(store, origin, events, written, result)
        tick()
    for memory_id, rows in notes.items():  # Notes whose session is gone.
        name = rows[0][0]
        origin = Origin(memory_id or f"notes-{name}", projects.get(name, _unlinked(name)), "")
        _take(store, origin, [], [record for _, record in rows], result)


def _take(store: Store, origin: Origin, events: list[Record], written: list[Record], result: ImportResult) -> None:
    for record in (*events, *written):
        record.key = f"peer:{origin.session_id}:{record.key}"
    take_session(store, origin, events + sorted(written, key=lambda record: record.at), result)


def _cwds(peer: ForeignDatabase) -> Iterator[Row]:
    return (row for row in peer.rows(_calls_table(peer), "content_session_id cwd") if row["cwd"])


def _calls_table(peer: ForeignDatabase) -> str:
    """claude-recall's, or else claude-mem's. They have the same columns."""
    return "raw_observations" if "raw_observations" in peer.tables() else "tool_uses"


def _unlinked(name: str) -> str:
    return f"{UNLINKED}{name or 'unknown'}"


def _projects_by_name(store: Store, sessions: list[Row], folders: dict[str, str]) -> dict[str, str]:
    """These tools keep only a folder's name. It is trusted where all its sessions that can be placed agree."""
    seen: dict[str, set[str]] = defaultdict(set)
    for session in sessions:
        session_id = session["content_session_id"]
        ours = store.db.value(
            "SELECT path FROM sessions s JOIN projects p ON p.key = project WHERE id = ?", make_id(SESSION, session_id)
        )
        project = project_of(folders[session_id]) if session_id in folders else ours
        if project and not project.startswith(UNLINKED):
            seen[session["project"]].add(project)
    return {name: projects.pop() for name, projects in seen.items() if len(projects) == 1}


def _has_own_events(store: Store, session_id: str) -> bool:
    return bool(
        store.db.value(
            "SELECT 1 FROM records WHERE session = (SELECT key FROM sessions WHERE id = ?)"
            " AND kind IN ('prompt', 'reply', 'tool') AND standing != ? LIMIT 1",
            make_id(SESSION, session_id),
            Sighting.BORROWED,
        )
    )


def _has_private_turn(store: Store, session_id: str, events: list[Record]) -> bool:
    """Replies cannot be matched to their prompts, so one private turn keeps all of them out."""
    private = any(record.kind == Kind.PROMPT and withholds_turn(record.text) for record in events)
    return private or bool(PrivateMarks(store.home, session_id))


def _prompts(peer: ForeignDatabase, rows: list[Row]) -> Iterator[Record]:
    for row in rows:
        record = read_user_text("<no-recall>" if row["prompt_text"] == _PRIVATE_PROMPT else row["prompt_text"])
        if record:
            record.at = peer.time(row["created_at"])
            record.key = f"prompt:{row['id']}"
            yield record


def _observed(peer: ForeignDatabase, session_id: str) -> Iterator[Row]:
    columns = "id tool_name tool_input tool_response created_at"
    return peer.rows(_calls_table(peer), columns, "content_session_id = ?", session_id)


def _calls(peer: ForeignDatabase, session_id: str) -> Iterator[Record]:
    for row in _observed(peer, session_id):
        tool = row["tool_name"]
        if tool != _REPLIES:
            given = _decoded(row["tool_input"])
            arguments = {}
            if isinstance(given, dict):
                arguments = given
            elif given:
                arguments = {"input": given}
            call = read_call(f"call:{row['id']}", tool, arguments)
            call.text = response_text(tool, _decoded(row["tool_response"])) if call.input is arguments else ""
            call.at = peer.time(row["created_at"])
            call.outcome = Outcome.OK
            call.source_id = None
            yield call


def _with_replies(peer: ForeignDatabase, session_id: str, events: list[Record]) -> list[Record]:
    """A reply's number counts the prompts and tool results before it."""
    places = [(number, 0, record) for number, record in enumerate(events, 1)]
    for row in _observed(peer, session_id):
        replies = _decoded(row["tool_response"]) if row["tool_name"] == _REPLIES else []
        for order, reply in enumerate(map(mapping, replies if isinstance(replies, list) else []), 1):
            number = reply.get("prompt_number")
            after = min(max(number, 1), len(events)) if isinstance(number, int) else len(events)
            record = Record(Kind.REPLY, string(reply.get("text")), key=f"reply:{order}", at=events[after - 1].at)
            places.append((after, order, record))
    return [record for *_, record in sorted(places, key=lambda place: place[:2])]


def _decoded(text: str) -> Any:
    """JSON, or what can be had of JSON that was cut short, so that the filter never sees escaped text."""
    with suppress(ValueError, RecursionError):
        return json.loads(text, strict=False)
    if not text.startswith(("{", "[")):
        return text
    whole = []
    end = 1
    with suppress(ValueError, RecursionError):
        while text.startswith("[{"):
            value, end = json.JSONDecoder(strict=False).raw_decode(text, end)
            whole.append(value)
            end += 1
    escape = r'\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt])'
    return whole or re.sub(escape, lambda found: json.loads(f'"{found[0]}"'), text)


def _model_notes(peer: ForeignDatabase) -> dict[str | None, list[tuple[str, Record]]]:
    """With their project's name, by `memory_session_id`. A model wrote them, so they are notes and never facts."""
    notes: dict[str | None, list[tuple[str, Record]]] = defaultdict(list)
    common = "id memory_session_id project merged_into_project created_at"
    for row in peer.rows("observations", f"{common} type facts {_OBSERVATION_PARTS}"):
        if row["type"] != "sensitive":
            points = "\n".join(f"- {point}" for point in strings_in(_decoded(row["facts"])) if point)
            parts = [row[name] for name in _OBSERVATION_PARTS.split()]
            text = "\n\n".join(part for part in [*parts, points] if part)
            note = _note(peer, Note.OBSERVATION, row["id"], text, row["created_at"])
            notes[row["memory_session_id"]].append((row["merged_into_project"] or row["project"], note))
    for row in peer.rows("session_summaries", f"{common} {_SUMMARY_PARTS}"):
        parts = [f"{name.replace('_', ' ').capitalize()}: {row[name]}" for name in _SUMMARY_PARTS.split() if row[name]]
        note = _note(peer, Note.RECAP, row["id"], "\n".join(parts), row["created_at"])
        notes[row["memory_session_id"]].append((row["merged_into_project"] or row["project"], note))
    return notes


def _note(peer: ForeignDatabase, form: str, key: str, text: str, time: str) -> Record:
    return Record(Kind.NOTE, text, form=form, key=f"{form}:{key}", at=peer.time(time), standing=Sighting.BORROWED)
