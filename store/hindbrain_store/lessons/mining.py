"""Finding lessons in a session's failures, and keeping them in step with its events."""

import json
from collections import Counter
from itertools import takewhile
from typing import Any, NamedTuple

from hindbrain_store.base.ids import LESSON, fingerprint, make_id
from hindbrain_store.base.text import one_line
from hindbrain_store.database.pending import Work, mark_done, pending_items
from hindbrain_store.database.store import Progress, Store, to_json
from hindbrain_store.events.record import file_of
from hindbrain_store.events.sessions import get_events
from hindbrain_store.kinds import Kind, Outcome
from hindbrain_store.ledger.tombstones import WITH_SOURCE, add_derived, is_purged
from hindbrain_store.lessons.fixes import WINDOW, Fix, command_of, find_fix
from hindbrain_store.lessons.records import convert_old_decisions
from hindbrain_store.lessons.signatures import error_line, first_sentence, plain_command, signature
from hindbrain_store.models import Event
from hindbrain_store.states import LessonKind, Status

_COMMAND_WIDTH = 200
_CALLS = """SELECT key, id, project, thread, outcome, form, rewound FROM records
    WHERE session = ? AND kind = 'tool' AND trashed = 0 ORDER BY thread, position, key"""
_CASES = """SELECT r.id, r.at, mend, mended_by FROM failures f JOIN records r ON r.key = f.record
    WHERE f.project = ? AND signature = ? AND NOT r.trashed ORDER BY r.at DESC, r.key DESC"""
_ADDITIONS = "action = 'ADD' AND targets = json_array(?1)"
_FOLLOW_WORDING = f"""UPDATE proposals SET text = ?2 WHERE {_ADDITIONS} AND state = 'pending'
    AND text LIKE '`%` failed: %' AND NOT EXISTS (
    SELECT 1 FROM journal j WHERE j.action = 'reword' AND NOT undone AND instr(j.targets, proposals.id))"""


class _Case(NamedTuple):
    """A failure that was fixed."""

    at: int
    fix: int
    sources: list[str]


def learn_from_changed(store: Store, progress: Progress) -> None:
    """Runs on upgrade and after an import too, which are the two ways in which old decisions come."""
    convert_old_decisions(store)
    sessions = pending_items(store.db, Work.LESSONS)
    for done, session in enumerate(sessions):
        progress("Learning from errors", done, len(sessions))
        with store.db.transaction():
            _learn(store, session)


def relearn(store: Store, session: int) -> None:
    """After events were forgotten, restored or purged. Call inside a transaction."""
    _learn(store, session)
    # A lesson that is out of sight keeps its words only for as long as its events exist.
    for project, error in store.db.rows(
        "SELECT project, signature FROM lessons CROSS JOIN records ON key = record"
        " WHERE trashed AND sources != '[]' AND form = ?",
        LessonKind.FIX,
    ):
        _refresh(store, project, error)


def _learn(store: Store, session: int) -> None:
    db = store.db
    touched = set(db.rows("DELETE FROM failures WHERE session = ? RETURNING project, signature", session))
    mark_done(db, Work.LESSONS, session)
    calls = db.rows(_CALLS, session)
    for place, (key, call_id, project, thread, outcome, tool, rewound) in enumerate(calls):
        if outcome != Outcome.FAILED:
            continue
        [failure] = get_events(store, [call_id])
        line = error_line(failure.text)
        if not line:
            continue
        fix = None
        if tool == "Bash" and not rewound:
            fix = find_fix(failure, get_events(store, _ids_to_follow(calls[place + 1 : place + 1 + WINDOW], thread)))
        if fix and fix.evades and not _is_approved(store, _lesson_id(store, project, signature(line)), failure, fix):
            fix = None
        db.run(
            "INSERT OR REPLACE INTO failures VALUES (?, ?, ?, ?, ?, ?)",
            key,
            session,
            project,
            signature(line),
            fingerprint(*map(_step_text, fix.steps or [fix.worked])) if fix else None,
            to_json([event.id for event in (*fix.steps, fix.worked)]) if fix else None,
        )
        touched.add((project, signature(line)))
    for project, error in touched:
        _refresh(store, project, error)


def _ids_to_follow(calls: list[tuple[Any, ...]], thread: str) -> list[str]:
    """Up to the first call that was rewound: what that did may have stayed, so nothing after it gets the credit."""
    own = [(call_id, rewound) for _, call_id, _, its_thread, _, _, rewound in calls if its_thread == thread]
    return [call_id for call_id, _ in takewhile(lambda call: not call[1], own)]


def _lesson_id(store: Store, project: int, error: int) -> str:
    return make_id(LESSON, store.db.value("SELECT path FROM projects WHERE key = ?", project), error)


def _is_approved(store: Store, lesson_id: str, failure: Event, fix: Fix) -> bool:
    """Whether a person had these very steps written into a file."""
    wordings = store.db.column(f"SELECT text FROM proposals WHERE {_ADDITIONS} AND state = 'approved'", lesson_id)
    steps = _details(failure, fix)["steps"]
    return any(all(step in wording for step in steps) for wording in wordings)


def _refresh(store: Store, project: int, error: int) -> None:
    db = store.db
    cases = db.rows(_CASES, project, error)
    db.run(
        "UPDATE lessons SET seen = ? WHERE signature = ? AND (SELECT project FROM records WHERE key = record) = ?",
        len(cases),
        error,
        project,
    )
    known = db.row(
        "SELECT key, trashed, sources FROM lessons JOIN records ON key = record"
        " WHERE signature = ? AND project = ? AND form = ?",
        error,
        project,
        LessonKind.FIX,
    )
    fixed = [_Case(at, fix, [failure, *json.loads(by)]) for failure, at, fix, by in cases if fix is not None]
    fixed = [case for case in fixed if _all_stored(store, case.sources, "AND NOT trashed")]
    if not fixed:
        if known:
            key, trashed, listed = known
            _withdraw(store, key, trashed, json.loads(listed))
        return
    lesson_id = _lesson_id(store, project, error)
    if not known and is_purged(store, lesson_id):
        return
    if not known and db.value("SELECT 1 FROM records WHERE id = ?", lesson_id):
        return  # Its project has been linked to another, which has the lesson now.
    key = known[0] if known else add_derived(store, lesson_id, Kind.LESSON, project, form=LessonKind.FIX)
    # The fix that worked most often; of those, the latest.
    best, worked = Counter(fix for _, fix, _ in fixed).most_common(1)[0]
    at, _, sources = next(case for case in fixed if case.fix == best)
    failure, *steps, success = get_events(store, sources)
    details = _details(failure, Fix(steps, success))
    risky = not steps or len(cases) > 1
    db.run("UPDATE records SET at = ?, trashed = trashed = 1 WHERE key = ?", at, key)
    db.update("texts", key, text=_text(details))
    db.run(_FOLLOW_WORDING, lesson_id, " ".join(_text(details).split()))
    db.run(
        "INSERT OR REPLACE INTO lessons VALUES (?, 'hindbrain', ?, ?, ?, ?, ?, ?, ?)",
        key,
        Status.ACTIVE,
        error,
        to_json(details),
        to_json(sources),
        len(cases),
        worked,
        fingerprint(plain_command(command_of(failure))) if risky else None,
    )


def _all_stored(store: Store, ids: list[str], condition: str = "") -> bool:
    query = f"SELECT count(*) FROM records WHERE id IN (SELECT value FROM json_each(?)) {condition}"
    return bool(store.db.value(query, to_json(ids)) == len(ids))


def _withdraw(store: Store, key: int, trashed: int, sources: list[str]) -> None:
    """The row stays, so that undoing a forget finds it. Its words go only with its events."""
    store.db.update("records", key, trashed=trashed or WITH_SOURCE)
    store.db.update("lessons", key, worked=0, guarded=None)
    if not _all_stored(store, sources, "" if trashed == 1 else "AND NOT trashed"):
        store.db.update("texts", key, text="The events behind this lesson were forgotten.")
        store.db.update("lessons", key, details="{}", sources="[]")


def _step_text(step: Event) -> str:
    command = command_of(step)
    if command:
        first, _, more = command.strip().partition("\n")
        shown = one_line(plain_command(first), _COMMAND_WIDTH)
        return f"run `{shown} …`" if more else f"run `{shown}`"
    return f"edit {file_of(step.input)}"


def _details(failure: Event, fix: Fix) -> dict[str, Any]:
    steps = list(dict.fromkeys(map(_step_text, fix.steps)))
    if plain_command(command_of(fix.worked)) != plain_command(command_of(failure)):
        steps.append(f"{_step_text(fix.worked)} instead")
    return {
        "error": first_sentence(error_line(failure.text)),
        "command": one_line(plain_command(command_of(failure)), _COMMAND_WIDTH),
        "steps": steps,
        "files": list(dict.fromkeys(file_of(step.input) for step in fix.steps if file_of(step.input))),
        "tools": list(dict.fromkeys(call.form for call in (failure, *fix.steps))),
    }


def _text(details: dict[str, Any]) -> str:
    return f"`{details['command']}` failed: {details['error']}\nFix: {', then '.join(details['steps'])}"
