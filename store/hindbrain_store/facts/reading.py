"""Facts with their evidence, and the chains that they form."""

from collections import defaultdict
from collections.abc import Sequence

from hindbrain_store.facts.models import Evidence, Fact
from hindbrain_store.states import Status
from hindbrain_store.store import Store, as_list
from hindbrain_store.times import to_datetime

_FACTS = """SELECT r.key, r.id, subject, predicate, object, text, form AS kind, status, origin, p.path AS project,
    superseded_by, at, valid_to, recorded_at, negated, reason, confidence, branch, pinned, replaces
    FROM json_each(?) wanted CROSS JOIN records r ON r.id = wanted.value JOIN facts f ON f.record = r.key
    JOIN texts t ON t.record = r.key LEFT JOIN projects p ON p.key = r.project"""
_EVIDENCE = """SELECT fact, quote, s.session_id, event_id, file, line, e.at, e.speaker, manner FROM evidence e
    LEFT JOIN records source ON source.id = event_id LEFT JOIN sessions s ON s.key = source.session
    WHERE fact IN (SELECT value FROM json_each(?)) AND NOT ifnull(source.trashed, 0) ORDER BY e.at, e.key"""
LIVE = "FROM facts f CROSS JOIN records r ON r.key = f.record WHERE NOT r.trashed"
_CHAIN = """WITH RECURSIVE chain (id) AS (
    VALUES (?)
    UNION SELECT f.superseded_by FROM chain JOIN records r USING (id) JOIN facts f ON f.record = r.key
    UNION SELECT r.id FROM chain JOIN facts f ON f.superseded_by = chain.id JOIN records r ON r.key = f.record)
    SELECT id FROM chain JOIN records r USING (id) JOIN facts f ON f.record = r.key
    WHERE NOT r.trashed OR id = ?1 ORDER BY f.superseded_by IS NULL, r.at, r.key"""


def fact_ids(store: Store, project: str | None) -> list[str]:
    """The active ones, newest first, global ones included."""
    return store.db.column(
        f"SELECT id {LIVE} AND {store.scope_with_global(project)} AND status = 'active' ORDER BY at DESC, key DESC"
    )


def count_facts(store: Store, project: str | None, status: str = Status.ACTIVE) -> int:
    return int(store.db.value(f"SELECT count(*) {LIVE} AND {store.scope_with_global(project)} AND status = ?", status))


def get_facts(store: Store, ids: Sequence[str]) -> list[Fact]:
    rows = {row.pop("key"): row for row in store.db.named_rows(_FACTS, as_list(ids))}
    evidence = defaultdict(list)
    for row in store.db.named_rows(_EVIDENCE, as_list(rows)):
        row["at"] = to_datetime(row["at"])
        evidence[row.pop("fact")].append(Evidence(**row))
    for row in rows.values():
        row["valid_from"], row["recorded_at"] = to_datetime(row.pop("at")), to_datetime(row["recorded_at"])
        row["valid_to"] = None if row["valid_to"] is None else to_datetime(row["valid_to"])
        row["negated"], row["pinned"] = bool(row["negated"]), bool(row["pinned"])
    return [Fact(**row, evidence=evidence[key]) for key, row in rows.items()]


def get_fact(store: Store, fact_id: str) -> Fact:
    return get_facts(store, [fact_id])[0]


def chain(store: Store, fact_id: str) -> list[Fact]:
    """The fact, all that it replaced and all that replaced it, oldest first."""
    return get_facts(store, store.db.column(_CHAIN, fact_id))


def replacement_counts(store: Store, ids: Sequence[str]) -> dict[str, int]:
    """How many facts each of these replaced directly."""
    return dict(
        store.db.rows(
            f"SELECT superseded_by, count(*) {LIVE} AND superseded_by IN (SELECT value FROM json_each(?)) GROUP BY 1",
            as_list(ids),
        )
    )


def leads_to(store: Store, start: str | None, target: str) -> bool:
    """Whether following successors from `start` reaches `target`."""
    seen = set()
    while start and start != target and start not in seen:
        seen.add(start)
        start = store.db.value("SELECT superseded_by FROM records JOIN facts ON record = key WHERE id = ?", start)
    return start == target
