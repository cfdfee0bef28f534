"""Forgetting a phrase and keeping what was said around it.

A record goes to the trash as for any `forget`, and a copy without the phrase stands in for it. So the purge, the
tombstones and all that is derived treat the two as they treat any other record.
"""

import json
from collections.abc import Sequence
from typing import Any

from hindbrain_store.base.ids import fingerprint
from hindbrain_store.database.store import Store, as_list, to_json
from hindbrain_store.database.tables import FILTERED, OBJECTS, TABLES, Holds, Purge
from hindbrain_store.events.record import Record, Sighting, content_digest
from hindbrain_store.facts.extraction import readable_events, record_statements, statements_in
from hindbrain_store.facts.habits.keeping import follow_examples
from hindbrain_store.facts.statements import index_entities
from hindbrain_store.forgetting.phrases import Phrase
from hindbrain_store.forgetting.traces import HIDDEN_QUOTE, records_holding
from hindbrain_store.kinds import EVENT_KINDS, Kind
from hindbrain_store.ledger.journal import Change
from hindbrain_store.ledger.lookup import Ref
from hindbrain_store.ledger.stand_ins import stand_in_id
from hindbrain_store.ledger.undo import set_trashed
from hindbrain_store.states import FILE_ORIGINS, Actor, FactOrigin, LessonKind
from hindbrain_store.summaries.editing import reword
from hindbrain_store.summaries.tree import get_node

Row = dict[str, Any]

# Their words are a file's, or are worked out again from their sources, which would not know of a copy.
_NOT_COPIED = f"""SELECT 1 FROM records LEFT JOIN facts ON record = key WHERE key = ?
    AND (origin IN {(*FILE_ORIGINS, FactOrigin.REPOSITORY, FactOrigin.EXTRACTED)}
    OR kind = 'lesson' AND form = '{LessonKind.FIX}')"""


def replace_phrase(change: Change, refs: Sequence[Ref], phrase: Phrase) -> None:
    """Events go first, since most facts and lessons that quote them then mend themselves."""
    store = change.store
    copier = _Copier(store, phrase)
    events = _holding(store, [ref for ref in refs if ref.kind in EVENT_KINDS], phrase)
    copies = [copier.event(ref) for ref in events]
    for event in readable_events(store, copies):
        record_statements(store, event, statements_in(event))
    for ref in events:
        set_trashed(change, ref.id, True)
    for session in change.sessions:
        change.rebuild(session)
    change.sessions.clear()
    follow_examples(store)

    for ref in _holding(store, [ref for ref in refs if ref.kind not in EVENT_KINDS], phrase):
        if ref.kind == Kind.SUMMARY:
            wording = store.db.value("SELECT text FROM texts WHERE record = ?", ref.key)
            reword(change, get_node(store, ref.key), phrase.erased_from(wording), Actor.PERSON)
            continue
        if not store.db.value(_NOT_COPIED, ref.key):
            copier.belief(ref)
        set_trashed(change, ref.id, True)


def _holding(store: Store, refs: Sequence[Ref], phrase: Phrase) -> list[Ref]:
    keys = as_list(ref.key for ref in refs if ref.kind != Kind.SESSION)
    among = f"r.key IN (SELECT value FROM json_each('{keys}'))"
    return records_holding(store, phrase, f"{among} AND NOT trashed", live_quotes=True)


class _Copier:
    """Copies rows whole, with the phrase taken out of each column that `database/tables.py` says has words."""

    def __init__(self, store: Store, phrase: Phrase) -> None:
        self._store = store
        self._db = store.db
        self._phrase = phrase

    def event(self, ref: Ref) -> int:
        """Returns the copy's key."""
        copy_id, key = self._record(ref)
        for quote in self._rows("evidence", "event_id = ? AND statement IS NULL", ref.id):
            self._db.insert("evidence", **quote | {"event_id": copy_id})
        # So that the copy takes the original's place in its summary.
        self._db.run(
            "UPDATE summaries SET withdrawn = json_insert(withdrawn, '$[#]', ?1) WHERE instr(sources, ?2)"
            " AND record IN (SELECT key FROM records WHERE session = ?3 AND kind = 'summary')",
            copy_id,
            ref.id,
            ref.session,
        )
        return key

    def belief(self, ref: Ref) -> None:
        _, key = self._record(ref)
        for table in ("facts", "lessons"):
            for row in self._rows(table, "record = ?", ref.key):
                self._db.insert(table, **row | {"record": key})
        if ref.kind == Kind.FACT:
            for quote in self._rows("evidence", f"fact = ? AND NOT {HIDDEN_QUOTE}", ref.key):
                self._db.insert("evidence", **quote | {"fact": key, "statement": None})
            index_entities(self._store, key, self._db.value("SELECT text FROM texts WHERE record = ?", key))

    def _record(self, ref: Ref) -> tuple[str, int]:
        [record] = self._rows("records", "key = ?", ref.key)
        [texts] = self._rows("texts", "record = ?", ref.key)
        if ref.kind == Kind.TOOL:
            record["form"] = self._phrase.erased_from(record["form"])
        if record["standing"] != Sighting.COPIED:  # A transcript's account is to be paired with the original.
            record["standing"] = ""
        copy_id = stand_in_id(self._store, ref.id)
        key = self._db.insert("records", **record | {"id": copy_id, "alias": None, "digest": _digest(record, texts)})
        self._db.insert("texts", **texts | {"record": key})
        self._db.run(
            "INSERT OR IGNORE INTO context_choices (id, excluded) SELECT ?, excluded FROM context_choices WHERE id = ?",
            copy_id,
            ref.id,
        )
        return copy_id, key

    def _rows(self, table: str, condition: str, value: object) -> list[Row]:
        rows = list(self._db.named_rows(f"SELECT * FROM {table} WHERE {condition}", value))
        for row in rows:
            row.pop("key", None)
            for name, column in TABLES[table].columns.items():
                if column.holds in FILTERED and Purge.NEVER not in column.purged and row[name]:
                    row[name] = self._erased(row[name], column.holds)
        return rows

    def _erased(self, words: str, holds: Holds) -> str:
        if holds in OBJECTS:
            return to_json(self._erased_value(json.loads(words), theirs=holds == Holds.ARGUMENTS))
        return self._phrase.erased_from(words)

    def _erased_value(self, value: Any, *, theirs: bool) -> Any:
        """In an object of ours the keys stay, and a number stays a number."""
        erased = self._phrase.erased_from
        if isinstance(value, dict):
            return {
                erased(name) if theirs else name: self._erased_value(item, theirs=theirs)
                for name, item in value.items()
            }
        if isinstance(value, list):
            return [self._erased_value(item, theirs=theirs) for item in value]
        if isinstance(value, str):
            return erased(value)
        if value is None or isinstance(value, bool) or not self._phrase.is_in(str(value)):
            return value
        return erased(str(value)) if theirs else 0


def _digest(record: Row, texts: Row) -> int:
    if record["kind"] not in EVENT_KINDS:
        return fingerprint(texts["text"])
    arguments = json.loads(texts["input"] or "null")
    digest = content_digest(Record(record["kind"], texts["text"], form=record["form"], input=arguments))
    if digest == record["digest"] and record["kind"] != Kind.TOOL:
        return fingerprint(digest)  # Or the tombstone of the original's words would bar the copy too.
    return digest
