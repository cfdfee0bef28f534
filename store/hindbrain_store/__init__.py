"""Hindbrain's library. Only the names in `__all__` are public.

They load on first use: hooks import this package on every tool call, and need none of them.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hindbrain_store.audit.models import Proposal, Run, RunRow
    from hindbrain_store.context.models import Told
    from hindbrain_store.errors import HindbrainError, InvalidInputError, NotFoundError, OutOfDateError, StoreError
    from hindbrain_store.facts.models import Conflict, Evidence, Explanation, Fact, FactChange
    from hindbrain_store.forgetting.models import Effects, Receipt, TrashItem
    from hindbrain_store.insights.models import (
        BusyFile,
        Day,
        FileHistory,
        FileVisit,
        Insights,
        MemoryCost,
        RecurringError,
        TokenUse,
        ToolUse,
    )
    from hindbrain_store.language_model.models import ModelUse
    from hindbrain_store.lessons.models import Lesson
    from hindbrain_store.memory import Memory
    from hindbrain_store.models import Event, ImportResult, Item, JournalEntry, Session, Stats
    from hindbrain_store.retention.models import Storage, Sweep
    from hindbrain_store.search.models import Hit
    from hindbrain_store.summaries.models import Rewrite, Summary, SummaryProblem

__all__ = [
    "BusyFile",
    "Conflict",
    "Day",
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
    "Lesson",
    "Memory",
    "MemoryCost",
    "ModelUse",
    "NotFoundError",
    "OutOfDateError",
    "Proposal",
    "Receipt",
    "RecurringError",
    "Rewrite",
    "Run",
    "RunRow",
    "Session",
    "Stats",
    "Storage",
    "StoreError",
    "Summary",
    "SummaryProblem",
    "Sweep",
    "TokenUse",
    "Told",
    "ToolUse",
    "TrashItem",
]

_SUBJECTS = "audit context facts forgetting insights language_model lessons retention search summaries".split()
_MODULES = ("errors", "models", "memory", *(f"{subject}.models" for subject in _SUBJECTS))


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    modules = (import_module(f"{__name__}.{module}") for module in _MODULES)
    return next(getattr(module, name) for module in modules if hasattr(module, name))
