"""What past sessions were told, and a person's say in what the next ones are."""

from collections.abc import Iterable, Sequence

from hindbrain_store.base.times import to_datetime
from hindbrain_store.context.use import Use
from hindbrain_store.database.store import Store, as_list
from hindbrain_store.events.items import brief_item
from hindbrain_store.kinds import Kind
from hindbrain_store.ledger.journal import changing
from hindbrain_store.ledger.lookup import find, look_up
from hindbrain_store.models import Briefing, Told
from hindbrain_store.states import Actor, Status

# What a subagent is told is logged under `session/agent`.
_ITS_OWN = """t.session_id BETWEEN s.session_id AND s.session_id || '0'
    AND substr(t.session_id, length(s.session_id) + 1, 1) IN ('', '/')"""
_EXCLUDABLE = (Kind.FACT, Kind.LESSON, Kind.SUMMARY, Kind.SESSION, Kind.PROMPT, Kind.REPLY)
_WHY = {
    "PostToolUseFailure": "A tool call failed in a way that it answers.",
    "PreToolUse": "It concerns the command or file of a tool call.",
}


def briefed_ids(store: Store, project: str | None) -> list[str]:
    """The sessions that were told anything or nearly were, latest first."""
    return store.db.column(
        f"SELECT id FROM sessions s WHERE {store.scope(project, 'project')} AND title IS NOT NULL AND NOT trashed"
        f" AND (EXISTS (SELECT 1 FROM told t WHERE {_ITS_OWN})"
        " OR EXISTS (SELECT 1 FROM recalls WHERE session_id = s.session_id AND near_misses != '[]'))"
        " ORDER BY updated_at DESC"
    )


def get_briefings(store: Store, ids: Sequence[str]) -> list[Briefing]:
    rows = store.db.named_rows(
        "SELECT s.id AS session, s.session_id, ifnull(title, s.session_id) AS title, p.path AS project,"
        " ifnull(min(t.at), s.updated_at) AS at, count(t.at) AS entries, ifnull(sum(tokens), 0) AS tokens"
        " FROM json_each(?) wanted"
        " CROSS JOIN sessions s ON s.id = wanted.value JOIN projects p ON p.key = s.project"
        f" LEFT JOIN told t ON {_ITS_OWN} GROUP BY wanted.key ORDER BY wanted.key",
        as_list(ids),
    )
    return [Briefing(at=to_datetime(row.pop("at")), **row) for row in rows]


def client_id_of(store: Store, session: str) -> str:
    """`session` is our id of it or the client's."""
    if store.db.value("SELECT 1 FROM told WHERE session_id = ?", session):
        return session
    key = look_up(store, session, Kind.SESSION).key
    return str(store.db.value("SELECT session_id FROM sessions WHERE key = ?", key))


def told_to(store: Store, session: str) -> list[Told]:
    """In the order given. `session` is our id of it or the client's."""
    client_id = client_id_of(store, session)
    rows = store.db.rows(
        f"SELECT record_id, at, event, why, tokens, files FROM (SELECT ? AS session_id) s JOIN told t ON {_ITS_OWN}"
        " ORDER BY t.rowid",
        client_id,
    )
    use = Use(store, client_id)
    found = []
    for record_id, at, event, why, tokens, files in rows:
        text, since = as_it_is_now(store, record_id)
        why = why or _WHY.get(event, "")
        used = use.of(record_id, at, files) if text else ""
        when = to_datetime(at)
        found.append(
            Told(id=record_id, text=text, at=when, event=event, why=why, tokens=tokens, since=since, used=used)
        )
    return found


def as_it_is_now(store: Store, record_id: str) -> tuple[str, str]:
    """A line of the record, and what has become of it, if anything."""
    ref = find(store, record_id)
    if not ref or ref.trashed:
        return "", "forgotten"
    text = brief_item(store, ref).text
    if ref.kind == Kind.FACT:
        status = store.db.value("SELECT status FROM facts WHERE record = ?", ref.key)
        if status != Status.ACTIVE:
            return text, status
    return text, ""


def set_excluded(store: Store, ids: Iterable[str], excluded: bool) -> list[str]:
    """An excluded record is never volunteered to the agent, which can still search for it."""
    with changing(store, Actor.PERSON, "exclude" if excluded else "include") as change:
        refs = list(dict.fromkeys(look_up(store, given, *_EXCLUDABLE) for given in ids))
        for ref in refs:
            store.db.run("INSERT OR IGNORE INTO context_choices (id) VALUES (?)", ref.id)
            key, before = store.db.rows("SELECT key, excluded FROM context_choices WHERE id = ?", ref.id)[0]
            if bool(before) != excluded:
                change.set("context_choices", key, excluded=int(excluded))
                change.touch(ref.id, ref.project)
    return [ref.id for ref in refs]


def is_excluded_from_context(store: Store, record_id: str) -> bool:
    return bool(store.db.value("SELECT excluded FROM context_choices WHERE id = ?", record_id))
