"""Codex CLI sessions: finding its rollouts, and turning their lines into records."""

import json
import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from hindbrain_store.agents.additions import as_typed
from hindbrain_store.agents.calls import translated_call, with_exit_code, with_id
from hindbrain_store.agents.claude_records import content_text, is_own_call, read_call, usage_record
from hindbrain_store.agents.json_lines import (
    COMPRESSED,
    JsonLines,
    JsonObject,
    TranscriptHead,
    UnknownFormatError,
    open_lines,
)
from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.ids import fingerprint
from hindbrain_store.base.paths import absolute
from hindbrain_store.base.text import count, mapping, mappings, storable, string
from hindbrain_store.base.times import parse_timestamp
from hindbrain_store.events.record import USAGE, Record, content_digest
from hindbrain_store.kinds import Kind, Note, Outcome
from hindbrain_store.privacy.spans import withholds_turn

_SHELL_TOOLS = ("exec_command", "shell", "shell_command", "container.exec", "local_shell")
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
# What such a script does is recorded again, as items with the real command, exit code and patch.
_ITEMISED_SCRIPT = re.compile(r"\btools\.(?:exec_command|apply_patch|write_stdin)\(")
_CHANGE_HEADS = {"add": "Add", "delete": "Delete"}
_PREFIX = "rollout-"


@dataclass
class RolloutState:
    """Saved with the offset, so it holds no content."""

    at: int = 0
    position: int = 0
    line: int = 0
    model: str = ""
    own_calls: str = ""
    """The ids of the latest calls to Hindbrain itself."""
    calls: str = ""
    """The ids of the latest calls that were read, whose items would repeat them."""
    scripts: str = ""
    """The ids of the latest scripts that were left to their items."""
    awaits_prompt: bool = False
    """No prompt has been read yet, or none since something that may have been one."""
    prompt: int = 0
    """A hash of the prompt just read, which some versions write in two forms."""
    parent: str = ""
    """The session that this one is a fork of."""
    repeated: int | None = None
    """While a fork repeats its parent: how many records it has."""


def home() -> Path:
    return Path(absolute(os.environ.get("CODEX_HOME") or "~/.codex"))


def is_rollout(path: Path) -> bool:
    return path.name.startswith(_PREFIX) and path.name.lower().removesuffix(COMPRESSED).endswith(".jsonl")


def parent_files(path: Path) -> list[Path]:
    if not path.name.startswith(_PREFIX):
        return []
    head = None
    with suppress(OSError, InvalidInputError), open_lines(path) as lines:
        head = read_head(path, lines)
    return _files_of(head.session_id, path) if head and head.subagent else []


def _files_of(session_id: str, path: Path) -> list[Path]:
    """Where another session's rollout may be, seen from the one at `path`."""
    ending = f"{os.path.basename(session_id)}.jsonl"
    found = [path.parent / ending]
    top = path.parent.parent.parent.parent  # Rollouts are filed by year, month and day.
    if top.name == "sessions":
        found += [
            other for other in top.glob(f"*/*/*/{_PREFIX}*") if other.name.removesuffix(COMPRESSED).endswith(ending)
        ]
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
    path: Path
    state: RolloutState

    def parse(self, line: JsonObject, offset: int) -> list[Record]:
        state = self.state
        head = self.head
        state.at = parse_timestamp(line.get("timestamp")) or state.at
        state.line += 1
        records = self._new_records(line)
        for record in records:
            state.position = max(state.position + 1, state.at * 1000)
            record.key = f"{head.subagent or head.session_id}:{record.key or (state.line, state.at)}"
            record.at = state.at
            record.position = state.position
            record.thread = head.subagent
            record.branch = head.branch
            record.scripted = head.scripted
        return records

    def _new_records(self, line: JsonObject) -> list[Record]:
        state = self.state
        records = list(self._records(line))
        for record in records:
            is_work = record.kind in (Kind.REPLY, Kind.TOOL) or record.form == Note.THINKING
            if is_work and state.awaits_prompt and not self.head.subagent:
                raise UnknownFormatError(self.path)
        return [record for record in records if not self._is_repeated(record)]

    def _is_repeated(self, record: Record) -> bool:
        """A fork that has its parent's header goes on to copy its records, up to where the two part."""
        state = self.state
        if state.repeated is None:
            return False
        if record.kind == USAGE:
            return True
        if self._parents_digests[state.repeated : state.repeated + 1] == [content_digest(record)]:
            state.repeated += 1
            return True
        state.repeated = None
        return False

    @cached_property
    def _parents_digests(self) -> list[int]:
        path = next(filter(Path.is_file, _files_of(self.state.parent, self.path)), None)
        if not path:
            return []
        parser = RolloutParser(self.head, path, RolloutState())
        digests = []
        with open_lines(path) as lines:
            for _, _, line in lines.read():
                records = parser._records(line or {})
                digests += [content_digest(record) for record in records if record.kind != USAGE]
        return digests

    def _records(self, line: JsonObject) -> Iterator[Record]:
        # Messages are written twice. Only the event has the person's words without injected text.
        payload = mapping(line.get("payload"))
        item = string(payload.get("type"))
        call_id = string(payload.get("call_id"))
        if item in ("task_started", "turn_aborted") or call_id or payload.get("role") == "assistant":
            self.state.prompt = 0
        match line.get("type"), item:
            case "session_meta", _ if payload.get("id") == (self.head.subagent or self.head.session_id):
                self.state.parent = storable(string(payload.get("forked_from_id")))[:100]
                self.state.awaits_prompt = True
            case "session_meta", _ if payload.get("id") == self.state.parent:
                self.state.repeated = self.state.repeated or 0
            case "turn_context", _:
                self.state.model = storable(string(payload.get("model")))[:100] or self.state.model
            case "event_msg", "user_message":
                has_image = bool(payload.get("images") or payload.get("local_images"))
                yield from self._user_message(string(payload.get("message")), has_image)
            case "event_msg", "item_completed":
                yield from self._item(mapping(payload.get("item")))
            case "event_msg", "turn_aborted":
                yield Record(Kind.NOTE, "Interrupted.", form=Note.INTERRUPT)
            case "event_msg", "token_count" if mapping(payload.get("info")):
                yield self._usage(payload["info"])
            case "compacted", _ if not self.state.parent:  # A fork's may retell its parent's private turns.
                yield Record(Kind.NOTE, string(payload.get("message")), form=Note.COMPACTION)
            case "response_item", "message" if payload.get("role") == "assistant":
                yield Record(Kind.REPLY, content_text(payload.get("content")))
            case "response_item", "message" if payload.get("role") == "user" and not self.state.prompt:
                self.state.awaits_prompt |= withholds_turn(content_text(payload.get("content")))
            case "response_item", "reasoning":
                yield Record(Kind.NOTE, content_text(payload.get("summary")), form=Note.THINKING)
            case "response_item", "web_search_call":
                yield Record(Kind.TOOL, form="WebSearch", input=mapping(payload.get("action")), outcome=Outcome.OK)
            case "response_item", _ if call_id:
                if payload.get("name") == "exec" and _ITEMISED_SCRIPT.search(string(payload.get("input"))):
                    self.state.scripts = with_id(self.state.scripts, call_id)
                elif item in _CALLS:
                    yield self._call(call_id, payload)
                elif item.endswith("_output") and call_id not in self.state.scripts.split():
                    yield self._result(call_id, payload.get("output"))
            case "response_item", _ if payload.get("role") == "assistant":  # A reply of a type that we do not know.
                raise UnknownFormatError(self.path)

    def _item(self, item: JsonObject) -> Iterator[Record]:
        parts = mappings(item.get("content"))
        is_new = string(item.get("id")) not in self.state.calls.split()
        match item.get("type"):
            case "UserMessage":
                text = "\n".join(string(part.get("text")) for part in parts if part.get("text"))
                yield from self._user_message(text, any("image" in string(part.get("type")) for part in parts))
            case "CommandExecution" if is_new:
                arguments = {"command": _command(item.get("command"))}
                yield _finished_call(item, "Bash", arguments, string(item.get("aggregated_output")))
            case "FileChange" if is_new:
                changes = mapping(item.get("changes"))
                arguments = {"file_path": next(iter(changes), ""), "patch": _as_patch(changes)}
                output = string(item.get("stdout")) + string(item.get("stderr"))
                yield _finished_call(item, "apply_patch", arguments, output)
            case "AgentMessage" | "Reasoning":
                pass
            case _:
                self.state.awaits_prompt |= withholds_turn(content_text(item.get("content")))

    def _user_message(self, text: str, has_image: bool) -> Iterator[Record]:
        state = self.state
        state.awaits_prompt = False
        if fingerprint(text) == state.prompt:
            return
        state.prompt = fingerprint(text)
        text = as_typed(text)
        if has_image:
            text = f"[image]\n{text}"
        yield Record(Kind.NOTE, text, form=Note.BRIEF) if self.head.subagent else Record(Kind.PROMPT, text)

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
        elif string(payload.get("namespace")).startswith("mcp__"):
            tool = f"{payload['namespace'].removesuffix('__')}__{tool}"
        self.state.calls = with_id(self.state.calls, call_id)
        if is_own_call(tool, arguments):
            self.state.own_calls = with_id(self.state.own_calls, call_id)
        return translated_call(call_id, tool, arguments)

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
        text = "" if call_id in self.state.own_calls.split() else with_exit_code(status, text)
        return Record(Kind.TOOL, text, key=call_id, source_id=call_id, outcome=outcome)


def make_parser(head: TranscriptHead, path: Path, lines: JsonLines, saved: JsonObject) -> RolloutParser:
    return RolloutParser(head, path, RolloutState(**saved))


def _finished_call(item: JsonObject, tool: str, arguments: JsonObject, output: str) -> Record:
    record = read_call(string(item.get("id")), tool, arguments)
    status = str(item.get("exit_code") or 0).lstrip("0")
    record.outcome = Outcome.FAILED if status or item.get("status") == "failed" else Outcome.OK
    if item.get("status") == "declined":
        record.outcome = Outcome.REFUSED
    if not is_own_call(tool, arguments):
        record.text = with_exit_code(status, output)
    return record


def _as_patch(changes: JsonObject) -> str:
    """In the form that `apply_patch` takes."""
    lines = ["*** Begin Patch"]
    for path, given in changes.items():
        change = mapping(given)
        lines.append(f"*** {_CHANGE_HEADS.get(string(change.get('type')), 'Update')} File: {path}")
        if change.get("type") == "add":
            lines += [f"+{line}" for line in string(change.get("content")).splitlines()]
        lines += string(change.get("unified_diff")).splitlines()
    return "\n".join([*lines, "*** End Patch"])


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
