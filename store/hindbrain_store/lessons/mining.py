"""Finding lessons in a session's failures, and keeping them in step with its events."""

import json
from collections import Counter
from typing import Any

from hindbrain_store.capture.record import FAILED
from hindbrain_store.capture.tools import file_of
from hindbrain_store.ids import LESSON, fingerprint, make_id
from hindbrain_store.lessons.commands import plain_command
from hindbrain_store.lessons.mending import WINDOW, Mend, command_of, find_mend
from hindbrain_store.lessons.models import ACTIVE, FIX
from hindbrain_store.lessons.signatures import error_line, signature
from hindbrain_store.models import Event
from hindbrain_store.sessions.reading import get_events
from hindbrain_store.store import Progress, Store, to_json
from hindbrain_store.summaries.tree import add_derived
from hindbrain_store.text import one_line
from hindbrain_store.tombstones import WITH_SOURCE, is_purged

_COMMAND_WIDTH = 200
_CALLS = """SELECT key, id, project, thread, outcome, form FROM records
    WHERE session = ? AND kind = 'tool' AND trashed = 0 ORDER BY thread, position, key"""
_CASES = """SELECT r.id, r.at, mend, mended_by FROM failures f JOIN records r ON r.key = f.record
    WHERE f.project = ? AND signature = ? AND NOT r.trashed ORDER BY r.at DESC, r.key DESC"""


def learn_from_changed(store: Store, progress: Progress) -> None:
    sessions = store.db.column("SELECT session FROM lesson_queue")
    for done, session in enumerate(sessions):
        progress("Learning from errors", done, len(sessions))
        with store.db.transaction():
            _learn(store, session)


def relearn(store: Store, session: int) -> None:
    """After events were forgotten, restored or purged. Call inside a transaction."""
    _learn(store, session)
    # A lesson in the trash keeps its words only for as long as its events exist.
    for project, error in store.db.rows(
        "SELECT project, signature FROM lessons CROSS JOIN records ON key = record WHERE trashed = 1 AND form = ?", FIX
    ):
        _refresh(store, project, error)


def _learn(store: Store, session: int) -> None:
    db = store.db
    touched = set(db.rows("DELETE FROM failures WHERE session = ? RETURNING project, signature", session))
    db.run("DELETE FROM lesson_queue WHERE session = ?", session)
    calls = db.rows(_CALLS, session)
    for place, (key, call_id, project, thread, outcome, tool) in enumerate(calls):
        if outcome != FAILED:
            continue
        [failure] = get_events(store, [call_id])
        if not (line := error_line(failure.text)):
            continue
        later = [row[1] for row in calls[place + 1 : place + 1 + WINDOW] if row[3] == thread and tool == "Bash"]
        mend = find_mend(failure, get_events(store, later))
        db.run(
            "INSERT OR REPLACE INTO failures VALUES (?, ?, ?, ?, ?, ?)",
            *(key, session, project, signature(line)),
            fingerprint(*map(_told, mend.steps or [mend.worked])) if mend else None,
            to_json([event.id for event in (*mend.steps, mend.worked)]) if mend else None,
        )
        touched.add((project, signature(line)))
    for project, error in touched:
        _refresh(store, project, error)


def _refresh(store: Store, project: int, error: int) -> None:
    db = store.db
    cases = db.rows(_CASES, project, error)
    db.run(
        "UPDATE lessons SET seen = ? WHERE signature = ? AND (SELECT project FROM records WHERE key = record) = ?",
        *(len(cases), error, project),
    )
    known = db.row(
        "SELECT key, trashed, sources FROM lessons JOIN records ON key = record"
        " WHERE signature = ? AND project = ? AND form = ?",
        *(error, project, FIX),
    )
    mended = [(at, mend, [failure, *json.loads(by)]) for failure, at, mend, by in cases if mend is not None]
    mended = [case for case in mended if _all_stored(store, case[2], "AND NOT trashed")]
    if not mended:
        if known and not (known[1] == 1 and _all_stored(store, json.loads(known[2]))):
            _empty(store, known[0], known[1])
        return
    lesson_id = make_id(LESSON, db.value("SELECT path FROM projects WHERE key = ?", project), error)
    if not known and is_purged(store, lesson_id):
        return
    if not known and db.value("SELECT 1 FROM records WHERE id = ?", lesson_id):
        return  # Its project has been linked to another, which has the lesson now.
    key = known[0] if known else add_derived(store, lesson_id, "lesson", project, form=FIX)
    # The fix that worked most often; of those, the latest.
    best, worked = Counter(mend for _, mend, _ in mended).most_common(1)[0]
    at, _, sources = next(case for case in mended if case[1] == best)
    failure, *steps, success = get_events(store, sources)
    details = _details(failure, Mend(steps, success))
    risky = not steps or len(cases) > 1
    db.run("UPDATE records SET at = ?, trashed = trashed = 1 WHERE key = ?", at, key)
    db.update("texts", key, text=_text(details))
    db.run(
        "INSERT OR REPLACE INTO lessons VALUES (?, 'hindbrain', ?, ?, ?, ?, ?, ?, ?)",
        *(key, ACTIVE, error, to_json(details), to_json(sources), len(cases), worked),
        fingerprint(plain_command(command_of(failure))) if risky else None,
    )


def _all_stored(store: Store, ids: list[str], condition: str = "") -> bool:
    query = f"SELECT count(*) FROM records WHERE id IN (SELECT value FROM json_each(?)) {condition}"
    return bool(store.db.value(query, to_json(ids)) == len(ids))


def _empty(store: Store, key: int, trashed: int) -> None:
    """The row stays, so that undoing a forget finds it."""
    store.db.update("records", key, trashed=trashed or WITH_SOURCE)
    store.db.update("texts", key, text="The events behind this lesson were forgotten.")
    store.db.update("lessons", key, details="{}", sources="[]", worked=0, guarded=None)


def _told(step: Event) -> str:
    if command := command_of(step):
        first, _, more = command.strip().partition("\n")
        return f"run `{one_line(plain_command(first), _COMMAND_WIDTH)}{' …' * bool(more)}`"
    return f"edit {file_of(step.input)}"


def _details(failure: Event, mend: Mend) -> dict[str, Any]:
    steps = list(dict.fromkeys(map(_told, mend.steps)))
    if plain_command(command_of(mend.worked)) != plain_command(command_of(failure)):
        steps.append(f"{_told(mend.worked)} instead")
    return {
        "error": error_line(failure.text),
        "command": one_line(plain_command(command_of(failure)), _COMMAND_WIDTH),
        "steps": steps,
        "files": list(dict.fromkeys(filter(None, (file_of(step.input) for step in mend.steps)))),
        "tools": list(dict.fromkeys(call.form for call in (failure, *mend.steps))),
    }


def _text(details: dict[str, Any]) -> str:
    return f"`{details['command']}` failed: {details['error']}\nFix: {', then '.join(details['steps'])}"
