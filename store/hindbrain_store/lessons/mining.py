"""Finding lessons in a session's failures, and keeping them in step with its events."""

import json
from collections import Counter, defaultdict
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
from hindbrain_store.lessons.commands import plain_command
from hindbrain_store.lessons.fixes import WINDOW, Failure, Fix, command_of, find_fix, real_error
from hindbrain_store.lessons.records import convert_old_decisions
from hindbrain_store.lessons.signatures import error_lines, first_sentence, signature
from hindbrain_store.models import Event
from hindbrain_store.states import TENTATIVE, LessonKind, Status

_TEXT_WIDTH = 300
_COMMAND_WIDTH = 70
_FIX_WIDTH = 180
_SESSIONS_A_SUCCESS = 3
_CALLS = """SELECT key, id, project, thread, outcome, form, rewound FROM records
    WHERE session = ? AND kind = 'tool' AND trashed = 0 ORDER BY thread, position, key"""
_CASES = """SELECT r.id, r.at, f.session, mend, mended_by FROM failures f JOIN records r ON r.key = f.record
    WHERE f.project = ? AND signature = ? AND NOT r.trashed ORDER BY r.at DESC, r.key DESC"""
_NOTE_FAILURE = "INSERT OR REPLACE INTO failures VALUES (?, ?, ?, ?, ?, ?)"
# Errors that one fix mends are one cause in several wordings. The one that it mended most often comes first.
_SAME_CAUSE = """SELECT signature FROM failures f WHERE project = ? AND mend = ? AND mended_by NOT NULL
    GROUP BY signature ORDER BY count(DISTINCT session) DESC,
    (SELECT count(DISTINCT session) FROM failures WHERE signature = f.signature AND project = f.project) DESC,
    signature"""
_ADDITIONS = "action = 'ADD' AND targets = json_array(?1)"
_FOLLOW_WORDING = f"""UPDATE proposals SET text = ?2 WHERE {_ADDITIONS} AND state = 'pending'
    AND text LIKE '`%` failed: %' AND NOT EXISTS (
    SELECT 1 FROM journal j WHERE j.action = 'reword' AND NOT undone AND instr(j.targets, proposals.id))"""


class _Case(NamedTuple):
    """A failure, and what was tried against it."""

    failure: str
    at: int
    session: int
    mend: int | None
    mended_by: str | None
    """None if the mend did not work."""

    @property
    def sources(self) -> list[str]:
        return [self.failure, *json.loads(self.mended_by or "[]")]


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
    touched = set(db.rows("DELETE FROM failures WHERE session = ? RETURNING project, signature, mend", session))
    mark_done(db, Work.LESSONS, session)
    calls = db.rows(_CALLS, session)
    for place, (key, call_id, project, thread, outcome, tool, rewound) in enumerate(calls):
        if outcome != Outcome.FAILED:
            continue
        [failure] = get_events(store, [call_id])
        later = []
        if tool == "Bash" and not rewound:
            later = get_events(store, _ids_to_follow(calls[place + 1 : place + 1 + WINDOW], thread))
        line = real_error(failure, later)
        if not line:
            continue
        fix = _teachable_fix(store, Failure(failure, line, _root(store, project)), later)
        mend = fingerprint(*(step.change for step in fix.steps)) if fix else None
        mended_by = to_json(_ids(fix)) if fix and fix.worked else None
        error = signature(line)
        db.run(_NOTE_FAILURE, key, session, project, error, mend, mended_by)
        touched.add((project, error, mend))
    errors = {(project, error) for project, error, _ in touched}
    for project, mend in {(project, mend) for project, _, mend in touched if mend is not None}:
        errors.update((project, error) for error in db.column(_SAME_CAUSE, project, mend))
    for project, error in errors:
        _refresh(store, project, error)


def _teachable_fix(store: Store, failure: Failure, later: list[Event]) -> Fix | None:
    fix = find_fix(failure, later)
    if not fix or len(fix.text) > _FIX_WIDTH:
        return None
    if fix.evades and not _is_approved(store, make_id(LESSON, failure.root, signature(failure.error)), fix):
        return None
    return fix


def _ids_to_follow(calls: list[tuple[Any, ...]], thread: str) -> list[str]:
    """Up to the first call that was rewound: what that did may have stayed, so nothing after it gets the credit."""
    own = [(call_id, rewound) for _, call_id, _, its_thread, _, _, rewound in calls if its_thread == thread]
    return [call_id for call_id, _ in takewhile(lambda call: not call[1], own)]


def _ids(fix: Fix) -> list[str]:
    return list(dict.fromkeys([*(step.call.id for step in fix.steps), fix.retry.id]))


def _root(store: Store, project: int) -> str:
    return str(store.db.value("SELECT path FROM projects WHERE key = ?", project))


def _is_approved(store: Store, lesson_id: str, fix: Fix) -> bool:
    """Whether a person had these very steps written into a file."""
    wordings = store.db.column(f"SELECT text FROM proposals WHERE {_ADDITIONS} AND state = 'approved'", lesson_id)
    return any(all(step.text in wording for step in fix.steps) for wording in wordings)


def _refresh(store: Store, project: int, error: int) -> None:
    db = store.db
    cases = [_Case(*row) for row in db.rows(_CASES, project, error)]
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
    root = _root(store, project)
    fixed = _best_mended(store, cases)
    failure, fix = _read_again(store, fixed[0], error, root) if fixed else (None, None)
    if not (failure and fix):
        if known:
            key, trashed, listed = known
            _withdraw(store, key, trashed, json.loads(listed))
        return
    lesson_id = make_id(LESSON, root, error)
    if not known and is_purged(store, lesson_id):
        return
    if not known and db.value("SELECT 1 FROM records WHERE id = ?", lesson_id):
        return  # Its project has been linked to another, which has the lesson now.
    key = known[0] if known else add_derived(store, lesson_id, Kind.LESSON, project, form=LessonKind.FIX)
    details = _details(failure, fix)
    text = _text(details, fix)
    sessions = len({case.session for case in cases})
    speaks_for_its_cause = db.value(_SAME_CAUSE, project, fixed[0].mend) == error
    recurs = speaks_for_its_cause and _is_worth_a_warning(failure, fix, sessions, len(fixed))
    db.run("UPDATE records SET at = ?, trashed = trashed = 1 WHERE key = ?", fixed[0].at, key)
    db.update("texts", key, text=text)
    db.run(_FOLLOW_WORDING, lesson_id, text)
    db.run(
        "INSERT OR REPLACE INTO lessons VALUES (?, 'hindbrain', ?, ?, ?, ?, ?, ?, ?)",
        key,
        Status.ACTIVE if recurs else TENTATIVE,
        error,
        to_json(details),
        to_json(fixed[0].sources),
        len(cases),
        len(fixed),
        fingerprint(plain_command(command_of(failure.call))) if recurs else None,
    )


def _best_mended(store: Store, cases: list[_Case]) -> list[_Case]:
    """The cases of the fix that worked most often; of equals, the shortest, then the latest.

    One that was tried in vain more often than it worked is no fix.
    """
    in_vain = Counter(case.mend for case in cases if not case.mended_by)
    by_mend = defaultdict(list)
    for case in cases:
        if case.mended_by and _all_stored(store, case.sources, "AND NOT trashed"):
            by_mend[case.mend].append(case)
    sound = [fixed for mend, fixed in by_mend.items() if len(fixed) >= in_vain[mend]]
    return max(sound, key=lambda fixed: (len(fixed), -len(fixed[0].sources)), default=[])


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


def _is_worth_a_warning(failure: Failure, fix: Fix, sessions: int, worked: int) -> bool:
    if sessions < 2:
        return False
    if all(step.command and step.command in failure.call.text for step in fix.steps):
        return False  # The output says so itself, and what a tool says is not for us to press on a session.
    # Steps that worked in few of the sessions may be a coincidence.
    return fix.is_rewrite or sessions <= _SESSIONS_A_SUCCESS * worked


def _read_again(store: Store, case: _Case, error: int, root: str) -> tuple[Failure, Fix | None]:
    """`failures` holds no words, so they come from the events."""
    call, *later = get_events(store, case.sources)
    line = next((line for line in error_lines(call.text) if signature(line) == error), "")
    failure = Failure(call, line, root)
    return failure, find_fix(failure, later) if line else None


def _details(failure: Failure, fix: Fix) -> dict[str, Any]:
    calls = [step.call for step in fix.steps]
    return {
        "error": first_sentence(failure.error.replace(f"{failure.root}/", "")),
        "command": one_line(fix.failed, _COMMAND_WIDTH),
        "steps": [step.text for step in fix.steps],
        "files": list(dict.fromkeys(file_of(call.input) for call in calls if file_of(call.input))),
        "tools": list(dict.fromkeys(call.form for call in (failure.call, *calls))),
    }


def _text(details: dict[str, Any], fix: Fix) -> str:
    """Only the command that failed is cut to fit: half of a fix would be a different command."""
    rest = f"` failed: {details['error']} — Fix: {fix.text}"
    return f"`{one_line(details['command'], _TEXT_WIDTH - len(rest) - 1)}{rest}"
