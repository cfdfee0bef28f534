"""A search's hits under their sessions. Only ids are fetched; a preview is made when its hit comes into sight."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from hindbrain_store.base.text import Word
from hindbrain_store.base.times import to_datetime
from hindbrain_store.database.store import Store, as_list
from hindbrain_store.events.record import EDIT_TOOLS
from hindbrain_store.models import Hit
from hindbrain_store.search.matching import Matcher
from hindbrain_store.search.query import FilterName, Query, Scope, parse_query, scope_of
from hindbrain_store.search.searching import Results, found_keys, hits_for

MEMORY = ""
"""The group of what belongs to no session: facts, lessons and summaries of many sessions."""

_SESSION_FILTERS = {
    FilterName.AGENT,
    FilterName.BRANCH,
    FilterName.FILE,
    FilterName.PROJECT,
    FilterName.SINCE,
    FilterName.UNTIL,
}
_PLACES = """SELECT r.id, ifnull(s.id, '') FROM json_each(?) wanted CROSS JOIN records r ON r.key = wanted.value
    LEFT JOIN sessions s ON s.key = r.session"""
_KEYS = "SELECT r.key FROM json_each(?) wanted CROSS JOIN records r ON r.id = wanted.value"


class Among(Word):
    EVERYTHING = "everything"
    PROMPTS = "prompts"
    COMMANDS = "commands"
    EDITS = "edits"


_CONDITIONS = {
    Among.PROMPTS: "r.kind = 'prompt'",
    Among.COMMANDS: "(r.kind = 'tool' AND r.form = 'Bash' OR r.kind = 'note' AND r.form = 'shell')",
    Among.EDITS: f"r.kind = 'tool' AND r.form IN {tuple(sorted(EDIT_TOOLS))}",
}


@dataclass
class Grouped:
    groups: dict[str, list[str]] = field(default_factory=dict)
    """By a session's id or `MEMORY`, the ids of its hits. The best come first, of both."""
    sessions: list[str] = field(default_factory=list)
    """In place of `groups`, if the query only says which sessions are meant."""
    leads: dict[str, Hit] = field(default_factory=dict)
    """The hits that were not found by their words, and so bring their previews."""
    matcher: Matcher = field(default_factory=Matcher)
    notices: list[str] = field(default_factory=list)
    more: bool = False


def search_by_session(
    store: Store,
    text: str,
    project: str | None,
    among: Among,
    limit: int,
    *,
    semantic: bool,
    leading: Callable[[Results], list[Hit]],
) -> Grouped:
    """`leading` gives hits that go before all others."""
    query = parse_query(text, to_datetime(store.now()))
    scope = scope_of(store, query, project)
    if among in _CONDITIONS:
        scope = replace(scope, condition=f"{scope.condition} AND {_CONDITIONS[among]}", narrow=True)
    elif _only_picks_sessions(query):
        sessions = _sessions_in(store, scope, limit + 1)
        return Grouped(sessions=sessions[:limit], notices=scope.notices, more=len(sessions) > limit)
    results = Results(notices=list(scope.notices))
    keys = list(found_keys(store, query, scope, results, limit, semantic=semantic, list_all=among in _CONDITIONS))
    leads = {hit.id: hit for hit in leading(results)} if among in (Among.EVERYTHING, Among.EDITS) else {}
    ordered = dict.fromkeys([*store.db.column(_KEYS, as_list(leads)), *keys])
    groups: dict[str, list[str]] = {}
    for hit, session in store.db.rows(_PLACES, as_list(ordered)):
        groups.setdefault(session, []).append(hit)
    return Grouped(groups, [], leads, results.matcher, results.notices, results.more)


def previews(store: Store, ids: Sequence[str], matcher: Matcher) -> list[Hit]:
    return hits_for(store, dict.fromkeys(store.db.column(_KEYS, as_list(ids)), 0), matcher)


def session_titles(store: Store, ids: Sequence[str]) -> dict[str, tuple[str, str, datetime]]:
    """With each one's project and latest activity, and without the cost of counting what it holds."""
    rows = store.db.rows(
        "SELECT s.id, ifnull(title, session_id), p.path, updated_at FROM json_each(?) wanted"
        " CROSS JOIN sessions s ON s.id = wanted.value JOIN projects p ON p.key = s.project",
        as_list(ids),
    )
    return {session: (title, project, to_datetime(at)) for session, title, project, at in rows}


def untrashed(store: Store, ids: Sequence[str]) -> set[str]:
    """Of hits and of sessions."""
    select = "SELECT t.id FROM json_each(?1) wanted CROSS JOIN {} t ON t.id = wanted.value WHERE NOT trashed"
    return set(store.db.column(f"{select.format('records')} UNION ALL {select.format('sessions')}", as_list(ids)))


def _only_picks_sessions(query: Query) -> bool:
    has_words = query.chunks or query.phrases or query.excluded or query.pattern
    return bool(query.filters) and not has_words and all(each.name in _SESSION_FILTERS for each in query.filters)


def _sessions_in(store: Store, scope: Scope, limit: int) -> list[str]:
    return store.db.column(
        f"SELECT id FROM sessions s WHERE title IS NOT NULL AND NOT trashed AND {scope.project_condition}"
        f" AND EXISTS (SELECT 1 FROM records r WHERE r.session = s.key AND {scope.condition})"
        " ORDER BY updated_at DESC LIMIT ?",
        limit,
    )
