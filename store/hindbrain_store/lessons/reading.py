"""Reading lessons back."""

import json
from collections.abc import Sequence

from hindbrain_store.lessons.models import Lesson
from hindbrain_store.lessons.recall import STANDING
from hindbrain_store.store import Store, as_list
from hindbrain_store.times import to_datetime

_LESSONS = """SELECT r.id, form AS kind, text, status, origin, p.path AS project, at, seen, worked, sources, details
    FROM json_each(?) wanted CROSS JOIN records r ON r.id = wanted.value JOIN lessons l ON l.record = r.key
    JOIN texts t ON t.record = r.key LEFT JOIN projects p ON p.key = r.project"""


def lesson_ids(store: Store, project: str | None, status: str | None = None) -> list[str]:
    """Newest first, global ones included."""
    return store.db.column(
        f"SELECT id FROM lessons CROSS JOIN records r ON key = record WHERE {store.scope_with_global(project)}"
        f" AND {STANDING} AND status = ifnull(?, status) ORDER BY at DESC, key DESC",
        status,
    )


def get_lessons(store: Store, ids: Sequence[str]) -> list[Lesson]:
    found = []
    for row in store.db.named_rows(_LESSONS, as_list(ids)):
        details = json.loads(row.pop("details"))
        row |= {"at": to_datetime(row["at"]), "sources": json.loads(row["sources"])}
        found.append(Lesson(**row, **details))
    return found
