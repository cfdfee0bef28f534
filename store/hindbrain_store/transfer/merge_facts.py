"""Merging facts. Those of the resolver are made again here from both machines' statements, and then ruled on."""

import json
from dataclasses import asdict
from typing import Any

from hindbrain_store.base.ids import CONFLICT, fingerprint, make_id
from hindbrain_store.database.pending import Work, add_all_pending, add_pending
from hindbrain_store.english.stack import Statement
from hindbrain_store.facts.reading import get_fact, leads_to
from hindbrain_store.facts.replay import Said
from hindbrain_store.facts.resolver import replay_all
from hindbrain_store.facts.statements import close_fact, record_statement
from hindbrain_store.kinds import Kind
from hindbrain_store.ledger.journal import Change
from hindbrain_store.ledger.lookup import Ref, find, find_all, look_up
from hindbrain_store.ledger.tombstones import Tombstone
from hindbrain_store.states import STATUSES, ConflictState, FactOrigin, Status
from hindbrain_store.transfer.export import Line
from hindbrain_store.transfer.merge import LeftOut, Merge

_STATE = ("status", "valid_to", "superseded_by", "approved_at", "closed_at")
_LINKS = ("superseded_by", "replaces")
_SHAPE = {name: kind for name, kind in Said.__annotations__.items() if name in ("order", *Said._fields[8:])}
# A fact's place in a file is this machine's own, if it has one.
_SAME_EVIDENCE = """SELECT 1 FROM evidence WHERE fact = ?1
    AND iif(?5, file NOT NULL, quote = ?2 AND event_id IS ?3 AND at = ?4)"""
_DISAGREEMENT = "replaced on two machines"


class FactMerger:
    def __init__(self, merge: Merge) -> None:
        self._merge = merge
        self._db = merge.db
        self._store = merge.store
        self._waiting: dict[str, tuple[dict[str, Any], list[dict[str, Any]]]] = {}
        self._settled: list[str] = []
        self._rivals: list[list[str]] = []

    def take_fact(self, change: Change, line: Line) -> None:
        merge = self._merge
        if line["status"] not in STATUSES or line["kind"] != Kind.FACT:
            raise ValueError("not a fact")
        project = merge.project(line)
        fact_id = merge.id(line["id"])
        theirs = merge.columns("facts", line) | {name: merge.id(line.get(name)) for name in _LINKS}
        history = [merge.columns("fact_history", each) for each in line.get("history", [])]
        if line.get("resolved"):
            self._waiting[fact_id] = theirs, history
            return
        evidence = [
            merge.columns("evidence", each) | {"event_id": merge.id(each.get("event_id"))} for each in line["evidence"]
        ]
        evidence = [each for each in evidence if merge.tombstone(each["event_id"]) != Tombstone.PURGED]
        if not find(self._store, fact_id):
            if not evidence:
                raise LeftOut
            key = merge.add_record(line | {"id": fact_id}, project=project)
            self._db.insert("facts", record=key, **theirs)
            if history:
                self._db.run("DELETE FROM fact_history WHERE fact = ?", key)
        fact = self._fact(fact_id)
        self._rule(change, fact, theirs, history)
        for each in evidence:
            if not self._db.value(
                _SAME_EVIDENCE, fact.key, each["quote"], each["event_id"], each["at"], "file" in each
            ):
                self._db.insert("evidence", fact=fact.key, **each)
                add_pending(self._db, Work.EVIDENCE, fact.key)

    def take_statement(self, change: Change, line: Line) -> None:
        merge = self._merge
        theirs = merge.columns("statements", line)
        theirs["project"] = merge.project(line)
        theirs |= {name: merge.id(line.get(name)) for name in ("event_id", "assent_id", "fact")}
        _check_statement(json.loads(theirs["shape"]), json.loads(theirs.get("words") or "null"))
        if Tombstone.PURGED in (merge.tombstone(theirs[name]) for name in ("event_id", "assent_id", "fact")):
            theirs["words"] = None
        known = "SELECT 1 FROM statements WHERE id = ?1 OR (?2 AND event_id = ?3 AND slot = ?4 AND value = ?5)"
        renamed = theirs["event_id"] != line.get("event_id")
        if not self._db.value(known, theirs["id"], renamed, theirs["event_id"], theirs["slot"], theirs["value"]):
            add_pending(self._db, Work.REPLAY, self._db.insert("statements", **theirs))

    def take_conflict(self, change: Change, line: Line) -> None:
        """Open ones follow from the statements."""
        if line["state"] == ConflictState.SETTLED:
            self._settled.append(make_id(CONFLICT, self._merge.id(line["earlier"]), self._merge.id(line["later"])))

    def take_choice(self, change: Change, line: Line) -> None:
        self._db.run(
            "INSERT INTO context_choices (id, excluded) VALUES (?, ?) ON CONFLICT (id) DO NOTHING",
            self._merge.id(line["id"]),
            bool(line["excluded"]),
        )

    def apply_waiting(self, change: Change) -> bool:
        """One round. A ruling can bring another fact into being, so go on while this returns True."""
        replay_all(change)
        ready = [ref for ref in find_all(self._store, self._waiting) if ref.kind == Kind.FACT]
        for fact in ready:
            self._rule(change, fact, *self._waiting.pop(fact.id))
        for conflict in find_all(self._store, self._settled):
            self._settled.remove(conflict.id)
            if self._db.value("SELECT state != ? FROM conflicts WHERE key = ?", ConflictState.SETTLED, conflict.key):
                change.set("conflicts", conflict.key, state=ConflictState.SETTLED)
                add_all_pending(
                    self._db,
                    Work.REPLAY,
                    "SELECT key FROM statements WHERE fact = (SELECT later FROM conflicts WHERE key = ?)",
                    conflict.key,
                )
        if ready or any(self._disagree(change, *rivals) for rivals in self._rivals):
            return True
        return bool(self._db.value("SELECT 1 FROM pending CROSS JOIN statements ON key = item WHERE work = 'replay'"))

    def _fact(self, fact_id: str) -> Ref:
        fact = find(self._store, fact_id)
        if fact and fact.kind == Kind.FACT:
            return fact
        raise ValueError("not a fact")

    def _rule(self, change: Change, fact: Ref, theirs: dict[str, Any], history: list[dict[str, Any]]) -> None:
        """A person's latest ruling wins; without one, the status that is further along."""
        ours = next(self._db.named_rows("SELECT * FROM facts WHERE record = ?", fact.key))
        state = {name: theirs.get(name) for name in _STATE}
        successors = {each["superseded_by"] for each in (ours, state) if each["superseded_by"]}
        if len(successors) == 2 and ours["closed_at"] and state["closed_at"]:
            self._rivals.append([fact.id, *sorted(map(str, successors))])
        follows_statements = not _ruled_at(state) and self._db.value("SELECT 1 FROM statements WHERE fact = ?", fact.id)
        same_ruling = (
            _ruled_at(state) == _ruled_at(ours) and not state["closed_at"] and state["status"] == Status.DISPUTED
        )
        if _precedence(state) > _precedence(ours) and not (follows_statements or same_ruling):
            if leads_to(self._store, state["superseded_by"], fact.id):
                state["superseded_by"] = None
            change.set("facts", fact.key, **state)
            change.touch(fact.id, fact.project)
        self._db.run(
            "UPDATE facts SET pinned = max(pinned, ?), recorded_at = min(recorded_at, ?) WHERE record = ?",
            theirs.get("pinned", 0),
            theirs.get("recorded_at", ours["recorded_at"]),
            fact.key,
        )
        for each in history:
            self._db.run(
                "INSERT INTO fact_history SELECT ?1, ?2, ?3, ?4 WHERE ?2 NOT NULL AND ?3 NOT NULL"
                " AND NOT EXISTS (SELECT 1 FROM fact_history WHERE fact = ?1 AND at = ?2 AND status = ?3)",
                fact.key,
                each.get("at"),
                each.get("status"),
                each.get("valid_to"),
            )

    def _disagree(self, change: Change, replaced: str, *successors: str) -> bool:
        """Each machine put something else in a fact's place. The two are restated as rival values, for the resolver."""
        slot = fingerprint(_DISAGREEMENT, replaced)
        heads = [head for head in map(self._head, successors) if head]
        facts = [get_fact(self._store, head.id) for head in heads]
        if len({fact.text for fact in facts}) < 2 or self._db.value("SELECT 1 FROM statements WHERE slot = ?", slot):
            return False
        began = [self._db.value("SELECT at FROM records WHERE key = ?", head.key) for head in heads]
        for head, fact, at in zip(heads, facts, began, strict=True):
            said = Statement(
                text=fact.text,
                quote=fact.text,
                object=fact.text,
                value=fact.text,
                predicate=_DISAGREEMENT,
                topic=replaced,
                kind=fact.kind,
                single_valued=True,
                origin=FactOrigin.REMEMBERED,
            )
            record_statement(self._store, said, head.project, at, source=head.id)
        replay_all(change)
        for head, fact, at in zip(heads, facts, began, strict=True):
            restated = "SELECT fact FROM statements WHERE slot = ? AND value = ?"
            close_fact(change, head, at, self._db.value(restated, slot, fingerprint(fact.text)))
            change.set("facts", head.key, closed_at=max(began) + 1)
        return True

    def _head(self, fact_id: str) -> Ref | None:
        """The active fact that the chain leads to."""
        while find(self._store, fact_id):
            fact = get_fact(self._store, fact_id)
            if not fact.superseded_by:
                head = look_up(self._store, fact_id)
                return head if fact.status == Status.ACTIVE and not head.trashed else None
            fact_id = fact.superseded_by
        return None


def _ruled_at(state: dict[str, Any]) -> int:
    return int(max(state["approved_at"] or 0, state["closed_at"] or 0))


def _precedence(state: dict[str, Any]) -> tuple[object, ...]:
    return (
        _ruled_at(state),
        STATUSES.index(state["status"]),
        state["valid_to"] or 0,
        state["superseded_by"] or "",
    )


def _check_statement(shape: dict[str, Any], words: dict[str, Any] | None) -> None:
    """A malformed one would stop the resolver at every run."""
    if shape.keys() != {*_SHAPE, "predicate"}:
        raise ValueError("not the shape of a statement")
    if not all(isinstance(shape[name], wanted) for name, wanted in _SHAPE.items()):
        raise ValueError("not the shape of a statement")
    if words is None:
        return
    blank = asdict(Statement(text="", quote="", predicate="", object="", value="")) | {"branch": None}
    if not all(isinstance(words[name], _json_types(default)) for name, default in blank.items()):
        raise ValueError("not the words of a statement")


def _json_types(default: object) -> tuple[type, ...]:
    """What a field with that default can be once it has been through JSON."""
    if default is None:
        return (str, int, type(None))
    if isinstance(default, str):
        return (str,)
    if isinstance(default, float):
        return (int, float)
    return (type(default),)
