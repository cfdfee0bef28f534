"""A query's scope and filters, as one SQL condition on `records r`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from apsw import format_sql_value as literal

from hindbrain_store.dates import parse_date
from hindbrain_store.kinds import EVENT_KINDS
from hindbrain_store.projects import project_name
from hindbrain_store.search.index import TOOL_INDEX
from hindbrain_store.search.query import Filter, Query
from hindbrain_store.search.words import words_in
from hindbrain_store.states import STATUSES, Status
from hindbrain_store.store import Store
from hindbrain_store.times import to_datetime, to_millis

KINDS = (*EVENT_KINDS, "fact", "summary", "lesson")
STATES = {
    "error": "(r.outcome = 'failed' OR (r.kind = 'note' AND r.form = 'error'))",
    "refused": "r.outcome = 'refused'",
    "subagent": "r.thread != ''",
    **{status: f"(SELECT status FROM facts WHERE record = r.key) IS '{status}'" for status in STATUSES},
}
_ALIASES = {"failed": "error", "errors": "error", "replies": "reply", "summaries": "summary", "user": "prompt"}
_CURRENT = "(r.kind != 'fact' OR (SELECT status FROM facts WHERE record = r.key) NOT IN ('superseded', 'rejected'))"
_PATH = "lower(coalesce(input ->> 'file_path', input ->> 'notebook_path', input ->> 'path', input ->> 'command', ''))"


@dataclass(frozen=True)
class Scope:
    condition: str
    projects: list[int] | None
    """Keys, with 0 for global records; None for all."""
    notices: list[str]
    narrow: bool
    """Filters may drop most of what is nearest."""


def scope_of(
    store: Store, query: Query, project: str | None, kinds: Sequence[str] = (), *, every_fact: bool = False
) -> Scope:
    """Values of one filter are alternatives; different filters must all hold."""
    known: dict[int, str] = dict(store.db.rows("SELECT key, path FROM projects"))
    if project is not None:
        project = store.known_path(project) or project
    projects = None if project is None else [0, *(key for key, path in known.items() if path == project)]
    wanted: dict[str, list[str]] = defaultdict(list)
    conditions, notices = ["NOT r.trashed"], []
    for each in query.filters:
        if each.name == "project":
            named = {key for key, path in known.items() if _names(each.value, path)}
            notices += [] if named else [f"No project is called {each.value}."]
            condition = f"ifnull(r.project, 0) IN ({','.join(map(str, named))})"
        elif each.name == "like":
            continue
        else:
            condition = _condition(store, each, notices)
        (conditions if each.negated else wanted[each.name]).append(
            f"NOT ifnull({condition}, 0)" if each.negated else condition
        )
    conditions += [f"({' OR '.join(choices)})" for choices in wanted.values()]
    if names := query.values("project"):
        named = {key for key, path in known.items() if any(_names(name, path) for name in names)}
        projects = sorted(named if projects is None else named & set(projects))
    if projects is not None:
        conditions.append(f"ifnull(r.project, 0) IN ({','.join(map(str, projects))})")
    if kinds:
        conditions.append(f"r.kind IN ({','.join(map(literal, kinds))})")
    if not every_fact and not {Status.SUPERSEDED, Status.REJECTED} & {value.lower() for value in query.values("is")}:
        conditions.append(_CURRENT)
    return Scope(" AND ".join(conditions), projects, notices, bool(query.filters))


def _names(value: str, path: str) -> bool:
    return any(fnmatchcase(name.lower(), value.lower().rstrip("/")) for name in (path, project_name(path)))


def _condition(store: Store, each: Filter, notices: list[str]) -> str:
    value = each.value.lower()
    match each.name:
        case "kind" | "is":
            choices = {kind: f"r.kind = '{kind}'" for kind in KINDS} if each.name == "kind" else STATES
            names = [
                name if name in choices else _ALIASES.get(name, name.removesuffix("s")) for name in value.split(",")
            ]
            if not set(names) <= choices.keys():
                notices.append(f"{each.name}: is one of {', '.join(choices)}.")
            return f"({' OR '.join(sorted({choices.get(name, '0') for name in names}))})"
        case "tool":
            return (
                f"(r.kind = 'tool' AND ({_glob('lower(r.form)', value)} OR {_glob('lower(r.form)', f'*__{value}*')}))"
            )
        case "branch":
            return _glob("lower(r.branch)", value)
        case "agent":
            return f"r.session IN (SELECT key FROM sessions WHERE {_glob('agent', value + '*')})"
        case "file":
            found = f"EXISTS (SELECT 1 FROM texts WHERE record = r.key AND {_glob(_PATH, f'*{value}*')})"
            # The index narrows the calls to look at; the last word may be unfinished, so it is left out.
            if (whole := words_in(value)[:-1]) and "*" not in value:
                phrase = literal(f'"{" ".join(whole)}"')
                return f"(r.kind = 'tool' AND r.key IN (SELECT rowid FROM {TOOL_INDEX}({phrase})) AND {found})"
            return f"(r.kind = 'tool' AND {found})"
    period = parse_date(each.value, to_datetime(store.now()))
    return f"r.at >= {to_millis(period.start)}" if each.name == "since" else f"r.at < {to_millis(period.end)}"


def _glob(column: str, pattern: str) -> str:
    """Only `*` is special: brackets are common in paths."""
    return f"{column} GLOB {literal(pattern.replace('[', '[[]').replace('?', '[?]'))}"
