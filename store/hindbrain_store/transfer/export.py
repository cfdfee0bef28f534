"""The lines of an export, and writing everything in scope as JSON Lines. See docs/formats.md."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from typing import Any

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.ids import FACT, LESSON, make_id
from hindbrain_store.base.paths import AtomicFile
from hindbrain_store.base.projects import remote_of
from hindbrain_store.base.text import storable
from hindbrain_store.base.times import iso, parse_timestamp, to_datetime
from hindbrain_store.database.store import Store, to_json
from hindbrain_store.events.items import session_as_markdown
from hindbrain_store.events.sessions import get_session
from hindbrain_store.ledger.lookup import look_up
from hindbrain_store.memory_files.sync import entry_hash
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.states import FILE_ORIGINS

FORMAT = "hindbrain-export"
EXPORT_VERSION = 2
END = "end"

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
_OBJECTS = frozenset({"meta", "input", "shape", "words", "details"})
_LISTS = frozenset({"sources", "withdrawn", "targets"})
_HASHES = frozenset({"turn", "digest", "signature", "guarded", "basis", "slot", "value", "unspaced", "spaced"})
_NUMBERS = frozenset(
    "position relevance borrowed negated confidence pinned line depth part dissolved events source_tokens excluded"
    " output cache_read cache_write rewound automated length sieve".split()
)
_PROSE = frozenset({"text", "quote", "object", "subject", "predicate", "reason", "branch", "title"})

Line = dict[str, Any]

# Legal inside JSON strings, but a terminal obeys them, or a reader splits lines at them.
_CONTROLS = re.compile(r"[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_PROJECT = "(SELECT path FROM projects WHERE key = x.project) AS project"
_SESSION = "(SELECT id FROM sessions WHERE key = x.session) AS session"
_RECORDS = "FROM records x CROSS JOIN texts ON texts.record = x.key"
_RESOLVED = "EXISTS (SELECT 1 FROM statements WHERE fact = x.id AND shape ->> 'stance' != 'anchor')"
_MAX_TIMES_HELD = 100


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
        at = parse_timestamp(value)
        if at is not None or value.startswith("1970"):
            return at or 0
    raise ValueError(f"{name} is of the wrong type")


def _is_hash(table: str, name: str) -> bool:
    return name in _HASHES or (table == "statements" and name in ("id", "replaces"))


def export_to(store: Store, path: str, project: str | None) -> None:
    store.db.run("BEGIN")  # So that the export is of one moment even while hooks write.
    try:
        lines = map(to_json, export_lines(store, project))
        _write(
            store,
            path,
            FORMAT,
            (_CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", line) + "\n" for line in lines),
        )
    finally:
        store.db.run("COMMIT")


def export_session(store: Store, path: str, given: str) -> None:
    session = get_session(store, look_up(store, given, "session").id)
    _write(store, path, session.session_id, [session_as_markdown(store, session)])


def _write(store: Store, path: str, mark: str, pieces: Iterable[str]) -> None:
    """Replaces only a file with `mark` at its top, which is an earlier export."""
    if os.path.realpath(path).startswith(os.path.realpath(store.db.path)):
        raise InvalidInputError(f"{path} is the store itself; name another file")
    # A pipe or device must be written to, not replaced.
    special = os.path.exists(path) and not os.path.isfile(path)
    try:
        if os.path.isfile(path) and os.path.getsize(path):
            with open(path, "rb") as earlier:
                if mark.encode() not in earlier.read(2000):
                    raise InvalidInputError(f"{path} exists, and is not an earlier export; name another file")
        with open(path, "wb") if special else AtomicFile(os.path.realpath(path)) as file:
            for piece in pieces:
                file.write(piece.encode())
    except OSError as error:
        raise InvalidInputError(f"{path} cannot be written: {error.strerror}") from error


def export_lines(store: Store, project: str | None) -> Iterator[Line]:
    """Each line comes after those that a reader needs in order to place it."""
    yield {"type": FORMAT, "version": EXPORT_VERSION, "exported_at": iso(to_datetime(store.now()))}
    scope = store.scope_with_global(project, "x.project")
    former = "(SELECT json_group_array(path) FROM former_paths WHERE project = x.key) AS former_paths"
    for line in _select(store, "project", "projects", former, f"FROM projects x WHERE {store.scope(project, 'key')}"):
        line["former_paths"] = json.loads(line["former_paths"])
        yield line | ({"remote": remote} if (remote := remote_of(line["path"])) else {})
    yield from _file_fact_ids(store, project)
    yield from removals(store, scope)
    yield from _select(store, "barred-phrase", "barred_phrases", _PROJECT, f"FROM barred_phrases x WHERE {scope}")
    yield from _select(store, "session", "sessions", _PROJECT, f"FROM sessions x WHERE {scope} ORDER BY key")
    events = f"{_RECORDS} WHERE {scope} AND kind IN ('prompt', 'reply', 'tool', 'note') ORDER BY key"
    yield from _select(store, "event", "records texts", _SESSION, events)
    sessions = f"(SELECT key FROM sessions x WHERE {scope})"
    yield from _select(store, "usage", "usage", _SESSION, f"FROM usage x WHERE session IN {sessions}")
    yield from beliefs(store, scope)
    yield from _select(store, "lesson", "records texts lessons", _PROJECT, _extended("lessons", scope))
    more = f"""{_PROJECT}, {_SESSION}, iif(parent = 0, 'none', (SELECT id FROM records WHERE key = parent)) AS parent,
        (SELECT author FROM summary_wordings w WHERE w.record = x.key) AS author"""
    yield from _select(store, "summary", "records texts summaries", more, _extended("summaries", scope))
    yield {"type": END}


def removals(store: Store, scope: str) -> Iterator[Line]:
    """Tombstones, after the ids that they may have under another path. One without a record is in every scope."""
    yield from _derived_ids(store, scope)
    elsewhere = " OR ".join(
        f"EXISTS (SELECT 1 FROM {table} x WHERE x.id = tombstones.id AND NOT {scope})"
        for table in ("records", "sessions")
    )
    alias = "(SELECT alias FROM records WHERE records.id = tombstones.id) AS alias"
    yield from _select(store, "tombstone", "tombstones", alias, f"FROM tombstones WHERE NOT ({elsewhere})")


def beliefs(store: Store, scope: str) -> Iterator[Line]:
    """Facts, and all that was said and decided about them."""
    more = f"{_PROJECT}, {_RESOLVED} AS resolved, x.key"
    for line in _select(store, "fact", "records texts facts", more, _extended("facts", scope)):
        key = line.pop("key")
        for name, table in (("evidence", "evidence"), ("history", "fact_history")):
            line[name] = list(_select(store, "", table, "NULL", f"FROM {table} WHERE fact = {key} ORDER BY at, rowid"))
        yield line
    yield from _select(store, "statement", "statements", _PROJECT, f"FROM statements x WHERE {scope} ORDER BY key")
    yield from _select(store, "conflict", "conflicts", _PROJECT, f"FROM conflicts x WHERE {scope} ORDER BY key")
    yield from _select(store, "proposal", "proposals", _PROJECT, f"FROM proposals x WHERE {scope} ORDER BY key")
    chosen = f"FROM context_choices WHERE id IN (SELECT id FROM records x WHERE {scope})"
    yield from _select(store, "context-choice", "context_choices", "NULL", chosen)


def _derived_ids(store: Store, scope: str) -> Iterator[Line]:
    """Extracted facts and mined lessons have their project's path in their id. These lines give the rest of it."""
    for fact_id, path, *claim, negated in store.db.stream(
        "SELECT DISTINCT fact, path, slot, shape ->> 'subject', value, shape ->> 'negated' FROM statements x"
        f" JOIN projects p ON p.key = project WHERE {scope} AND shape ->> 'stance' != 'anchor'"
    ):
        for times_held in range(1, _MAX_TIMES_HELD):
            if make_id(FACT, path, *(parts := [*map(str, claim), str(bool(negated)), str(times_held)])) == fact_id:
                yield {"type": "derived-id", "id": fact_id, "project": path, "parts": parts}
                break
    for path, error in store.db.stream(
        f"SELECT DISTINCT path, signature FROM failures x JOIN projects p ON p.key = project WHERE {scope}"
    ):
        lesson_id = make_id(LESSON, path, error)
        if store.db.value(
            "SELECT 1 FROM records WHERE id = ?1 UNION SELECT 1 FROM tombstones WHERE id = ?1", lesson_id
        ):
            yield {"type": "derived-id", "id": lesson_id, "project": path, "parts": [str(error)]}


def _file_fact_ids(store: Store, project: str | None) -> Iterator[Line]:
    """The same for facts from files, purged ones included: the other machine may have those files too."""
    found = {
        make_id(FACT, path, hashed := entry_hash(words, origin)): (path, hashed)
        for path, words, origin in store.db.stream(
            "SELECT path, iif(input IS NULL, quote, text), origin FROM facts JOIN texts USING (record)"
            " JOIN records r ON r.key = record JOIN evidence ON fact = record JOIN projects p ON p.key = project"
            f" WHERE origin IN {FILE_ORIGINS}"
        )
    }
    for path, hashed in store.db.stream(
        "SELECT project, entry.value FROM sources, json_each(state) part, json_each(part.value) entry"
        " WHERE project NOT NULL AND part.key IN ('entries', 'gone')"
    ):
        found[make_id(FACT, path, hashed)] = store.known_path(path), hashed
    for fact_id, (path, hashed) in found.items():
        if path and project in (None, path):
            yield {"type": "derived-id", "id": fact_id, "project": path, "parts": [hashed]}


def _extended(table: str, scope: str) -> str:
    return f"{_RECORDS} JOIN {table} ON {table}.record = x.key WHERE {scope} ORDER BY x.key"


def _select(store: Store, kind: str, tables: str, more: str, rest: str) -> Iterator[Line]:
    """The travelling columns of `tables`, and `more`, without those that are empty."""
    owners = {name: table for table in tables.split() for name in FIELDS[table]}
    for row in store.db.named_rows(f"SELECT {', '.join(owners)}, {more} {rest}"):
        yield ({"type": kind} if kind else {}) | {
            name: written(owners[name], name, value) if name in owners else value
            for name, value in row.items()
            if value is not None and (value != "" or name in ("text", "quote", "object"))
        }
