"""What the app and the commands need beyond the public methods of `Memory`. It is `Memory.browser`, and not public.

A list is read as ids, and its records only as they come into sight. A `project` here is one that the store has
named, not any folder of it; None is every project. What the first frame does not need is imported when it is used.
Each part's `__all__` holds the types that it gives, and the constants and pure functions that take those apart.
"""

from hindbrain_store.browsing.context import ContextsPart
from hindbrain_store.browsing.events import EventsPart
from hindbrain_store.browsing.facts import FactsPart
from hindbrain_store.browsing.general import GeneralPart
from hindbrain_store.browsing.sessions import SessionsPart
from hindbrain_store.browsing.trash import TrashPart
from hindbrain_store.browsing.work import WorkPart
from hindbrain_store.database.store import Store


class Browser(GeneralPart, SessionsPart, EventsPart, WorkPart, FactsPart, ContextsPart, TrashPart):
    def __init__(self, store: Store) -> None:
        self._store = store
