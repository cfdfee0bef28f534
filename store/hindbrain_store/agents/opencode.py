"""OpenCode sessions: one SQLite database, in which a session has messages and a message has parts."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from hindbrain_store.agents.calls import translated_call, with_exit_code
from hindbrain_store.agents.claude_records import is_own_call, usage_record
from hindbrain_store.agents.foreign_database import ForeignDatabase, Row, WholeSession
from hindbrain_store.agents.json_lines import JsonObject, UnknownFormatError, parse_object
from hindbrain_store.base.ids import fingerprint
from hindbrain_store.base.paths import absolute
from hindbrain_store.base.projects import UNLINKED, project_of
from hindbrain_store.base.text import count, mapping, string
from hindbrain_store.events.record import OPENCODE, Origin, Record
from hindbrain_store.kinds import Kind, Note, Outcome

FILE = "opencode.db"
_TABLES = {
    "session": "id directory",
    "message": "id session_id data",
    "part": "message_id session_id time_updated data",
}
_SESSION_COLUMNS = "id parent_id directory title permission time_created time_updated"
_LAST_CHANGES = "SELECT session_id, max(time_updated) FROM part GROUP BY session_id"
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"', re.DOTALL)


def home() -> Path:
    return Path(absolute(os.environ.get("XDG_DATA_HOME") or "~/.local/share"), "opencode")


def is_store(path: Path) -> bool:
    return path.name == FILE


def read_sessions(database: ForeignDatabase, stamps: dict[str, str]) -> Iterator[WholeSession]:
    """Each session and each subagent whose stamp is not the one in `stamps`, oldest first."""
    database.require("OpenCode", _TABLES)
    sessions = {row["id"]: row for row in database.rows("session", _SESSION_COLUMNS)}
    changes = {str(session): at for session, at in database.connection.execute(_LAST_CHANGES)}
    for own_id, session in sessions.items():
        if own_id not in changes and any(database.rows("session_message", "id", "session_id = ?", own_id)):
            raise UnknownFormatError(database.path)
        stamp = f"{session['time_updated']}:{changes.get(own_id)}"
        main = _main_session(session, sessions)
        # Without a subagent's session, it cannot be told whether its turn was private.
        if stamps.get(own_id) == stamp or main["parent_id"]:
            continue
        folder = main["directory"]
        origin = Origin(main["id"], project_of(folder) if folder else UNLINKED + OPENCODE, folder, OPENCODE)
        yield WholeSession(origin, _session_records(database, session), own_id, stamp)


def _main_session(session: Row, sessions: dict[str, Row]) -> Row:
    for _ in sessions:
        if session["parent_id"] not in sessions:
            break
        session = sessions[session["parent_id"]]
    return session


def _session_records(database: ForeignDatabase, session: Row) -> list[Record]:
    thread = session["id"] if session["parent_id"] else ""
    scripted = '"question","pattern":"*","action":"deny"' in session["permission"]  # As `opencode run` sets it.
    parts = defaultdict(list)
    for row in sorted(database.rows("part", "id message_id data", "session_id = ?", session["id"]), key=_by_id):
        parts[row["message_id"]].append(_object(database, row))
    records: list[Record] = []
    messages = list(database.rows("message", "id time_created data", "session_id = ?", session["id"]))
    if not all(row["time_created"].isdecimal() for row in messages):
        raise UnknownFormatError(database.path)
    for row in sorted(messages, key=_by_time):
        message = _object(database, row)
        if message.get("role") == "user":
            found = [_said(parts[row["id"]], thread)]
        elif message.get("role") == "assistant" and records:
            found = list(_answered(message, parts[row["id"]]))
        else:
            raise UnknownFormatError(database.path)
        for record in found:
            record.at = _time(row)
            # A fork copies its parent's messages under new ids, and keeps their times.
            record.key = f"{OPENCODE}:{record.at}:{record.kind}:{record.key or fingerprint(record.text)}"
            record.source_id = record.source_id or row["id"]
            record.thread = thread
            record.scripted = scripted
        records += found
    title = session["title"]
    if records and not thread and not title.startswith("New session - "):
        key = f"{session['id']}:{fingerprint(title)}"
        records.append(Record(Kind.NOTE, title, form=Note.TITLE, key=key, at=records[-1].at))
    return records


def _by_id(row: Row) -> str:
    return str(row["id"])


def _by_time(row: Row) -> tuple[int, str]:
    return _time(row), row["id"]


def _time(row: Row) -> int:
    return int(row["time_created"][:13])


def _object(database: ForeignDatabase, row: Row) -> JsonObject:
    value = parse_object(row["data"])
    if value is None:
        raise UnknownFormatError(database.path)
    return value


def _said(parts: list[JsonObject], thread: str) -> Record:
    """Without the text that the program adds. A message that has only such text does not end a private turn."""
    typed = [part for part in parts if not (part.get("synthetic") or part.get("ignored"))]
    text = "\n".join(string(part["text"]) for part in typed if part.get("text"))
    quoted = _QUOTED.fullmatch(text)
    if quoted:  # `opencode run` puts its argument in quotes.
        text = quoted[1].replace('\\"', '"')
    if thread:
        return Record(Kind.NOTE, text, form=Note.BRIEF)
    return Record(Kind.PROMPT, text) if text else Record(Kind.NOTE, form=Note.NOTICE)


def _answered(message: JsonObject, parts: list[JsonObject]) -> Iterator[Record]:
    is_finished = bool(mapping(message.get("time")).get("completed"))
    for part in parts:
        text = string(part.get("text"))
        is_whole = is_finished or mapping(part.get("time")).get("end")
        match part.get("type"):
            case "tool" if mapping(part.get("state")).get("status") != "pending":  # Its input is still to come.
                yield _call(part)
            case "reasoning" if is_whole:
                yield Record(Kind.NOTE, text, form=Note.THINKING)
            case "text" if is_whole and message.get("summary") is True:
                yield Record(Kind.NOTE, text, form=Note.COMPACTION)
            case "text" if is_whole:
                yield Record(Kind.REPLY, text)
    error = mapping(message.get("error"))
    if error.get("name") == "MessageAbortedError":
        yield Record(Kind.NOTE, "Interrupted.", form=Note.INTERRUPT)
    elif error:
        yield Record(Kind.NOTE, string(mapping(error.get("data")).get("message")), form=Note.ERROR)
    if is_finished:
        tokens = mapping(message.get("tokens"))
        cache = mapping(tokens.get("cache"))
        output = count(tokens.get("output")) + count(tokens.get("reasoning"))
        model = string(message.get("modelID"))
        yield usage_record("", model, tokens.get("input"), output, cache.get("read"), cache.get("write"))


def _call(part: JsonObject) -> Record:
    state = mapping(part.get("state"))
    details = mapping(state.get("metadata"))
    record = translated_call(string(part.get("callID")), string(part.get("tool")), mapping(state.get("input")))
    error = string(state.get("error"))
    if error.startswith("The user rejected permission"):
        record.outcome = Outcome.REFUSED
    elif state.get("status") == "error" or details.get("exit"):
        record.outcome = Outcome.FAILED
    elif state.get("status") == "completed":
        record.outcome = Outcome.OK
    if record.form == "Task" and details.get("sessionId"):
        record.meta["agent"] = string(details["sessionId"])
    if not is_own_call(record.form, record.input or {}):
        record.text = with_exit_code(details.get("exit"), error or string(state.get("output")).rstrip())
    return record
