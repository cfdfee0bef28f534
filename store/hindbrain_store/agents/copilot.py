"""Copilot CLI sessions: one JSON Lines file of events, its subagents' among them."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from hindbrain_store.agents.calls import translated_call, with_exit_code, with_id
from hindbrain_store.agents.claude_records import is_own_call, usage_record
from hindbrain_store.agents.json_lines import JsonLines, JsonObject, TranscriptHead, UnknownFormatError
from hindbrain_store.base.paths import absolute
from hindbrain_store.base.text import count, mapping, storable, string
from hindbrain_store.base.times import parse_timestamp
from hindbrain_store.events.record import Record
from hindbrain_store.kinds import MID_TURN, Kind, Note, Outcome
from hindbrain_store.privacy.spans import withholds_turn

FOLDER = "session-state"
_FROM_A_HOOK = re.compile(r'\n\nTool "[^"\n]+" \w+\. Additional guidance from \w+ hooks:\n')
_SHELL_ENDING = re.compile(r"\n?<(?:shellId: \S+ completed|exited) with exit code (-?\d{1,10})>\s*\Z")
_QUOTING_EVENTS = ("system.", "skill.", "assistant.reasoning")


@dataclass
class EventsState:
    """Saved with the offset, so it holds no content."""

    at: int = 0
    position: int = 0
    has_prompt: bool = False
    own_calls: str = ""
    """The ids of the latest calls to Hindbrain itself."""


def home() -> Path:
    return Path(absolute(os.environ.get("COPILOT_HOME") or "~/.copilot"))


def is_events_file(path: Path) -> bool:
    """Early versions kept the file in the folder itself, under the session's id."""
    if path.name == "events.jsonl":
        return path.parent.parent.name == FOLDER
    return path.suffix == ".jsonl" and path.parent.name == FOLDER


def is_working_file(path: Path) -> bool:
    """A session's folder also holds whatever the agent saved there."""
    return FOLDER in path.parts[:-1] and not is_events_file(path)


def folder_of_line(line: JsonObject) -> str:
    data = mapping(line.get("data"))
    return string(data.get("cwd") or mapping(data.get("context")).get("cwd"))


def read_head(path: Path, lines: JsonLines) -> TranscriptHead | None:
    """None if the file is not Copilot's."""
    first = lines.first_object()
    data = mapping(first.get("data"))
    session_id = storable(string(data.get("sessionId")))
    if first.get("type") != "session.start" or not session_id:
        return None
    branch = string(mapping(data.get("context")).get("branch")) or None
    return TranscriptHead(
        session_id, "", storable(folder_of_line(first)), parse_timestamp(first.get("timestamp")), branch
    )


@dataclass
class EventsParser:
    head: TranscriptHead
    path: Path
    state: EventsState

    def parse(self, line: JsonObject, offset: int) -> list[Record]:
        state = self.state
        state.at = parse_timestamp(line.get("timestamp")) or state.at
        data = mapping(line.get("data"))
        thread = string(line.get("agentId") or data.get("parentToolCallId"))
        event_id = string(line.get("id")) or f"{self.head.session_id}:{offset}"
        records = list(self._records(string(line.get("type")), data, thread))
        for record in records:
            state.has_prompt = state.has_prompt or record.kind == Kind.PROMPT
            if record.kind == Kind.REPLY and not state.has_prompt:
                raise UnknownFormatError(self.path)
            state.position = max(state.position + 1, state.at * 1000)
            # Some providers number their calls anew in each session.
            record.key = f"{self.head.session_id}:{record.key}" if record.key else f"{event_id}:{record.form}"
            record.source_id = record.source_id or event_id
            record.at = state.at
            record.position = state.position
            record.thread = thread
            record.branch = self.head.branch
        return records

    def _records(self, event: str, data: JsonObject, thread: str) -> Iterator[Record]:
        text = string(data.get("content"))
        call_id = string(data.get("toolCallId"))
        match event:
            case "user.message" if "content" not in data:
                raise UnknownFormatError(self.path)
            case "user.message" if thread:
                yield Record(Kind.NOTE, text, form=Note.BRIEF)
            case "user.message" if data.get("source") not in (None, "user") or data.get("isAutopilotContinuation"):
                yield Record(Kind.NOTE, text, form=Note.NOTICE)
            case "user.message":
                yield Record(Kind.PROMPT, text, form=MID_TURN if data.get("delivery") == "steering" else "")
            case "assistant.message":
                yield Record(Kind.NOTE, string(data.get("reasoningText")), form=Note.THINKING)
                yield Record(Kind.REPLY, text)
            case "tool.execution_start" if call_id:
                yield self._call(call_id, string(data.get("toolName")), data.get("arguments"))
            case "tool.execution_complete" if call_id:
                yield self._result(call_id, data)
            case "session.usage_record":
                yield _usage(mapping(data.get("usage")))
            case "session.compaction_complete":
                yield Record(Kind.NOTE, string(data.get("summaryContent")), form=Note.COMPACTION)
            case "session.error":
                yield Record(Kind.NOTE, string(data.get("message")), form=Note.ERROR)
            case "abort":
                yield Record(Kind.NOTE, "Interrupted.", form=Note.INTERRUPT)
            case _ if "toolRequests" in data or (withholds_turn(text) and not event.startswith(_QUOTING_EVENTS)):
                raise UnknownFormatError(self.path)

    def _call(self, call_id: str, tool: str, given: object) -> Record:
        record = translated_call(call_id, tool, {"input": given} if isinstance(given, str) else mapping(given))
        if is_own_call(record.form, record.input or {}):
            self.state.own_calls = with_id(self.state.own_calls, call_id)
        return record

    def _result(self, call_id: str, data: JsonObject) -> Record:
        error = mapping(data.get("error"))
        text = string(mapping(data.get("result")).get("content") or error.get("message"))
        text = _FROM_A_HOOK.split(text)[0]
        status = 0
        ending = _SHELL_ENDING.search(text, max(0, len(text) - 200))
        if ending:
            status = int(ending[1])
            text = text[: ending.start()]
        outcome = Outcome.FAILED if status or data.get("success") is False else Outcome.OK
        if error.get("code") in ("denied", "rejected"):
            outcome = Outcome.REFUSED
        text = "" if call_id in self.state.own_calls.split() else with_exit_code(status, text)
        return Record(Kind.TOOL, text, key=call_id, source_id=call_id, outcome=outcome)


def make_parser(head: TranscriptHead, path: Path, lines: JsonLines, saved: JsonObject) -> EventsParser:
    return EventsParser(head, path, EventsState(**saved))


def _usage(usage: JsonObject) -> Record:
    cached = count(usage.get("cacheReadTokens"))
    to_cache = count(usage.get("cacheWriteTokens"))
    sent = count(usage.get("inputTokens")) - cached - to_cache
    return usage_record("", string(usage.get("model")), sent, usage.get("outputTokens"), cached, to_cache)
