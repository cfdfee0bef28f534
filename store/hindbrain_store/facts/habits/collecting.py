"""Keeping the table of requests, with their vectors, and reading a project's from it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from hindbrain_store.base.exclusions import is_excluded
from hindbrain_store.database.pending import Work, add_all_pending, add_pending, count_pending, mark_done, pending_items
from hindbrain_store.database.store import Progress, Store, as_list
from hindbrain_store.facts.habits.asking import Asked, requests_in
from hindbrain_store.facts.statements import branch_key
from hindbrain_store.kinds import Speaker
from hindbrain_store.search.embedder import model_folder, ready_embedder, uses_meaning

if TYPE_CHECKING:
    from hindbrain_store.search.embedder import Vectors

_BATCH = 500
_EMBEDDED_AT_ONCE = 100
_MOST_COMPARED = 3000
_SCALE = 127
_MODEL = "requests embedded with"
_OWNERS = f"r.speaker = '{Speaker.OWNER}' AND thread = '' AND NOT rewound AND NOT r.trashed AND NOT automated"
_MESSAGES = f"""SELECT r.key, r.project, path, text FROM records r CROSS JOIN sessions s ON s.key = session
    CROSS JOIN texts ON record = r.key CROSS JOIN projects p ON p.key = r.project
    WHERE r.key IN (SELECT value FROM json_each(?)) AND {_OWNERS}
    AND NOT EXISTS (SELECT 1 FROM requests q WHERE q.record = r.key)"""
_LATEST = f"""SELECT q.key, r.id, s.session_id, r.at, r.branch, quote, clause, mood
    FROM requests q CROSS JOIN records r ON r.key = q.record CROSS JOIN sessions s ON s.key = session
    WHERE r.project = ? AND {_OWNERS} ORDER BY r.at DESC, s.started_at DESC, r.id, q.key LIMIT {_MOST_COMPARED}"""
_UNCHANGED = "SELECT 1 FROM texts WHERE record = ? AND text = ?"


def collect(store: Store, progress: Progress) -> None:
    """Read the new messages, and queue the projects in which something was asked for."""
    total = count_pending(store.db, Work.REQUESTS)
    done = 0
    while keys := pending_items(store.db, Work.REQUESTS, _BATCH):
        progress("Reading for habits", min(done, total), total)
        # Parsed before the write lock is taken, so that hooks need not wait for it.
        read = [
            (key, project, text, requests_in(text))
            for key, project, path, text in store.db.rows(_MESSAGES, as_list(keys))
            if not is_excluded(store.settings.exclude_projects, path)
        ]
        with store.db.transaction():
            for key, project, text, requests in read:
                if requests and store.db.value(_UNCHANGED, key, text):  # A purge can come between.
                    for each in requests:
                        store.db.insert("requests", record=key, quote=each.quote, clause=each.clause, mood=each.mood)
                    add_pending(store.db, Work.HABITS, project)
            for key in keys:
                mark_done(store.db, Work.REQUESTS, key)
        done += len(keys)
    _follow_model(store)


def _follow_model(store: Store) -> None:
    """When a model arrives, or another takes its place, every project is looked at again."""
    model = store.settings.embedding_model
    if uses_meaning(store.settings) and store.property(_MODEL) != model and model_folder(model):
        with store.db.transaction():
            store.db.run("UPDATE requests SET vector = NULL")
            add_all_pending(store.db, Work.HABITS, "SELECT key FROM projects")
            store.set_property(_MODEL, model)


def latest_requests(store: Store, project: int) -> list[Asked]:
    """Oldest first. What a fork or a resumed session copied is there once."""
    parents: dict[str, str] = dict(
        store.db.rows(
            "SELECT session_id, forked_from FROM sessions WHERE project = ? AND forked_from NOT NULL", project
        )
    )
    found: dict[tuple[int, str], Asked] = {}
    for key, event_id, session_id, at, branch, quote, clause, mood in reversed(store.db.rows(_LATEST, project)):
        asked = Asked(key, event_id, _first_session(session_id, parents), at, branch_key(branch), quote, clause, mood)
        found.setdefault((at, clause), asked)
    return list(found.values())


def _first_session(session_id: str, parents: dict[str, str]) -> str:
    line = [session_id]
    while line[-1] in parents and parents[line[-1]] not in line:
        line.append(parents[line[-1]])
    return line[-1]


def vectors_of(store: Store, asked: list[Asked], progress: Progress) -> Vectors | None:
    """A row for each, or None without a model. Only clauses that are new are embedded, and each batch is saved."""
    import numpy as np

    if not uses_meaning(store.settings) or store.property(_MODEL) != store.settings.embedding_model:
        return None
    rows = store.db.rows(
        "SELECT clause, vector FROM requests WHERE key IN (SELECT value FROM json_each(?)) AND vector NOT NULL",
        as_list(each.key for each in asked),
    )
    known: dict[str, bytes] = dict(rows)
    missing: dict[str, list[int]] = {}
    for each in asked:
        if each.clause not in known:
            missing.setdefault(each.clause, []).append(each.key)
    clauses = list(missing)
    for start in range(0, len(clauses), _EMBEDDED_AT_ONCE):
        embedder = ready_embedder(store.settings)
        if not embedder:
            return None
        progress("Embedding requests", start, len(clauses))
        batch = clauses[start : start + _EMBEDDED_AT_ONCE]
        packed = np.round(embedder.embed(batch) * _SCALE).astype(np.int8)
        with store.db.transaction():
            for clause, vector in zip(batch, packed, strict=True):
                known[clause] = vector.tobytes()
                store.db.run(
                    "UPDATE requests SET vector = ? WHERE key = ? AND clause = ?",
                    known[clause],
                    missing[clause][-1],
                    clause,
                )
    vectors = np.array([np.frombuffer(known[each.clause], dtype=np.int8) for each in asked], dtype=np.float32)
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1)
    return vectors
