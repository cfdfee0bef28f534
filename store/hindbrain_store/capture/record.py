"""What every source is turned into."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PROMPT, REPLY, TOOL, NOTE, USAGE = "prompt", "reply", "tool", "note", "usage"
EVENT_KINDS = (PROMPT, REPLY, TOOL, NOTE)
OK, FAILED, REFUSED = "ok", "failed", "refused"
PROVISIONAL, COPIED, BORROWED = "provisional", "copied", "borrowed"
MID_TURN = "mid-turn"
CLAUDE_CODE, CODEX, GEMINI = "claude-code", "codex", "gemini"


class Note:
    """The forms of note."""

    ANSWER = "answer"  # The user's answers to the agent's questions.
    BRIEF = "brief"  # What a subagent was asked.
    COMMAND = "command"  # One of the client's own slash commands.
    COMPACTION = "compaction"
    CUSTOM_TITLE = "custom-title"
    ERROR = "error"
    INTERRUPT = "interrupt"
    LINK = "link"
    NOTIFICATION = "notification"  # A background task ended.
    OBSERVATION = "observation"  # What another memory tool's model wrote.
    PLAN = "plan"  # The agent's plan, handed to a new session in the user's role.
    RECAP = "recap"
    REFUSAL = "refusal"  # The user's reason for refusing a tool call.
    SHELL = "shell"
    SHELL_OUTPUT = "shell-output"
    THINKING = "thinking"
    TITLE = "title"
    WITHHELD = "withheld"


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
    ) -> None:
        self.kind, self.text, self.form, self.key = kind, text, form, key
        self.at, self.position, self.source_id, self.turn = at, position, source_id, turn
        self.thread, self.branch, self.standing, self.outcome = thread, branch, standing, outcome
        self.input = input
        self.meta = meta or {}
