"""The decision log: the owner's answers, accepted plans and commit bodies, each tied to the files that it changed.

An entry claims only that this was decided then. Its id is its event's, and it keeps no words of its own, so it needs
no review and is forgotten with that event.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from hindbrain_store.base.projects import path_in_project
from hindbrain_store.base.text import storable
from hindbrain_store.base.times import to_datetime
from hindbrain_store.changes.reasons import Reasoned, commit_message, plan_reasons
from hindbrain_store.database.pending import Work, mark_done, pending_items
from hindbrain_store.database.store import Progress, Store, as_list, to_json
from hindbrain_store.events.record import EDIT_TOOLS, PLAN_TOOL
from hindbrain_store.kinds import Kind, Note
from hindbrain_store.models import Decision
from hindbrain_store.states import DecisionSource

_MOST_CHARACTERS = 1_500
_FEWEST_BODY_WORDS = 4
_FILE = "ifnull(input ->> 'file_path', input ->> 'notebook_path')"
_STEPS = f"""SELECT r.key, r.id, kind, form, iif(form = 'Bash', input ->> 'command', {_FILE})
    FROM records r CROSS JOIN texts ON record = r.key WHERE session = ?1 AND NOT trashed AND NOT rewound AND (
        (kind = 'prompt' AND thread = '')
        OR (kind = 'note' AND thread = '' AND (form = 'plan' OR (form = 'answer' AND speaker = 'owner')))
        OR (kind = 'tool' AND outcome = 'ok' AND (
            form IN (SELECT value FROM json_each(?2))
            OR (form = 'ExitPlanMode' AND thread = '' AND input ->> 'plan' != '')
            OR (form = 'Bash' AND instr(input, ' commit')))))
    ORDER BY position, r.key"""
_LOGGED = "decisions d CROSS JOIN records r ON r.key = d.record CROSS JOIN sessions s ON s.key = d.session"
_FILES = f"""SELECT {_FILE} FROM json_each(?) edit CROSS JOIN records r ON r.id = edit.value
    CROSS JOIN texts ON record = r.key WHERE NOT trashed"""


class _Step(NamedTuple):
    key: int
    id: str
    kind: str
    form: str
    subject: object
    """A call's command or file."""


@dataclass
class _Entry:
    key: int
    source: DecisionSource
    edits: dict[str, str] = field(default_factory=dict)
    """By file, the first call that changed it."""


def log_changed(store: Store, progress: Progress) -> None:
    sessions = pending_items(store.db, Work.DECISIONS)
    for done, session in enumerate(sessions):
        progress("Logging decisions", done, len(sessions))
        with store.db.transaction():
            log_session(store, session)


def log_session(store: Store, session: int) -> None:
    """Call inside a transaction."""
    db = store.db
    db.run("DELETE FROM decisions WHERE session = ?", session)
    steps = [_Step(*row) for row in db.rows(_STEPS, session, as_list(sorted(EDIT_TOOLS)))]
    for entry in _entries(steps):
        edits = to_json(list(entry.edits.values()))
        db.run("INSERT OR REPLACE INTO decisions VALUES (?, ?, ?, ?)", entry.key, session, entry.source, edits)
    mark_done(db, Work.DECISIONS, session)


def _entries(steps: Sequence[_Step]) -> list[_Entry]:
    """A commit covers the edits since the one before. An answer or a plan covers those in the rest of its turn."""
    choices: list[_Entry] = []
    commits: dict[str, _Entry] = {}
    being_carried_out: list[_Entry] = []
    uncommitted: dict[str, str] = {}
    for step in steps:
        if step.kind == Kind.PROMPT:
            being_carried_out = []
        elif step.form in (Note.ANSWER, Note.PLAN, PLAN_TOOL):
            source = DecisionSource.ANSWER if step.form == Note.ANSWER else DecisionSource.PLAN
            choices.append(_Entry(step.key, source))
            being_carried_out.append(choices[-1])
        elif not isinstance(step.subject, str):
            continue
        elif step.form in EDIT_TOOLS:
            uncommitted.setdefault(step.subject, step.id)
            for entry in being_carried_out:
                entry.edits.setdefault(step.subject, step.id)
        elif message := commit_message(step.subject):
            amended = commits.pop(message.title, None)
            if amended:
                uncommitted = amended.edits | uncommitted
            if len(message.reasons.split()) >= _FEWEST_BODY_WORDS:
                commits[message.title] = _Entry(step.key, DecisionSource.COMMIT, uncommitted)
            uncommitted = {}
    return [*choices, *commits.values()]


def decision_ids(store: Store, project: str | None) -> list[str]:
    """Newest first."""
    return store.db.column(
        f"SELECT r.id FROM {_LOGGED} WHERE {store.scope(project, 's.project')} AND NOT r.trashed"
        " ORDER BY r.at DESC, r.key DESC"
    )


def decisions(store: Store, project: str | None, file: str | None = None) -> list[Decision]:
    """`file` is a whole path, an ending of one, or a folder."""
    found = get_decisions(store, decision_ids(store, project))
    if file is None:
        return found
    return [decision for decision in found if _concerns(decision, storable(file))]


def _concerns(decision: Decision, file: str) -> bool:
    path = path_in_project(file, decision.project) or file.replace("\\", "/")
    wanted = f"/{path.removeprefix('./').strip('/')}/"
    return any(wanted in f"/{changed}/" for changed in decision.files)


def get_decisions(store: Store, ids: Sequence[str]) -> list[Decision]:
    rows = store.db.named_rows(
        "SELECT r.id, r.at, source, edits, s.id AS session, session_id, folder, p.path AS project,"
        " iif(kind = 'tool', ifnull(input ->> 'plan', input ->> 'command'), text) AS words"
        " FROM json_each(?) wanted CROSS JOIN records r ON r.id = wanted.value CROSS JOIN decisions d"
        " ON d.record = r.key CROSS JOIN texts t ON t.record = r.key CROSS JOIN sessions s ON s.key = d.session"
        " CROSS JOIN projects p ON p.key = s.project",
        as_list(ids),
    )
    found = []
    for row in list(rows):
        paths = store.db.column(_FILES, row["edits"])
        inside = (path_in_project(path, row["project"], row["folder"]) for path in paths)
        decision = Decision(
            id=row["id"],
            at=to_datetime(row["at"]),
            source=row["source"],
            text=_quote(row["source"], str(row["words"])),
            project=row["project"],
            session=row["session"],
            session_id=row["session_id"],
            files=sorted({path for path in inside if path}),
        )
        found.append(decision)
    return found


def _quote(source: str, words: str) -> str:
    if source == DecisionSource.PLAN:
        words = "\n\n".join(plan_reasons(words))
    elif source == DecisionSource.COMMIT:
        words = "\n\n".join(commit_message(words) or Reasoned(words, ""))
    words = words.strip()
    if len(words) <= _MOST_CHARACTERS:
        return words
    return words[:_MOST_CHARACTERS].rpartition(" ")[0] + "…"
