"""What the agent is told around a tool call."""

from __future__ import annotations

from hindbrain_store.capture.live import open_for_hook
from hindbrain_store.capture.record import Origin
from hindbrain_store.capture.tools import file_of
from hindbrain_store.errors import StoreBusyError
from hindbrain_store.injection import wrap
from hindbrain_store.json_values import mapping, string
from hindbrain_store.lessons import recall
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.settings import Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hindbrain_hooks.payloads import Payload


def advise(home: str, settings: Settings, origin: Origin, event: str, payload: Payload) -> dict[str, object] | None:
    """The hook's output for PreToolUse or PostToolUseFailure."""
    arguments, privacy = mapping(payload.get("tool_input")), PrivacyFilter(settings)
    guarding = event == "PreToolUse" and settings.guard_commands and payload.get("tool_name") == "Bash"
    # Lessons were made from filtered text, so they are looked up by filtered text.
    if event == "PostToolUseFailure" and not payload.get("is_interrupt"):
        look_up, heading = recall.fixes_for, "This error has happened before:"
        subject = privacy.tool_output(string(payload.get("error")))
    elif guarding:
        look_up, heading = recall.warnings_for, "This command has gone wrong before:"
        subject = privacy.text(string(arguments.get("command")))
    elif event == "PreToolUse" and settings.file_notes:
        look_up, heading = recall.notes_on, "Decisions and past errors that concern this file:"
        subject = privacy.text(file_of(arguments))
    else:
        return None
    if not subject:
        return None
    # A subagent has a context of its own, which lacks what its session was told.
    listener = "/".join(filter(None, (origin.session_id, privacy.text(string(payload.get("agent_id"))))))
    try:
        with open_for_hook(home, settings) as store:
            lines = recall.tell_once(store, listener, event, look_up(store, origin.project, subject))
    except StoreBusyError:
        return None
    if not lines:
        return None
    text = "\n".join([heading, *lines])
    output = {"hookEventName": event, "additionalContext": wrap(text)}
    if guarding:
        output |= {"permissionDecision": "ask", "permissionDecisionReason": f"Hindbrain: {text}"}
    return {"hookSpecificOutput": output}
