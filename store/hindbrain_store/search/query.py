"""The query language, and its scope and filters as one SQL condition on `records r`."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from fnmatch import fnmatchcase
from typing import NamedTuple

from apsw import format_sql_value as literal

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.projects import project_name
from hindbrain_store.base.text import Word, storable
from hindbrain_store.base.times import parse_date, to_datetime, to_millis
from hindbrain_store.database.store import Store
from hindbrain_store.english.words import words_in
from hindbrain_store.kinds import SEARCHABLE_KINDS
from hindbrain_store.search.index import TOOL_INDEX
from hindbrain_store.states import STATUSES, Status


class FilterName(Word):
    KIND = "kind"
    TOOL = "tool"
    FILE = "file"
    BRANCH = "branch"
    PROJECT = "project"
    AGENT = "agent"
    IS = "is"
    SINCE = "since"
    UNTIL = "until"
    LIKE = "like"


MAX_QUERY_CHARACTERS = 10_000
MAX_FILTERS = 100
REGEX_FLAG = "--regex"
_PIECE = re.compile(
    rf"""(?P<minus>-(?=[^\s-]))?(?:(?P<name>{"|".join(FilterName)}):(?!//))?"""
    r"""(?:["“](?P<quoted>[^"”]*)["”]?|(?P<bare>\S*))""",
    re.IGNORECASE,
)
_NOT_SPACE = re.compile(r"\S")
_MAX_DATE_WORDS = 3

KINDS = SEARCHABLE_KINDS
_KIND_CONDITIONS: dict[str, str] = {kind: f"r.kind = '{kind}'" for kind in KINDS}
STATES: dict[str, str] = {
    "error": "(r.outcome = 'failed' OR (r.kind = 'note' AND r.form = 'error'))",
    "refused": "r.outcome = 'refused'",
    "decision": "r.key IN (SELECT record FROM decisions)",
    "subagent": "r.thread != ''",
    **{str(status): f"(SELECT status FROM facts WHERE record = r.key) IS '{status}'" for status in STATUSES},
}
_ALIASES = {"failed": "error", "errors": "error", "replies": "reply", "summaries": "summary", "user": "prompt"}
_CURRENT = "(r.kind != 'fact' OR (SELECT status FROM facts WHERE record = r.key) NOT IN ('superseded', 'rejected'))"
_PATH = "lower(coalesce(input ->> 'file_path', input ->> 'notebook_path', input ->> 'path', input ->> 'command', ''))"


class Filter(NamedTuple):
    name: str
    value: str
    negated: bool = False


@dataclass
class Query:
    chunks: list[str] = field(default_factory=list)
    """What was typed between spaces."""
    phrases: list[str] = field(default_factory=list)
    excluded: list[str] = field(default_factory=list)
    filters: list[Filter] = field(default_factory=list)
    pattern: str | None = None
    unfinished: bool = False
    """The last chunk may be the beginning of a word."""

    def values(self, name: str) -> list[str]:
        return [each.value for each in self.filters if each.name == name and not each.negated]


def parse_query(text: str, now: datetime) -> Query:
    if len(text) > MAX_QUERY_CHARACTERS:
        raise InvalidInputError(f"A query can have {MAX_QUERY_CHARACTERS:,} characters; this has {len(text):,}")
    text, regex_flags = re.subn(rf"(?<!\S){REGEX_FLAG}(?!\S)", "", storable(text))
    query = Query()
    position = 0
    unfiltered = []
    while start := _NOT_SPACE.search(text, position):
        piece = _PIECE.match(text, start.start())
        assert piece
        name = (piece["name"] or "").lower()
        value = piece["bare"] if piece["quoted"] is None else piece["quoted"]
        end = piece.end()
        if name in (FilterName.SINCE, FilterName.UNTIL) and piece["quoted"] is None:
            value, end = _date_words(text, piece.start("bare"), now)
        if name:
            if value:
                query.filters.append(Filter(name, value, negated=bool(piece["minus"])))
        elif piece["minus"] and not value[:1].isdigit():
            query.excluded.append(value)
        elif piece["quoted"] is None:
            query.chunks.append(value)
        else:
            query.phrases.append(value)
        if not name:
            unfiltered.append(text[position:end])
        query.unfinished = not (name or piece["minus"]) and piece["quoted"] is None and end == len(text)
        position = end
    if len(query.filters) > MAX_FILTERS:
        raise InvalidInputError(f"A query can have {MAX_FILTERS} filters; this has {len(query.filters):,}")
    if regex_flags:
        return Query(filters=query.filters, pattern="".join(unfiltered).strip())
    return query


def names_a_project(text: str) -> bool:
    return bool(re.search(r"(?i)(?<!\S)project:\S", text))


def _date_words(text: str, start: int, now: datetime) -> tuple[str, int]:
    """A date may run over several words, as in `since:3 days ago`: take as many as read as one."""
    ends = [start + word.end() for word in re.finditer(r"\S+", text[start : start + 80])][:_MAX_DATE_WORDS]
    for end in reversed(ends):
        try:
            parse_date(text[start:end], now)
        except InvalidInputError:
            continue
        return text[start:end].strip(), end
    if not ends or text[start].isspace():
        return "", start
    return text[start : ends[0]], ends[0]


@dataclass(frozen=True)
class Scope:
    """The records that a search may give."""

    condition: str
    projects: list[int] | None
    """Keys, with 0 for global records; None for all."""
    notices: list[str]
    narrow: bool
    """Filters may drop most of what is nearest."""

    @property
    def project_condition(self) -> str:
        """For any table with a `project` column."""
        return "1" if self.projects is None else f"project IN ({','.join(map(str, self.projects))})"


def scope_of(
    store: Store, query: Query, project: str | None, kinds: Sequence[str] = (), *, every_fact: bool = False
) -> Scope:
    """Values of one filter are alternatives; different filters must all hold."""
    known: dict[int, str] = dict(store.db.rows("SELECT key, path FROM projects"))
    projects = None
    if project is not None:
        project = store.known_path(project) or project
        projects = [0, *(key for key, path in known.items() if path == project)]
    wanted: dict[str, list[str]] = defaultdict(list)
    conditions = ["NOT r.trashed"]
    notices = []
    for each in query.filters:
        if each.name == FilterName.PROJECT:
            named = {key for key, path in known.items() if _names(each.value, path)}
            if not named:
                notices.append(f"No project is called {each.value}.")
            condition = f"ifnull(r.project, 0) IN ({','.join(map(str, named))})"
        elif each.name == FilterName.LIKE:
            continue
        else:
            condition = _condition(store, each, notices)
        if each.negated:
            conditions.append(f"NOT ifnull({condition}, 0)")
        else:
            wanted[each.name].append(condition)
    conditions += [f"({' OR '.join(choices)})" for choices in wanted.values()]
    names = query.values(FilterName.PROJECT)
    if names:
        named = {key for key, path in known.items() if any(_names(name, path) for name in names)}
        projects = sorted(named if projects is None else named & set(projects))
    if projects is not None:
        conditions.append(f"ifnull(r.project, 0) IN ({','.join(map(str, projects))})")
    if kinds:
        conditions.append(f"r.kind IN ({','.join(map(literal, kinds))})")
    asks_for_closed = any(
        value.lower() in (Status.SUPERSEDED, Status.REJECTED) for value in query.values(FilterName.IS)
    )
    if not every_fact and not asks_for_closed:
        conditions.append(_CURRENT)
    return Scope(" AND ".join(conditions), projects, notices, bool(query.filters))


def _names(value: str, path: str) -> bool:
    return any(fnmatchcase(name.lower(), value.lower().rstrip("/")) for name in (path, project_name(path)))


def _condition(store: Store, each: Filter, notices: list[str]) -> str:
    value = each.value.lower()
    match each.name:
        case FilterName.KIND | FilterName.IS:
            choices = _KIND_CONDITIONS if each.name == FilterName.KIND else STATES
            names = [
                name if name in choices else _ALIASES.get(name, name.removesuffix("s")) for name in value.split(",")
            ]
            if not set(names) <= choices.keys():
                notices.append(f"{each.name}: is one of {', '.join(choices)}.")
            return f"({' OR '.join(sorted({choices.get(name, '0') for name in names}))})"
        case FilterName.TOOL:
            return (
                f"(r.kind = 'tool' AND ({_glob('lower(r.form)', value)} OR {_glob('lower(r.form)', f'*__{value}*')}))"
            )
        case FilterName.BRANCH:
            return _glob("lower(r.branch)", value)
        case FilterName.AGENT:
            return f"r.session IN (SELECT key FROM sessions WHERE {_glob('agent', value + '*')})"
        case FilterName.FILE:
            found = f"EXISTS (SELECT 1 FROM texts WHERE record = r.key AND {_glob(_PATH, f'*{value}*')})"
            # The index narrows the calls to look at; the last word may be unfinished, so it is left out.
            whole = words_in(value)[:-1]
            if whole and "*" not in value:
                phrase = literal(f'"{" ".join(whole)}"')
                return f"(r.kind = 'tool' AND r.key IN (SELECT rowid FROM {TOOL_INDEX}({phrase})) AND {found})"
            return f"(r.kind = 'tool' AND {found})"
    period = parse_date(each.value, to_datetime(store.now()))
    return f"r.at >= {to_millis(period.start)}" if each.name == FilterName.SINCE else f"r.at < {to_millis(period.end)}"


def _glob(column: str, pattern: str) -> str:
    """Only `*` is special: brackets are common in paths."""
    return f"{column} GLOB {literal(pattern.replace('[', '[[]').replace('?', '[?]'))}"
