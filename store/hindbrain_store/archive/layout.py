"""The lines of an export: the fields that each type has, and how they are written. See docs/formats.md."""

import json
from typing import Any

from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.store import to_json
from hindbrain_store.text import storable
from hindbrain_store.times import iso, parse_timestamp, to_datetime

FORMAT, VERSION, END = "hindbrain-export", 2, "end"

# By table: the columns that travel as they are. Those that hold keys are written as ids or paths instead.
FIELDS = {
    table: tuple(names.split())
    for table, names in {
        "projects": "path name remote",
        "tombstones": "id state at",
        "barred_phrases": "at length sieve unspaced spaced",
        "sessions": "id session_id agent folder title branch model forked_from started_at updated_at borrowed"
        " automated",
        "records": "id alias kind form thread source_id at position standing outcome relevance branch turn digest"
        " speaker rewound",
        "texts": "meta input text",
        "usage": "id at model input output cache_read cache_write",
        "facts": "subject predicate object status origin recorded_at valid_to superseded_by negated reason confidence"
        " pinned replaces approved_at closed_at",
        "evidence": "at quote event_id file line speaker manner",
        "fact_history": "at status valid_to",
        "statements": "id slot value replaces at event_id assent_id fact shape words",
        "conflicts": "id earlier later cause state opened_at",
        "summaries": "depth part sources withdrawn dissolved events source_tokens started_at",
        "lessons": "origin status signature details sources guarded",
        "proposals": "id action finding targets kept reason text basis actor state created_at",
        "context_choices": "id excluded",
    }.items()
}

_TIMES = frozenset("at started_at updated_at recorded_at valid_to created_at approved_at closed_at opened_at".split())
_OBJECTS, _LISTS = (
    frozenset({"meta", "input", "shape", "words", "details"}),
    frozenset({"sources", "withdrawn", "targets"}),
)
_HASHES = frozenset({"turn", "digest", "signature", "guarded", "basis", "slot", "value", "unspaced", "spaced"})
_NUMBERS = frozenset(
    "position relevance borrowed negated confidence pinned line depth part dissolved events source_tokens excluded"
    " output cache_read cache_write rewound automated length sieve".split()
)
_PROSE = frozenset({"text", "quote", "object", "subject", "predicate", "reason", "branch", "title"})


def written(table: str, name: str, value: Any) -> Any:
    """A column's value as it stands in an export."""
    if name in _TIMES:
        return iso(to_datetime(value))
    if _is_hash(table, name):
        return f"{value:x}"  # They have more digits than many JSON readers keep.
    return json.loads(value) if name in _OBJECTS | _LISTS and isinstance(value, str) else value


def stored(table: str, name: str, value: Any, privacy: PrivacyFilter) -> Any:
    """The reverse of `written`, through the privacy filter. Raises ValueError or TypeError for a wrong value."""
    if value is None:
        return None
    if name in _NUMBERS or (table, name) == ("usage", "input"):
        if isinstance(value, int | float) and abs(value) < 1 << 62:
            return value
    elif name in _OBJECTS:
        if isinstance(value, dict):
            return to_json(privacy.fields(value))
    elif name in _LISTS:
        if isinstance(value, list):
            return to_json(list(map(storable, value)))
    elif isinstance(value, str):
        if name not in _TIMES:
            return (
                int(value, 16) if _is_hash(table, name) else privacy.text(value) if name in _PROSE else storable(value)
            )
        if (at := parse_timestamp(value)) is not None or value.startswith("1970"):
            return at or 0
    raise ValueError(f"{name} is of the wrong type")


def _is_hash(table: str, name: str) -> bool:
    return name in _HASHES or (table == "statements" and name in ("id", "replaces"))
