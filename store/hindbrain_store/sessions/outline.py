"""The order in which a session reads, with each subagent under the call that launched it. Loads no text."""

from collections import defaultdict
from typing import NamedTuple

from hindbrain_store.capture.record import Note
from hindbrain_store.capture.tools import AGENT_TOOLS
from hindbrain_store.store import Store, as_list

_EVENTS = f"""SELECT id, kind, form, thread FROM records WHERE session = ?1 AND kind != 'summary' AND trashed IN (0, ?2)
    AND form NOT IN ('{Note.TITLE}', '{Note.CUSTOM_TITLE}') ORDER BY position, key"""
_LAUNCHES = f"""SELECT id, thread, form = '{Note.BRIEF}', source_id, digest, meta ->> 'agent', meta ->> 'call'
    FROM records JOIN texts ON record = key WHERE session = ?1 AND trashed IN (0, ?2) AND kind IN ('tool', 'note')
    AND (form = '{Note.BRIEF}' OR form IN (SELECT value FROM json_each(?3))) ORDER BY position"""


class Entry(NamedTuple):
    id: str
    kind: str
    form: str
    depth: int
    """0 for the session's own events, 1 for its subagents', and so on."""


def outline(store: Store, session_id: str) -> list[Entry]:
    """A trashed session is given as it would be restored."""
    session, trashed = store.db.rows("SELECT key, trashed * 2 FROM sessions WHERE id = ?", session_id)[0]
    rows = store.db.rows(_EVENTS, session, trashed)
    threads: dict[str, list[tuple[str, str, str]]] = defaultdict(list)
    for event_id, kind, form, thread in rows:
        threads[thread].append((event_id, kind, form))
    launched = _launched_threads(store, session, trashed) if threads.keys() - {""} else {}
    present = {row[0] for row in rows}
    nested = {thread for call, thread in launched.items() if call in present}
    entries: list[Entry] = []

    def add_thread(thread: str, depth: int) -> None:
        for event_id, kind, form in threads.pop(thread, []):
            add(event_id, kind, form, depth)

    def add(event_id: str, kind: str, form: str, depth: int) -> None:
        entries.append(Entry(event_id, kind, form, depth))
        if event_id in launched:
            add_thread(launched[event_id], depth + 1)

    threads.pop("", None)
    for event_id, kind, form, thread in rows:
        if not thread:
            add(event_id, kind, form, 0)
        elif thread not in nested and thread in threads:
            # Its call is unknown, so its first event stands at the top in the call's place.
            add(*threads[thread].pop(0), 0)
            add_thread(thread, 1)
    for thread in list(threads):
        add_thread(thread, 1)
    return entries


def _launched_threads(store: Store, session: int, trashed: int) -> dict[str, str]:
    """By call. Clients link the two by the agent's id, by the call's id, or only by the words of the brief."""
    rows = store.db.rows(_LAUNCHES, session, trashed, as_list(AGENT_TOOLS))
    calls = [(event_id, source, digest, agent) for event_id, _, brief, source, digest, agent, _ in rows if not brief]
    launched = {event_id: agent for event_id, _, _, agent in calls if agent}
    for _, thread, brief, _, digest, _, call in rows:
        if brief and thread not in launched.values():
            free = [row for row in calls if row[0] not in launched]
            if match := [row for row in free if row[1] == call] or [row for row in free if row[2] == digest]:
                launched[match[0][0]] = thread
    return launched
