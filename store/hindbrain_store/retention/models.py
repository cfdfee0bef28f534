"""What the library returns about retention. Sizes are in bytes."""

from dataclasses import dataclass, field


@dataclass(kw_only=True)
class Sweep:
    level: str
    """routine, firm (over the size limit) or urgent (far over it, or the last sweep fell behind)."""
    evicted: int = 0
    freed: int = 0
    finished: bool = True
    """False if its time ran out first."""
    problems: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Storage:
    used: int
    limit: int
    reclaimable: int
    """Free space in the file, which `compact` gives back."""
    warning: str
    last_sweep: Sweep | None
    """The latest that had something to do."""
