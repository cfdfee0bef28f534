"""What every source is turned into, and how an event is recognised when it is seen again."""

from __future__ import annotations

from collections.abc import Mapping

from hindbrain_store.base.ids import EVENT, fingerprint, make_id
from hindbrain_store.base.text import Word, one_line, strings_in
from hindbrain_store.kinds import Kind, Note, Speaker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


USAGE = "usage"
"""The kind of a record that holds only token counts, and is no event."""
CLAUDE_CODE = "claude-code"
CODEX = "codex"
GEMINI = "gemini"
COPILOT = "copilot"
OPENCODE = "opencode"

EDIT_TOOLS = frozenset({"Edit", "MultiEdit", "Write", "NotebookEdit", "apply_patch"})
READ_TOOLS = frozenset({"Read", "NotebookRead", "LS"})
SEARCH_TOOLS = frozenset({"Grep", "Glob", "WebSearch", "ToolSearch"})
SHELL_TOOLS = frozenset({"Bash", "PowerShell"})
"""As the client names them. Every agent's commands are stored as `Bash`."""
AGENT_TOOLS = frozenset({"Agent", "Task"})
PLAN_TOOL = "ExitPlanMode"
_FILE_FIELDS = ("file_path", "notebook_path")
_SUBJECT_FIELDS = ("command", *_FILE_FIELDS, "pattern", "query", "url", "description", "subject", "skill", "path")


class Sighting(Word):
    """An account of an event that is less sure than its own transcript."""

    PROVISIONAL = "provisional"
    """Seen only by a hook."""
    COPIED = "copied"
    """Replayed by a fork."""
    BORROWED = "borrowed"
    """From another memory tool."""


_NOTE_SPEAKERS = {
    Speaker.OWNER: (Note.ANSWER, Note.COMMAND, Note.CUSTOM_TITLE, Note.INTERRUPT, Note.REFUSAL, Note.SHELL),
    Speaker.AGENT: (Note.BRIEF, Note.COMPACTION, Note.PLAN, Note.RECAP, Note.SCHEDULED, Note.THINKING, Note.TITLE),
    Speaker.OTHER_AGENT: (Note.MESSAGE, Note.OBSERVATION),
    Speaker.TOOL: (Note.SHELL_OUTPUT,),
}


def usual_speaker(kind: str, form: str) -> Speaker:
    """Who speaks in such an event, unless its source says that a script sent it."""
    if kind == Kind.NOTE:
        return next((speaker for speaker, forms in _NOTE_SPEAKERS.items() if form in forms), Speaker.CLIENT)
    if kind == Kind.PROMPT:
        return Speaker.OWNER
    return Speaker.AGENT if kind == Kind.REPLY else Speaker.TOOL


class Origin:
    """The session that records belong to."""

    def __init__(self, session_id: str, project: str, folder: str, agent: str = CLAUDE_CODE) -> None:
        self.session_id = session_id
        self.project = project
        self.folder = folder
        self.agent = agent


class Record:
    """An event, or one part of it: a tool call and its result share a `key`, as do the blocks of a reply."""

    def __init__(
        self,
        kind: str,
        text: str = "",
        *,
        form: str = "",
        key: str = "",
        at: int = 0,
        position: int = 0,
        source_id: str | None = None,
        turn: str | None = None,
        thread: str = "",
        branch: str | None = None,
        sighting: str = "",
        outcome: str = "",
        input: dict[str, Any] | None = None,
        meta: dict[str, Any] | None = None,
        scripted: bool = False,
        abandons: list[list[int]] | None = None,
        standing: str = "",
    ) -> None:
        self.kind = kind
        self.text = text
        self.form = form
        self.key = key
        self.at = at
        self.position = position
        self.source_id = source_id
        self.turn = turn
        self.thread = thread
        self.branch = branch
        self.sighting = sighting or standing
        """A `Sighting`, or '' for the event's own transcript. Its column is `standing`."""
        self.outcome = outcome
        self.input = input
        self.meta = meta or {}
        self.scripted = scripted
        self.abandons = abandons
        """If the owner rewound to say this: every range of positions in the session that is now abandoned."""

    @property
    def standing(self) -> str:
        """The former name of `sighting`."""
        return self.sighting

    @standing.setter
    def standing(self, sighting: str) -> None:
        self.sighting = sighting

    @property
    def speaker(self) -> Speaker:
        usual = usual_speaker(self.kind, self.form)
        return Speaker.SCRIPT if self.scripted and usual is Speaker.OWNER else usual


def file_of(arguments: Mapping[str, object]) -> str:
    return _first(arguments, _FILE_FIELDS)


def subject_of(arguments: Mapping[str, object]) -> str:
    """The command, file or query that a call is about."""
    return _first(arguments, _SUBJECT_FIELDS) or next(iter(strings_in(arguments)), "")


def headline(tool: str, arguments: Mapping[str, object], limit: int = 120) -> str:
    return f"{tool} {one_line(subject_of(arguments), limit)}".rstrip()


def _first(arguments: Mapping[str, object], names: tuple[str, ...]) -> str:
    for name in names:
        value = arguments.get(name)
        if value and isinstance(value, str):
            return value
    return ""


def id_of(record: Record, session_id: str, digest: int) -> str:
    """A hook's prompt, reply or note has no id at its source, so it is known by its place and content."""
    if record.sighting == Sighting.PROVISIONAL and record.kind != Kind.TOOL:
        return make_id(EVENT, session_id, record.thread, record.turn or record.at, record.form, digest, record.key)
    return make_id(EVENT, record.key)


def content_digest(record: Record) -> int:
    """Equal for a hook's and a transcript's account of one event, and for a subagent's brief and its call."""
    if record.kind == Kind.TOOL:
        arguments = record.input or {}
        if record.form not in AGENT_TOOLS:
            return fingerprint(record.form, subject_of(arguments), arguments.get("offset"))
        return fingerprint(False, *str(arguments.get("prompt", "")).split())
    if record.form == Note.COMPACTION:
        return fingerprint(Note.COMPACTION)  # A hook and a transcript word it differently.
    return fingerprint(record.kind == Kind.REPLY, *record.text.split())
