"""What the model is shown, and checking that its answer names nothing else."""

import re
from collections.abc import Sequence

from hindbrain_store.capture.record import Note, Outcome, Speaker
from hindbrain_store.capture.tools import headline
from hindbrain_store.kinds import Kind
from hindbrain_store.lessons.signatures import error_line
from hindbrain_store.models import Event
from hindbrain_store.summaries.extract import COMMIT_LINE
from hindbrain_store.text import one_line

_SPEAKERS = {Note.ANSWER: "User", Note.REFUSAL: "User", Note.PLAN: "Plan", Note.RECAP: "Recap"}
_NAMES = re.compile(
    r"`([^`\n]+)`"
    r"|([\w~.@-]*(?:/[\w.@-]+){2,}|(?<![\w.])[~.]*/[\w.@-]+|[\w/.@-]*\w\w\.[A-Za-z]\w*"  # Paths, files and hosts.
    r"|\b(?=[a-f]*\d)[0-9a-f]{7,}\b|#\d+|\bv?\d+(?:\.\d+){2,}"  # Hashes, numbers of issues, versions.
    r"|\b\w+_\w+\b|\b[A-Za-z][a-z]+[A-Z]\w*"  # Identifiers.
    r"|(?<=[a-z,] )[A-Z][A-Za-z]{2,})",  # A capital in mid-sentence.
    re.ASCII,
)


def invented(answer: str, material: str) -> list[str]:
    """The names, paths and hashes in `answer` that `material` lacks."""
    known = " ".join(material.casefold().split())
    names = (
        " ".join((quoted or bare).rstrip(".").split()).removesuffix("()") for quoted, bare in _NAMES.findall(answer)
    )
    return [name for name in names if not re.search(rf"(?<![a-z0-9]){re.escape(name.casefold())}", known)]


def as_material(events: Sequence[Event], characters: int) -> str:
    """The conversation, with a line for each call. Of tool output it has only errors and commits."""
    lines = [line for event in events if (line := _line(event))]
    for width in (3000, 1000, 400, 200):
        if len(text := "\n".join(one_line(line, width) for line in lines)) <= characters:
            return text
    head, tail = text[: characters // 2].rpartition("\n")[0], text[-characters // 2 :].partition("\n")[2]
    return f"{head}\n[…]\n{tail}"


def _line(event: Event) -> str:
    if event.rewound:
        return ""
    if event.kind == Kind.TOOL:
        commits = "".join(f" → commit {sha} {subject}" for sha, subject in COMMIT_LINE.findall(event.text)[:3])
        ending = f" → failed: {error_line(event.text)}" if event.outcome == Outcome.FAILED else commits
        return f"Call: {headline(event.form, event.input, 160)}{ending}"
    speaker = {
        Kind.PROMPT: "User",
        Kind.REPLY: "Subagent" if event.subagent else "Agent",
        Kind.NOTE: _SPEAKERS.get(event.form),
    }
    label = speaker[event.kind]
    if label == "User" and event.speaker != Speaker.OWNER:
        label = "Script" if event.speaker == Speaker.SCRIPT else "Unknown speaker"
    return f"{label}: {event.text}" if label else ""
