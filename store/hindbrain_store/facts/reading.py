"""Reading facts: by id with their evidence, as chains, by selection, and as a history of changes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from hindbrain_store import states
from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.text import Word
from hindbrain_store.base.times import to_datetime
from hindbrain_store.database.store import Store, as_list
from hindbrain_store.facts import GONE
from hindbrain_store.models import Evidence, Fact, FactChange
from hindbrain_store.states import FactKind, Status

_FACTS = f"""SELECT r.key, r.id, subject, predicate, object, text, form AS kind, status, origin, p.path AS project,
    superseded_by, at, valid_to, recorded_at, negated, reason, confidence, branch, pinned, replaces,
    {GONE} AS gone
    FROM json_each(?) wanted CROSS JOIN records r ON r.id = wanted.value JOIN facts f ON f.record = r.key
    JOIN texts t ON t.record = r.key LEFT JOIN projects p ON p.key = r.project"""
_EVIDENCE = """SELECT fact, quote, s.session_id, event_id, file, line, e.at, e.speaker, manner,
    commit_line AS "commit" FROM evidence e
    LEFT JOIN records source ON source.id = event_id LEFT JOIN sessions s ON s.key = source.session
    WHERE fact IN (SELECT value FROM json_each(?)) AND NOT ifnull(source.trashed, 0) ORDER BY e.at, e.key"""
LIVE = "FROM facts f CROSS JOIN records r ON r.key = f.record WHERE NOT r.trashed"
_CHAIN = """WITH RECURSIVE chain (id) AS (
    VALUES (?)
    UNION SELECT f.superseded_by FROM chain JOIN records r USING (id) JOIN facts f ON f.record = r.key
    UNION SELECT r.id FROM chain JOIN facts f ON f.superseded_by = chain.id JOIN records r ON r.key = f.record)
    SELECT id FROM chain JOIN records r USING (id) JOIN facts f ON f.record = r.key
    WHERE NOT r.trashed OR id = ?1 ORDER BY f.superseded_by IS NULL, r.at, r.key"""

RECENT = 14 * 86_400_000
_THEN = "(SELECT {} FROM fact_history h WHERE h.fact = r.key AND h.at <= {:d} ORDER BY h.at DESC, h.rowid DESC LIMIT 1)"
# A doubtful statement can be superseded without ever having been believed.
_HELD = f"(confidence >= {states.BELIEVED} OR approved_at IS NOT NULL)"
# A habit is only a suggestion, and no fact of any status, until it has been accepted.
_LISTED = """NOT (form = 'habit' AND approved_at IS NULL
    AND (origin = 'repeated' OR f.status IN ('proposed', 'rejected')))"""


class Scope(Word):
    PROJECT = "project"
    GLOBAL = "global"


SCOPES = tuple(scope.value for scope in Scope)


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
        row["valid_from"] = to_datetime(row.pop("at"))
        row["recorded_at"] = to_datetime(row["recorded_at"])
        row["valid_to"] = None if row["valid_to"] is None else to_datetime(row["valid_to"])
        row["negated"] = bool(row["negated"])
        row["pinned"] = bool(row["pinned"])
    return [Fact(**row, evidence=evidence[key]) for key, row in rows.items()]


def get_fact(store: Store, fact_id: str) -> Fact:
    return get_facts(store, [fact_id])[0]


def chain(store: Store, fact_id: str) -> list[Fact]:
    """The fact, all that it replaced and all that replaced it, oldest first."""
    return get_facts(store, store.db.column(_CHAIN, fact_id))


def of_origin(store: Store, ids: Sequence[str], origin: str) -> set[str]:
    select = "SELECT r.id FROM json_each(?) CROSS JOIN records r ON r.id = value JOIN facts ON record = r.key"
    return set(store.db.column(f"{select} WHERE origin = ?", as_list(ids), origin))


def leads_to(store: Store, start: str | None, target: str) -> bool:
    """Whether following successors from `start` reaches `target`."""
    seen = set()
    while start and start != target and start not in seen:
        seen.add(start)
        start = store.db.value("SELECT superseded_by FROM records JOIN facts ON record = key WHERE id = ?", start)
    return start == target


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
    status = "status"
    end = "valid_to"
    order = "r.at"
    conditions = [store.scope_with_global(project), _LISTED, "(?2 = '[]' OR form IN (SELECT value FROM json_each(?2)))"]
    if wanted.known_at is not None:
        status = _THEN.format("h.status", wanted.known_at)
        end = _THEN.format("h.valid_to", wanted.known_at)
    if wanted.as_of is not None:
        conditions.append(f"r.at <= {wanted.as_of:d}")
        not_yet_ended = f"{status} = 'superseded' AND {end} > {wanted.as_of:d}"
        status = f"iif({not_yet_ended}, iif({_HELD}, 'active', 'proposed'), {status})"
    if wanted.scope:
        conditions.append("r.project IS NOT NULL" if wanted.scope == Scope.PROJECT else "r.project IS NULL")
    if wanted.pinned:
        conditions.append("pinned")
    if wanted.recent:
        order = "ifnull(valid_to, r.at)"
        conditions.append(f"{order} >= {store.now() - RECENT} AND status != 'proposed' AND {_HELD}")
    return store.db.column(
        f"SELECT id {LIVE} AND {' AND '.join(conditions)} AND {status} = ifnull(?1, {status})"
        f" ORDER BY {order} DESC, valid_to IS NOT NULL, key DESC",
        wanted.status,
        as_list(wanted.kinds),
    )


def kinds_in_use(store: Store, project: str | None) -> list[str]:
    return store.db.column(
        f"SELECT form {LIVE} AND {store.scope_with_global(project)} AND {_LISTED} GROUP BY 1 ORDER BY count(*) DESC"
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
    facts = {fact.id: fact for fact in get_facts(store, ids)}
    start = to_datetime(since)
    found = {
        fact.id: FactChange(at=fact.valid_from, change="added", fact=fact, replaced=[])
        for fact in facts.values()
        if fact.valid_from >= start
    }
    for fact in facts.values():
        begun = found.get(fact.superseded_by or "")
        if fact.valid_to and begun:
            found[begun.fact.id] = replace(begun, change="replaced", replaced=[*begun.replaced, fact])
        elif fact.valid_to:
            found[f"end of {fact.id}"] = FactChange(at=fact.valid_to, change="ended", fact=fact, replaced=[])
    return sorted(found.values(), key=lambda each: (each.at, each.change == "ended"), reverse=True)
