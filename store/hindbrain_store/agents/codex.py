"""Codex CLI sessions: finding its rollouts, and turning their lines into records."""

import json
import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from hindbrain_store.agents.claude_records import content_text, is_own_call, read_call, usage_record
from hindbrain_store.agents.json_lines import JsonLines, JsonObject, TranscriptHead
from hindbrain_store.base.paths import absolute
from hindbrain_store.base.text import count, mapping, storable, string
from hindbrain_store.base.times import parse_timestamp
from hindbrain_store.events.record import Record
from hindbrain_store.kinds import Kind, Note, Outcome

_SHELL_TOOLS = ("exec_command", "shell", "shell_command", "container.exec", "local_shell")
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_PREFIX = "rollout-"
_IDE_PREAMBLE = "# Context from my IDE setup:"
_IDE_REQUEST = "## My request for Codex:"


@dataclass
class RolloutState:
    """Saved with the offset, so it holds no content."""

    at: int = 0
    position: int = 0
    line: int = 0
    model: str = ""
    own_calls: str = ""
    """The ids of the latest calls to Hindbrain itself."""


def home() -> Path:
    return Path(absolute(os.environ.get("CODEX_HOME") or "~/.codex"))


def is_rollout(path: Path) -> bool:
    return path.name.startswith(_PREFIX) and path.suffix.lower() == ".jsonl"


def parent_files(path: Path) -> list[Path]:
    if not path.name.startswith(_PREFIX):
        return []
    head = None
    with suppress(OSError), path.open("rb") as file:
        head = read_head(path, JsonLines(file))
    if not head or not head.subagent:
        return []
    ending = f"{os.path.basename(head.session_id)}.jsonl"
    found = [path.parent / ending]
    top = path.parent.parent.parent.parent  # Rollouts are filed by year, month and day.
    if top.name == "sessions":
        found += [other for other in top.glob(f"*/*/*/{_PREFIX}*") if other.name.endswith(ending)]
    return found


def folder_of_line(line: JsonObject) -> str:
    return string(mapping(line.get("payload")).get("cwd"))


def read_head(path: Path, lines: JsonLines) -> TranscriptHead | None:
    """None if the file is no rollout."""
    first = lines.first_object()
    meta = mapping(first.get("payload"))
    own_id = storable(string(meta.get("id")))
    if first.get("type") != "session_meta" or not own_id:
        return None
    source = meta.get("source")
    git = mapping(meta.get("git"))
    spawn = mapping(mapping(mapping(source).get("subagent")).get("thread_spawn"))
    parent = storable(string(meta.get("parent_thread_id") or spawn.get("parent_thread_id")))
    is_subagent = isinstance(source, dict) and "subagent" in source
    return TranscriptHead(
        session_id=parent if is_subagent and parent else own_id,
        subagent=own_id if is_subagent else "",
        folder=storable(string(meta.get("cwd"))),
        started_at=parse_timestamp(first.get("timestamp")),
        branch=string(git.get("branch")) or None,
        remote=string(git.get("repository_url")),
        scripted=source == "exec",
    )


@dataclass
class RolloutParser:
    head: TranscriptHead
    state: RolloutState

    def parse(self, line: JsonObject, offset: int) -> list[Record]:
        state = self.state
        head = self.head
        state.at = parse_timestamp(line.get("timestamp")) or state.at
        state.line += 1
        records = list(self._records(string(line.get("type")), mapping(line.get("payload"))))
        for record in records:
            state.position = max(state.position + 1, state.at * 1000)
            record.key = f"{head.subagent or head.session_id}:{record.key or (state.line, state.at)}"
            record.at = state.at
            record.position = state.position
            record.thread = head.subagent
            record.branch = head.branch
            record.scripted = head.scripted
        return records

    def _records(self, kind: str, payload: JsonObject) -> Iterator[Record]:
        # Messages are written twice. Only the event has the person's words without injected text.
        item = string(payload.get("type"))
        call_id = string(payload.get("call_id"))
        match kind, item:
            case "turn_context", _:
                self.state.model = storable(string(payload.get("model")))[:100] or self.state.model
            case "event_msg", "user_message":
                yield self._user_message(payload)
            case "event_msg", "turn_aborted":
                yield Record(Kind.NOTE, "Interrupted.", form=Note.INTERRUPT)
            case "event_msg", "token_count" if mapping(payload.get("info")):
                yield self._usage(payload["info"])
            case "compacted", _:
                yield Record(Kind.NOTE, string(payload.get("message")), form=Note.COMPACTION)
            case "response_item", "message" if payload.get("role") == "assistant":
                yield Record(Kind.REPLY, content_text(payload.get("content")))
            case "response_item", "reasoning":
                yield Record(Kind.NOTE, content_text(payload.get("summary")), form=Note.THINKING)
            case "response_item", "web_search_call":
                yield Record(Kind.TOOL, form="WebSearch", input=mapping(payload.get("action")), outcome=Outcome.OK)
            case "response_item", _ if call_id:
                if item in _CALLS:
                    yield self._call(call_id, payload)
                elif item.endswith("_output"):
                    yield self._result(call_id, payload.get("output"))

    def _user_message(self, payload: JsonObject) -> Record:
        text = string(payload.get("message"))
        if text.startswith(_IDE_PREAMBLE):
            text = text.partition(_IDE_REQUEST)[2] or text
        if payload.get("images") or payload.get("local_images"):
            text = f"[image]\n{text}"
        if self.head.subagent:
            return Record(Kind.NOTE, text, form=Note.BRIEF)
        return Record(Kind.PROMPT, text)

    def _usage(self, info: JsonObject) -> Record:
        last = mapping(info.get("last_token_usage"))
        cached = count(last.get("cached_input_tokens"))
        # A count may be sent again; the running total tells a repeat from a new request.
        key = f"usage:{count(mapping(info.get('total_token_usage')).get('total_tokens'))}"
        return usage_record(
            key, self.state.model, count(last.get("input_tokens")) - cached, last.get("output_tokens"), cached
        )

    def _call(self, call_id: str, payload: JsonObject) -> Record:
        tool = string(payload.get("name")) or "local_shell"
        given = payload.get("arguments") or payload.get("input") or payload.get("action")
        arguments = _decoded(given)
        if not arguments and isinstance(given, str):
            arguments = {"input": given}
        if tool in _SHELL_TOOLS:
            tool = "Bash"
            arguments = {"command": _command(arguments.get("cmd") or arguments.get("command"))}
        elif tool == "apply_patch":
            patch = string(arguments.get("input"))
            files = re.findall(r"(?m)^\*\*\* (?:Add|Update|Delete) File: (.+)", patch)
            arguments = {"file_path": files[0] if files else "", "patch": patch}
        call = read_call(call_id, tool, arguments)
        if is_own_call(tool, arguments):
            self.state.own_calls = f"{self.state.own_calls[-1000:]} {storable(call_id)}"
        return call

    def _result(self, call_id: str, output: object) -> Record:
        wrapped = _decoded(output)
        text = string(wrapped["output"]) if "metadata" in wrapped and "output" in wrapped else content_text(output)
        status = mapping(wrapped.get("metadata")).get("exit_code")
        if text.startswith(("Chunk ID:", "Exit code:", "Wall time:")) and "\nOutput:\n" in text:
            header, _, text = text.partition("\nOutput:\n")
            found = re.search(r"(?:exited with code|Exit code:) (-?\d{1,10})", header)
            status = int(found[1]) if found else 0
        outcome = Outcome.FAILED if status or text.startswith("apply_patch verification failed") else Outcome.OK
        if len(text) < 200 and ("rejected by user" in text or "aborted by user" in text):
            outcome = Outcome.REFUSED
        if call_id in self.state.own_calls.split():
            text = ""
        elif status:
            text = f"Exit code {status}\n{text}"
        return Record(Kind.TOOL, text, key=call_id, source_id=call_id, outcome=outcome)


def make_parser(head: TranscriptHead, path: Path, lines: JsonLines, saved: JsonObject) -> RolloutParser:
    return RolloutParser(head, RolloutState(**saved))


def _decoded(value: object) -> JsonObject:
    try:
        return mapping(json.loads(value) if isinstance(value, str) and value.startswith("{") else value)
    except (ValueError, RecursionError):
        return {}


def _command(given: object) -> str:
    if not isinstance(given, list):
        return string(given)
    words = list(map(string, given))
    return words[2] if len(words) == 3 and words[1] in ("-c", "-lc") else shlex.join(words)
