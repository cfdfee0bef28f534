"""What the library returns about the audit."""

from dataclasses import dataclass

from hindbrain_store.states import Finding

FINDINGS = (
    Finding.SUPERSEDED,
    Finding.STALE,
    Finding.OVERFLOW,
    Finding.UNLISTED,
    Finding.REDUNDANT,
    Finding.LOW_VALUE,
    Finding.MERGE,
    Finding.LEARNED,
)
"""Most valuable first: what is false does more harm than what is idle."""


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
