"""Turning the lines of a Codex CLI rollout into records."""

import json
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from hindbrain_store.agents.claude_layout import TranscriptHead
from hindbrain_store.agents.claude_records import content_text, read_call, usage_record
from hindbrain_store.agents.json_lines import JsonLines, JsonObject
from hindbrain_store.base.text import count, mapping, storable, string
from hindbrain_store.base.times import parse_timestamp
from hindbrain_store.events.record import CODEX, Record
from hindbrain_store.kinds import Kind, Note, Outcome

_SHELL_TOOLS = ("exec_command", "shell", "shell_command", "container.exec", "local_shell")
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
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


def is_rollout(path: Path) -> bool:
    return path.name.startswith("rollout-")


def read_rollout_head(lines: JsonLines) -> TranscriptHead | None:
    first = lines.first_object()
    meta = mapping(first.get("payload"))
    if first.get("type") != "session_meta" or not (own_id := storable(string(meta.get("id")))):
        return None
    source = meta.get("source")
    git = mapping(meta.get("git"))
    spawn = mapping(mapping(mapping(source).get("subagent")).get("thread_spawn"))
    parent = storable(string(meta.get("parent_thread_id") or spawn.get("parent_thread_id")))
    is_subagent = isinstance(source, dict) and "subagent" in source
    return TranscriptHead(
        session_id=(is_subagent and parent) or own_id,
        subagent=own_id if is_subagent else "",
        folder=storable(string(meta.get("cwd"))),
        started_at=parse_timestamp(first.get("timestamp")),
        agent=CODEX,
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
        state.line = state.line + 1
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
        match kind, string(payload.get("type")):
            case "turn_context", _:
                self.state.model = storable(string(payload.get("model")))[:100] or self.state.model
            case "event_msg", "user_message":
                text = string(payload.get("message"))
                text = (text.startswith(_IDE_PREAMBLE) and text.partition(_IDE_REQUEST)[2]) or text
                text = "[image]\n" * bool(payload.get("images") or payload.get("local_images")) + text
                yield Record(Kind.NOTE, text, form=Note.BRIEF) if self.head.subagent else Record(Kind.PROMPT, text)
            case "event_msg", "turn_aborted":
                yield Record(Kind.NOTE, "Interrupted.", form=Note.INTERRUPT)
            case "event_msg", "token_count" if info := mapping(payload.get("info")):
                yield self._usage(info)
            case "compacted", _:
                yield Record(Kind.NOTE, string(payload.get("message")), form=Note.COMPACTION)
            case "response_item", "message" if payload.get("role") == "assistant":
                yield Record(Kind.REPLY, content_text(payload.get("content")))
            case "response_item", "reasoning":
                yield Record(Kind.NOTE, content_text(payload.get("summary")), form=Note.THINKING)
            case "response_item", "web_search_call":
                yield Record(Kind.TOOL, form="WebSearch", input=mapping(payload.get("action")), outcome=Outcome.OK)
            case "response_item", item if call_id := string(payload.get("call_id")):
                if item in _CALLS:
                    yield self._call(call_id, payload)
                elif item.endswith("_output"):
                    yield self._result(call_id, payload.get("output"))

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
        arguments = _decoded(given) or ({"input": given} if isinstance(given, str) else {})
        if tool in _SHELL_TOOLS:
            tool = "Bash"
            arguments = {"command": _command(arguments.get("cmd") or arguments.get("command"))}
        elif tool == "apply_patch":
            patch = string(arguments.get("input"))
            files = re.findall(r"(?m)^\*\*\* (?:Add|Update|Delete) File: (.+)", patch)
            arguments = {"file_path": "".join(files[:1]), "patch": patch}
        call = read_call(call_id, tool, arguments)
        if call.input is not arguments:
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
        text = "" if call_id in self.state.own_calls.split() else f"Exit code {status}\n{text}" if status else text
        return Record(Kind.TOOL, text, key=call_id, source_id=call_id, outcome=outcome)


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
