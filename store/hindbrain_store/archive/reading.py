"""Merging an export into the store. What is here already stays; of two forgets and restores, the later wins."""

from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from hindbrain_store.archive import layout
from hindbrain_store.capture.writer import WITH_SOURCE
from hindbrain_store.database.connection import BAD_VALUE
from hindbrain_store.errors import InvalidInputError
from hindbrain_store.facts.status import ACTIVE, STATUSES
from hindbrain_store.forgetting.trash import TRASHED, set_trashed
from hindbrain_store.journal import SYSTEM, Change, changing
from hindbrain_store.lookup import find
from hindbrain_store.models import ImportResult
from hindbrain_store.privacy.filter import PrivacyFilter, storable
from hindbrain_store.projects import is_excluded
from hindbrain_store.sessions.titles import refresh_title
from hindbrain_store.sources.json_lines import JsonLines, JsonObject
from hindbrain_store.store import Store, to_json
from hindbrain_store.times import parse_timestamp

_BATCH = 1000
_PROSE_FIELDS = frozenset({"text", "quote", "object", "subject", "reason", "branch"})


def is_archive(path: Path) -> bool:
    with path.open("rb") as file:
        return JsonLines(file).object_at(0).get("type") == layout.FORMAT


def import_archive(store: Store, path: Path, result: ImportResult, reached: Callable[[int], None]) -> None:
    with path.open("rb") as file:
        lines = JsonLines(file).read()
        version = (next(lines)[2] or {}).get("version")
        if version not in range(1, layout.VERSION + 1):
            raise InvalidInputError(f"{path} is an export of version {version!r}; upgrade Hindbrain to read it")
        while batch := list(islice(lines, _BATCH)):
            with changing(store, SYSTEM, "import", storable(str(path))) as change:
                merger = _Merger(change, result)
                for _, _, line in batch:
                    try:
                        with store.db.savepoint():
                            merger.merge(line or {})
                    except (KeyError, TypeError, ValueError, *BAD_VALUE):
                        result.skipped += 1
                merger.finish()
            reached(batch[-1][1])


class _Merger:
    def __init__(self, change: Change, result: ImportResult) -> None:
        self._change, self._result = change, result
        self._store, self._db = change.store, change.store.db
        self._privacy = PrivacyFilter(change.store.settings)
        self._grown: set[int] = set()

    def merge(self, line: JsonObject) -> None:
        if is_excluded(self._store.settings.exclude_projects, str(line.get("project", ""))):
            return
        # Summaries are left out: they are made again from the events.
        match line["type"]:
            case "session" if not find(self._store, line["id"]):
                self._insert("sessions", {"folder": "", **line}, layout.SESSION_FIELDS, project=self._project(line))
            case "event":
                self._event(line)
            case "fact":
                self._fact(line)
            case "usage" if session := find(self._store, line["session"]):
                if not self._db.value("SELECT 1 FROM usage WHERE id = ?", line["id"]):
                    self._insert("usage", {"model": "", **line}, layout.USAGE_FIELDS, session=session.key)
            case "proposal" if not find(self._store, line["id"]):
                self._insert("proposals", line, layout.PROPOSAL_FIELDS, project=self._project(line))
            case "tombstone":
                at = self._stored("at", line["at"])
                if at > (self._db.value("SELECT at FROM tombstones WHERE id = ?", line["id"]) or 0):
                    set_trashed(self._change, line["id"], line["state"] == TRASHED, at)
                    self._db.run("UPDATE tombstones SET at = ? WHERE id = ?", at, line["id"])

    def finish(self) -> None:
        for session in self._grown:
            was_visible = self._db.value("SELECT title FROM sessions WHERE key = ?", session)
            self._db.run(
                "UPDATE sessions SET summarised_by = 0, updated_at = max(updated_at,"
                " (SELECT max(at) FROM records WHERE session = ?1)) WHERE key = ?1",
                session,
            )
            self._result.sessions += bool(refresh_title(self._db, session)) and not was_visible

    def _event(self, line: JsonObject) -> None:
        if any(find(self._store, known) for known in (line["id"], line.get("alias")) if known):
            return
        session = find(self._store, line["session"])
        is_call = line["kind"] == "tool"
        if (
            not session
            or line["kind"] not in ("prompt", "reply", "tool", "note")
            or is_call != isinstance(line.get("input"), dict)
        ):
            raise ValueError("not an event of a known session")
        trashed = WITH_SOURCE if session.trashed else 0
        key = self._insert(
            "records", line, layout.RECORD_FIELDS, project=session.project, session=session.key, trashed=trashed
        )
        self._insert("texts", line, ("meta", "input", "text") if is_call else ("meta", "text"), record=key)
        self._grown.add(session.key)
        self._result.events += 1

    def _fact(self, line: JsonObject) -> None:
        if line["status"] not in STATUSES or line["kind"] != "fact":
            raise ValueError("not a fact")
        if known := find(self._store, line["id"]):
            status = self._db.value("SELECT status FROM facts WHERE record = ?", known.key)
            if status == ACTIVE and line["status"] != ACTIVE:
                closing = {name: self._stored(name, line.get(name)) for name in ("status", "valid_to", "superseded_by")}
                self._change.set("facts", known.key, **closing)
                self._change.touch(known.id, known.project)
            return
        key = self._insert("records", line, layout.RECORD_FIELDS, project=self._project(line))
        self._insert("texts", line, ("text",), record=key)
        self._insert("facts", line, layout.FACT_FIELDS, record=key)
        for evidence in line["evidence"]:
            self._insert("evidence", evidence, layout.EVIDENCE_FIELDS, fact=key)
        self._result.facts += 1

    def _project(self, line: JsonObject) -> int | None:
        return self._store.project_key(storable(line["project"])) if line.get("project") else None

    def _insert(self, table: str, line: JsonObject, fields: Sequence[str], **more: object) -> int:
        return self._db.insert(
            table, **{name: self._stored(name, line[name]) for name in fields if name in line}, **more
        )

    def _stored(self, name: str, value: Any) -> Any:
        if value is None:
            return None
        if name in layout.TIME_FIELDS:
            return parse_timestamp(value)
        if name in layout.HASH_FIELDS:
            return int(value, 16)
        if name in layout.JSON_FIELDS and isinstance(value, dict | list):
            return to_json(self._privacy.fields(value))
        return self._privacy.text(str(value)) if name in _PROSE_FIELDS else value
