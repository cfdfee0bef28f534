"""How Claude Code lays out its `projects` folder."""

import json
import os
import re
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from hindbrain_store.agents.json_lines import JsonLines, JsonObject
from hindbrain_store.base.text import decode, mapping, storable, string
from hindbrain_store.base.times import parse_timestamp
from hindbrain_store.events.record import CLAUDE_CODE

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_HEAD_LINES = 500
_SESSIONLESS_TYPES = ("summary", "file-history-snapshot")


@dataclass(frozen=True)
class TranscriptHead:
    """What the name and first lines of a transcript say about it."""

    session_id: str
    subagent: str
    folder: str
    started_at: int | None
    agent: str = CLAUDE_CODE
    branch: str | None = None
    remote: str = ""
    scripted: bool = False


def read_head(path: Path, lines: JsonLines) -> TranscriptHead | None:
    """None if the file is no Claude Code transcript."""
    recognised = False
    session_id = ""
    folder = ""
    started_at = None
    for _, _, found in islice(lines.read(), _HEAD_LINES):
        line = found or {}
        spoken = line.get("type") in ("user", "assistant") and "message" in line
        recognised |= spoken or line.get("type") in _SESSIONLESS_TYPES or {"type", "sessionId"} <= line.keys()
        session_id = session_id or string(line.get("sessionId"))
        folder = folder or string(line.get("cwd"))
        started_at = started_at or parse_timestamp(line.get("timestamp"))
        if recognised and session_id and folder and started_at:
            break
    if not recognised:
        return None
    subagent = path.stem.removeprefix("agent-") if is_subagent_file(path) else ""
    # A session's file can open with lines recorded under another id, so a proper file name wins.
    named = next((part.parent.name for part in path.parents if part.name == "subagents"), "") if subagent else path.stem
    session_id = named if _UUID.fullmatch(named) else session_id or named or path.stem
    return TranscriptHead(storable(session_id), storable(subagent), storable(folder), started_at)


def is_subagent_file(path: Path) -> bool:
    return path.name.startswith("agent-")


def is_compaction_agent(path: Path) -> bool:
    return path.name.startswith("agent-acompact-")


def project_folder(path: Path) -> Path:
    """The folder under `projects` that holds a transcript."""
    return next((part.parent.parent for part in path.parents if part.name == "subagents"), path.parent)


def subagent_files(transcript: str) -> list[str]:
    top = os.path.join(transcript.removesuffix(".jsonl"), "subagents")
    return [
        os.path.join(folder, name)
        for folder, _, names in os.walk(top)
        for name in sorted(names)
        if name.startswith("agent-") and name.endswith(".jsonl")
    ]


def launch_details(subagent_file: Path) -> JsonObject:
    try:
        return mapping(json.loads(decode(subagent_file.with_suffix(".meta.json").read_bytes())))
    except (OSError, ValueError):
        return {}


def slug(folder: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", folder)


def folder_with_slug(wanted: str, below: str = os.sep) -> str | None:
    """A slug cannot be reversed, but a folder that still exists can be found by it."""
    try:
        entries = [entry.path for entry in os.scandir(below) if (wanted + "-").startswith(slug(entry.path) + "-")]
    except OSError:
        return None
    for path in sorted(filter(os.path.isdir, entries)):
        found = path if slug(path) == wanted else folder_with_slug(wanted, path)
        if found:
            return found
    return None
