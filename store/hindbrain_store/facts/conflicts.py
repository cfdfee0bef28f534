"""Pairs of facts that cannot both hold, how a person settles them, and why a fact is believed."""

from collections.abc import Sequence

from hindbrain_store.base.errors import InvalidInputError, OutOfDateError
from hindbrain_store.base.times import to_datetime
from hindbrain_store.database.pending import Work, add_all_pending
from hindbrain_store.database.store import Store, as_list
from hindbrain_store.english.lexicon import entities_in
from hindbrain_store.facts import STILL_OPEN
from hindbrain_store.facts.reading import chain, get_facts
from hindbrain_store.facts.resolver import replay_all
from hindbrain_store.facts.statements import close_fact, entity_keys
from hindbrain_store.facts.writing import state_fact
from hindbrain_store.kinds import Kind
from hindbrain_store.ledger.journal import changing
from hindbrain_store.ledger.lookup import find, look_up
from hindbrain_store.models import Conflict, Explanation, Fact
from hindbrain_store.states import CONFLICT_REASONS, Actor, ConflictState, Status

_OPEN = f"SELECT c.id FROM conflicts c WHERE {STILL_OPEN}"
_MOST_RELATED = 6


def open_conflict_ids(store: Store, project: str | None) -> list[str]:
    """Newest first, global ones included."""
    return store.db.column(f"{_OPEN} AND {store.scope_with_global(project, 'c.project')} ORDER BY c.key DESC")


def conflicts_about(store: Store, fact_id: str) -> list[str]:
    """The open ones."""
    return store.db.column(f"{_OPEN} AND (earlier = ?1 OR later = ?1) ORDER BY c.key DESC", fact_id)


def get_conflicts(store: Store, ids: Sequence[str]) -> list[Conflict]:
    rows = store.db.rows(
        "SELECT c.id, p.path, state, cause, opened_at, earlier, later FROM json_each(?) wanted"
        " CROSS JOIN conflicts c ON c.id = wanted.value LEFT JOIN projects p ON p.key = c.project",
        as_list(ids),
    )
    return [
        Conflict(
            id=conflict_id,
            project=project,
            state=state,
            reason=CONFLICT_REASONS[cause],
            opened_at=to_datetime(opened_at),
            facts=get_facts(store, [side for side in (earlier, later) if _is_live(store, side)]),
        )
        for conflict_id, project, state, cause, opened_at, earlier, later in rows
    ]


def _is_live(store: Store, fact_id: str) -> bool:
    ref = find(store, fact_id)
    return ref is not None and not ref.trashed


def decide_conflict(
    store: Store, given: str, *, keep: str | None = None, both: bool = False, text: str | None = None
) -> list[Fact]:
    """Keep one side, keep both, or replace both with `text`. Returns the facts that remain."""
    if [keep is not None, both, text is not None].count(True) != 1:
        raise InvalidInputError("Choose one way to settle it: keep one fact, keep both, or write a third")
    with changing(store, Actor.PERSON, "resolve") as change:
        conflict = look_up(store, given, Kind.CONFLICT)
        if not store.db.value(f"{_OPEN} AND c.key = ?", conflict.key):
            raise OutOfDateError(f"{conflict.id} is no longer open")
        sides = [look_up(store, fact.id) for fact in get_conflicts(store, [conflict.id])[0].facts]
        change.set("conflicts", conflict.key, state=ConflictState.SETTLED)
        change.touch(conflict.id, conflict.project)
        remaining = sides
        if text is not None:
            remaining = [state_fact(change, text, None, replacing=sides)]
        elif keep is not None:
            kept = look_up(store, keep, Kind.FACT)
            if kept not in sides:
                raise InvalidInputError(f"{conflict.id} is between {sides[0].id} and {sides[1].id}; keep one of those")
            [dropped] = [side for side in sides if side != kept]
            close_fact(change, dropped, change.at, successor=kept.id)
            remaining = [kept]
        add_all_pending(store.db, Work.REPLAY, "SELECT key FROM statements WHERE fact = ?", sides[0].id)
        replay_all(change)
    return get_facts(store, [fact.id for fact in remaining])


def explain(store: Store, given: str) -> Explanation:
    """The fact with its quotes, its chain, its open conflicts, and active facts about the same things."""
    fact_id = look_up(store, given, Kind.FACT).id
    links = chain(store, fact_id)
    fact = next(link for link in links if link.id == fact_id)
    scope = store.scope_with_global(fact.project) if fact.project else "r.project IS NULL"
    related = store.db.column(
        "SELECT id FROM fact_entities CROSS JOIN records r ON r.key = fact CROSS JOIN facts ON record = r.key"
        f" WHERE entity IN (SELECT value FROM json_each(?)) AND {scope} AND status = ? AND NOT trashed"
        " AND id NOT IN (SELECT value FROM json_each(?)) GROUP BY r.key ORDER BY count(*) DESC, at DESC LIMIT ?",
        as_list(entity_keys(fact.text)),
        Status.ACTIVE,
        as_list(link.id for link in links),
        _MOST_RELATED,
    )
    return Explanation(
        fact=fact,
        entities=entities_in(fact.text),
        chain=links,
        conflicts=get_conflicts(store, conflicts_about(store, fact_id)),
        related=get_facts(store, related),
    )
