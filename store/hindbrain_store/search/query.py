"""The query language. Any text is a query: what is not a filter is words."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from hindbrain_store.dates import parse_date
from hindbrain_store.errors import InvalidInputError
from hindbrain_store.text import storable

MAX_QUERY_CHARACTERS = 10_000
MAX_FILTERS = 100
FILTER_NAMES = ("kind", "tool", "file", "branch", "project", "agent", "is", "since", "until", "like")
REGEX_FLAG = "--regex"
_PIECE = re.compile(
    rf"""(?P<minus>-(?=[^\s-]))?(?:(?P<name>{"|".join(FILTER_NAMES)}):(?!//))?"""
    r"""(?:["“](?P<quoted>[^"”]*)["”]?|(?P<bare>\S*))""",
    re.IGNORECASE,
)
_MAX_DATE_WORDS = 3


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
    text, flags = re.subn(rf"(?<!\S){REGEX_FLAG}(?!\S)", "", storable(text))
    query, position, unfiltered = Query(), 0, []
    while start := re.compile(r"\S").search(text, position):
        piece = _PIECE.match(text, start.start())
        assert piece
        name, value = (piece["name"] or "").lower(), piece["bare"] if piece["quoted"] is None else piece["quoted"]
        end = piece.end()
        if name in ("since", "until") and piece["quoted"] is None:
            value, end = _date_words(text, piece.start("bare"), now)
        if name:
            query.filters += [Filter(name, value, bool(piece["minus"]))] if value else []
        elif piece["minus"] and not value[:1].isdigit():
            query.excluded.append(value)
        else:
            (query.chunks if piece["quoted"] is None else query.phrases).append(value)
        unfiltered.append("" if name else text[position:end])
        query.unfinished = not (name or piece["minus"]) and piece["quoted"] is None and end == len(text)
        position = end
    if len(query.filters) > MAX_FILTERS:
        raise InvalidInputError(f"A query can have {MAX_FILTERS} filters; this has {len(query.filters):,}")
    return Query(filters=query.filters, pattern="".join(unfiltered).strip()) if flags else query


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
    return (text[start : ends[0]], ends[0]) if ends and not text[start].isspace() else ("", start)
