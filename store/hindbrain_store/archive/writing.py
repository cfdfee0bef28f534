"""Writing everything in scope as JSON Lines."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from typing import Any

from hindbrain_store.archive import layout
from hindbrain_store.errors import InvalidInputError
from hindbrain_store.places import AtomicFile
from hindbrain_store.store import Store, to_json
from hindbrain_store.times import iso, to_datetime

_LINE_BREAKS = re.compile(r"[\x85\u2028\u2029]")  # Legal inside JSON strings, but some readers split lines at them.


def export_to(store: Store, path: str, project: str | None) -> None:
    if os.path.realpath(path).startswith(os.path.realpath(store.db.path)):
        raise InvalidInputError(f"{path} is the store itself; name another file")
    # A pipe or device must be written to, not replaced.
    special = os.path.exists(path) and not os.path.isfile(path)
    store.db.run("BEGIN")  # So that the export is of one moment even while hooks write.
    try:
        with open(path, "wb") if special else AtomicFile(os.path.realpath(path)) as file:
            for line in _objects(store, project):
                file.write(_LINE_BREAKS.sub(lambda found: f"\\u{ord(found[0]):04x}", to_json(line)).encode() + b"\n")
    except OSError as error:
        raise InvalidInputError(f"{path} cannot be written: {error.strerror}") from error
    finally:
        store.db.run("COMMIT")


def _objects(store: Store, project: str | None) -> Iterator[dict[str, Any]]:
    yield {"type": layout.FORMAT, "version": layout.VERSION, "exported_at": iso(to_datetime(store.now()))}
    scope = store.scope_with_global(project, "x.project")
    path = "(SELECT path FROM projects WHERE key = x.project) AS project"
    session = "(SELECT id FROM sessions WHERE key = session) AS session"
    for line in _select(store, layout.SESSION_FIELDS, f"{path} FROM sessions x WHERE {scope} ORDER BY key"):
        yield {"type": "session", **line}
    records = f"{path}, {session}, meta, input, text, key FROM records x JOIN texts ON record = key WHERE {scope}"
    for line in _select(store, layout.RECORD_FIELDS, f"{records} ORDER BY key"):
        key = line.pop("key")
        if line["kind"] == "fact":
            [fact] = _select(store, layout.FACT_FIELDS, f"NULL FROM facts WHERE record = {key}")
            evidence = list(
                _select(store, layout.EVIDENCE_FIELDS, f"NULL FROM evidence WHERE fact = {key} ORDER BY key")
            )
            yield {"type": "fact", **line, **fact, "evidence": evidence}
        elif line["kind"] == "summary":
            [summary] = _select(store, layout.SUMMARY_FIELDS, f"NULL FROM summaries WHERE record = {key}")
            yield {"type": "summary", **line, **summary}
        else:
            yield {"type": "event", **line}
    in_scope = f"(SELECT key FROM sessions x WHERE {scope})"
    for line in _select(store, layout.USAGE_FIELDS, f"{session} FROM usage WHERE session IN {in_scope}"):
        yield {"type": "usage", **line}
    for line in _select(store, layout.PROPOSAL_FIELDS, f"{path} FROM proposals x WHERE {scope} ORDER BY key"):
        yield {"type": "proposal", **line}
    owned = " OR ".join(
        f"EXISTS (SELECT 1 FROM {name} x WHERE x.id = t.id AND {scope})" for name in ("records", "sessions")
    )
    for line in _select(store, layout.TOMBSTONE_FIELDS, f"NULL FROM tombstones t WHERE {owned}"):
        yield {"type": "tombstone", **line}


def _select(store: Store, fields: Sequence[str], rest: str) -> Iterator[dict[str, Any]]:
    """Rows as objects, without their empty fields."""
    for row in store.db.named_rows(f"SELECT {', '.join(fields)}, {rest}"):
        yield {
            name: _readable(name, value)
            for name, value in row.items()
            if value is not None and (value != "" or name == "text")
        }


def _readable(name: str, value: Any) -> Any:
    if name in layout.TIME_FIELDS:
        return iso(to_datetime(value))
    if name in layout.HASH_FIELDS:
        return f"{value:x}"
    return json.loads(value) if name in layout.JSON_FIELDS and isinstance(value, str) else value
