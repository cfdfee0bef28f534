"""Hindbrain's library. Only the names in `__all__` are public.

They load on first use: hooks import this package on every tool call, and need none of them.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hindbrain_store.audit.models import Proposal
    from hindbrain_store.errors import HindbrainError, InvalidInputError, NotFoundError, OutOfDateError, StoreError
    from hindbrain_store.facts.models import Evidence, Fact
    from hindbrain_store.forgetting.models import TrashItem
    from hindbrain_store.memory import Memory
    from hindbrain_store.models import Event, ImportResult, Item, JournalEntry, Session, Stats
    from hindbrain_store.search.models import Hit
    from hindbrain_store.summaries.models import Summary

__all__ = [
    "Event",
    "Evidence",
    "Fact",
    "HindbrainError",
    "Hit",
    "ImportResult",
    "InvalidInputError",
    "Item",
    "JournalEntry",
    "Memory",
    "NotFoundError",
    "OutOfDateError",
    "Proposal",
    "Session",
    "Stats",
    "StoreError",
    "Summary",
    "TrashItem",
]

_MODULES = (
    "errors",
    "models",
    "memory",
    *(f"{part}.models" for part in ("audit", "facts", "forgetting", "search", "summaries")),
)


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    modules = (import_module(f"{__name__}.{module}") for module in _MODULES)
    return next(getattr(module, name) for module in modules if hasattr(module, name))
