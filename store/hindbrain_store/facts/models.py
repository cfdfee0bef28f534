"""What the library returns about facts."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, kw_only=True)
class Evidence:
    quote: str
    session_id: str | None
    event_id: str | None
    file: str | None
    line: int | None
    at: datetime
    speaker: str
    """user, assistant, file or tool."""
    manner: str
    """stated, inferred, or retracted for the words that ended the fact."""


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
    negated: bool
    reason: str
    confidence: float
    branch: str | None
    pinned: bool
    replaces: str | None
    """The fact that a proposed one would supersede."""


@dataclass(frozen=True, kw_only=True)
class Conflict:
    id: str
    project: str | None
    state: str
    """open, settled by a person, or lapsed because a side was closed."""
    reason: str
    opened_at: datetime
    facts: list[Fact]
    """The earlier, then the later."""


@dataclass(frozen=True, kw_only=True)
class Explanation:
    fact: Fact
    entities: list[str]
    chain: list[Fact]
    conflicts: list[Conflict]
    related: list[Fact]


@dataclass(frozen=True, kw_only=True)
class FactChange:
    at: datetime
    change: str
    """added, replaced or ended."""
    fact: Fact
    replaced: list[Fact]
