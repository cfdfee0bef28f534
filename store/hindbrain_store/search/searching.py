"""Ranked full-text search."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from hindbrain_store.capture.tools import headline
from hindbrain_store.search.index import TALK_INDEX, TOOL_INDEX, backlog, catch_up, searchable_text
from hindbrain_store.search.matching import Matcher
from hindbrain_store.search.models import Hit
from hindbrain_store.search.words import STOP_WORDS, words_in
from hindbrain_store.store import Store, as_list
from hindbrain_store.text import estimate_tokens
from hindbrain_store.times import to_datetime

_WEIGHTS = {TALK_INDEX: 1.0, TOOL_INDEX: 0.6}


@dataclass(frozen=True)
class Results:
    hits: list[Hit]
    matcher: Matcher


def search(store: Store, query: str, project: str | None, kinds: Sequence[str] = (), limit: int = 20) -> Results:
    words = words_in(query)[:32]
    words = [word for word in words if word not in STOP_WORDS] or words
    if not words:
        return Results([], Matcher())
    if backlog(store) < 400:
        catch_up(store)
    expression = " OR ".join([*(f'"{word}"' for word in words), f'"{words[-1]}"*'])
    rows = []
    for index, weight in _WEIGHTS.items():
        rows += store.db.rows(
            f"SELECT -rank * ?, r.key FROM {index} JOIN records r ON r.key = {index}.rowid"
            f" LEFT JOIN facts f ON f.record = r.key WHERE {index} MATCH ? AND {store.scope_with_global(project)}"
            " AND NOT r.trashed AND ifnull(f.status, 'active') = 'active'"
            " AND (?3 = '[]' OR kind IN (SELECT value FROM json_each(?3))) ORDER BY rank LIMIT ?",
            *(weight, expression, as_list(kinds), limit),
        )
    matcher = Matcher(words, words[-1:])
    return Results([_hit(store, key, score, matcher) for score, key in sorted(rows, reverse=True)[:limit]], matcher)


def _hit(store: Store, key: int, score: float, matcher: Matcher) -> Hit:
    hit_id, kind, form, project, session_id, source_id, at, arguments, text = store.db.rows(
        "SELECT r.id, kind, form, path, session_id, source_id, at, input, text FROM records r"
        " JOIN texts ON record = r.key LEFT JOIN projects p ON p.key = r.project"
        " LEFT JOIN sessions s ON s.key = r.session WHERE r.key = ?",
        key,
    )[0]
    whole = searchable_text(arguments, text)
    lead = f"{headline(form, json.loads(arguments), 60)} · " if arguments else ""
    return Hit(
        id=hit_id,
        kind=kind,
        project=project,
        session_id=session_id,
        source_id=source_id,
        at=to_datetime(at),
        preview=lead + matcher.excerpt(whole, 160),
        tokens=estimate_tokens(whole),
        score=round(score, 4),
    )
