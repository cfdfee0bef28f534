"""The lines of an export, and writing everything in scope as JSON Lines. See docs/reference/formats.md."""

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
from hindbrain_store.database.tables import OBJECTS, TABLES, Column, Holds
from hindbrain_store.events.items import session_as_markdown
from hindbrain_store.events.landmarks import Detail, entries_of
from hindbrain_store.events.sessions import get_events, get_session
from hindbrain_store.kinds import EVENT_KINDS, Kind
from hindbrain_store.ledger.lookup import look_up
from hindbrain_store.memory_files.sync import entry_hash
from hindbrain_store.privacy.filter import PrivacyFilter, clip
from hindbrain_store.states import FILE_ORIGINS

FORMAT = "hindbrain-export"
EXPORT_VERSION = 2
END = "end"

Line = dict[str, Any]

# Legal inside JSON strings, but a terminal obeys them, or a reader splits lines at them.
_CONTROLS = re.compile(r"[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_PROJECT = "(SELECT path FROM projects WHERE key = x.project) AS project"
_SESSION = "(SELECT id FROM sessions WHERE key = x.session) AS session"
_RECORDS = "FROM records x CROSS JOIN texts ON texts.record = x.key"
_RESOLVED = "EXISTS (SELECT 1 FROM statements WHERE fact = x.id AND shape ->> 'stance' != 'anchor')"
_MAX_TIMES_HELD = 100
_MAX_NUMBER = 1 << 62
_WRITTEN_WHEN_EMPTY = ("text", "quote", "object")


def written(column: Column, value: Any) -> Any:
    """A column's value as it stands in an export."""
    if column.holds == Holds.TIME:
        return iso(to_datetime(value))
    if column.holds == Holds.HASH:
        return f"{value:x}"  # They have more digits than many JSON readers keep.
    if column.holds in (*OBJECTS, Holds.IDS) and isinstance(value, str):
        return json.loads(value)
    return value


def stored(column: Column, value: Any, privacy: PrivacyFilter, max_bytes: int) -> Any:
    """The reverse of `written`, through the privacy filter. Raises ValueError or TypeError for a wrong value."""
    match column.holds, value:
        case _, None:
            return None
        case Holds.PROSE | Holds.LABEL, str():
            return clip(privacy.text(value), max_bytes)
        case Holds.FIELDS | Holds.ARGUMENTS, dict():
            return to_json(privacy.fields(value))
        case Holds.NAME | Holds.PATH, str():
            return storable(value)
        case Holds.IDS, list():
            return to_json([storable(each) for each in value])
        case Holds.NUMBER, int() | float() if abs(value) < _MAX_NUMBER:
            return value
        case Holds.HASH, str():
            return int(value, 16)
        case Holds.TIME, str():
            at = parse_timestamp(value)
            if at is not None or value.startswith("1970"):
                return at or 0
    raise ValueError(f"{column.name} is of the wrong type")


def export_to(store: Store, path: str, project: str | None) -> None:
    store.db.run("BEGIN")  # So that the export is of one moment even while hooks write.
    try:
        _write(store, path, FORMAT, map(_as_text, export_lines(store, project)))
    finally:
        store.db.run("COMMIT")


def _as_text(line: Line) -> str:
    return _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", to_json(line)) + "\n"


def export_session(store: Store, path: str, given: str, detail: Detail) -> None:
    """As a web page if the file is named like one, else as Markdown."""
    session = get_session(store, look_up(store, given, Kind.SESSION).id)
    if not path.lower().endswith((".html", ".htm")):
        _write(store, path, session.session_id, [session_as_markdown(store, session, detail=detail)])
        return
    from hindbrain_store.summaries.card import card_of
    from hindbrain_store.transfer.session_page import session_as_html

    entries = entries_of(store, session.id)
    events = get_events(store, [entry.id for entry in entries if entry.shows_in(detail)])
    page = session_as_html(session, card_of(store, session.id).fields, entries, events)
    _write(store, path, session.session_id, page)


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
        remote = remote_of(line["path"])
        if remote:
            line["remote"] = remote
        yield line
    yield from _file_fact_ids(store, project)
    yield from removals(store, scope)
    yield from _select(store, "barred-phrase", "barred_phrases", _PROJECT, f"FROM barred_phrases x WHERE {scope}")
    yield from _select(store, "session", "sessions", _PROJECT, f"FROM sessions x WHERE {scope} ORDER BY key")
    events = f"{_RECORDS} WHERE {scope} AND kind IN {EVENT_KINDS} ORDER BY key"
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
    for fact_id, path, slot, subject, value, negated in store.db.stream(
        "SELECT DISTINCT fact, path, slot, shape ->> 'subject', value, shape ->> 'negated' FROM statements x"
        f" JOIN projects p ON p.key = project WHERE {scope} AND shape ->> 'stance' != 'anchor'"
    ):
        for times_held in range(1, _MAX_TIMES_HELD):
            parts = [str(part) for part in (slot, subject, value, bool(negated), times_held)]
            if make_id(FACT, path, *parts) == fact_id:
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
    found: dict[str, tuple[str | None, str]] = {}
    for path, words, origin in store.db.stream(
        "SELECT path, iif(input IS NULL, quote, text), origin FROM facts JOIN texts USING (record)"
        " JOIN records r ON r.key = record JOIN evidence ON fact = record JOIN projects p ON p.key = project"
        f" WHERE origin IN {FILE_ORIGINS}"
    ):
        hashed = entry_hash(words, origin)
        found[make_id(FACT, path, hashed)] = (path, hashed)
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


def _select(store: Store, line_type: str, tables: str, more: str, rest: str) -> Iterator[Line]:
    """The exported columns of `tables`, and `more`, which turns keys into ids or paths; none that is empty."""
    columns: dict[str, Column] = {}
    for table in tables.split():
        columns |= TABLES[table].exported
    for row in store.db.named_rows(f"SELECT {', '.join(columns)}, {more} {rest}"):
        line: Line = {"type": line_type} if line_type else {}
        for name, value in row.items():
            if value is None or (value == "" and name not in _WRITTEN_WHEN_EMPTY):
                continue
            line[name] = written(columns[name], value) if name in columns else value
        yield line
