"""What the library returns about forgetting."""

from dataclasses import dataclass
from datetime import datetime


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
