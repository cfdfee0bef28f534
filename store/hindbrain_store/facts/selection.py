"""Choosing facts: by state, scope and kind, by a ready view, and as they stood at another time."""

from dataclasses import dataclass, replace

from hindbrain_store import states
from hindbrain_store.errors import InvalidInputError
from hindbrain_store.facts.models import FactChange
from hindbrain_store.facts.reading import LIVE, get_facts
from hindbrain_store.states import FactKind, Status
from hindbrain_store.store import Store, as_list
from hindbrain_store.times import to_datetime

RECENT = 14 * 86_400_000
PROJECT = "project"
SCOPES = PROJECT, "global"


@dataclass(frozen=True, kw_only=True)
class Selection:
    status: str | None = Status.ACTIVE
    """None for any."""
    kinds: tuple[str, ...] = ()
    scope: str | None = None
    pinned: bool = False
    recent: bool = False
    as_of: int | None = None
    """What was true then, as far as is known now."""
    known_at: int | None = None
    """What the store believed then."""


VIEWS = {
    "decisions": Selection(kinds=(FactKind.DECISION,)),
    "conventions": Selection(kinds=(FactKind.CONVENTION, FactKind.PREFERENCE, "feedback", "instruction", "rule")),
    "architecture": Selection(kinds=(FactKind.STACK, "architecture")),
    "changes": Selection(status=None, recent=True),
    "conflicts": Selection(status=Status.DISPUTED),
    "pinned": Selection(pinned=True),
}
_THEN = "(SELECT {} FROM fact_history h WHERE h.fact = r.key AND h.at <= {:d} ORDER BY h.at DESC, h.rowid DESC LIMIT 1)"
# A doubtful statement can be superseded without ever having been believed.
_HELD = f"(confidence >= {states.BELIEVED} OR approved_at IS NOT NULL)"


def ready_view(name: str) -> Selection:
    if name not in VIEWS:
        raise InvalidInputError(f"The views of facts are {', '.join(VIEWS)}, not {name[:40]!r}")
    return VIEWS[name]


def view_ids(store: Store, project: str | None, name: str) -> list[str]:
    return select_ids(store, project, ready_view(name))


def select_ids(store: Store, project: str | None, wanted: Selection) -> list[str]:
    """Newest first, global ones included."""
    if wanted.status not in (None, *states.STATUSES):
        raise InvalidInputError(f"A fact's status is one of {', '.join(states.STATUSES)}, not {wanted.status!r}")
    if wanted.scope not in (None, *SCOPES):
        raise InvalidInputError(f"A fact's scope is project or global, not {wanted.scope!r}")
    status, end, order = "status", "valid_to", "r.at"
    conditions = [store.scope_with_global(project), "(?2 = '[]' OR form IN (SELECT value FROM json_each(?2)))"]
    if wanted.known_at is not None:
        status, end = (_THEN.format(f"h.{column}", wanted.known_at) for column in (status, end))
    if wanted.as_of is not None:
        conditions.append(f"r.at <= {wanted.as_of:d}")
        not_yet_ended = f"{status} = 'superseded' AND {end} > {wanted.as_of:d}"
        status = f"iif({not_yet_ended}, iif({_HELD}, 'active', 'proposed'), {status})"
    if wanted.scope:
        conditions.append(f"r.project IS {'NOT' * (wanted.scope == PROJECT)} NULL")
    if wanted.pinned:
        conditions.append("pinned")
    if wanted.recent:
        order = "ifnull(valid_to, r.at)"
        conditions.append(f"{order} >= {store.now() - RECENT} AND status != 'proposed' AND {_HELD}")
    return store.db.column(
        f"SELECT id {LIVE} AND {' AND '.join(conditions)} AND {status} = ifnull(?1, {status})"
        f" ORDER BY {order} DESC, valid_to IS NOT NULL, key DESC",
        *(wanted.status, as_list(wanted.kinds)),
    )


def kinds_in_use(store: Store, project: str | None) -> list[str]:
    return store.db.column(
        f"SELECT form {LIVE} AND {store.scope_with_global(project)} GROUP BY 1 ORDER BY count(*) DESC"
    )


def turning_points(store: Store, project: str | None) -> list[int]:
    """The times at which something began or ceased to be true, in order."""
    held = f"{LIVE} AND {store.scope_with_global(project)} AND {_HELD} AND status != 'rejected'"
    return store.db.column(f"SELECT at {held} UNION SELECT valid_to {held} AND valid_to IS NOT NULL ORDER BY 1")


def changes(store: Store, project: str | None, since: int | None = None) -> list[FactChange]:
    """What was added, replaced or ended, latest first. By default, in the last two weeks."""
    since = store.now() - RECENT if since is None else since
    ids = store.db.column(
        f"SELECT id {LIVE} AND {store.scope_with_global(project)} AND {_HELD} AND ifnull(valid_to, at) >= ?", since
    )
    facts, start = {fact.id: fact for fact in get_facts(store, ids)}, to_datetime(since)
    found = {
        fact.id: FactChange(at=fact.valid_from, change="added", fact=fact, replaced=[])
        for fact in facts.values()
        if fact.valid_from >= start
    }
    for fact in facts.values():
        if fact.valid_to and (begun := found.get(fact.superseded_by or "")):
            found[begun.fact.id] = replace(begun, change="replaced", replaced=[*begun.replaced, fact])
        elif fact.valid_to:
            found[f"end of {fact.id}"] = FactChange(at=fact.valid_to, change="ended", fact=fact, replaced=[])
    return sorted(found.values(), key=lambda each: (each.at, each.change == "ended"), reverse=True)
