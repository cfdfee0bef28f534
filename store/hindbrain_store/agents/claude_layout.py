"""How Claude Code lays out its `projects` folder."""

import json
import os
import re
from contextlib import suppress
from itertools import islice
from pathlib import Path

from hindbrain_store.agents.json_lines import JsonLines, JsonObject, TranscriptHead
from hindbrain_store.base.paths import client_folder
from hindbrain_store.base.text import decode, mapping, storable, string
from hindbrain_store.base.times import parse_timestamp

UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_HEAD_LINES = 500
_SESSIONLESS_TYPES = ("summary", "file-history-snapshot")


def home() -> Path:
    return Path(client_folder())


def is_transcript(path: Path) -> bool:
    return path.name.lower().endswith(".jsonl")


def read_head(path: Path, lines: JsonLines) -> TranscriptHead | None:
    """None if the file is no Claude Code transcript."""
    recognised = False
    session_id = ""
    folder = ""
    started_at = None
    for _, _, found in islice(lines.read(), _HEAD_LINES):
        line = found or {}
        recognised = recognised or _is_transcript_line(line)
        session_id = session_id or string(line.get("sessionId"))
        folder = folder or string(line.get("cwd"))
        started_at = started_at or parse_timestamp(line.get("timestamp"))
        if recognised and session_id and folder and started_at:
            break
    if not recognised:
        return None
    subagent = ""
    named = path.stem
    if is_subagent_file(path):
        subagent = path.stem.removeprefix("agent-")
        named = next((session.name for session in _session_folders(path)), "")
    # A session's file can open with lines recorded under another id, so a proper file name wins.
    if UUID.fullmatch(named) or not session_id:
        session_id = named or path.stem
    return TranscriptHead(storable(session_id), storable(subagent), storable(folder), started_at)


def _is_transcript_line(line: JsonObject) -> bool:
    is_message = line.get("type") in ("user", "assistant") and "message" in line
    return is_message or line.get("type") in _SESSIONLESS_TYPES or {"type", "sessionId"} <= line.keys()


def folder_of_line(line: JsonObject) -> str:
    return string(line.get("cwd"))


def is_subagent_file(path: Path) -> bool:
    return path.name.startswith("agent-")


def is_compaction_agent(path: Path) -> bool:
    return path.name.startswith("agent-acompact-")


def project_folder(path: Path) -> Path:
    """The folder under `projects` that holds a transcript."""
    return next((session.parent for session in _session_folders(path)), path.parent)


def _session_folders(path: Path) -> list[Path]:
    """The folders whose `subagents` hold the file, nearest first."""
    return [folder.parent for folder in path.parents if folder.name == "subagents"]


def subagent_files(transcript: str) -> list[str]:
    top = os.path.join(transcript.removesuffix(".jsonl"), "subagents")
    return [
        os.path.join(folder, name)
        for folder, _, names in os.walk(top)
        for name in sorted(names)
        if name.startswith("agent-") and name.endswith(".jsonl")
    ]


def has_subagent_file(session_folder: Path, subagent: str) -> bool:
    name = f"agent-{os.path.basename(subagent)}.jsonl"
    return os.path.exists(session_folder / "subagents" / name) or os.path.exists(session_folder.parent / name)


def parent_files(path: Path) -> list[Path]:
    sessions = [session.parent / f"{session.name}.jsonl" for session in _session_folders(path)]
    if sessions or not is_subagent_file(path):
        return sessions
    # Older clients put a subagent's file beside its session's.
    with suppress(OSError), path.open("rb") as file:
        head = read_head(path, JsonLines(file))
        if head:
            return [path.parent / f"{os.path.basename(head.session_id)}.jsonl"]
    return []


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
