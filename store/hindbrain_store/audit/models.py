"""What the library returns about the audit."""

from dataclasses import dataclass

REMOVE, MERGE, CLUSTER, ADD = ACTIONS = "REMOVE", "MERGE", "CLUSTER", "ADD"
"""In the order in which they are applied."""
SUPERSEDED, REDUNDANT, LOW_VALUE, STALE, OVERFLOW, LEARNED = (
    "SUPERSEDED",
    "REDUNDANT",
    "LOW-VALUE",
    "STALE",
    "OVERFLOW",
    "LEARNED",
)
UNLISTED = "UNLISTED"
FINDINGS = (SUPERSEDED, STALE, OVERFLOW, UNLISTED, REDUNDANT, LOW_VALUE, MERGE, LEARNED)
"""Most valuable first: what is false does more harm than what is idle."""
DONE, REFUSED, NOT_NEEDED = "done", "refused", "not needed"


@dataclass(frozen=True, kw_only=True)
class Proposal:
    id: str = ""
    action: str
    finding: str
    targets: list[str]
    reason: str
    project: str | None
    kept: str | None = None
    text: str = ""
    """The wording to merge into or to add; for CLUSTER, the section's heading."""
    file: str | None = None
    actor: str = "hindbrain"


@dataclass(frozen=True, kw_only=True)
class RunRow:
    id: str
    action: str
    outcome: str
    """done, once it has been read back; refused; or not needed."""
    detail: str


@dataclass(frozen=True, kw_only=True)
class Run:
    """One approval. Entries and tokens count the active facts of the projects concerned, global ones included."""

    rows: list[RunRow]
    complete: bool
    warning: str
    entries_before: int
    entries_after: int
    tokens_before: int
    tokens_after: int
