"""The table of record kinds, and the closed sets that describe events. Hooks load this, so it imports little."""

from hindbrain_store.base import ids
from hindbrain_store.base.text import Word

MID_TURN = "mid-turn"
"""The `form` of a prompt that was typed while the agent worked."""


class Kind(Word):
    """The kinds of thing that have an id."""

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


class Traits:
    """Where the things of one kind are kept, what they are called, and what can be done with them.

    `prefix` is the first letter of their ids. `told`: a session can be told one. `decidable`: a person can approve
    or reject one.
    """

    def __init__(
        self,
        prefix: str,
        noun: str,
        plural: str,
        *,
        table: str = "records",
        time_column: str = "at",
        forgettable: bool = True,
        told: bool = False,
        decidable: bool = False,
    ) -> None:
        self.prefix = prefix
        self.noun = noun
        self.plural = plural
        self.table = table
        self.time_column = time_column
        self.searchable = table == "records"  # The indexes follow `texts`, which every record has.
        self.forgettable = forgettable
        self.told = told
        self.decidable = decidable


TRAITS: dict[str, Traits] = {
    Kind.PROMPT: Traits(ids.EVENT, "prompt", "prompts", told=True),
    Kind.REPLY: Traits(ids.EVENT, "reply", "replies", told=True),
    Kind.TOOL: Traits(ids.EVENT, "tool call", "tool calls"),
    Kind.NOTE: Traits(ids.EVENT, "note", "notes"),
    Kind.FACT: Traits(ids.FACT, "fact", "facts", told=True, decidable=True),
    Kind.SUMMARY: Traits(ids.SUMMARY, "summary", "summaries", told=True),
    Kind.LESSON: Traits(ids.LESSON, "lesson", "lessons", told=True, decidable=True),
    Kind.SESSION: Traits(ids.SESSION, "session", "sessions", table="sessions", time_column="started_at", told=True),
    Kind.PROPOSAL: Traits(
        ids.PROPOSAL,
        "proposal",
        "proposals",
        table="proposals",
        time_column="created_at",
        forgettable=False,
        decidable=True,
    ),
    Kind.CONFLICT: Traits(
        ids.CONFLICT, "conflict", "conflicts", table="conflicts", time_column="opened_at", forgettable=False
    ),
    Kind.JOURNAL: Traits(ids.JOURNAL, "journal entry", "journal entries", table="journal", forgettable=False),
}

EVENT_KINDS = tuple(kind for kind, traits in TRAITS.items() if traits.prefix == ids.EVENT)
SEARCHABLE_KINDS = tuple(kind for kind, traits in TRAITS.items() if traits.searchable)
FORGETTABLE_KINDS = tuple(kind for kind, traits in TRAITS.items() if traits.forgettable)
TOLD_KINDS = tuple(kind for kind, traits in TRAITS.items() if traits.told)
DECIDABLE_KINDS = tuple(kind for kind, traits in TRAITS.items() if traits.decidable)


class Outcome(Word):
    """How a tool call ended."""

    OK = "ok"
    FAILED = "failed"
    REFUSED = "refused"


class Note(Word):
    """The sorts of note, kept in `records.form`."""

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
