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


@dataclass(frozen=True, kw_only=True)
class Effects:
    """What else forgetting something would touch."""

    hidden: list[str]
    """Facts, summaries and lessons that rest on it alone, and would go with it."""
    rebuilt: list[str]
    """Those that would be made again without it."""
    files: list[str]
    """Memory and instruction files that would still say it."""


@dataclass(frozen=True, kw_only=True)
class Whereabouts:
    """Where a phrase stands, apart from the records that would go to the trash."""

    traces: list[str]
    """Sorts of thing, such as a branch name, from which the purge erases it."""
    projects: list[str]
    """The other projects that have it, with their counts."""


@dataclass(frozen=True, kw_only=True)
class Receipt:
    erased: list[str]
    verified: bool
    """The store's files were searched afterwards, and had neither a forgotten phrase nor a word of the erased alone."""
    pending: bool
    """Another program is reading the database, so its log cannot be emptied yet. `maintain` finishes."""
    notes: list[str]
    out_of_reach: list[str]
    """Copies that a purge cannot erase."""
