"""Reading lessons back, and those that a person or an agent records."""

import json
from collections.abc import Sequence

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.exclusions import is_excluded
from hindbrain_store.base.ids import LESSON, make_id
from hindbrain_store.base.text import one_line, storable
from hindbrain_store.base.times import to_datetime
from hindbrain_store.database.store import Store, as_list, to_json
from hindbrain_store.ledger.journal import changing
from hindbrain_store.ledger.lookup import find
from hindbrain_store.ledger.tombstones import is_purged
from hindbrain_store.ledger.undo import set_trashed
from hindbrain_store.lessons.recall import SHOWN
from hindbrain_store.lessons.signatures import error_line, first_sentence, signature
from hindbrain_store.models import RECORDED_KINDS, Lesson
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.states import Actor, Status

_LESSONS = """SELECT r.id, form AS kind, text, status, origin, p.path AS project, at, seen, worked, sources, details
    FROM json_each(?) wanted CROSS JOIN records r ON r.id = wanted.value JOIN lessons l ON l.record = r.key
    JOIN texts t ON t.record = r.key LEFT JOIN projects p ON p.key = r.project"""

_MAX_CHARACTERS = 10_000


def lesson_ids(store: Store, project: str | None, status: str | None = None) -> list[str]:
    """Newest first, global ones included."""
    return store.db.column(
        f"SELECT id FROM lessons CROSS JOIN records r ON key = record WHERE {store.scope_with_global(project)}"
        f" AND {SHOWN} AND status = ifnull(?, status) ORDER BY at DESC, key DESC",
        status,
    )


def get_lessons(store: Store, ids: Sequence[str]) -> list[Lesson]:
    found = []
    for row in store.db.named_rows(_LESSONS, as_list(ids)):
        details = json.loads(row.pop("details"))
        row |= {"at": to_datetime(row["at"]), "sources": json.loads(row["sources"])}
        found.append(Lesson(**row, **details))
    return found


def record_lesson(
    store: Store,
    text: str,
    project: str | None,
    *,
    kind: str,
    actor: str,
    error: str = "",
    files: Sequence[str] = (),
    alternatives: Sequence[str] = (),
    outcome: str = "",
) -> Lesson:
    """An agent's is only proposed. With `error`, it is given to the agent when a call fails in that way."""
    if kind not in RECORDED_KINDS:
        raise InvalidInputError(f"A lesson is a {', a '.join(RECORDED_KINDS[:-1])} or a {RECORDED_KINDS[-1]}")
    if project and is_excluded(store.settings.exclude_projects, project):
        raise InvalidInputError(f"{project} is excluded from memory")
    privacy = PrivacyFilter(store.settings)

    def clean(*parts: str) -> list[str]:
        return [kept for part in parts if (kept := privacy.text(part, typed=True).strip())]

    text, outcome, error = ("".join(clean(part)) for part in (text, outcome, error))
    if not text:
        raise InvalidInputError("There is nothing to remember")
    error = error_line(error) or one_line(error, 200)
    hashed = signature(error) if error else None
    if actor != Actor.PERSON:
        error = first_sentence(error)
    files = clean(*files)
    alternatives = clean(*alternatives)
    extras = {"Error": error, "Files": ", ".join(files), "Instead of": "; ".join(alternatives), "Outcome": outcome}
    whole = "\n".join([text, *(f"{label}: {value}" for label, value in extras.items() if value)])
    if len(whole) > _MAX_CHARACTERS:
        raise InvalidInputError(f"A lesson can have at most {_MAX_CHARACTERS:,} characters")
    details = {"statement": text, "error": error, "files": files, "alternatives": alternatives, "outcome": outcome}
    lesson_id = make_id(LESSON, project, kind, whole)
    db = store.db
    with changing(store, actor, "remember") as change:
        known = find(store, lesson_id)
        if is_purged(store, lesson_id) or (known and known.trashed and actor != Actor.PERSON):
            raise InvalidInputError("That lesson was forgotten, and stays forgotten")
        if not known:
            scope = store.project_key(storable(project)) if project else None
            key = db.insert("records", id=lesson_id, kind="lesson", form=kind, project=scope, at=change.at, trashed=1)
            db.insert("texts", record=key, text=whole)
            seen = db.value("SELECT count(*) FROM failures WHERE project = ? AND signature = ?", scope, hashed)
            status = Status.ACTIVE if actor == Actor.PERSON else Status.PROPOSED
            db.insert(
                "lessons",
                record=key,
                origin=actor,
                status=status,
                signature=hashed,
                details=to_json(details),
                seen=seen,
            )
        # It is made in the trash and taken out, so that undo puts it back there.
        set_trashed(change, lesson_id, False)
        if (
            known
            and actor == Actor.PERSON
            and db.value("SELECT status FROM lessons WHERE record = ?", known.key) != Status.ACTIVE
        ):
            change.set("lessons", known.key, status=Status.ACTIVE)
            change.touch(known.id, known.project)
    return get_lessons(store, [lesson_id])[0]
