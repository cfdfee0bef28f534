"""Turning the lines of a Claude Code transcript into records."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from hindbrain_store.agents.claude_layout import has_subagent_file, launch_details, project_folder
from hindbrain_store.agents.claude_records import (
    content_text,
    is_own_call,
    is_sent_by_machine,
    read_call,
    read_compaction,
    read_result,
    read_user_text,
    unmarked_refusal,
    usage_record,
)
from hindbrain_store.agents.json_lines import JsonLines, JsonObject, TranscriptHead
from hindbrain_store.base.ids import fingerprint
from hindbrain_store.base.text import decode, mapping, mappings, string
from hindbrain_store.base.times import parse_timestamp
from hindbrain_store.events.record import EDIT_TOOLS, SHELL_TOOLS, Record, Sighting
from hindbrain_store.kinds import MID_TURN, Kind, Note

_BEFORE_ANY_TURN = 0
_MOST_TURNS = 300
_LINES_OF_AN_ENDING = 3
_USAGE_FIELDS = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
# Record type: the note it makes, and the field with its text. `summary` is left out: it describes another file.
_SESSION_NOTES = {
    "ai-title": (Note.TITLE, "aiTitle"),
    "custom-title": (Note.CUSTOM_TITLE, "customTitle"),
    "pr-link": (Note.LINK, "prUrl"),
}
_SYSTEM_NOTES = {"away_summary": Note.RECAP, "model_fallback": Note.ERROR}
_OPENING_NOTES = (Note.COMMAND, Note.PLAN, Note.SHELL)
_MAX_REMEMBERED = 200
_MAX_SIDE_FILE_BYTES = 8 * 1024 * 1024
_OWN_CALL = "own"
_COMMAND = "command"
_ECHOED_EDIT = "echoed"
# Our name for each detail of a subagent's launch, and the client's.
_LAUNCH_DETAILS = {"call": "toolUseId", "type": "agentType", "description": "description"}

T = TypeVar("T")


@dataclass
class TurnTree:
    """A turn is known by the position of the record that opens it. Saved with the offset, so it holds no content."""

    turns: list[list[int]] = field(default_factory=list)
    """Each turn and the one that it follows on from, in the order of the file."""
    endings: list[list[int]] = field(default_factory=list)
    """The hash of each line that a new turn could hang from, and its turn."""
    latest: list[list[int]] = field(default_factory=list)
    """The same for the last few lines."""

    def add_line(self, uuid: str, parent: object, *, bookkeeping: bool) -> None:
        """The client may write some bookkeeping on the new branch before the prompt that opens it."""
        turn = self._turn_of(parent) if bookkeeping and parent else self._current()
        self.latest = [*self.latest[1 - _LINES_OF_AN_ENDING :], [fingerprint(uuid), turn]]

    def open_turn(self, uuid: str, parent: object, position: int) -> list[list[int]] | None:
        """If this turn is a rewind, the ranges of positions that are now abandoned."""
        follows = self._turn_of(parent)
        is_rewind = follows != self._current()
        endings = {ending[0]: ending[1] for ending in [*self.endings, *self.latest]}
        endings[fingerprint(parent)] = follows
        self.endings = [list(ending) for ending in endings.items()][-_MOST_TURNS * _LINES_OF_AN_ENDING :]
        self.turns = [*self.turns[-_MOST_TURNS:], [position, follows]]
        self.latest = [[fingerprint(uuid), position]]
        return self._abandoned() if is_rewind else None

    def _current(self) -> int:
        return self.turns[-1][0] if self.turns else _BEFORE_ANY_TURN

    def _turn_of(self, parent: object) -> int:
        """A link that leads nowhere is a gap in the file, and no rewind."""
        wanted = fingerprint(parent)
        for lines in (self.latest, self.endings):
            for line, turn in reversed(lines):
                if line == wanted:
                    return turn
        return self._current()

    def _abandoned(self) -> list[list[int]]:
        ranges = []
        end, live = self.turns[-1]
        for start, follows in reversed(self.turns[:-1]):
            if start == live:
                live = follows
            else:
                ranges.append([start, end])
            end = start
        return ranges


@dataclass
class ParserState:
    """What one line needs to know of those before it. It is saved with the offset, so it holds no content."""

    at: int = 0
    position: int = 0
    turn: str | None = None
    copied: bool = False
    briefed: bool = False
    warm_ups: list[str] = field(default_factory=list)
    messages: dict[str, tuple[str, str, str, int]] = field(default_factory=dict)
    """By thread: the open message's id, its key, its reply's key, and the reply's blocks so far."""
    threads: dict[str, str] = field(default_factory=dict)
    """By uuid, for subagents written inside the session's file."""
    calls: dict[str, str] = field(default_factory=dict)
    """Calls awaiting a result that needs special reading."""
    queue: list[int] = field(default_factory=list)
    """Offsets of messages typed while the agent was busy."""
    delivered: list[int] = field(default_factory=list)
    """Hashes of queued messages already given out, which may come again as attachments."""
    entrypoint: str = ""
    """How the client was started, for the lines that do not say."""
    tree: TurnTree = field(default_factory=TurnTree)

    def __post_init__(self) -> None:
        if isinstance(self.tree, dict):  # As it was saved.
            self.tree = TurnTree(**self.tree)


@dataclass
class TranscriptParser:
    session_id: str
    subagent: str
    """The subagent that this file belongs to, or ''."""
    launch: JsonObject
    """What a subagent's `.meta.json` says."""
    results_folder: Path
    line_at: Callable[[int], JsonObject]
    state: ParserState

    def parse(self, line: JsonObject, offset: int) -> list[Record]:
        state = self.state
        state.at = parse_timestamp(line.get("timestamp")) or state.at
        state.entrypoint = string(line.get("entrypoint"))[:40] or state.entrypoint
        uuid = string(line.get("uuid"))
        key = uuid or f"{self.session_id}:{self.subagent}:{line.get('timestamp')}:{state.position}"
        thread = self._thread(line, key)
        if thread in state.warm_ups:
            return []
        if line.get("type") == "progress":
            thread = string(mapping(line.get("data")).get("agentId"))
        records = list(self._records(line, offset, key, thread))
        for record in records:
            state.position = max(state.position + 1, state.at * 1000)
            record.key = record.key or key
            record.source_id = record.source_id or uuid or None
            record.at = state.at
            record.position = state.position
            record.thread = thread
            record.turn = state.turn
            record.branch = string(line.get("gitBranch")) or None
            record.sighting = Sighting.COPIED if state.copied else ""
        if uuid and not thread and "parentUuid" in line:
            self._follow_link(line, uuid, records)
        return records

    def _follow_link(self, line: JsonObject, uuid: str, records: list[Record]) -> None:
        tree = self.state.tree
        first = records[0] if records else None
        if line.get("type") == "user" and first and _opens_turn(first):
            first.abandons = tree.open_turn(uuid, line["parentUuid"], first.position)
        elif line.get("type") != "progress":
            tree.add_line(uuid, line["parentUuid"], bookkeeping=not records)

    def _records(self, line: JsonObject, offset: int, key: str, thread: str) -> Iterator[Record]:
        # An allow-list: several bookkeeping types also carry a `message` that repeats the conversation.
        kind = string(line.get("type"))
        subtype = string(line.get("subtype"))
        match kind:
            case "user":
                self._note_turn(line)
                yield from self._from_user(line, thread)
            case "assistant":
                written_in = line.get("requestSessionId") or line.get("sessionId")
                if written_in:
                    self.state.copied = written_in != self.session_id
                yield from self._from_assistant(line, key, thread)
            case "attachment" if mapping(line.get("attachment")).get("type") == "queued_command":
                queued = {"entrypoint": self.state.entrypoint, **line["attachment"]}
                yield from self._said(content_text(queued.get("prompt")), queued, mid_turn=True)
            case "progress" if thread and not self.subagent:
                yield from self._edits_in_progress(mapping(line["data"].get("message")), thread)
            case "queue-operation":
                yield from self._from_queue(line, offset)
            case "system" if subtype in _SYSTEM_NOTES:
                text = string(line.get("content")).partition(" (disable recaps in")[0]
                yield Record(Kind.NOTE, text, form=_SYSTEM_NOTES[subtype])
            case "system" if subtype == "local_command" and "<command-name>" in string(line.get("content")):
                yield from self._said(line["content"], line)
            case _ if kind in _SESSION_NOTES:
                form, name = _SESSION_NOTES[kind]
                text = string(line.get(name))
                yield Record(Kind.NOTE, text, form=form, key=f"{self.session_id}:{kind}:{fingerprint(text)}")

    def _edits_in_progress(self, inner: JsonObject, subagent: str) -> Iterator[Record]:
        """Some clients echo a subagent's lines in its parent's file. If its own file is gone, they tell its edits."""
        for block in mappings(mapping(inner.get("message")).get("content")):
            call_id = string(block.get("id"))
            tool = string(block.get("name"))
            if block.get("type") == "tool_use" and call_id and tool in EDIT_TOOLS:
                if not has_subagent_file(self.results_folder.parent, subagent):
                    _remember(self.state.calls, call_id, _ECHOED_EDIT)
                    yield read_call(call_id, tool, mapping(block.get("input")))
            elif self.state.calls.get(string(block.get("tool_use_id"))) == _ECHOED_EDIT:
                yield from self._result(inner, block)

    def _thread(self, line: JsonObject, key: str) -> str:
        if self.subagent or line.get("isSidechain") is not True:
            return self.subagent
        threads = self.state.threads
        thread = string(line.get("agentId")) or threads.get(string(line.get("parentUuid")), key)
        _remember(threads, key, thread)
        return thread

    def _note_turn(self, line: JsonObject) -> None:
        """A fork rewrites `promptId` on the history that it copies, and keeps the original beside it."""
        current = string(line.get("promptId"))
        original = string(line.get("turnPromptId"))
        content = mapping(line.get("message")).get("content")
        if any(block.get("type") == "tool_result" for block in mappings(content)):
            return
        self.state.turn = original or current or None
        foreign = line.get("sessionId", self.session_id) != self.session_id
        self.state.copied = foreign or bool(original and current and original != current)

    def _from_user(self, line: JsonObject, thread: str) -> Iterator[Record]:
        content = mapping(line.get("message")).get("content")
        blocks = mappings(content)
        results = [block for block in blocks if block.get("type") == "tool_result"]
        for block in results:
            yield from self._result(line, block)
        text = content_text([block for block in blocks if block.get("type") != "tool_result"] if results else content)
        # Most meta lines are expansions of a prompt. One that a machine sent as a prompt is kept: a hook has seen it.
        is_expansion = line.get("isMeta") and (thread or line.get("sourceToolUseID") or not is_sent_by_machine(line))
        if is_expansion or not text:
            return
        if line.get("isCompactSummary"):
            yield read_compaction(text)
        elif thread:
            yield from self._brief(text, thread)
        else:
            self.state.messages.pop("", None)
            yield from self._said(text, line, mid_turn=bool(results))

    def _said(self, text: str, line: JsonObject, *, mid_turn: bool = False) -> Iterator[Record]:
        record = read_user_text(text, line)
        if not record:
            return
        if self.state.delivered:
            digest = fingerprint(*record.text.split())
            if digest in self.state.delivered:
                self.state.delivered.remove(digest)
                return
        if mid_turn and record.kind == Kind.PROMPT:
            record.form = MID_TURN
        yield record

    def _brief(self, text: str, thread: str) -> Iterator[Record]:
        if text.strip() == "Warmup":
            self.state.warm_ups.append(thread)
            return
        record = read_user_text(text)
        if not record:
            return
        self.state.briefed = True
        if record.kind == Kind.PROMPT or record.form in (Note.PLAN, Note.NOTICE):
            record.kind = Kind.NOTE
            record.form = Note.BRIEF
            details = {ours: string(self.launch.get(theirs)) for ours, theirs in _LAUNCH_DETAILS.items()}
            record.meta = {name: value for name, value in details.items() if value}
        yield record

    def _from_queue(self, line: JsonObject, offset: int) -> Iterator[Record]:
        """Some clients record a message typed mid-turn nowhere but in the queue."""
        queue = self.state.queue
        operation = line.get("operation")
        if operation == "enqueue":
            queue[:] = [*queue[-_MAX_REMEMBERED:], offset]
        elif operation == "popAll":
            queue.clear()
        elif queue:
            queued_at = queue.pop(0)
            if operation != "remove" or "content" in line:  # A user record or an attachment follows.
                return
            queued = self.line_at(queued_at)
            record = read_user_text(content_text(queued.get("content")), {"entrypoint": self.state.entrypoint})
            if record and record.kind == Kind.PROMPT:
                digest = fingerprint(*record.text.split())
                self.state.delivered = [*self.state.delivered[-_MAX_REMEMBERED:], digest]
                record.form = MID_TURN
                record.key = f"{self.session_id}:queued:{queued.get('timestamp')}:{digest}"
                yield record

    def _from_assistant(self, line: JsonObject, key: str, thread: str) -> Iterator[Record]:
        state = self.state
        message = mapping(line.get("message"))
        content = message.get("content")
        if line.get("isApiErrorMessage"):
            yield Record(Kind.NOTE, content_text(content), form=Note.ERROR)
        if line.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
            return
        if not thread:
            state.delivered.clear()
        blocks = mappings(content)
        calls = [block for block in blocks if block.get("type") == "tool_use" and string(block.get("id"))]
        state.briefed = state.briefed or bool(calls)
        if self.subagent and not state.briefed:
            return  # A lone reply with no prompt is a warm-up.
        message_id = string(message.get("id")) or key
        open_id, message_key, reply_key, parts = state.messages.pop(thread, ("", "", "", 0))
        if message_id != open_id:
            message_key = key
            reply_key = ""
            parts = 0
        thought = "\n\n".join(string(block.get("thinking")) for block in blocks).strip()
        if thought:
            yield Record(Kind.NOTE, thought, form=Note.THINKING, key=f"{key}:thinking")
        text = content_text(content).strip()
        if text:
            reply_key = reply_key or key
            parts += 1
            yield Record(Kind.REPLY, text, key=reply_key, meta={"parts": parts} if parts > 1 else None)
        _remember(state.messages, thread, (message_id, message_key, reply_key, parts))
        for block in calls:
            tool = string(block.get("name"))
            arguments = mapping(block.get("input"))
            if is_own_call(tool, arguments):
                _remember(state.calls, block["id"], _OWN_CALL)
            elif tool in SHELL_TOOLS:
                _remember(state.calls, block["id"], _COMMAND)
            yield read_call(block["id"], tool, arguments)
        usage = mapping(message.get("usage"))
        yield from _advisor_usage(message_key, usage)
        yield usage_record(message_key, string(message.get("model")), *map(usage.get, _USAGE_FIELDS))

    def _result(self, line: JsonObject, block: JsonObject) -> Iterator[Record]:
        call_id = string(block.get("tool_use_id"))
        if not call_id:
            return
        call = self.state.calls.pop(call_id, "")
        details = line.get("toolUseResult")
        text = content_text(block.get("content"))
        preview = text.startswith("<persisted-output>")
        whole = self._side_file(text) if preview else ""
        if whole:
            text = whole
            preview = False
        elif string(mapping(details).get("agentId")):  # The report, without the client's instructions around it.
            text = content_text(mapping(details).get("content")) or text
        error = bool(block.get("is_error"))
        denied = bool(line.get("toolDenialKind"))
        records = read_result(call_id, text, details, error=error, denied=denied, own=call == _OWN_CALL)
        if preview:
            records[0].meta["preview"] = True
        yield from records
        if call == _COMMAND and string(line.get("version")).startswith("2.0."):
            reason = unmarked_refusal(records[0])
            if reason:
                yield reason

    def _side_file(self, preview: str) -> str:
        """Oversized output, taken only from this session's own folder whatever path the preview names."""
        named = preview.partition("saved to: ")[2].partition("\n")[0].strip()
        path = self.results_folder / os.path.basename(named.replace("\\", "/"))
        try:
            return decode(path.read_bytes()) if path.stat().st_size <= _MAX_SIDE_FILE_BYTES else ""
        except (OSError, ValueError):
            return ""


def make_parser(head: TranscriptHead, path: Path, lines: JsonLines, saved: JsonObject) -> TranscriptParser:
    results = project_folder(path) / head.session_id / "tool-results"
    launch = launch_details(path) if head.subagent else {}
    return TranscriptParser(head.session_id, head.subagent, launch, results, lines.object_at, ParserState(**saved))


def _opens_turn(record: Record) -> bool:
    if record.kind == Kind.PROMPT:
        return record.form != MID_TURN
    return record.form in _OPENING_NOTES


def _advisor_usage(message_key: str, usage: JsonObject) -> Iterator[Record]:
    """A reply's own counts leave out the other models that it consulted."""
    for number, step in enumerate(mappings(usage.get("iterations"))):
        if step.get("type") == "advisor_message":
            key = f"{message_key}:advisor:{number}"
            yield usage_record(key, string(step.get("model")), *map(step.get, _USAGE_FIELDS))


def _remember(recent: dict[str, T], key: str, value: T) -> None:
    recent[key] = value
    if len(recent) > _MAX_REMEMBERED:
        del recent[next(iter(recent))]
