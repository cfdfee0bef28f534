"""What the library returns about summaries."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, kw_only=True)
class Summary:
    id: str
    depth: int
    text: str
    sources: list[str]
    """A leaf's events; above that, the summaries condensed into it."""
    parent: str | None
    project: str
    session: str | None
    started_at: datetime
    at: datetime
    """The end of its span."""
    tokens: int
    source_tokens: int
    """Of all the events beneath it."""
    events: int
    descendants: int
    author: str
    """extract, model or person."""
    version: int
    fallback: str
    """Why the model's wording was refused, if it was."""


@dataclass(frozen=True, kw_only=True)
class SummaryProblem:
    id: str
    """A summary's; or a session's, if it was set aside."""
    kind: str
    """set aside, fallback or broken link."""
    detail: str


@dataclass(frozen=True, kw_only=True)
class Rewrite:
    """A new wording that waits to be accepted."""

    id: str
    old: str
    new: str
    author: str
    fallback: str
    """Why the model's wording was refused, if `new` is the extract for that reason."""
    basis: int
