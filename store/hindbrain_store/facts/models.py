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
