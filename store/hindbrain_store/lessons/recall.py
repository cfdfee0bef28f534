"""The lessons that bear on a tool call. The hook runs this, so it imports little."""

from __future__ import annotations

import json
import re

from hindbrain_store.base.ids import fingerprint
from hindbrain_store.base.text import counted, estimate_tokens, one_line
from hindbrain_store.database.store import Store
from hindbrain_store.facts import GONE
from hindbrain_store.ledger.told import EXCLUDED_IDS, already_told, note_told, quoted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SHOWN = "NOT r.trashed AND (r.form != 'fix' OR worked)"
"""An SQL condition for the lessons that show."""
SESSIONS = """(SELECT count(DISTINCT session) FROM failures
    WHERE failures.project = r.project AND failures.signature = l.signature)"""
"""An SQL expression for how many sessions met a lesson's error."""
_TABLES = "lessons l CROSS JOIN records r ON r.key = l.record CROSS JOIN texts t ON t.record = r.key"
_TOLD_LATER = "SELECT record_id FROM told WHERE session_id = ? AND NOT compacted AND event != 'SessionStart'"
_IN_A_FILE = """EXISTS (SELECT 1 FROM proposals
    WHERE action = 'ADD' AND state = 'approved' AND targets = json_array(r.id))"""
_RECURRING = 20
_MOST = 4
_WIDTH = 900

Advice = tuple[str, str]
"""A record's id, and what to say of it."""


def fixes_for(store: Store, project: str, output: str, /, command: str = "") -> list[Advice]:
    """What answers this very failure."""
    from hindbrain_store.lessons.signatures import error_lines, signature

    errors = [signature(line) for line in error_lines(output)]
    if not errors:
        return []
    decisions = [
        (fact_id, text)
        for fact_id, text, error in _decisions(store, project, "meta ->> 'error' != ?", "")
        if signature(error) == errors[0]
    ]
    for error in errors:
        # The likeliest line may be one that the command always prints, so the others are tried too.
        found = [
            _advice(row)
            for row in _rows(store, project, "status != 'proposed' AND signature = ?", error)
            if _is_same_failure(json.loads(row["details"]), command, likeliest=error == errors[0])
        ]
        if found:
            return [*decisions, *found]
    return decisions


def _is_same_failure(details: dict[str, Any], command: str, *, likeliest: bool) -> bool:
    """A step mends its error whatever met it. Another form of one command is no help with a different command."""
    from hindbrain_store.lessons.commands import QUOTING, job_of, parts_of

    steps = details.get("steps", [])
    rewrites = any(step.endswith(" instead") or not step.startswith(("run ", "edit ", QUOTING)) for step in steps)
    if likeliest and not rewrites:
        return True
    jobs = {job_of(part)[:2] for part in parts_of(command)}
    return any(job_of(part)[:2] in jobs for part in parts_of(details.get("command", "")))


def recurring(store: Store, project: str, since: int = 0) -> list[tuple[str, str, int]]:
    """Each active fix's id and text, and how many sessions met its error. The surest come first.

    One that was approved into a file is left to the client, which loads that.
    """
    return store.db.rows(
        f"SELECT id, text, {SESSIONS} AS sessions FROM {_TABLES} WHERE form = 'fix' AND status = 'active' AND {SHOWN}"
        f" AND {store.scope(project)} AND at >= ? AND NOT {_IN_A_FILE}"
        f" ORDER BY worked DESC, sessions DESC, at DESC LIMIT {_RECURRING}",
        since,
    )


def warnings_for(store: Store, project: str, command: str, /) -> list[Advice]:
    from hindbrain_store.lessons.commands import plain_command

    return _lessons(store, project, "guarded = ?", fingerprint(plain_command(command)))


def notes_on(store: Store, project: str, path: str, /) -> list[Advice]:
    """Lessons, and facts that are decisions, which name the file."""
    path = path.replace("\\", "/")
    name = path.rpartition("/")[2]
    if not name:
        return []
    decisions = [(fact_id, text) for fact_id, text, _ in _decisions(store, project, "instr(text, ?)", name)]
    found = [*_lessons(store, project, "instr(text, ?)", name), *decisions]
    return [(record_id, text) for record_id, text in found if _names_file(text, path, project)]


def tell_once(store: Store, session_id: str, event: str, notes: list[Advice]) -> list[str]:
    """Lines for those that are neither excluded nor known to the session, which are then noted as told."""
    if not notes:
        return []
    with store.db.transaction():
        withheld = set(store.db.column(f"SELECT id FROM {EXCLUDED_IDS}"))
        if event == "PostToolUseFailure":  # A warning at the start has plainly not been enough.
            withheld.update(store.db.column(_TOLD_LATER, session_id))
        else:
            withheld.update(already_told(store, session_id))
        fresh = [note for note in notes if note[0] not in withheld][:_MOST]
        lines = {record_id: f"- {quoted(one_line(text, _WIDTH))} [{record_id}]" for record_id, text in fresh}
        note_told(store, session_id, event, [(record_id, estimate_tokens(line)) for record_id, line in lines.items()])
    return list(lines.values())


def _lessons(store: Store, project: str, condition: str, value: object) -> list[Advice]:
    return [_advice(row) for row in _rows(store, project, f"status = 'active' AND {condition}", value)]


def _rows(store: Store, project: str, condition: str, value: object) -> list[dict[str, Any]]:
    query = (
        f"SELECT id, form, text, details, seen, worked, {SESSIONS} AS sessions FROM {_TABLES}"
        f" WHERE {condition} AND {SHOWN} AND {store.scope_with_global(project)} ORDER BY form = 'fix', at DESC"
    )
    return list(store.db.named_rows(query, value))


def _advice(row: dict[str, Any]) -> Advice:
    if row["form"] != "fix":
        return row["id"], f"{row['form'].capitalize()}: {row['text']}"
    seen = f"{counted(row['seen'], 'time')} in {counted(row['sessions'], 'session')}"
    return row["id"], f"{row['text']} (seen {seen}; this fix worked {counted(row['worked'], 'time')})"


def _decisions(store: Store, project: str, condition: str, value: object) -> list[tuple[str, str, str]]:
    """Each one's id, what to say of it, and the error that it answers."""
    return store.db.rows(
        "SELECT id, 'Decision: ' || text, meta ->> 'error' FROM facts f CROSS JOIN records r ON r.key = f.record"
        " CROSS JOIN texts t ON t.record = r.key WHERE status = 'active' AND form = 'decision' AND NOT trashed"
        f" AND {store.scope_with_global(project)} AND {GONE} IS NULL AND {condition} ORDER BY at DESC",
        value,
    )


def _names_file(text: str, path: str, project: str) -> bool:
    """By its whole path, or by an ending of it: `db/pool.py` names this pool.py and no other."""
    name = re.escape(path.rpartition("/")[2])
    mentions = re.findall(rf"(?<![\w./@+-])(?:[\w.@+-]*/)*{name}(?![\w/-]|\.\w)", text.replace("\\", "/"))
    endings = (mention.removeprefix(project).removeprefix("./").lstrip("/") for mention in mentions)
    return any(f"/{path}".endswith(f"/{ending}") for ending in endings)
