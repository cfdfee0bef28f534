"""Reading lessons back, and recording those of a person or an agent.

A decision is a fact. One that was recorded in parts is listed among the lessons too, as the first release promised.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.ids import FACT, LESSON, fingerprint, make_id
from hindbrain_store.base.text import one_line, storable
from hindbrain_store.base.times import to_datetime
from hindbrain_store.database.store import Store, as_list, to_json
from hindbrain_store.facts.statements import index_entities
from hindbrain_store.facts.writing import Details, anchor, checked_details, state_fact
from hindbrain_store.kinds import Kind
from hindbrain_store.ledger.journal import Change, changing
from hindbrain_store.ledger.lookup import Ref, find, look_up
from hindbrain_store.ledger.tombstones import is_purged
from hindbrain_store.ledger.undo import set_trashed
from hindbrain_store.lessons.recall import SESSIONS, SHOWN
from hindbrain_store.lessons.signatures import error_line, first_sentence, signature
from hindbrain_store.models import RECORDED_KINDS, Lesson
from hindbrain_store.privacy.filter import checked_text
from hindbrain_store.states import TENTATIVE, Actor, FactKind, FactOrigin, LessonKind, Quoted, Status

_ERROR_WIDTH = 200
_IN_PARTS = "form = 'decision' AND meta ->> 'statement' NOT NULL"
_DECISION_STATUS = "iif(f.status = 'active', 'active', 'proposed')"
_LISTED = f"""SELECT id, status, r.project, at, key FROM lessons CROSS JOIN records r ON key = record WHERE {SHOWN}
    UNION ALL SELECT ifnull(alias, id), {_DECISION_STATUS}, project, at, key
    FROM facts f CROSS JOIN records ON key = f.record CROSS JOIN texts t ON t.record = key
    WHERE {_IN_PARTS} AND NOT trashed AND f.status IN ('proposed', 'active', 'disputed')"""
# A subagent is told under `session/agent`. The failure that a fix was told for may be logged just after it.
_TOLD = """FROM told WHERE record_id = r.id AND record_id GLOB 'l*'"""
_LISTENER = "substr(told.session_id, 1, instr(told.session_id || '/', '/') - 1)"
_FAILED_AFTER = f"""EXISTS (SELECT 1 FROM failures x CROSS JOIN sessions s ON s.key = x.session
    CROSS JOIN records e ON e.key = x.record WHERE x.signature = l.signature AND s.session_id = {_LISTENER}
    AND e.at > told.at + 1000)"""
_LESSONS = f"""SELECT wanted.value AS id, form AS kind, text, p.path AS project, at,
    ifnull(l.status, {_DECISION_STATUS}) AS status,
    ifnull(l.origin, iif(f.origin = 'agent', 'agent', 'person')) AS origin,
    seen, ifnull(worked, 0) AS worked, ifnull(sources, '[]') AS sources, ifnull(details, meta) AS details,
    {SESSIONS} AS sessions, (SELECT count(DISTINCT {_LISTENER}) {_TOLD}) AS told,
    (SELECT count(DISTINCT {_LISTENER}) {_TOLD} AND {_FAILED_AFTER}) AS failed_again
    FROM json_each(?) wanted CROSS JOIN records r ON r.id = wanted.value OR r.alias = wanted.value
    CROSS JOIN texts t ON t.record = r.key LEFT JOIN lessons l ON l.record = r.key LEFT JOIN facts f ON f.record = r.key
    LEFT JOIN projects p ON p.key = r.project WHERE l.record NOT NULL OR ({_IN_PARTS})"""
_OLD_DECISIONS = "SELECT id FROM lessons CROSS JOIN records ON key = record WHERE form = 'decision'"


def lesson_ids(store: Store, project: str | None, status: str | None = None) -> list[str]:
    """Newest first, and the tentative after all others; global ones included."""
    return store.db.column(
        f"SELECT id FROM ({_LISTED}) r WHERE {store.scope_with_global(project)}"
        f" AND status = ifnull(?, status) ORDER BY status = '{TENTATIVE}', at DESC, key DESC",
        status,
    )


def get_lessons(store: Store, ids: Sequence[str]) -> list[Lesson]:
    found = []
    for row in list(store.db.named_rows(_LESSONS, as_list(ids))):
        details = json.loads(row.pop("details"))
        row["at"] = to_datetime(row["at"])
        row["sources"] = json.loads(row["sources"])
        if row["seen"] is None:
            row["seen"] = _times_seen(store, row["project"], details.get("error", ""))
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
    if kind == LessonKind.DECISION and actor != Actor.PERSON:
        raise InvalidInputError("A decision is a fact; put it forward as one")
    details = checked_details(store, text, alternatives=alternatives, outcome=outcome, files=files)
    output = checked_text(store, error, what="An error", limit=len(error), required=False)
    error = error_line(output) or one_line(output, _ERROR_WIDTH)
    details = replace(details, error=error if actor == Actor.PERSON else first_sentence(error))
    checked_text(store, details.text, what="The text", project=project)
    if kind == LessonKind.DECISION:
        record_id = _record_decision(store, details, project)
    else:
        record_id = _record(store, details, project, kind, actor, error)
    return get_lessons(store, [record_id])[0]


def convert_old_decisions(store: Store) -> None:
    """Make facts of the decisions that format 1, or an export of it, holds as lessons."""
    if store.db.value(_OLD_DECISIONS):
        with changing(store, Actor.SYSTEM, "upgrade") as change:
            for lesson_id in store.db.column(_OLD_DECISIONS):
                _convert(change, look_up(store, lesson_id))


def _record_decision(store: Store, details: Details, project: str | None) -> str:
    with changing(store, Actor.PERSON, "remember") as change:
        fact = state_fact(change, details.text, project, kind=FactKind.DECISION, details=details)
    return str(store.db.value("SELECT ifnull(alias, id) FROM records WHERE key = ?", fact.key))


def _record(store: Store, details: Details, project: str | None, kind: str, actor: str, error: str) -> str:
    db = store.db
    lesson_id = make_id(LESSON, project, kind, details.text)
    is_person = actor == Actor.PERSON
    with changing(store, actor, "remember") as change:
        known = find(store, lesson_id)
        if is_purged(store, lesson_id) or (known and known.trashed and not is_person):
            raise InvalidInputError("That lesson was forgotten, and stays forgotten")
        if not known:
            scope = store.project_key(storable(project)) if project else None
            key = db.insert(
                "records", id=lesson_id, kind=Kind.LESSON, form=kind, project=scope, at=change.at, trashed=1
            )
            db.insert("texts", record=key, text=details.text)
            db.insert(
                "lessons",
                record=key,
                origin=actor,
                status=Status.ACTIVE if is_person else Status.PROPOSED,
                signature=signature(error) if error else None,
                details=to_json(asdict(details)),
                seen=_times_seen(store, project, error),
            )
        # It is made in the trash and taken out, so that undo puts it back there.
        set_trashed(change, lesson_id, False)
        if known and is_person and db.value("SELECT status FROM lessons WHERE record = ?", known.key) != Status.ACTIVE:
            change.set("lessons", known.key, status=Status.ACTIVE)
            change.touch(known.id, known.project)
    return lesson_id


def _times_seen(store: Store, project: str | None, error: str) -> int:
    if not (project and error):
        return 0
    query = f"SELECT count(*) FROM failures r WHERE {store.scope(project)} AND signature = ?"
    return int(store.db.value(query, signature(error)))


def _convert(change: Change, lesson: Ref) -> None:
    """An id's first letter gives its kind, so the fact takes a new one. The old id stays as its alias."""
    store = change.store
    db = store.db
    fact = lesson._replace(id=FACT + lesson.id.removeprefix(LESSON), kind=Kind.FACT)
    at, text, actor, status, details = db.rows(
        "SELECT at, text, origin, status, details FROM lessons JOIN records ON key = record JOIN texts USING (record)"
        " WHERE key = ?",
        lesson.key,
    )[0]
    parts = {"statement": text} | json.loads(details)
    by_person = actor == Actor.PERSON
    db.run("DELETE FROM lessons WHERE record = ?", lesson.key)
    db.update("records", fact.key, id=fact.id, alias=lesson.id, kind=Kind.FACT, digest=fingerprint(text))
    db.update("texts", fact.key, meta=to_json(parts))
    db.insert(
        "facts",
        record=fact.key,
        subject="project" if fact.project else "user",
        predicate=FactKind.DECISION,
        object=text,
        status=status,
        origin=FactOrigin.REMEMBERED if by_person else FactOrigin.AGENT,
        recorded_at=at,
        approved_at=at if status == Status.ACTIVE and not by_person else None,
    )
    db.insert("evidence", fact=fact.key, at=at, quote=text, speaker=Quoted.USER if by_person else Quoted.ASSISTANT)
    index_entities(store, fact.key, text)
    if status == Status.ACTIVE:
        anchor(store, fact, parts["statement"], at)
    for table, column in (("tombstones", "id"), ("context_choices", "id"), ("told", "record_id")):
        db.run(f"UPDATE OR IGNORE {table} SET {column} = ? WHERE {column} = ?", fact.id, lesson.id)
    for table in ("proposals", "journal"):
        db.run(f"UPDATE {table} SET targets = replace(targets, ?1, ?2) WHERE instr(targets, ?1)", lesson.id, fact.id)
    change.touch(fact.id, fact.project)
