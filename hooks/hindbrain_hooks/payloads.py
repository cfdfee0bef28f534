"""Which agent sent a hook's payload, and the records that it holds."""

from __future__ import annotations

import os

from hindbrain_store.agents.additions import as_typed
from hindbrain_store.base.ids import fingerprint
from hindbrain_store.base.text import mapping, string
from hindbrain_store.events.record import CLAUDE_CODE, CODEX, COPILOT, GEMINI, Record
from hindbrain_store.kinds import Kind, Note

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Payload = dict[str, Any]


GEMINI_EVENTS = {"BeforeAgent": "UserPromptSubmit", "AfterAgent": "Stop"}
"""With Claude Code's name for each, which is the one that we use."""


def agent_of(payload: Payload) -> str:
    """Other agents run Claude Code's hooks too. The environment cannot decide, since one agent may start another."""
    transcript = os.path.basename(string(payload.get("transcript_path")))
    if transcript.startswith("rollout-") or ("turn_id" in payload and not transcript):
        return CODEX
    if "timestamp" not in payload:
        return CLAUDE_CODE
    if transcript.startswith("session-") or string(payload.get("hook_event_name")) in GEMINI_EVENTS:
        return GEMINI
    if transcript == "events.jsonl" or (not transcript and os.environ.get("COPILOT_CLI")):
        return COPILOT
    return CLAUDE_CODE


def read_payload(agent: str, event: str, payload: Payload) -> list[Record]:
    records = _from_claude(event, payload) if agent == CLAUDE_CODE else _from_another(event, payload)
    for record in records:
        record.turn = string(payload.get("prompt_id") or payload.get("turn_id")) or None
        record.thread = string(payload.get("agent_id"))
    return records


def accepted_plan(payload: Payload) -> str:
    """The result has it as the owner left it, who may have edited it."""
    in_result = string(mapping(payload.get("tool_response")).get("plan"))
    return in_result or string(mapping(payload.get("tool_input")).get("plan"))


def _from_another(event: str, payload: Payload) -> list[Record]:
    """Only what the transcript has in the same words, so that the two are stored as one.

    That leaves out tool calls, subagents, and Gemini CLI's `prompt_response`, which joins all of a turn's replies.
    """
    if payload.get("agent_id"):
        return []
    if event == "UserPromptSubmit":
        return [Record(Kind.PROMPT, as_typed(string(payload.get("prompt"))))]
    if event == "Stop":
        return [Record(Kind.REPLY, string(payload.get("last_assistant_message")))]
    return []


def _from_claude(event: str, payload: Payload) -> list[Record]:
    last_message = string(payload.get("last_assistant_message"))
    match event:
        case "UserPromptSubmit":
            from hindbrain_store.agents.claude_records import read_user_text

            # How the client was launched is a guess, until the transcript is read.
            entrypoint = os.environ.get("CLAUDE_CODE_ENTRYPOINT")
            prompt = read_user_text(string(payload.get("prompt")), {"entrypoint": entrypoint})
            return [prompt] if prompt else []
        case "PostToolUse" | "PostToolUseFailure":
            return _tool_call(payload, failed=event == "PostToolUseFailure")
        case "Stop":
            return [Record(Kind.REPLY, last_message)]
        case "SubagentStop" if payload.get("agent_type") and payload.get("agent_id"):  # Compaction has no type.
            return [Record(Kind.REPLY, last_message)]
        case "StopFailure":
            return [Record(Kind.NOTE, last_message or string(payload.get("error")), form=Note.ERROR)]
        case "PostCompact":
            from hindbrain_store.agents.claude_records import read_compaction

            record = read_compaction(string(payload.get("compact_summary")))
            record.key = str(fingerprint(record.text))  # Two compactions in one turn are told apart by their words.
            return [record]
    return []


def _tool_call(payload: Payload, *, failed: bool) -> list[Record]:
    from hindbrain_store.agents.claude_records import is_own_call, read_call, read_result, response_text

    call_id = string(payload.get("tool_use_id"))
    tool = string(payload.get("tool_name"))
    if not (call_id and tool):
        return []  # It could not be matched with the transcript, which will bring it anyway.
    arguments = mapping(payload.get("tool_input"))
    response = payload.get("tool_response")
    text = string(payload.get("error")) if failed else response_text(tool, response)
    interrupted = bool(payload.get("is_interrupt"))
    own = is_own_call(tool, arguments)
    return [
        read_call(call_id, tool, arguments),
        *read_result(call_id, text, response, error=failed, denied=interrupted, own=own),
    ]
