"""The smallest writes: adding a fact, closing one, and attaching evidence."""

from hindbrain_store.errors import InvalidInputError
from hindbrain_store.facts.entities import index_entities
from hindbrain_store.facts.reading import leads_to
from hindbrain_store.ids import fingerprint
from hindbrain_store.journal import Change, Step
from hindbrain_store.lookup import Ref
from hindbrain_store.states import Actor, FactKind, Status
from hindbrain_store.store import Store


def add_fact(
    change: Change, fact_id: str, text: str, project: int | None, *, kind: str, origin: str, at: int, **columns: object
) -> Ref:
    """`columns` are further columns of `facts`."""
    db, kind = change.store.db, kind or FactKind.NOTE
    key = db.insert("records", id=fact_id, kind="fact", form=kind, project=project, at=at, digest=fingerprint(text))
    db.insert("texts", record=key, text=text)
    defaults = {"subject": "project" if project else "user", "predicate": kind, "object": text, "status": Status.ACTIVE}
    db.insert("facts", record=key, origin=origin, recorded_at=change.at, **defaults | columns)
    index_entities(change.store, key, text)
    change.steps.append([Step.TRASH, fact_id, False])  # Undoing its birth puts it in the trash: only a purge destroys.
    change.touch(fact_id, project)
    return Ref(fact_id, "fact", key, project, None, 0)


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
