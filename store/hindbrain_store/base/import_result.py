"""Apart from the other models, which take longer to load than a hook takes to read a turn."""

from dataclasses import dataclass, field


@dataclass(kw_only=True)
class ImportResult:
    sessions: int = 0
    events: int = 0
    facts: int = 0
    skipped: int = 0
    """Unreadable lines."""
    problems: list[str] = field(default_factory=list)
    """One message for each file that could not be read."""
    trashed: int = 0
    """What an export says was forgotten, and so is in the trash here now."""
    purged: int = 0
    notes: list[str] = field(default_factory=list)
    """What else those purges did."""
