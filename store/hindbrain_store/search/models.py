"""What the library returns about search."""

from dataclasses import dataclass
from datetime import datetime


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
