"""The smallest writes: recording a statement, adding a fact and closing one."""

from dataclasses import asdict
from typing import TYPE_CHECKING

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.ids import fingerprint
from hindbrain_store.database.pending import Work, add_pending
from hindbrain_store.database.store import Store, to_json
from hindbrain_store.english.lexicon import entities_in
from hindbrain_store.facts.reading import leads_to
from hindbrain_store.kinds import Kind
from hindbrain_store.ledger.journal import Change, Step
from hindbrain_store.ledger.lookup import Ref
from hindbrain_store.states import BELIEVED, Actor, FactKind, Stance, Status

if TYPE_CHECKING:  # Reading facts need not load the rules that find them.
    from hindbrain_store.english.stack import Statement


def record_statement(
    store: Store,
    statement: "Statement",
    project: int | None,
    at: int,
    *,
    source: str,
    order: int = 0,
    event_id: str | None = None,
    branch: str | None = None,
    anchor: str | None = None,
    commit: str | None = None,
) -> None:
    """Queues it for the resolver. The same statement from the same `source` is stored once."""
    slot = fingerprint(statement.predicate, statement.topic)
    value = fingerprint(statement.value)
    shape = {
        "order": order,
        "predicate": fingerprint(statement.predicate),
        "subject": fingerprint(statement.subject) if statement.subject else 0,
        "family": statement.family,
        "stance": Stance.ANCHOR if anchor else statement.stance,
        "negated": statement.negated,
        "single_valued": statement.single_valued,
        "firm": statement.confidence >= BELIEVED,
        "branch": branch_key(branch),
    }
    words = asdict(statement) | {"branch": branch}
    if commit:
        words["commit"] = commit
    added = store.db.value(
        "INSERT OR IGNORE INTO statements VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, NULL, ?, ?, ?) RETURNING key",
        fingerprint(source, slot, value, statement.subject, statement.stance == Stance.RETRACT, statement.negated),
        None if statement.is_global else project,
        slot,
        value,
        fingerprint(statement.replaces) if statement.replaces else None,
        at,
        event_id,
        anchor,
        to_json(shape),
        to_json(words),
    )
    if added:
        add_pending(store.db, Work.REPLAY, added)


def branch_key(branch: str | None) -> int:
    """0 for a trunk, where what is said holds for the whole project."""
    return 0 if branch in (None, "", "HEAD", "main", "master", "trunk", "develop", "dev") else fingerprint(branch)


def add_fact(
    change: Change, fact_id: str, text: str, project: int | None, *, kind: str, origin: str, at: int, **columns: object
) -> Ref:
    """`columns` are further columns of `facts`."""
    db = change.store.db
    kind = kind or FactKind.NOTE
    key = db.insert("records", id=fact_id, kind=Kind.FACT, form=kind, project=project, at=at, digest=fingerprint(text))
    db.insert("texts", record=key, text=text)
    defaults = {"subject": "project" if project else "user", "predicate": kind, "object": text, "status": Status.ACTIVE}
    db.insert("facts", record=key, origin=origin, recorded_at=change.at, **defaults | columns)
    index_entities(change.store, key, text)
    change.steps.append([Step.TRASH, fact_id, False])  # Undoing its birth puts it in the trash: only a purge destroys.
    change.touch(fact_id, project)
    return Ref(fact_id, Kind.FACT, key, project, None, 0)


def close_fact(
    change: Change, fact: Ref, at: int, successor: str | None = None, status: str = Status.SUPERSEDED
) -> None:
    """What a person closes, only a person opens again."""
    if leads_to(change.store, successor, fact.id):
        raise InvalidInputError(f"{successor} cannot replace {fact.id}: the chain would run in a circle")
    began = change.store.db.value("SELECT at FROM records WHERE key = ?", fact.key)
    ruling = {"closed_at": change.at} if change.actor == Actor.PERSON else {}
    change.set("facts", fact.key, status=status, valid_to=max(at, began), superseded_by=successor, **ruling)
    change.touch(fact.id, fact.project)


def status_of(store: Store, fact: Ref) -> str:
    return str(store.db.value("SELECT status FROM facts WHERE record = ?", fact.key))


def entity_keys(text: str) -> list[int]:
    return [fingerprint(name.casefold()) for name in entities_in(text)]


def index_entities(store: Store, fact: int, text: str) -> None:
    store.db.run("DELETE FROM fact_entities WHERE fact = ?", fact)
    for entity in entity_keys(text):
        store.db.run("INSERT OR IGNORE INTO fact_entities VALUES (?, ?)", fact, entity)
