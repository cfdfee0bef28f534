"""An account of some events in their own words: goal, outcome, files and commits."""

import os
import re
from collections import Counter
from collections.abc import Sequence

from hindbrain_store.capture.record import FAILED, NOTE, OK, PROMPT, REPLY, TOOL, Note
from hindbrain_store.capture.tools import EDIT_TOOLS, file_of
from hindbrain_store.models import Event
from hindbrain_store.sessions.titles import opening_line
from hindbrain_store.text import counted, one_line

_COMMIT = re.compile(r"^\[[^\]\n]{1,100} ([0-9a-f]{7,12})\] (.+)$", re.MULTILINE)
_SUBSTANTIAL_PROMPT = 25
_SUBSTANTIAL_REPLY = 80


def summarise(events: Sequence[Event]) -> str:
    """Empty if nothing was asked or answered."""
    own = [event for event in events if not event.subagent] or events
    asked = [opening_line(e.text, e.form) for e in own if e.kind == PROMPT or e.form in (Note.PLAN, Note.BRIEF)]
    asked = [text for text in asked if len(text) >= _SUBSTANTIAL_PROMPT] or asked
    calls = [event for event in events if event.kind == TOOL]
    parts = {
        "Goal": one_line(asked[0], 240) if asked else "",
        "Then": " · ".join(one_line(text, 90) for text in _spread(asked[1:], 4)),
        "Outcome": _outcome(own),
        "Changed": _changed_files(calls),
        "Commits": "; ".join(_commits(calls)[-4:]),
    }
    if not (parts["Goal"] or parts["Outcome"]):
        return ""
    if failures := sum(call.outcome == FAILED for call in calls):
        parts["Work"] = f"{counted(len(calls), 'tool call')}, {failures} failed"
    return "\n".join(f"{label}: {text}" for label, text in parts.items() if text)


def _spread(items: Sequence[str], most: int) -> Sequence[str]:
    if len(items) <= most:
        return items
    return [items[step * (len(items) - 1) // (most - 1)] for step in range(most)]


def _outcome(events: Sequence[Event]) -> str:
    """The client's own recap if nothing was asked after it, else the last reply that says something."""
    replies = [event for event in events if event.kind == REPLY]
    for event in reversed(events):
        if event.kind == NOTE and event.form == Note.RECAP:
            return one_line(event.text, 400)
        if event.kind == PROMPT:
            break
    telling = [reply for reply in replies[-3:] if len(reply.text) >= _SUBSTANTIAL_REPLY] or replies
    return one_line(_prose(telling[-1].text), 320) if telling else ""


def _prose(markdown: str) -> str:
    without_code = re.sub(r"(?ms)^\s*```.*?(?:^\s*```|\Z)", "", markdown[:4000])
    lines = (re.sub(r"^\s*(?:[-*>]|\d+\.)\s+", "", line).strip() for line in without_code.splitlines())
    kept = [line.replace("**", "") for line in lines if line and not line.startswith(("#", "|", "---"))]
    return " ".join(line if line[-1:] in ".:!?。" else line + ";" for line in kept).rstrip(";:") or markdown


def _changed_files(calls: Sequence[Event]) -> str:
    edits = Counter(file_of(call.input) for call in calls if call.form in EDIT_TOOLS and call.outcome == OK)
    names = list(dict.fromkeys(os.path.basename(path) for path, _ in edits.most_common() if path))
    return ", ".join(names[:6]) + (f" and {len(names) - 6} more" if len(names) > 6 else "")


def _commits(calls: Sequence[Event]) -> list[str]:
    committing = [call for call in calls if "commit" in str(call.input.get("command", ""))]
    return [f"{sha[:7]} {one_line(subject, 72)}" for call in committing for sha, subject in _COMMIT.findall(call.text)]
