"""No hook sees a successful tool call, so the hooks that depend on those read them from the transcript."""

import os
import time
from contextlib import suppress

from hindbrain_store.base.settings import Settings
from hindbrain_store.database.store import Store
from hindbrain_store.events.spool import open_for_hook, unread_part, unread_transcripts

_SIGNS_OF_A_CALL = (b'"tool_result"', b'"call_id"', b'"toolCalls"', b'"toolCallId"')
"""In the transcripts of Claude Code, Codex, Gemini CLI and Copilot CLI."""
_MOST_SCANNED_BYTES = 4 << 20
_READING_SECONDS = 1
_PATIENT_SECONDS = 5
_WRITING_LAG_SECONDS = 0.2


def is_behind(home: str, settings: Settings, *transcripts: str) -> bool:
    """Whether one of them may have tool calls that are not stored. Asking is far cheaper than loading the readers."""
    paths = [path for path in transcripts if os.path.isfile(path)]
    if not paths:
        return False
    try:
        with open_for_hook(home, settings) as store:
            parts = [unread_part(store, path, _MOST_SCANNED_BYTES) for path in paths]
    except Exception:  # Storing the event meets the same fault, and reports it.
        return True
    return any(len(part) == _MOST_SCANNED_BYTES or any(sign in part for sign in _SIGNS_OF_A_CALL) for part in parts)


def has_unread_transcript(store: Store, besides: str) -> bool:
    return any(path != besides for path in unread_transcripts(store))


def catch_up(home: str, settings: Settings, transcript: str, *, patient: bool = False) -> bool:
    """Whether the transcript has been read to its end. What is left, or goes wrong, is for `maintain`.

    `patient` is for when nobody would notice: it waits for lines that the client has yet to write, and reads longer.
    """
    if not os.path.isfile(transcript):
        return True
    if patient:
        time.sleep(_WRITING_LAG_SECONDS)
    with suppress(Exception), open_for_hook(home, settings) as store:
        from hindbrain_store.agents.transcripts import read_briefly

        read_briefly(store, transcript, _PATIENT_SECONDS if patient else _READING_SECONDS)
        return True
    return False
