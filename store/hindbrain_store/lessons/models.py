"""What the library returns about lessons."""

from dataclasses import dataclass, field
from datetime import datetime

from hindbrain_store.states import LessonKind

RECORDED_KINDS = (LessonKind.SOLUTION, LessonKind.PATTERN, LessonKind.DECISION)


@dataclass(frozen=True, kw_only=True)
class Lesson:
    id: str
    kind: str
    """fix, if it was found in the events; else solution, pattern or decision."""
    text: str
    status: str
    """An agent's lesson is proposed until a person approves it. Only active ones are given to the agent."""
    origin: str
    project: str | None
    at: datetime
    seen: int
    """How often its error has occurred."""
    worked: int
    """How often this fix mended it."""
    sources: list[str]
    statement: str = ""
    """What was recorded, without the fields below."""
    error: str = ""
    command: str = ""
    """The command that failed."""
    steps: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    tools: list[str] = field(default_factory=list)
    alternatives: list[str] = field(default_factory=list)
    outcome: str = ""
