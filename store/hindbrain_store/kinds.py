"""The kinds of thing that have an id."""

from __future__ import annotations

from hindbrain_store.base.text import Word

TYPE_CHECKING = False
if TYPE_CHECKING:
    pass

MID_TURN = "mid-turn"


class Kind(Word):
    PROMPT = "prompt"
    REPLY = "reply"
    TOOL = "tool"
    NOTE = "note"
    FACT = "fact"
    SUMMARY = "summary"
    LESSON = "lesson"
    SESSION = "session"
    PROPOSAL = "proposal"
    CONFLICT = "conflict"
    JOURNAL = "journal"


EVENT_KINDS = (Kind.PROMPT, Kind.REPLY, Kind.TOOL, Kind.NOTE)


class Outcome(Word):
    """How a tool call ended."""

    OK = "ok"
    FAILED = "failed"
    REFUSED = "refused"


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
