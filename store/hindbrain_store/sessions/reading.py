"""Sessions, their events and their counts."""

import json
from collections.abc import Sequence

from hindbrain_store.capture.session_row import TOKEN_COUNTS
from hindbrain_store.facts.reading import count_facts
from hindbrain_store.kinds import Kind
from hindbrain_store.models import Event, Session, Stats
from hindbrain_store.store import Store, as_list
from hindbrain_store.times import to_datetime

_COUNT = "(SELECT count(*) FROM records WHERE session = s.key AND kind = '{}' AND trashed = 0)"
_SESSIONS = f"""SELECT s.id, session_id, agent, p.path, folder, ifnull(title, session_id), branch, model, forked_from,
    {_COUNT.format(Kind.PROMPT)}, {_COUNT.format(Kind.TOOL)}, started_at, updated_at, automated
    FROM json_each(?) wanted JOIN sessions s ON s.id = wanted.value JOIN projects p ON p.key = s.project"""
_SESSION_FIELDS = "id session_id agent project folder title branch model forked_from prompts tool_calls".split()
_VISIBLE = "s.title IS NOT NULL AND NOT s.trashed"
_EVENTS = """SELECT r.id, kind, form, text, input, outcome, relevance, at, s.id AS session,
    nullif(thread, '') AS subagent, speaker, rewound
    FROM json_each(?) wanted JOIN records r ON r.id = wanted.value
    JOIN texts ON record = r.key JOIN sessions s ON s.key = r.session"""


def session_ids(store: Store, project: str | None, limit: int = -1) -> list[str]:
    """Most recently active first."""
    return store.db.column(
        f"SELECT id FROM sessions s WHERE {store.scope(project, 'project')} AND {_VISIBLE}"
        " ORDER BY updated_at DESC, key DESC LIMIT ?",
        limit,
    )


def count_sessions(store: Store, project: str | None) -> int:
    return int(
        store.db.value(f"SELECT count(*) FROM sessions s WHERE {store.scope(project, 'project')} AND {_VISIBLE}")
    )


def get_sessions(store: Store, ids: Sequence[str]) -> list[Session]:
    return [
        Session(
            **dict(zip(_SESSION_FIELDS, row, strict=True)),
            started_at=to_datetime(start),
            updated_at=to_datetime(end),
            automated=bool(automated),
        )
        for *row, start, end, automated in store.db.rows(_SESSIONS, as_list(ids))
    ]


def get_session(store: Store, session_id: str) -> Session:
    return get_sessions(store, [session_id])[0]


def get_events(store: Store, ids: Sequence[str]) -> list[Event]:
    events = []
    for row in store.db.named_rows(_EVENTS, as_list(ids)):
        row["input"] = json.loads(row["input"] or "{}")
        row["at"] = to_datetime(row["at"])
        row["rewound"] = bool(row["rewound"])
        events.append(Event(**row))
    return events


def token_use(store: Store, project: str | None = None, session: str | None = None) -> dict[str, int]:
    sums = ", ".join(f"ifnull(sum({name}), 0)" for name in TOKEN_COUNTS)
    scope = "s.id = ?" if session else f"{store.scope(project, 's.project')} AND NOT s.trashed"
    row = store.db.rows(
        f"SELECT {sums} FROM sessions s JOIN usage ON session = s.key WHERE {scope}", *filter(None, [session])
    )[0]
    return dict(zip(TOKEN_COUNTS, row, strict=True))


def stats(store: Store, project: str | None) -> Stats:
    prompts, replies, calls, failed = store.db.rows(
        f"""SELECT count(*) FILTER (WHERE kind = 'prompt'), count(*) FILTER (WHERE kind = 'reply'),
        count(*) FILTER (WHERE kind = 'tool'), count(*) FILTER (WHERE outcome = 'failed')
        FROM records r WHERE {store.scope(project)} AND NOT trashed"""
    )[0]
    return Stats(
        sessions=count_sessions(store, project),
        prompts=prompts,
        replies=replies,
        tool_calls=calls,
        failed_tool_calls=failed,
        facts=count_facts(store, project),
        tokens=token_use(store, project),
    )
