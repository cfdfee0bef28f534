"""Hindbrain's library. Only the names in `__all__` are public.

They load on first use: hooks import this package on every tool call, and need none of them.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hindbrain_store.errors import HindbrainError, InvalidInputError, NotFoundError, OutOfDateError, StoreError
    from hindbrain_store.memory import Memory
    from hindbrain_store.models import (
        Event,
        Evidence,
        Fact,
        Hit,
        ImportResult,
        Item,
        JournalEntry,
        Proposal,
        Session,
        Stats,
        Summary,
        TrashItem,
    )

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


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    module = "memory" if name == "Memory" else "errors" if name.endswith("Error") else "models"
    return getattr(import_module(f"{__name__}.{module}"), name)
