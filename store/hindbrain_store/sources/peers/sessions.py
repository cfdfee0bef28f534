"""The sessions of claude-recall and of claude-mem, which it grew out of."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from hindbrain_store.capture.record import CLAUDE_CODE, CODEX, GEMINI, Note, Origin, Outcome, Record, Sighting
from hindbrain_store.ids import SESSION, make_id
from hindbrain_store.json_values import mapping, string, strings_in
from hindbrain_store.kinds import Kind
from hindbrain_store.models import ImportResult
from hindbrain_store.privacy.marks import PrivateMarks
from hindbrain_store.privacy.spans import withholds_turn
from hindbrain_store.projects import UNLINKED, project_of
from hindbrain_store.sources.claude_messages import read_user_text
from hindbrain_store.sources.claude_tools import read_call, response_text
from hindbrain_store.sources.peers.reading import PeerDatabase, Row
from hindbrain_store.sources.whole_sessions import take_session
from hindbrain_store.store import Store

_PRIVATE_PROMPT = "[PRIVATE - prompt not stored]"
_REPLIES = "_assistant_responses"
_AGENTS = {"": CLAUDE_CODE, "claude": CLAUDE_CODE, "codex": CODEX, "gemini-cli": GEMINI}
_SUMMARY_PARTS = "request investigated learned completed next_steps notes"
_OBSERVATION_PARTS = "title subtitle narrative text"


def import_sessions(store: Store, peer: PeerDatabase, result: ImportResult, tick: Callable[[], None]) -> None:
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
        if not (session_id := session["content_session_id"]):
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
            events, written = [], [] if any(row["prompt_text"] == _PRIVATE_PROMPT for row in own) else written
        folder, source = folders.get(session_id, ""), session["platform_source"]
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


def _cwds(peer: PeerDatabase) -> Iterator[Row]:
    return (row for row in peer.rows("raw_observations", "content_session_id cwd") if row["cwd"])


def _unlinked(name: str) -> str:
    return UNLINKED + (name or "unknown")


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
            *(make_id(SESSION, session_id), Sighting.BORROWED),
        )
    )


def _has_private_turn(store: Store, session_id: str, events: list[Record]) -> bool:
    """Replies cannot be matched to their prompts, so one private turn keeps all of them out."""
    private = any(record.kind == Kind.PROMPT and withholds_turn(record.text) for record in events)
    return private or bool(PrivateMarks(store.home, session_id))


def _prompts(peer: PeerDatabase, rows: list[Row]) -> Iterator[Record]:
    for row in rows:
        if record := read_user_text("<no-recall>" if row["prompt_text"] == _PRIVATE_PROMPT else row["prompt_text"]):
            record.at, record.key = peer.time(row["created_at"]), f"prompt:{row['id']}"
            yield record


def _observed(peer: PeerDatabase, session_id: str) -> Iterator[Row]:
    columns = "id tool_name tool_input tool_response created_at"
    return peer.rows("raw_observations", columns, "content_session_id = ?", session_id)


def _calls(peer: PeerDatabase, session_id: str) -> Iterator[Record]:
    for row in _observed(peer, session_id):
        if (tool := row["tool_name"]) != _REPLIES:
            given = _decoded(row["tool_input"])
            arguments = given if isinstance(given, dict) else {"input": given} if given else {}
            call = read_call(f"call:{row['id']}", tool, arguments)
            call.text = response_text(tool, _decoded(row["tool_response"])) if call.input is arguments else ""
            call.at, call.outcome, call.source_id = peer.time(row["created_at"]), Outcome.OK, None
            yield call


def _with_replies(peer: PeerDatabase, session_id: str, events: list[Record]) -> list[Record]:
    """A reply's number counts the prompts and tool results before it."""
    places = [(number, 0, record) for number, record in enumerate(events, 1)]
    for row in _observed(peer, session_id):
        replies = _decoded(row["tool_response"]) if row["tool_name"] == _REPLIES else []
        for order, reply in enumerate(map(mapping, replies if isinstance(replies, list) else []), 1):
            number = reply.get("prompt_number")
            after = min(max(number, 1), len(events)) if isinstance(number, int) else len(events)
            places.append(
                (
                    after,
                    order,
                    Record(Kind.REPLY, string(reply.get("text")), key=f"reply:{order}", at=events[after - 1].at),
                )
            )
    return [record for *_, record in sorted(places, key=lambda place: place[:2])]


def _decoded(text: str) -> Any:
    """JSON, or what can be had of JSON that was cut short, so that the filter never sees escaped text."""
    with suppress(ValueError, RecursionError):
        return json.loads(text, strict=False)
    if not text.startswith(("{", "[")):
        return text
    whole, end = [], 1
    with suppress(ValueError, RecursionError):
        while text.startswith("[{"):
            value, end = json.JSONDecoder(strict=False).raw_decode(text, end)
            whole.append(value)
            end += 1
    escape = r'\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt])'
    return whole or re.sub(escape, lambda found: json.loads(f'"{found[0]}"'), text)


def _model_notes(peer: PeerDatabase) -> dict[str | None, list[tuple[str, Record]]]:
    """With their project's name, by `memory_session_id`. A model wrote them, so they are notes and never facts."""
    notes: dict[str | None, list[tuple[str, Record]]] = defaultdict(list)
    common = "id memory_session_id project merged_into_project created_at"
    for row in peer.rows("observations", f"{common} type facts {_OBSERVATION_PARTS}"):
        if row["type"] != "sensitive":
            points = "\n".join(f"- {point}" for point in strings_in(_decoded(row["facts"])) if point)
            text = "\n\n".join(filter(None, [*(row[name] for name in _OBSERVATION_PARTS.split()), points]))
            note = _note(peer, Note.OBSERVATION, row["id"], text, row["created_at"])
            notes[row["memory_session_id"]].append((row["merged_into_project"] or row["project"], note))
    for row in peer.rows("session_summaries", f"{common} {_SUMMARY_PARTS}"):
        parts = [f"{name.replace('_', ' ').capitalize()}: {row[name]}" for name in _SUMMARY_PARTS.split() if row[name]]
        note = _note(peer, Note.RECAP, row["id"], "\n".join(parts), row["created_at"])
        notes[row["memory_session_id"]].append((row["merged_into_project"] or row["project"], note))
    return notes


def _note(peer: PeerDatabase, form: str, key: str, text: str, time: str) -> Record:
    return Record(Kind.NOTE, text, form=form, key=f"{form}:{key}", at=peer.time(time), standing=Sighting.BORROWED)
