"""What every source is turned into."""

from __future__ import annotations

from hindbrain_store.kinds import Kind
from hindbrain_store.text import Word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


USAGE = "usage"
"""The kind of a record that holds only token counts, and is no event."""
MID_TURN = "mid-turn"
CLAUDE_CODE, CODEX, GEMINI = "claude-code", "codex", "gemini"


class Outcome(Word):
    """How a tool call ended."""

    OK = "ok"
    FAILED = "failed"
    REFUSED = "refused"


class Sighting(Word):
    """An account of an event that is less sure than its own transcript."""

    PROVISIONAL = "provisional"
    """Seen only by a hook."""
    COPIED = "copied"
    """Replayed by a fork."""
    BORROWED = "borrowed"
    """From another memory tool."""


class Note(Word):
    """The forms of note."""

    ANSWER = "answer"  # The user's answers to the agent's questions.
    BRIEF = "brief"  # What a subagent was asked.
    COMMAND = "command"  # One of the client's own slash commands.
    COMPACTION = "compaction"
    CUSTOM_TITLE = "custom-title"
    ERROR = "error"
    INTERRUPT = "interrupt"
    LINK = "link"
    MESSAGE = "message"  # From another agent, in the user's role.
    NOTICE = "notice"  # Anything else that a program sent in the user's role.
    NOTIFICATION = "notification"  # A background task ended.
    OBSERVATION = "observation"  # What another memory tool's model wrote.
    PLAN = "plan"  # The agent's plan, handed to a new session in the user's role.
    RECAP = "recap"
    REFUSAL = "refusal"  # The user's reason for refusing a tool call.
    SCHEDULED = "scheduled"  # A prompt that the agent set up for itself.
    SHELL = "shell"
    SHELL_OUTPUT = "shell-output"
    THINKING = "thinking"
    TITLE = "title"
    WITHHELD = "withheld"


class Speaker(Word):
    """Whose words an event holds. Only the owner's speak for the owner."""

    OWNER = "owner"
    AGENT = "agent"
    OTHER_AGENT = "other-agent"
    SCRIPT = "script"
    CLIENT = "client"
    TOOL = "tool"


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
        self.session_id, self.project, self.folder, self.agent = session_id, project, folder, agent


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
        standing: str = "",
        outcome: str = "",
        input: dict[str, Any] | None = None,
        meta: dict[str, Any] | None = None,
        scripted: bool = False,
        abandons: list[list[int]] | None = None,
    ) -> None:
        self.kind, self.text, self.form, self.key = kind, text, form, key
        self.at, self.position, self.source_id, self.turn = at, position, source_id, turn
        self.thread, self.branch, self.standing, self.outcome = thread, branch, standing, outcome
        self.input = input
        self.meta = meta or {}
        self.scripted = scripted
        self.abandons = abandons
        """If the owner rewound to say this: every range of positions in the session that is now abandoned."""

    @property
    def speaker(self) -> Speaker:
        usual = usual_speaker(self.kind, self.form)
        return Speaker.SCRIPT if self.scripted and usual is Speaker.OWNER else usual
