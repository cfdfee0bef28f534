"""What the library returns about audit."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Proposal:
    id: str
    action: str
    finding: str
    targets: list[str]
    kept: str | None
    reason: str
    project: str | None
