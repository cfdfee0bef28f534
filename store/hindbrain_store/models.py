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
class Hit:
    id: str
    kind: str
    project: str | None
    session_id: str | None
    source_id: str | None
    at: datetime
    preview: str
    tokens: int
    score: float


@dataclass(frozen=True, kw_only=True)
class Evidence:
    quote: str
    session_id: str | None
    event_id: str | None
    file: str | None
    line: int | None
    at: datetime


@dataclass(frozen=True, kw_only=True)
class Fact:
    id: str
    subject: str
    predicate: str
    object: str
    text: str
    kind: str
    status: str
    origin: str
    project: str | None
    valid_from: datetime
    valid_to: datetime | None
    recorded_at: datetime
    superseded_by: str | None
    evidence: list[Evidence]


@dataclass(frozen=True, kw_only=True)
class Summary:
    id: str
    depth: int
    text: str
    sources: list[str]
    project: str
    session: str | None
    at: datetime
    tokens: int
    source_tokens: int


@dataclass(frozen=True, kw_only=True)
class Proposal:
    id: str
    action: str
    finding: str
    targets: list[str]
    kept: str | None
    reason: str
    project: str | None


@dataclass(frozen=True, kw_only=True)
class TrashItem:
    id: str
    kind: str
    preview: str
    project: str | None
    trashed_at: datetime
    actor: str
    reason: str
    batch: str | None
    """The journal entry that trashed it."""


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
