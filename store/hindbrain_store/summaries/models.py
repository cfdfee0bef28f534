"""What the library returns about summaries."""

from dataclasses import dataclass
from datetime import datetime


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
