"""The lessons that bear on a tool call. The hook runs this, so it imports little."""

import re

from hindbrain_store.base.ids import fingerprint
from hindbrain_store.base.text import counted, estimate_tokens, one_line
from hindbrain_store.database.store import Store
from hindbrain_store.ledger.told import EXCLUDED_IDS, already_told, note_told, quoted

SHOWN = "NOT r.trashed AND (r.form != 'fix' OR worked)"
"""An SQL condition for the lessons that show."""
_MOST = 4
_WIDTH = 900

Advice = tuple[str, str]
"""A record's id, and what to say of it."""


def fixes_for(store: Store, project: str, output: str, /) -> list[Advice]:
    from hindbrain_store.lessons.signatures import error_line, signature

    line = error_line(output)
    if not line:
        return []
    wanted = signature(line)
    decisions = [
        (fact_id, text)
        for fact_id, text, error in _decisions(store, project, "meta ->> 'error' != ?", "")
        if signature(error) == wanted
    ]
    return [*decisions, *_lessons(store, project, "signature = ?", wanted)]


def warnings_for(store: Store, project: str, command: str, /) -> list[Advice]:
    from hindbrain_store.lessons.signatures import plain_command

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
        withheld = already_told(store, session_id).union(store.db.column(f"SELECT id FROM {EXCLUDED_IDS}"))
        fresh = [note for note in notes if note[0] not in withheld][:_MOST]
        lines = {record_id: f"- {quoted(one_line(text, _WIDTH))} [{record_id}]" for record_id, text in fresh}
        note_told(store, session_id, event, [(record_id, estimate_tokens(line)) for record_id, line in lines.items()])
    return list(lines.values())


def _lessons(store: Store, project: str, condition: str, value: object) -> list[Advice]:
    rows = store.db.rows(
        "SELECT id, form, text, seen, worked FROM lessons l CROSS JOIN records r ON r.key = l.record"
        f" CROSS JOIN texts t ON t.record = r.key WHERE {condition} AND status = 'active' AND {SHOWN}"
        f" AND {store.scope_with_global(project)} ORDER BY form = 'fix', at DESC",
        value,
    )
    found = []
    for lesson_id, kind, text, seen, worked in rows:
        if kind == "fix":
            advice = f"{text} (seen {counted(seen, 'time')}; this fix worked {counted(worked, 'time')})"
        else:
            advice = f"{kind.capitalize()}: {text}"
        found.append((lesson_id, advice))
    return found


def _decisions(store: Store, project: str, condition: str, value: object) -> list[tuple[str, str, str]]:
    """Each one's id, what to say of it, and the error that it answers."""
    return store.db.rows(
        "SELECT id, 'Decision: ' || text, meta ->> 'error' FROM facts f CROSS JOIN records r ON r.key = f.record"
        " CROSS JOIN texts t ON t.record = r.key WHERE status = 'active' AND form = 'decision' AND NOT trashed"
        f" AND {store.scope_with_global(project)} AND {condition} ORDER BY at DESC",
        value,
    )


def _names_file(text: str, path: str, project: str) -> bool:
    """By its whole path, or by an ending of it: `db/pool.py` names this pool.py and no other."""
    name = re.escape(path.rpartition("/")[2])
    mentions = re.findall(rf"(?<![\w./@+-])(?:[\w.@+-]*/)*{name}(?![\w/-]|\.\w)", text.replace("\\", "/"))
    endings = (mention.removeprefix(project).removeprefix("./").lstrip("/") for mention in mentions)
    return any(f"/{path}".endswith(f"/{ending}") for ending in endings)
