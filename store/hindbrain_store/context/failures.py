"""The few failures that keep recurring, with their fixes, as a session is told them when it starts."""

from hindbrain_store.context.entries import EXCLUDED, FAILURES, Entry, fit
from hindbrain_store.database.store import Store
from hindbrain_store.ledger.told import EXCLUDED_IDS, quoted
from hindbrain_store.lessons.recall import recurring

_ROOM = 400
"""In bytes, for all of them. The rest are told when their failure comes."""


def failure_entries(store: Store, project: str, room: int, since: int = 0) -> list[Entry]:
    lessons = recurring(store, project, since)
    excluded = store.db.column(f"SELECT id FROM {EXCLUDED_IDS}") if lessons else []
    entries = []
    for lesson_id, text, sessions in lessons:
        why = f"Its error was met in {sessions} sessions."
        refusal = EXCLUDED if lesson_id in excluded else ""
        entries.append(Entry(lesson_id, FAILURES, f"- {quoted(text)} [{lesson_id}]", why, refusal=refusal))
    fit(entries, min(room, _ROOM))
    return entries
