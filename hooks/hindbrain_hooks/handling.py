"""What the hook does with a payload."""

from __future__ import annotations

import os

from hindbrain_hooks.payloads import EVENTS, read_payload
from hindbrain_store.capture.live import PATIENCE_SECONDS, capture
from hindbrain_store.capture.record import Origin
from hindbrain_store.privacy.filter import storable
from hindbrain_store.projects import UNLINKED, is_excluded, project_of
from hindbrain_store.settings import load_settings
from hindbrain_store.sources.claude_tools import string
from hindbrain_store.store import Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hindbrain_hooks.payloads import Payload


def handle(home: str, payload: Payload) -> dict[str, object] | None:
    """Store the event. Returns the hook's output, if it has any."""
    event, session_id = string(payload.get("hook_event_name")), storable(string(payload.get("session_id")))
    if event not in (*EVENTS, "PreToolUse") or not session_id:
        return None
    settings = load_settings(home, forgiving=True)
    folder = storable(os.environ.get("CLAUDE_PROJECT_DIR") or string(payload.get("cwd")))
    origin = Origin(session_id, project_of(folder) if folder else UNLINKED + "unknown", folder)
    if is_excluded(settings.exclude_projects, origin.project, folder):
        return None
    transcript = storable(string(payload.get("transcript_path")))
    if event != "PreToolUse":
        capture(home, settings, origin, read_payload(event, payload), transcript and os.path.expanduser(transcript))
    if event in ("PreToolUse", "PostToolUseFailure"):
        from hindbrain_hooks.advice import advise

        return advise(home, settings, origin, event, payload)
    if event in ("Stop", "SessionEnd") and settings.background:
        from hindbrain_hooks.background import start_maintenance

        start_maintenance(home)
    if event != "SessionStart":
        return None
    from hindbrain_store.context import build_context

    with Store(home, settings=settings, patience=PATIENCE_SECONDS) as store:
        text = build_context(store, origin.project, session_id if payload.get("source") == "resume" else None).text
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}} if text else None
