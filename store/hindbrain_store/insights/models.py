"""What `insights` returns."""

from dataclasses import dataclass
from datetime import date, datetime

from hindbrain_store.language_model.models import ModelUse


@dataclass(frozen=True, kw_only=True)
class RecurringError:
    error: str
    count: int
    sessions: int
    latest: str
    """The id of the latest call that failed so."""
    lesson: str | None


@dataclass(frozen=True, kw_only=True)
class BusyFile:
    path: str
    edits: int
    reads: int
    sessions: int


@dataclass(frozen=True, kw_only=True)
class Day:
    day: date
    """In local time."""
    prompts: int
    tool_calls: int
    failures: int
    tokens: int


@dataclass(frozen=True, kw_only=True)
class TokenUse:
    name: str
    """A model, or a session's title."""
    id: str | None
    input: int
    output: int
    cache_read: int
    cache_write: int
    cache_hits: float
    """The share of input that was read from the cache."""


@dataclass(frozen=True, kw_only=True)
class ToolUse:
    tool: str
    calls: int
    failures: int
    tokens: int
    """Estimated from the size of arguments and output: clients count tokens by reply, not by tool."""


@dataclass(frozen=True, kw_only=True)
class MemoryCost:
    injected: dict[str, int]
    """Estimated tokens that agents were given, by the hook or tool that gave them."""
    model: ModelUse
    """Of every project."""


@dataclass(frozen=True, kw_only=True)
class Insights:
    errors: list[RecurringError]
    files: list[BusyFile]
    days: list[Day]
    sessions: list[TokenUse]
    models: list[TokenUse]
    tools: list[ToolUse]
    memory: MemoryCost


@dataclass(frozen=True, kw_only=True)
class FileVisit:
    """One session's work on a file."""

    session: str
    title: str
    path: str
    at: datetime
    edits: int
    reads: int
    failures: int
    latest: str
    """The id of its last call on the file."""


@dataclass(frozen=True, kw_only=True)
class FileHistory:
    visits: list[FileVisit]
    notes: dict[str, str]
    """Decisions and lessons that name the file, by id."""
