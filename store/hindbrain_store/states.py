"""The closed sets of words that describe facts, lessons, proposals and changes."""

from hindbrain_store.base.text import Word


class Status(Word):
    """Of a fact. A lesson is only ever proposed, active or `TENTATIVE`."""

    PROPOSED = "proposed"
    ACTIVE = "active"
    DISPUTED = "disputed"
    SUPERSEDED = "superseded"
    REJECTED = "rejected"


TENTATIVE = "tentative"
"""The status of a fix that has yet to prove itself across sessions. It is given on its own failure only."""


class FactOrigin(Word):
    """How a fact came into the store."""

    REMEMBERED = "remembered"
    MEMORY_FILE = "memory-file"
    INSTRUCTION_FILE = "instruction-file"
    REPOSITORY = "repository"
    EXTRACTED = "extracted"
    REPEATED = "repeated"
    DISTILLED = "distilled"
    IMPORTED = "imported"
    AGENT = "agent"


class FactKind(Word):
    """The kinds of fact that Hindbrain gives. A person may name others."""

    STACK = "stack"
    DECISION = "decision"
    CONVENTION = "convention"
    PREFERENCE = "preference"
    HABIT = "habit"
    NOTE = "note"


class Quoted(Word):
    """Whose words a piece of evidence holds."""

    USER = "user"
    ASSISTANT = "assistant"
    FILE = "file"
    TOOL = "tool"


class Manner(Word):
    """How a piece of evidence bears on its fact."""

    STATED = "stated"
    INFERRED = "inferred"
    RETRACTED = "retracted"


class Stance(Word):
    """What a statement does to those before it."""

    ASSERT = "assert"
    CHANGE = "change"
    """Said as news: it takes the place of what was there."""
    ALONGSIDE = "alongside"
    """Said to hold together with what was there."""
    RETRACT = "retract"
    ANCHOR = "anchor"
    """Stands for a fact that exists by itself. Later statements can confirm or replace it; it acts on nothing."""


class ConflictState(Word):
    """A conflict lapses when one of its sides is closed."""

    OPEN = "open"
    SETTLED = "settled"
    LAPSED = "lapsed"


class ConflictCause(Word):
    """Why two facts cannot both hold."""

    TWO_VALUES = "values"
    OPPOSITES = "opposites"
    BRANCHES = "branches"


class LessonKind(Word):
    """A fix is found in the events. The others are recorded by a person or an agent."""

    FIX = "fix"
    SOLUTION = "solution"
    PATTERN = "pattern"
    DECISION = "decision"


class DecisionSource(Word):
    """What an entry of the decision log quotes."""

    ANSWER = "answer"
    PLAN = "plan"
    COMMIT = "commit"


class Confidence(Word):
    """How well a session's record matches a commit or a line."""

    SURE = "sure"
    LIKELY = "likely"
    POSSIBLE = "possible"  # The session is behind the line's commit, but none of its edits has the line.


class Action(Word):
    """What a proposal would do, in the order in which proposals are applied."""

    REMOVE = "REMOVE"
    EDIT = "EDIT"
    MERGE = "MERGE"
    CLUSTER = "CLUSTER"
    ADD = "ADD"


class Finding(Word):
    """Why a proposal was made."""

    REQUESTED = "REQUESTED"
    """An agent asked to forget something, which may be any record or session."""
    SUPERSEDED = "SUPERSEDED"
    REDUNDANT = "REDUNDANT"
    LOW_VALUE = "LOW-VALUE"
    STALE = "STALE"
    OVERFLOW = "OVERFLOW"
    MERGE = "MERGE"
    LEARNED = "LEARNED"
    UNLISTED = "UNLISTED"


class ProposalState(Word):
    """What a person has decided about a proposal."""

    PENDING = "pending"
    APPROVED = "approved"
    REJECTED = "rejected"


class RunOutcome(Word):
    """What approving did to one proposal."""

    DONE = "done"
    REFUSED = "refused"
    NOT_NEEDED = "not needed"


class Actor(Word):
    """Who made a change."""

    PERSON = "person"
    AGENT = "agent"
    SYSTEM = "hindbrain"


CONFLICT_REASONS: dict[str, str] = {
    ConflictCause.TWO_VALUES: "Only one of these can hold, and neither was said to replace the other.",
    ConflictCause.OPPOSITES: "One says what the other denies.",
    ConflictCause.BRANCHES: "The change was stated on another branch, so it may not hold everywhere.",
}
ACTIONS = tuple(Action)
STATUSES = tuple(Status)
UNCLOSED = (Status.PROPOSED, Status.ACTIVE, Status.DISPUTED)
FILE_ORIGINS = (FactOrigin.MEMORY_FILE, FactOrigin.INSTRUCTION_FILE)

BELIEVED = 0.7
"""A statement with less confidence than this waits for review."""
UNSURE = 0.5
"""The most confidence that words can have which may not be the owner's."""
