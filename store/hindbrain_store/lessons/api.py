"""The methods of `Memory` for lessons."""

from collections.abc import Sequence
from contextlib import suppress

from hindbrain_store.api import Api, Path, several
from hindbrain_store.errors import StoreBusyError
from hindbrain_store.lessons.models import Lesson
from hindbrain_store.lessons.reading import get_lessons, lesson_ids
from hindbrain_store.lessons.writing import record_lesson
from hindbrain_store.states import Actor
from hindbrain_store.store import Store, no_progress

_UNJUDGED = "lessons_unjudged"


class LessonsApi(Api):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        if store.property(_UNJUDGED):  # An upgrade has put mined lessons out of sight; the sound ones return now.
            from hindbrain_store.lessons.mining import learn_from_changed

            with suppress(StoreBusyError):
                learn_from_changed(store, no_progress)
                store.set_property(_UNJUDGED, None)

    def lessons(self, *, project: Path | None = None) -> list[Lesson]:
        """Lessons, newest first; global and proposed ones included."""
        return get_lessons(self._store, lesson_ids(self._store, self._scope(project)))

    def record_lesson(
        self,
        text: str,
        *,
        kind: str,
        project: Path | None = None,
        error: str = "",
        files: Sequence[str] = (),
        alternatives: Sequence[str] = (),
        outcome: str = "",
    ) -> Lesson:
        """Record a solution, a pattern or a decision; without a project, a global one."""
        return record_lesson(
            self._store,
            text,
            self._scope(project),
            kind=kind,
            actor=Actor.PERSON,
            error=error,
            files=several(files),
            alternatives=several(alternatives),
            outcome=outcome,
        )
