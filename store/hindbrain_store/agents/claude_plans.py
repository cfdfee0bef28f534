"""The plan that "clear context" hands to a new session, which no hook is given.

The old session's transcript ends with its ExitPlanMode call, marked as refused at the moment of the handover.
"""

import json
import os
import time

from hindbrain_store.base.text import mapping, storable, string
from hindbrain_store.events.record import PLAN_TOOL

_TAIL_BYTES = 1 << 20
_HANDOVER_SECONDS = 5
"""A plan that was refused longer ago than this was turned down, and /clear typed afterwards."""


def handed_over_plan(transcript: str, now: int) -> str:
    """Empty unless the transcript ends so. The refusal may not have been written yet."""
    earliest = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(now // 1000 - _HANDOVER_SECONDS))
    for line in reversed(_last_lines(transcript)):
        if b'"assistant"' not in line and b'"tool_result"' not in line:
            continue
        try:
            record = mapping(json.loads(line))
        except (ValueError, RecursionError):
            continue
        content = mapping(record.get("message")).get("content")
        blocks = [mapping(block) for block in content] if isinstance(content, list) else []
        if record.get("type") == "assistant":
            calls = [mapping(block.get("input")) for block in blocks if block.get("name") == PLAN_TOOL]
            return storable(string(calls[0].get("plan"))) if calls else ""
        if record.get("type") == "user" and string(record.get("timestamp")) < earliest:
            break
    return ""


def _last_lines(transcript: str) -> list[bytes]:
    if not os.path.isfile(transcript):
        return []
    try:
        with open(transcript, "rb") as file:
            file.seek(max(0, os.path.getsize(transcript) - _TAIL_BYTES))
            return file.read(_TAIL_BYTES).split(b"\n")
    except OSError:
        return []
