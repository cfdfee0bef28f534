"""Gemini CLI sessions: JSON Lines that add and replace messages or, before April 2026, one JSON document."""

import glob
import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import sha256
from itertools import chain
from pathlib import Path

from hindbrain_store.agents.additions import FROM_A_HOOK, as_typed
from hindbrain_store.agents.calls import translated_call
from hindbrain_store.agents.claude_layout import UUID
from hindbrain_store.agents.claude_records import content_text, is_own_call, usage_record
from hindbrain_store.agents.json_lines import MAX_LINE_BYTES, JsonLines, JsonObject, UnknownFormatError
from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.paths import absolute
from hindbrain_store.base.projects import UNLINKED, project_of
from hindbrain_store.base.text import count, decode, mapping, mappings, storable, string, strings_in
from hindbrain_store.base.times import parse_timestamp
from hindbrain_store.database.store import Store
from hindbrain_store.events.record import GEMINI, Origin, Record
from hindbrain_store.kinds import Kind, Note, Outcome
from hindbrain_store.privacy.spans import remove_element, withholds_turn

_OUTCOMES = {"success": Outcome.OK, "error": Outcome.FAILED, "cancelled": Outcome.REFUSED}
_TYPES = ("user", "gemini", "error", "info", "warning")
_CHATS = "chats"
_MAX_PATHS = 500
_SHELL_LABELS = re.compile(r"\A(?:<untrusted_context>\n)?Output: |\n(?:Process Group PGID: \d+|</untrusted_context>)")
_EXIT_CODE = re.compile(r"(?m)^Exit Code: (-?[1-9]\d{0,9})$")
_REWOUND = "rewound"
_UNREADABLE: JsonObject = {"type": "user", "content": "<no-recall>"}
"""Stands for a damaged line, which may have been a private prompt."""


def home() -> Path:
    return Path(absolute(os.environ.get("GEMINI_CLI_HOME") or "~"), ".gemini")


def is_chat_file(path: Path) -> bool:
    is_main = path.name.startswith("session-") and path.parent.name == _CHATS
    return (is_main or is_subagent_file(path)) and path.suffix in (".json", ".jsonl")


def is_subagent_file(path: Path) -> bool:
    """It lies in a folder that is named after its session."""
    return path.parent.parent.name == _CHATS and bool(UUID.fullmatch(path.parent.name))


def subagent_files(chat: str) -> list[str]:
    path = Path(chat)
    if path.parent.name != _CHATS:
        return []
    short_id = glob.escape(path.stem.rpartition("-")[2])
    return sorted(str(file) for file in path.parent.glob(f"{short_id}*/*.json*") if is_chat_file(file))


def parent_files(path: Path) -> list[Path]:
    return sorted(path.parent.parent.glob(f"session-*-{path.parent.name[:8]}.json*")) if is_subagent_file(path) else []


def read_chat(store: Store, path: Path) -> tuple[Origin, list[Record]]:
    chat = _load(path)
    own_id = storable(chat["sessionId"])
    thread = own_id if is_subagent_file(path) else ""
    if thread and not parent_files(path):
        raise InvalidInputError(f"{path} is a subagent's, and without its session it may have been private")
    unlinked = f"{UNLINKED}gemini-{storable(string(chat.get('projectHash')))[:8]}"
    folder = _folder(store, path, unlinked)
    origin = Origin(path.parent.name if thread else own_id, project_of(folder) if folder else unlinked, folder, GEMINI)
    at = parse_timestamp(chat.get("startTime")) or int(path.stat().st_mtime * 1000)
    records: list[Record] = []
    rewinds = _Rewinds()
    messages = mappings(chat["messages"])
    if not _is_understood(messages):
        raise UnknownFormatError(path)
    for number, message in enumerate(messages):
        at = parse_timestamp(message.get("timestamp")) or at
        uuid = string(message.get("id"))
        abandoned = rewinds.before(message, at)
        for record in _records(message):
            if record.kind == Kind.PROMPT and thread:
                record.kind = Kind.NOTE
                record.form = Note.BRIEF
            elif record.kind == Kind.PROMPT:
                record.abandons = abandoned
            record.key = f"{own_id}:{uuid or number}:{record.key}"
            record.at = at
            record.source_id = record.source_id or uuid or None
            record.thread = thread
            records.append(record)
    return origin, records


def _is_understood(messages: list[JsonObject]) -> bool:
    """No reply comes before a prompt, and no message of an unknown type is a reply or has a private mark."""
    has_prompt = False
    for message in messages:
        kind = message.get("type")
        if kind == "gemini" and not has_prompt:
            return False
        if kind not in _TYPES and ("model" in message or withholds_turn(content_text(message.get("content")))):
            return False
        has_prompt = has_prompt or (kind == "user" and any(_records(message)))
    return True


class _Rewinds:
    def __init__(self) -> None:
        self._ranges: list[list[int]] = []
        self._is_inside = False

    def before(self, message: JsonObject, at: int) -> list[list[int]] | None:
        """The positions that were abandoned before this message; None if there are none, or it is among them."""
        is_rewound = bool(message.get(_REWOUND))
        if is_rewound and not self._is_inside:
            self._ranges.append([at * 1000, at * 1000])
        self._is_inside = is_rewound
        if is_rewound:
            self._ranges[-1][1] = at * 1000 + 999
            return None
        return [list(each) for each in self._ranges] or None


def _load(path: Path) -> JsonObject:
    chat = _replayed(path) if path.suffix == ".jsonl" else _document(path)
    if not string(chat.get("sessionId")) or not isinstance(chat.get("messages"), list):
        raise InvalidInputError(f"{path} is not a Gemini CLI session: it needs `sessionId` and `messages`")
    return chat


def _document(path: Path) -> JsonObject:
    if path.stat().st_size > MAX_LINE_BYTES:
        raise InvalidInputError(f"{path} is over {MAX_LINE_BYTES >> 20} MB, the limit for one JSON document")
    try:
        return mapping(json.loads(decode(path.read_bytes()), strict=False))
    except (ValueError, RecursionError) as error:
        raise InvalidInputError(f"{path} is not valid JSON: {error}") from None


def _replayed(path: Path) -> JsonObject:
    """The document that the lines stand for. No message is removed: on a resume, `$patch` removes real prompts."""
    messages: dict[str, JsonObject] = {}
    with path.open("rb") as file:
        lines = JsonLines(file)
        head = lines.first_object()
        for start, end, line in lines.read():
            if line is None and lines.is_remark(start, end):
                continue
            step = _UNREADABLE if line is None else line
            given = [step] if "type" in step else mappings(mapping(step.get("$set", step)).get("messages"))
            for place, message in enumerate(given):
                messages[string(message.get("id")) or f"{start}:{place}"] = dict(message)
            if string(step.get("$rewindTo")) in messages:
                ids = list(messages)
                for message_id in ids[ids.index(step["$rewindTo"]) :]:
                    messages[message_id][_REWOUND] = True
    return head | {"messages": list(messages.values())}


def _records(message: JsonObject) -> Iterator[Record]:
    text = remove_element(content_text(message.get("content")), FROM_A_HOOK)
    match message.get("type"):
        case "user" if any("functionResponse" in part for part in mappings(message.get("content"))):
            pass  # Its call has the result too.
        case "user" if text.lstrip().startswith("<session_context>"):
            pass
        case "user":
            yield Record(Kind.PROMPT, as_typed(text))
        case "error":
            yield Record(Kind.NOTE, text, form=Note.ERROR)
        case "gemini":
            thoughts = [string(thought.get("description")) for thought in mappings(message.get("thoughts"))]
            yield Record(Kind.NOTE, "\n\n".join(thoughts), form=Note.THINKING, key="thinking")
            yield Record(Kind.REPLY, text)
            for number, call in enumerate(mappings(message.get("toolCalls"))):
                yield _call(call, number)
            tokens = mapping(message.get("tokens"))
            cached = count(tokens.get("cached"))
            output = count(tokens.get("output")) + count(tokens.get("thoughts"))
            yield usage_record("", string(message.get("model")), count(tokens.get("input")) - cached, output, cached)


def _call(call: JsonObject, number: int) -> Record:
    tool = string(call.get("name"))
    arguments = mapping(call.get("args"))
    record = translated_call(string(call.get("id")) or str(number), tool, arguments)
    responses = [mapping(part.get("functionResponse")).get("response") for part in mappings(call.get("result"))]
    text = "\n".join(strings_in(responses)) or string(call.get("resultDisplay"))
    text = remove_element(text, FROM_A_HOOK).rstrip()
    record.outcome = _OUTCOMES.get(string(call.get("status")), "")
    if record.form == "Bash":
        text = _SHELL_LABELS.sub("", text)
        failure = _EXIT_CODE.search(text, max(0, len(text) - 500))
        if failure and record.outcome == Outcome.OK:
            record.outcome = Outcome.FAILED
            text = f"Exit code {failure[1]}\n{text[: failure.start()]}{text[failure.end() + 1 :]}".rstrip()
    if not is_own_call(record.form, arguments):
        record.text = text
    return record


def folder_of_chat(path: Path, candidates: Iterable[str] = ()) -> str:
    """A chat has only a hash of its folder, so the `candidates` and the folders that it names are tried on it."""
    with suppress(OSError):
        chats = path.parent.parent if is_subagent_file(path) else path.parent
        marked = decode((chats.parent / ".project_root").read_bytes()).strip()
        if marked:
            return storable(marked)
    with suppress(InvalidInputError, OSError):
        chat = _load(path)
        return _with_hash(string(chat.get("projectHash")), chain(candidates, _folders_in(chat)))
    return ""


def _folder(store: Store, path: Path, unlinked: str) -> str:
    candidates = store.db.column("SELECT path FROM projects UNION SELECT folder FROM sessions")
    candidates += [os.path.expanduser(excluded).rstrip("/*") for excluded in store.settings.exclude_projects]
    chats = [path]
    # The chats beside it are of the same folder. If it is known as unlinked, they have been searched already.
    if path.parent.name == _CHATS and unlinked not in candidates:
        chats += sorted(path.parent.glob("session-*.json*"))
    for chat in chats:
        folder = folder_of_chat(chat, candidates)
        if folder:
            return folder
    return ""


def _with_hash(digest: str, folders: Iterable[str]) -> str:
    return next((folder for folder in map(storable, folders) if sha256(folder.encode()).hexdigest() == digest), "")


def _folders_in(chat: JsonObject) -> Iterator[str]:
    paths = re.findall(r"(?<![\w/:])(?:/|[A-Z]:\\)[^\n\"'`]{2,300}", "\n".join(strings_in(chat["messages"])))
    for path in list(dict.fromkeys(paths))[:_MAX_PATHS]:
        yield from (path[: end.start()] for end in re.finditer(r"(?<=.)(?:[/\\ ]|$)", path))
