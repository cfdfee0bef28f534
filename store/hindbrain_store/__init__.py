"""Hindbrain's library. Only the names in `__all__` are public.

They load on first use: hooks import this package on every tool call, and need none of them.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hindbrain_store.base.errors import HindbrainError, InvalidInputError, NotFoundError, OutOfDateError, StoreError
    from hindbrain_store.memory import Memory
    from hindbrain_store.models import (
        BatchRequest,
        Blame,
        BusyFile,
        Conflict,
        Day,
        Decision,
        Effects,
        Event,
        Evidence,
        Explanation,
        Fact,
        FactChange,
        FileHistory,
        FileVisit,
        Hit,
        ImportResult,
        Insights,
        Item,
        JournalEntry,
        Learning,
        Lesson,
        MemoryCost,
        ModelUse,
        Project,
        Proposal,
        Receipt,
        RecurringError,
        ReviewItem,
        Rewrite,
        Run,
        RunRow,
        Session,
        SessionCommit,
        Stats,
        Storage,
        Submission,
        Summary,
        SummaryProblem,
        Sweep,
        TokenUse,
        Told,
        ToolUse,
        TrashItem,
    )

__all__ = [
    "BatchRequest",
    "Blame",
    "BusyFile",
    "Conflict",
    "Day",
    "Decision",
    "Effects",
    "Event",
    "Evidence",
    "Explanation",
    "Fact",
    "FactChange",
    "FileHistory",
    "FileVisit",
    "HindbrainError",
    "Hit",
    "ImportResult",
    "Insights",
    "InvalidInputError",
    "Item",
    "JournalEntry",
    "Learning",
    "Lesson",
    "Memory",
    "MemoryCost",
    "ModelUse",
    "NotFoundError",
    "OutOfDateError",
    "Project",
    "Proposal",
    "Receipt",
    "RecurringError",
    "ReviewItem",
    "Rewrite",
    "Run",
    "RunRow",
    "Session",
    "SessionCommit",
    "Stats",
    "Storage",
    "StoreError",
    "Submission",
    "Summary",
    "SummaryProblem",
    "Sweep",
    "TokenUse",
    "Told",
    "ToolUse",
    "TrashItem",
]

_MODULES = ("base.errors", "models", "memory")


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    modules = (import_module(f"{__name__}.{module}") for module in _MODULES)
    return next(getattr(module, name) for module in modules if hasattr(module, name))
