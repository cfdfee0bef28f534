"""What the hook does with a payload: store its event, and say what the agent should be told.

Imports are most of a hook's cost, so what only some events need is imported where it is used.
"""

from __future__ import annotations

import os
from contextlib import suppress

from hindbrain_hooks.catching_up import catch_up, has_unread_transcript, is_behind
from hindbrain_hooks.payloads import GEMINI_EVENTS, accepted_plan, agent_of, read_payload
from hindbrain_store.base.errors import InvalidInputError, StoreError
from hindbrain_store.base.paths import log_fault
from hindbrain_store.base.presence import note_presence
from hindbrain_store.base.projects import UNLINKED, project_of
from hindbrain_store.base.settings import Settings, load_settings
from hindbrain_store.base.text import mapping, storable, string
from hindbrain_store.events.record import CLAUDE_CODE, COPILOT, PLAN_TOOL, Origin, Record
from hindbrain_store.events.spool import capture, deliver, is_kept_out, open_for_hook
from hindbrain_store.facts.noticing import has_unread_prompt, has_unread_statement
from hindbrain_store.kinds import Kind, Note

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hindbrain_hooks.payloads import Payload


PART_VARIABLE = "HINDBRAIN_PART"
"""Says which of several SessionStart hooks this is, as in `2/3`."""
PROBE = "HindbrainProbe"
"""The event with which `doctor` asks whether a hook starts. Nothing is stored."""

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
_ENDINGS = ("Stop", "StopFailure", "SessionEnd")


def handle(home: str, payload: Payload, agent: str = "") -> dict[str, object] | None:
    """Store the event. Returns the hook's output, if it has any. Without `agent`, the payload says whose it is."""
    named = string(payload.get("hook_event_name"))
    if named == PROBE:
        return {PROBE: home}
    agent = agent or agent_of(payload)
    event = GEMINI_EVENTS.get(named, named)
    output = _handle(home, payload, agent, event)
    told = mapping(mapping(output).get("hookSpecificOutput"))
    if output and told:
        output["hookSpecificOutput"] = told | {"hookEventName": named}
        if agent == COPILOT:  # It looks nowhere else.
            output["additionalContext"] = told["additionalContext"]
    return output


def _handle(home: str, payload: Payload, agent: str, event: str) -> dict[str, object] | None:
    session_id = storable(string(payload.get("session_id")))
    if event not in (*EVENTS, "PreToolUse") or not session_id:
        return None
    settings = load_settings(home, forgiving=True)
    cwd = storable(string(payload.get("cwd")))
    launched_in = os.environ.get("CLAUDE_PROJECT_DIR", "") if agent == CLAUDE_CODE else ""
    folder = storable(launched_in) or cwd
    origin = Origin(session_id, project_of(folder) if folder else UNLINKED + "unknown", folder, agent)
    if settings.stopped:
        return _say_why_stopped(home, settings, origin, event, payload)
    transcript = _path(payload, "transcript_path")
    is_plan = event == "PostToolUse" and payload.get("tool_name") == PLAN_TOOL and not payload.get("agent_id")
    # Hooks on every tool call are too many to look into the transcript for each.
    is_routine = event in ("PreToolUse", "PostToolUse") and not is_plan
    if is_kept_out(home, settings, origin, cwd, "" if is_routine else transcript):
        return None
    note_presence(home, session_id, event)
    if event == "SessionStart":
        return _start(home, settings, origin, string(payload.get("source")), transcript)
    is_cleared = event == "SessionEnd" and payload.get("reason") == "clear"
    if is_cleared:
        from hindbrain_store.context.building import hand_over

        with suppress(OSError):  # Without the note, the next session gets the usual context.
            hand_over(home, folder, session_id)
    records = read_payload(agent, event, payload)
    is_read = is_routine or _knows_the_calls(home, settings, agent, event, payload, needed=is_cleared or is_plan)
    if not is_read:
        # The transcript has these too. A prompt cannot wait for it: it may make its turn private.
        records = [record for record in records if record.kind == Kind.PROMPT or record.form == Note.PLAN]
    if is_kept_out(home, settings, origin, cwd, ""):  # Reading may have shown where a subagent has been.
        return None
    if event == "UserPromptSubmit":
        return _prompt(home, settings, origin, records, transcript)
    if event == "SubagentStop" and agent != CLAUDE_CODE:  # Its file is not found from its session's.
        transcript = _path(payload, "agent_transcript_path") or transcript
    if event != "PreToolUse":
        capture(home, settings, origin, records, transcript)
    if is_plan:
        return _recall(home, settings, origin, event, accepted_plan(payload), is_plan=True)
    if event in ("PreToolUse", "PostToolUseFailure"):
        from hindbrain_hooks.briefing import advise

        return advise(home, settings, origin, event, payload)
    if event == "SessionEnd":
        _start_maintenance(home, settings)
    elif event in _ENDINGS and settings.background and not (is_read and _can_wait(home, settings, session_id)):
        _start_maintenance(home, settings, after_turn=True)
    return None


def _can_wait(home: str, settings: Settings, session_id: str) -> bool:
    """Derived work is batched over several turns, but a rule that the owner states should hold at once."""
    from hindbrain_hooks.background import has_run_lately

    if not has_run_lately(home):
        return False
    with suppress(StoreError), open_for_hook(home, settings) as store:
        return not has_unread_statement(store, session_id)
    return False


def _path(payload: Payload, field: str) -> str:
    return os.path.expanduser(storable(string(payload.get(field))))


def _knows_the_calls(home: str, settings: Settings, agent: str, event: str, payload: Payload, *, needed: bool) -> bool:
    """Whether the session's tool calls so far are stored, after reading them if this is the time for it.

    Until they are, what the agent says may repeat a secret that one showed, or come from a private turn's subagent.
    """
    transcript = _path(payload, "transcript_path")
    if payload.get("agent_id") and event == "PostToolUseFailure":  # The payload does not name the subagent's file.
        return not os.path.isfile(transcript)
    if event == "PreCompact":
        return catch_up(home, settings, transcript, patient=True)
    if event == "Stop" and agent != CLAUDE_CODE:  # Not all of them give the reply to the hook.
        return catch_up(home, settings, transcript)
    if not is_behind(home, settings, transcript, _path(payload, "agent_transcript_path")):
        return True
    is_time = needed or event in ("UserPromptSubmit", "Stop", "StopFailure", "PostCompact")
    return is_time and catch_up(home, settings, transcript)


def _start_maintenance(home: str, settings: Settings, *, after_turn: bool = False) -> None:
    if not settings.background:
        return
    from hindbrain_hooks.background import start_maintenance

    try:
        start_maintenance(home, after_turn=after_turn)
    except (OSError, StoreError) as error:  # A start still has its context to give.
        log_fault(home, "background", error)


def _say_why_stopped(
    home: str, settings: Settings, origin: Origin, event: str, payload: Payload
) -> dict[str, object] | None:
    if event == "UserPromptSubmit":
        capture(home, settings, origin, read_payload(origin.agent, event, payload), None)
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
            # Another session is still open, or its client crashed and ran no hook at its end.
            if settings.background and (has_unread_prompt(store) or has_unread_transcript(store, besides=transcript)):
                _start_maintenance(home, settings)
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
