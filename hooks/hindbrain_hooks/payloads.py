"""The records in each hook's payload. Any field may be missing, or of another type than expected."""

from __future__ import annotations

import os

from hindbrain_store.capture.record import Note, Record
from hindbrain_store.ids import fingerprint
from hindbrain_store.json_values import mapping, string
from hindbrain_store.kinds import Kind
from hindbrain_store.sources.claude_messages import read_compaction, read_user_text
from hindbrain_store.sources.claude_tools import is_own_call, read_call, read_result, response_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Payload = dict[str, Any]

EVENTS = (
    "SessionStart",
    "UserPromptSubmit",
    "PostToolUse",
    "PostToolUseFailure",
    "Stop",
    "StopFailure",
    "SubagentStop",
    "PreCompact",
    "PostCompact",
    "SessionEnd",
)


def read_payload(event: str, payload: Payload) -> list[Record]:
    records = _records(event, payload)
    for record in records:
        record.turn = string(payload.get("prompt_id")) or None
        record.thread = string(payload.get("agent_id"))
    return records


def _records(event: str, payload: Payload) -> list[Record]:
    last_message = string(payload.get("last_assistant_message"))
    launch: Payload = {"entrypoint": os.environ.get("CLAUDE_CODE_ENTRYPOINT")}  # A guess, until the transcript is read.
    match event:
        case "UserPromptSubmit" if record := read_user_text(string(payload.get("prompt")), launch):
            return [record]
        case "PostToolUse" | "PostToolUseFailure":
            return _tool_call(payload, failed=event == "PostToolUseFailure")
        case "Stop":
            return [Record(Kind.REPLY, last_message)]
        case "SubagentStop" if payload.get("agent_type") and payload.get("agent_id"):  # Compaction has no type.
            return [Record(Kind.REPLY, last_message)]
        case "StopFailure":
            return [Record(Kind.NOTE, last_message or string(payload.get("error")), form=Note.ERROR)]
        case "PostCompact":
            record = read_compaction(string(payload.get("compact_summary")))
            record.key = str(fingerprint(record.text))  # Two compactions in one turn are told apart by their words.
            return [record]
    return []


def _tool_call(payload: Payload, *, failed: bool) -> list[Record]:
    call_id, tool = string(payload.get("tool_use_id")), string(payload.get("tool_name"))
    if not (call_id and tool):
        return []  # It could not be matched with the transcript, which will bring it anyway.
    arguments, response = mapping(payload.get("tool_input")), payload.get("tool_response")
    text = string(payload.get("error")) if failed else response_text(tool, response)
    interrupted, own = bool(payload.get("is_interrupt")), is_own_call(tool, arguments)
    return [
        read_call(call_id, tool, arguments),
        *read_result(call_id, text, response, error=failed, denied=interrupted, own=own),
    ]
