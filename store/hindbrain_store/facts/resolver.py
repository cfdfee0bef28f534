"""Making the stored facts agree with a replay of their statements. Only the slots that changed are read."""

import json
from typing import Any, NamedTuple

from hindbrain_store.base.ids import CONFLICT, fingerprint, make_id
from hindbrain_store.database.pending import Work, add_all_pending, count_pending, mark_done
from hindbrain_store.database.store import Progress, Store, as_list, to_json
from hindbrain_store.facts.reading import leads_to
from hindbrain_store.facts.replay import Link, Replay, Ruling, Said
from hindbrain_store.facts.statements import add_fact, index_entities
from hindbrain_store.ledger.journal import Change, changing
from hindbrain_store.ledger.lookup import Ref, find
from hindbrain_store.ledger.tombstones import WITH_SOURCE, is_purged
from hindbrain_store.states import Actor, ConflictState, Manner, Quoted, Stance, Status

_IN_SLOT = """SELECT s.at, s.id, s.key, slot, value, replaces, fact, shape, words, event_id, assent_id,
    ifnull(said.trashed, 0) + ifnull(assent.trashed, 0) AS hidden FROM statements s
    LEFT JOIN records said ON said.id = event_id LEFT JOIN records assent ON assent.id = assent_id
    WHERE slot = ? AND s.project IS ?"""
_JOINED_SLOTS = """SELECT slot FROM statements WHERE value IN (SELECT value FROM json_each(?1)) AND project IS ?3
    UNION SELECT slot FROM statements WHERE replaces IN (SELECT value FROM json_each(?2)) AND project IS ?3"""
_QUEUED = "SELECT project, slot FROM pending CROSS JOIN statements ON key = item WHERE work = 'replay' LIMIT 1"
_SLOTS_AT_ONCE = 25
_POLICY = "fact policy"
_EVIDENCE_CHANGED = """SELECT r.key, r.trashed, count(e.key), total(e.key AND NOT ifnull(source.trashed, 0))
    FROM pending CROSS JOIN records r ON r.key = item CROSS JOIN facts f ON f.record = r.key
    LEFT JOIN evidence e ON e.fact = r.key LEFT JOIN records source ON source.id = e.event_id
    WHERE work = 'evidence'
    AND (origin NOT IN ('extracted', 'repository') OR NOT EXISTS (SELECT 1 FROM statements WHERE fact = r.id))
    GROUP BY r.key"""


class _Evidence(NamedTuple):
    event_id: str | None
    file: str | None
    quote: str
    at: int
    line: int | None
    speaker: str
    manner: str
    statement: int | None
    commit_line: str | None = None

    @property
    def quotation(self) -> tuple[str | None, str | None, str]:
        return self.event_id, self.file, self.quote


def replay_next(change: Change) -> bool:
    """Replay one queued slot, with those that replacements join to it. False if none was waiting."""
    queued = change.store.db.row(_QUEUED)
    if queued:
        _SlotReplay(change, *queued).run()
    return bool(queued)


def replay_all(change: Change) -> None:
    while replay_next(change):
        pass


class _SlotReplay:
    """Replays a slot and those joined to it, and writes the facts, evidence and conflicts that result."""

    def __init__(self, change: Change, project: int | None, slot: int) -> None:
        self._change = change
        self._store = change.store
        self._db = change.store.db
        self._project = project
        self._rows: dict[int, dict[str, Any]] = {}
        waiting = {slot}
        seen = set()
        while waiting:
            seen |= waiting
            rows = [row for each in waiting for row in self._db.named_rows(_IN_SLOT, each, project)]
            self._rows |= {row["key"]: row | {"words": json.loads(row["words"] or "null")} for row in rows}
            replaced = as_list(row["replaces"] for row in rows)
            values = as_list(row["value"] for row in rows)
            waiting = set(self._db.column(_JOINED_SLOTS, replaced, values, project)) - seen

    def run(self) -> None:
        scope = self._db.value("SELECT path FROM projects WHERE key = ?", self._project)
        statements = [self._said(row) for row in self._rows.values()]
        replay = Replay(scope, filter(self._counts, statements), self._ruling)
        stored = [link for link in replay.links if self._can_be_stored(link)]
        contested = {link for link in stored if self._can_be_disputed(link)}
        disputes = {
            make_id(CONFLICT, earlier.id, later.id): (earlier.id, later.id, cause)
            for (earlier, later), cause in replay.disputes.items()
            if {earlier, later} <= contested
        }
        disputed = self._write_conflicts(disputes, [link.id for link in stored])
        for link in stored:
            self._write(link, self._state(link, stored, disputed))
        self._drop_merged(replay.links)
        for key in self._rows:
            mark_done(self._db, Work.REPLAY, key)

    def _said(self, row: dict[str, Any]) -> Said:
        shape = json.loads(row["shape"])
        settings = self._store.settings
        predicate = shape.pop("predicate")
        for names, single in ((settings.single_valued_predicates, True), (settings.multi_valued_predicates, False)):
            if any(fingerprint(name.strip().lower().replace("_", " ")) == predicate for name in names):
                shape["single_valued"] = single
        return Said(**{name: row[name] for name in Said._fields if name in row}, **shape)

    def _counts(self, said: Said) -> bool:
        """The anchor of a claim outlives an undo of its approval, and must not make it believed again."""
        if said.stance != Stance.ANCHOR:
            return True
        status = self._db.value("SELECT status FROM records JOIN facts ON record = key WHERE id = ?", said.fact)
        return bool(status != Status.PROPOSED)

    def _ruling(self, fact_id: str) -> Ruling:
        row = self._db.row(
            "SELECT approved_at IS NOT NULL OR pinned, status = ?, closed_at, trashed = 1"
            " FROM records JOIN facts ON record = key WHERE id = ?",
            Status.REJECTED,
            fact_id,
        )
        return Ruling(*row) if row else Ruling()

    def _worded(self, link: Link) -> list[dict[str, Any]]:
        rows = [self._rows[said.key] for said in link.statements]
        return [row for row in rows if row["words"]]

    def _can_be_stored(self, link: Link) -> bool:
        if link.first.stance == Stance.ANCHOR:
            return bool(find(self._store, link.id))
        return bool(self._worded(link)) and not is_purged(self._store, link.id)

    def _can_be_disputed(self, link: Link) -> bool:
        closed = link.ended_by or link.ruling.closed_at is not None or link.ruling.trashed
        return not closed and not all(row["hidden"] for row in self._worded(link))

    def _state(self, link: Link, stored: list[Link], disputed: set[str]) -> dict[str, Any]:
        if link.ruling.rejected or link.ruling.closed_at is not None:
            return {}
        if link.ended_by:
            successor = link.successor.id if link.successor and link.successor in stored else None
            return {"status": Status.SUPERSEDED, "valid_to": link.ended_by.at, "superseded_by": successor}
        status = Status.ACTIVE if link.believed else Status.PROPOSED
        if link.id in disputed:
            status = Status.DISPUTED
        waits_on = link.would_replace.id if link.would_replace and not link.believed else None
        return {"status": status, "valid_to": None, "superseded_by": None, "replaces": waits_on}

    def _write(self, link: Link, state: dict[str, Any]) -> None:
        if state and self._loops(link):
            state = state | {"superseded_by": None}
        fact = find(self._store, link.id)
        if not fact:
            origin = self._worded(link)[0]["words"]["origin"]
            fact = add_fact(self._change, link.id, "", self._project, kind="", origin=origin, at=0, **state)
        elif state:
            steps = len(self._change.steps)
            self._change.set("facts", fact.key, **state)
            if len(self._change.steps) > steps:
                self._change.touch(fact.id, fact.project)
        if link.first.stance != Stance.ANCHOR:
            self._write_words(fact, self._worded(link))
        self._write_evidence(fact, link)

    def _loops(self, link: Link) -> bool:
        """A person may have joined two links the other way round."""
        later = link.successor
        while later and later.ruling.closed_at is None:
            later = later.successor
        return later is not None and leads_to(self._store, later.id, link.id)

    def _write_words(self, fact: Ref, rows: list[dict[str, Any]]) -> None:
        """Outside the journal: its details must not keep words that a purge has to erase."""
        visible = [row for row in rows if not row["hidden"]]
        told = [row["words"] for row in visible or rows]
        best = max(told, key=lambda words: words["confidence"])
        if self._db.value("SELECT text FROM texts WHERE record = ?", fact.key) != best["text"]:
            self._db.update("texts", fact.key, text=best["text"])
            index_entities(self._store, fact.key, best["text"])
        began = (visible or rows)[0]["at"]
        digest = fingerprint(best["text"])
        self._db.update("records", fact.key, at=began, form=best["kind"], branch=best["branch"], digest=digest)
        self._db.update(
            "facts",
            fact.key,
            subject=best["subject"] or ("project" if self._project else "user"),
            reason=next((words["reason"] for words in (best, *told) if words["reason"]), ""),
            **{name: best[name] for name in ("predicate", "object", "negated", "confidence", "origin")},
        )
        _show_or_hide(self._store, fact.key, fact.trashed, has_evidence=bool(visible))

    def _write_evidence(self, fact: Ref, link: Link) -> None:
        wanted = []
        retraction = [link.ended_by] if link.ended_by and link.ended_by.stance == Stance.RETRACT else []
        for said in (*link.statements, *retraction):
            row = self._rows[said.key]
            words = row["words"]
            if not words or said.stance == Stance.ANCHOR:
                continue
            manner = Manner.RETRACTED if said.stance == Stance.RETRACT else words["manner"]
            stated = _Evidence(
                row["event_id"],
                words["file"],
                words["quote"],
                said.at,
                words["line"],
                words["speaker"],
                manner,
                said.key,
                words.get("commit"),
            )
            wanted.append(stated)
            if row["assent_id"]:
                wanted.append(
                    _Evidence(row["assent_id"], None, words["assent"], said.at, None, Quoted.USER, manner, said.key)
                )
        missing = dict.fromkeys(wanted)
        quoted = {each.quotation for each in wanted}
        columns = ", ".join(_Evidence._fields)
        for key, *values in self._db.rows(f"SELECT key, {columns} FROM evidence WHERE fact = ?", fact.key):
            held = _Evidence(*values)
            if held in missing:
                del missing[held]
            elif held.statement or held.quotation in quoted:  # No longer ours, or a copy that came in an export.
                self._db.run("DELETE FROM evidence WHERE key = ?", key)
        for evidence in missing:
            self._db.insert("evidence", fact=fact.key, **evidence._asdict())

    def _write_conflicts(self, disputes: dict[str, tuple[str, str, str]], facts: list[str]) -> set[str]:
        """Returns the facts that are in an open conflict."""
        for conflict_id, sides in disputes.items():
            self._db.run(
                "INSERT OR IGNORE INTO conflicts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
                conflict_id,
                self._project,
                *sides,
                ConflictState.LAPSED,
                self._change.at,
            )
        disputed: set[str] = set()
        for key, conflict_id, earlier, later in self._db.rows(
            "SELECT key, id, earlier, later FROM conflicts WHERE later IN (SELECT value FROM json_each(?))"
            " AND state != ?",
            as_list(facts),
            ConflictState.SETTLED,
        ):
            if conflict_id in disputes:
                self._change.set("conflicts", key, state=ConflictState.OPEN)
                disputed |= {earlier, later}
            else:
                self._change.set("conflicts", key, state=ConflictState.LAPSED)
        return disputed

    def _drop_merged(self, links: list[Link]) -> None:
        """Point statements at their facts, and delete the facts that are left with none."""
        for link in links:
            for said in link.statements:
                if said.fact != link.id:
                    self._db.update("statements", said.key, fact=link.id)
        anchors = {row["fact"] for row in self._rows.values() if json.loads(row["shape"])["stance"] == Stance.ANCHOR}
        before = {row["fact"] for row in self._rows.values()} | {link.id for link in links}
        for fact_id in before - anchors - {link.id for link in links if self._worded(link)} - {None}:
            self._db.run("DELETE FROM records WHERE id = ?", fact_id)


def replay_pending(store: Store, progress: Progress) -> None:
    """Resolve the slots whose statements, rulings or policy have changed."""
    policy = to_json([store.settings.single_valued_predicates, store.settings.multi_valued_predicates])
    if policy != (store.property(_POLICY) or "[[],[]]"):
        with store.db.transaction():
            add_all_pending(store.db, Work.REPLAY, "SELECT key FROM statements")
            store.set_property(_POLICY, policy)
    total = _waiting(store)
    waiting = total
    while waiting:
        progress("Resolving facts", max(0, total - waiting), total)
        with changing(store, Actor.SYSTEM, "learn") as change:
            for _ in range(_SLOTS_AT_ONCE):
                replay_next(change)
            _follow_evidence(store)
        waiting = _waiting(store)


def follow_events(store: Store) -> None:
    """Facts go and return with their evidence. Triggers have queued those concerned, in whichever session."""
    if _waiting(store):
        with changing(store, Actor.SYSTEM, "follow evidence") as change:
            replay_all(change)
            _follow_evidence(store)


def _show_or_hide(store: Store, key: int, trashed: int, *, has_evidence: bool) -> None:
    """A fact that was put in the trash by itself stays there."""
    if trashed == WITH_SOURCE and has_evidence:
        store.db.update("records", key, trashed=0)
    elif not trashed and not has_evidence:
        store.db.update("records", key, trashed=WITH_SOURCE)


def _waiting(store: Store) -> int:
    statements = store.db.value(
        "SELECT count(*) FROM pending CROSS JOIN statements ON key = item WHERE work = 'replay'"
    )
    return int(statements) + count_pending(store.db, Work.EVIDENCE)


def _follow_evidence(store: Store) -> None:
    """For facts that rest on events without coming from the resolver, which sees to its own."""
    for key, trashed, quotes, visible in store.db.rows(_EVIDENCE_CHANGED):
        if not quotes:
            store.db.run("DELETE FROM records WHERE key = ?", key)
        else:
            _show_or_hide(store, key, trashed, has_evidence=bool(visible))
    store.db.run("DELETE FROM pending WHERE work = ?", Work.EVIDENCE)
