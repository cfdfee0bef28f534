"""What the library returns about context."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, kw_only=True)
class Told:
    """One record that a session was given."""

    id: str
    text: str
    """A line of the record as it is now; empty if it has been forgotten."""
    at: datetime
    event: str
    """The hook that gave it."""
    why: str
    tokens: int
    since: str
    """What has become of it: empty, or for example superseded or forgotten."""


@dataclass(frozen=True, kw_only=True)
class Briefing:
    """All that one session was given, in figures."""

    session: str
    session_id: str
    title: str
    project: str
    at: datetime
    entries: int
    tokens: int
