"""What the library returns. Times are in UTC; a `project` of None means global."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Session:
    id: str
    session_id: str
    agent: str
    project: str
    folder: str
    title: str
    branch: str | None
    model: str | None
    started_at: datetime
    updated_at: datetime
    prompts: int
    tool_calls: int
    forked_from: str | None
    automated: bool = False
    """A script ran it."""


@dataclass(frozen=True, kw_only=True)
class Event:
    id: str
    kind: str
    form: str
    """A tool call's tool, or the sort of note."""
    text: str
    """For a tool call, its output."""
    input: dict[str, Any]
    outcome: str
    relevance: float | None
    at: datetime
    session: str
    subagent: str | None
    speaker: str = ""
    """owner, agent, other-agent, script, client or tool."""
    rewound: bool = False
    """The owner went back to before it."""


@dataclass(frozen=True, kw_only=True)
class Item:
    """Any record, as text."""

    id: str
    kind: str
    text: str
    project: str | None
    at: datetime
    trashed: bool = False


@dataclass(frozen=True, kw_only=True)
class JournalEntry:
    id: str
    at: datetime
    actor: str
    action: str
    targets: list[str]
    reason: str
    undone: bool


@dataclass(frozen=True, kw_only=True)
class Stats:
    sessions: int
    prompts: int
    replies: int
    tool_calls: int
    failed_tool_calls: int
    facts: int
    tokens: dict[str, int]


@dataclass(kw_only=True)
class ImportResult:
    sessions: int = 0
    events: int = 0
    facts: int = 0
    skipped: int = 0
    """Unreadable lines."""
    problems: list[str] = field(default_factory=list)
    """One message for each file that could not be read."""
    trashed: int = 0
    """What an export says was forgotten, and so is in the trash here now."""
    purged: int = 0
    notes: list[str] = field(default_factory=list)
    """What else those purges did."""
