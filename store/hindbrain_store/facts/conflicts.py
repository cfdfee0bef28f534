"""Pairs of facts that cannot both hold, and how a person settles them."""

from collections.abc import Sequence

from hindbrain_store.errors import InvalidInputError, OutOfDateError
from hindbrain_store.facts.models import Conflict, Fact
from hindbrain_store.facts.reading import get_facts
from hindbrain_store.facts.resolver import resolve_all
from hindbrain_store.facts.rows import close_fact
from hindbrain_store.facts.writing import state_fact
from hindbrain_store.journal import changing
from hindbrain_store.lookup import find, resolve
from hindbrain_store.states import Actor, ConflictCause, ConflictState
from hindbrain_store.store import Store, as_list
from hindbrain_store.times import to_datetime

_REASONS = {
    ConflictCause.TWO_VALUES: "Only one of these can hold, and neither was said to replace the other.",
    ConflictCause.OPPOSITES: "One says what the other denies.",
    ConflictCause.BRANCHES: "The change was stated on another branch, so it may not hold everywhere.",
}
_OPEN = """SELECT c.id FROM conflicts c WHERE state = 'open' AND 2 = (SELECT count(*) FROM records
    CROSS JOIN facts ON record = key WHERE id IN (earlier, later) AND NOT trashed AND status = 'disputed')"""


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
            reason=_REASONS[cause],
            opened_at=to_datetime(opened_at),
            facts=get_facts(store, [side for side in sides if (ref := find(store, side)) and not ref.trashed]),
        )
        for conflict_id, project, state, cause, opened_at, *sides in rows
    ]


def settle(
    store: Store, given: str, *, keep: str | None = None, both: bool = False, text: str | None = None
) -> list[Fact]:
    """Keep one side, keep both, or replace both with `text`. Returns the facts that stand."""
    if (keep is not None) + both + (text is not None) != 1:
        raise InvalidInputError("Choose one way to settle it: keep one fact, keep both, or write a third")
    with changing(store, Actor.PERSON, "resolve") as change:
        conflict = resolve(store, given, "conflict")
        if not store.db.value(f"{_OPEN} AND c.key = ?", conflict.key):
            raise OutOfDateError(f"{conflict.id} is no longer open")
        sides = [resolve(store, fact.id) for fact in get_conflicts(store, [conflict.id])[0].facts]
        change.set("conflicts", conflict.key, state=ConflictState.SETTLED)
        change.touch(conflict.id, conflict.project)
        standing = sides
        if text is not None:
            standing = [state_fact(change, text, None, replacing=sides)]
        elif keep is not None:
            standing = [kept := resolve(store, keep, "fact")]
            if kept not in sides:
                raise InvalidInputError(f"{conflict.id} is between {sides[0].id} and {sides[1].id}; keep one of those")
            close_fact(change, sides[1 - sides.index(kept)], change.at, successor=kept.id)
        store.db.run(
            "INSERT OR IGNORE INTO unsettled_statements SELECT key FROM statements WHERE fact = ?", sides[0].id
        )
        resolve_all(change)
    return get_facts(store, [fact.id for fact in standing])
