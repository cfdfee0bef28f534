"""The pending work on facts."""

from hindbrain_store.facts.resolver import resolve_all, resolve_next
from hindbrain_store.journal import changing
from hindbrain_store.states import Actor
from hindbrain_store.store import Progress, Store, to_json
from hindbrain_store.tombstones import WITH_SOURCE

_SLOTS_AT_ONCE = 25
_POLICY = "fact policy"
_UNSETTLED = """SELECT r.key, r.trashed, count(e.key), total(e.key AND NOT ifnull(source.trashed, 0))
    FROM unsettled_facts u CROSS JOIN records r ON r.key = u.fact CROSS JOIN facts f ON f.record = r.key
    LEFT JOIN evidence e ON e.fact = r.key LEFT JOIN records source ON source.id = e.event_id
    WHERE origin NOT IN ('extracted', 'repository') OR NOT EXISTS (SELECT 1 FROM statements WHERE fact = r.id)
    GROUP BY r.key"""


def settle_queued(store: Store, progress: Progress) -> None:
    """Resolve the slots whose statements, rulings or policy have changed."""
    policy = to_json([store.settings.single_valued_predicates, store.settings.multi_valued_predicates])
    if policy != (store.property(_POLICY) or "[[],[]]"):
        with store.db.transaction():
            store.db.run("INSERT OR IGNORE INTO unsettled_statements SELECT key FROM statements")
            store.set_property(_POLICY, policy)
    total = waiting = _waiting(store)
    while waiting:
        progress("Resolving facts", max(0, total - waiting), total)
        with changing(store, Actor.SYSTEM, "learn") as change:
            for _ in range(_SLOTS_AT_ONCE):
                resolve_next(change)
            _follow_evidence(store)
        waiting = _waiting(store)


def follow_events(store: Store) -> None:
    """Facts go and return with their evidence. Triggers have queued those concerned, in whichever session."""
    if _waiting(store):
        with changing(store, Actor.SYSTEM, "follow evidence") as change:
            resolve_all(change)
            _follow_evidence(store)


def _waiting(store: Store) -> int:
    return int(
        store.db.value(
            "SELECT (SELECT count(*) FROM unsettled_statements CROSS JOIN statements ON key = statement)"
            " + (SELECT count(*) FROM unsettled_facts)"
        )
    )


def _follow_evidence(store: Store) -> None:
    """For facts that rest on events without coming from the resolver, which sees to its own."""
    for key, trashed, quotes, visible in store.db.rows(_UNSETTLED):
        if not quotes:
            store.db.run("DELETE FROM records WHERE key = ?", key)
        elif trashed != 1 and bool(trashed) == bool(visible):
            store.db.update("records", key, trashed=0 if visible else WITH_SOURCE)
    store.db.run("DELETE FROM unsettled_facts")
