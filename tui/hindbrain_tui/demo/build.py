"""Writing the story in this folder's TOML files out as Claude Code would have, and importing it."""

import json
import os
import time
import tomllib
import uuid
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

from hindbrain_store.base.settings import Settings
from hindbrain_store.base.times import iso, to_datetime
from hindbrain_store.browsing.general import slug
from hindbrain_store.memory import Memory, open_with

PROJECT = "/home/dev/shop"
CHECKOUT = "shop"
"""The folder, within the demo's, that has the project's files."""
_MINUTE = 60_000
_HOUR = 3_600_000
_DAY = 86_400_000
_STEP = 23_000
Table = dict[str, Any]


class _Clock:
    """Can be put back, so that the story's past is recorded as having happened then."""

    def __init__(self, stopped_at: int | None) -> None:
        self._stopped_at = stopped_at
        self.days_back = 0

    def __call__(self) -> int:
        now = self._stopped_at or time.time_ns() // 1_000_000
        return now - self.days_back * _DAY


def _read_story() -> dict[str, list[Table]]:
    story: dict[str, list[Table]] = defaultdict(list)
    for path in sorted(Path(__file__).parent.glob("*.toml")):
        for name, tables in tomllib.loads(path.read_text(encoding="utf-8")).items():
            story[name] += tables
    return story


def build_demo(folder: Path, stopped_at: int | None = None) -> Memory:
    """`stopped_at`, in milliseconds, stops the clock, so that pictures of the demo are always the same."""
    clock = _Clock(stopped_at)
    story = _read_story()
    now = clock()
    for session in story["session"]:
        _Session(session, now).write(folder / "projects")
    for file in story["memory"]:
        path = folder / "projects" / slug(PROJECT) / "memory" / file["name"]
        path.parent.mkdir(exist_ok=True)
        path.write_text(file["text"], encoding="utf-8")
        written = (now - file["days_ago"] * _DAY) / 1000
        os.utime(path, (written, written))
    for file in story["instructions"]:
        (folder / file["name"]).write_text(file["text"], encoding="utf-8")
    for file in story["file"]:
        path = folder / CHECKOUT / file["path"]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(file["text"], encoding="utf-8")
    settings = Settings()
    settings.embeddings = False  # The demo opens at once, and downloads nothing.
    clock.days_back = 60
    memory = open_with(str(folder / "store"), settings, clock)
    memory.import_paths([folder / "projects"])
    made: dict[str, str] = {}
    for fact in sorted(story["fact"], key=lambda fact: -fact["days_ago"]):
        clock.days_back = fact["days_ago"]
        project = None if fact.get("global") else PROJECT
        replaces = made.get(fact.get("replaces", ""))
        made[fact["text"]] = memory.remember(fact["text"], project=project, kind=fact["kind"], replaces=replaces).id
        reason = fact.get("forgotten")
        if reason:
            memory.forget([made[fact["text"]]], reason=reason)
    clock.days_back = 0
    memory.maintain()
    latest = memory.sessions(project=PROJECT, limit=1)[0]
    memory.browser.brief(latest.session_id, PROJECT)
    return memory


class _Session:
    def __init__(self, story: Table, now: int) -> None:
        self._story = story
        self._project = story.get("project", PROJECT)
        self._numbers = count()
        self._id = self._new_id()
        self._at = now - int(story["hours_ago"] * _HOUR)

    def write(self, projects: Path) -> None:
        lines = [*self._steps(self._story["step"]), {"type": "ai-title", "aiTitle": self._story["title"]}]
        path = projects / slug(self._project) / f"{self._id}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")

    def _steps(self, steps: list[Table], agent: str = "") -> Iterator[Table]:
        for step in steps:
            self._at += step.get("minutes_later", 0) * _MINUTE
            if "user" in step:
                yield self._line("user", step["user"], agent)
            if "typed_meanwhile" in step:
                queued = {"type": "queued_command", "prompt": step["typed_meanwhile"]}
                yield self._line("attachment", None, agent, attachment=queued)
            if "tool" in step:
                yield from self._call(step, agent)
            if "agent" in step:
                yield self._line("assistant", [{"type": "text", "text": step["agent"]}], agent)
            if "recap" in step:
                yield self._line("system", None, agent, subtype="away_summary", content=step["recap"])

    def _call(self, step: Table, agent: str) -> Iterator[Table]:
        call_id = f"toolu_{self._new_id()}"
        arguments = dict(step["input"])
        if "file_path" in arguments:
            arguments["file_path"] = f"{self._project}/{arguments['file_path']}"
        yield self._line(
            "assistant", [{"type": "tool_use", "id": call_id, "name": step["tool"], "input": arguments}], agent
        )
        if "subagent" in step:
            yield from self._steps([{"user": arguments["prompt"]}, *step["subagent"]], call_id)
        result = {"type": "tool_result", "tool_use_id": call_id, "content": step.get("output", "Done.")}
        yield self._line(
            "user", [result | {"is_error": step.get("failed", False)}], agent, toolUseResult=step.get("details")
        )

    def _line(self, kind: str, message_content: object, agent: str, **fields: object) -> Table:
        self._at += _STEP
        line: Table = {"type": kind, "uuid": self._new_id(), "sessionId": self._id, "cwd": self._project, **fields}
        line |= {"timestamp": iso(to_datetime(self._at)), "gitBranch": self._story.get("branch", "main")}
        line["entrypoint"] = self._story.get("entrypoint", "cli")
        line |= {"isSidechain": bool(agent), "agentId": agent, "message": {"role": kind, "content": message_content}}
        if kind == "assistant":
            usage = {
                "input_tokens": 240,
                "cache_read_input_tokens": 18_400,
                "output_tokens": len(str(message_content)) // 3,
            }
            line["message"] |= {"id": line["uuid"], "model": "claude-sonnet-4-5", "usage": usage}
        return line

    def _new_id(self) -> str:
        return str(uuid.uuid5(uuid.NAMESPACE_URL, f"{self._story['title']}/{next(self._numbers)}"))
