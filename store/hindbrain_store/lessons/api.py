"""The methods of `Memory` for lessons."""

from collections.abc import Sequence

from hindbrain_store.api import Api, Path, several
from hindbrain_store.journal import PERSON
from hindbrain_store.lessons.models import Lesson
from hindbrain_store.lessons.reading import get_lessons, lesson_ids
from hindbrain_store.lessons.writing import record_lesson


class LessonsApi(Api):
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
            actor=PERSON,
            error=error,
            files=several(files),
            alternatives=several(alternatives),
            outcome=outcome,
        )
