"""What the hook does with a payload: store its event, and say what the agent should be told.

Imports are most of a hook's cost, so what only some events need is imported where it is used.
"""

from __future__ import annotations

import os
from contextlib import suppress

from hindbrain_store.base.errors import InvalidInputError, StoreError
from hindbrain_store.base.ids import fingerprint
from hindbrain_store.base.paths import log_fault
from hindbrain_store.base.presence import note_presence
from hindbrain_store.base.projects import UNLINKED, project_of
from hindbrain_store.base.settings import Settings, load_settings
from hindbrain_store.base.text import mapping, storable, string
from hindbrain_store.events.record import Origin, Record
from hindbrain_store.events.spool import capture, deliver, is_kept_out, open_for_hook
from hindbrain_store.kinds import Kind, Note

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Payload = dict[str, Any]


PART_VARIABLE = "HINDBRAIN_PART"
"""Says which of several SessionStart hooks this is, as in `2/3`."""
PLAN_TOOL = "ExitPlanMode"
_TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure")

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


def handle(home: str, payload: Payload) -> dict[str, object] | None:
    """Store the event. Returns the hook's output, if it has any."""
    event = string(payload.get("hook_event_name"))
    session_id = storable(string(payload.get("session_id")))
    if event not in (*EVENTS, "PreToolUse") or not session_id:
        return None
    settings = load_settings(home, forgiving=True)
    folder = storable(os.environ.get("CLAUDE_PROJECT_DIR") or string(payload.get("cwd")))
    origin = Origin(session_id, project_of(folder) if folder else UNLINKED + "unknown", folder)
    if settings.stopped:
        return _say_why_stopped(home, settings, origin, event, payload)
    transcript = os.path.expanduser(storable(string(payload.get("transcript_path"))))
    cwd = storable(string(payload.get("cwd")))
    # Tool calls are too many to look into the transcript for each, and the prompt before them has done so.
    if is_kept_out(home, settings, origin, cwd, "" if event in _TOOL_EVENTS else transcript):
        return None
    note_presence(home, session_id, event)
    if event == "SessionStart":
        return _start(home, settings, origin, string(payload.get("source")), transcript)
    if event == "UserPromptSubmit":
        return _prompt(home, settings, origin, read_payload(event, payload), transcript)
    if event == "SessionEnd" and payload.get("reason") == "clear":
        from hindbrain_store.context.building import hand_over

        with suppress(OSError):  # Without the note, the next session gets the usual context.
            hand_over(home, folder, session_id)
    if event != "PreToolUse":
        capture(home, settings, origin, read_payload(event, payload), transcript)
    if event == "PostToolUse" and payload.get("tool_name") == PLAN_TOOL and not payload.get("agent_id"):
        return _recall(home, settings, origin, event, _accepted_plan(payload), is_plan=True)
    if event in ("PreToolUse", "PostToolUseFailure"):
        from hindbrain_hooks.briefing import advise

        return advise(home, settings, origin, event, payload)
    if event in ("Stop", "SessionEnd") and settings.background:
        from hindbrain_hooks.background import start_maintenance

        start_maintenance(home)
    return None


def _say_why_stopped(
    home: str, settings: Settings, origin: Origin, event: str, payload: Payload
) -> dict[str, object] | None:
    if event == "UserPromptSubmit":
        capture(home, settings, origin, read_payload(event, payload), None)
    elif event != "SessionStart" or _part()[0] != 1:
        return None
    log_fault(home, "settings", InvalidInputError(settings.stopped))
    return {"systemMessage": settings.stopped}


def _part() -> tuple[int, int]:
    """Which SessionStart hook this is, and how many there are."""
    number, _, count = os.environ.get(PART_VARIABLE, "").partition("/")
    if number.isdecimal() and count.isdecimal():
        return int(number), int(count)
    return 1, 1


def _start(home: str, settings: Settings, origin: Origin, source: str, transcript: str) -> dict[str, object] | None:
    from hindbrain_hooks.briefing import at_start, hooks_needed

    part, hooks = _part()
    if part > hooks_needed(settings, origin.project):
        return None
    with open_for_hook(home, settings) as store:
        if part == 1:
            with suppress(StoreError):  # A start has no event to lose, and any later hook notes the transcript too.
                deliver(store, origin, [], transcript)
        return at_start(store, origin, source, transcript, part, hooks)


def _prompt(
    home: str, settings: Settings, origin: Origin, records: list[Record], transcript: str
) -> dict[str, object] | None:
    typed = "".join(record.text for record in records if record.kind == Kind.PROMPT)
    plan = "".join(record.text for record in records if record.form == Note.PLAN)
    capture(home, settings, origin, records, transcript)
    return _recall(home, settings, origin, "UserPromptSubmit", typed or plan, is_plan=not typed)


def _recall(
    home: str, settings: Settings, origin: Origin, event: str, task: str, *, is_plan: bool
) -> dict[str, object] | None:
    own = settings.for_project(origin.project)
    if not (task and own.recall_on_prompt and own.context_mode != "off"):
        return None
    from hindbrain_hooks.briefing import on_prompt

    with open_for_hook(home, settings) as store:
        return on_prompt(store, origin, event, task, is_plan=is_plan)


def _accepted_plan(payload: Payload) -> str:
    """The result has it as the owner left it, who may have edited it."""
    in_result = string(mapping(payload.get("tool_response")).get("plan"))
    return in_result or string(mapping(payload.get("tool_input")).get("plan"))


def read_payload(event: str, payload: Payload) -> list[Record]:
    records = _records(event, payload)
    for record in records:
        record.turn = string(payload.get("prompt_id")) or None
        record.thread = string(payload.get("agent_id"))
    return records


def _records(event: str, payload: Payload) -> list[Record]:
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
