"""A person's verdict on a fact."""

from hindbrain_store.errors import InvalidInputError, OutOfDateError
from hindbrain_store.facts.reading import get_fact
from hindbrain_store.facts.resolver import resolve_all
from hindbrain_store.facts.rows import close_fact, status_of
from hindbrain_store.facts.writing import live_fact
from hindbrain_store.journal import Change
from hindbrain_store.lookup import Ref, find
from hindbrain_store.states import UNCLOSED, Status


def decide_fact(change: Change, ref: Ref, approve: bool) -> None:
    """Approve a proposed or rejected fact, or reject one that still stands."""
    store = change.store
    fact = get_fact(store, live_fact(store, ref.id).id)
    if fact.status not in ((Status.PROPOSED, Status.REJECTED) if approve else UNCLOSED):
        if fact.id in change.targets:  # An earlier step of this change has settled it.
            return
        raise InvalidInputError(f"{fact.id} is {fact.status}, so it cannot be {'approved' if approve else 'rejected'}")
    if approve:
        change.set("facts", ref.key, status=Status.ACTIVE, valid_to=None, approved_at=change.at, closed_at=None)
        change.touch(ref.id, ref.project)
    else:
        close_fact(change, ref, change.at, status=Status.REJECTED)
    resolve_all(change)
    if approve and (old := find(store, get_fact(store, ref.id).replaces or "")):
        if status_of(store, old) in UNCLOSED:
            close_fact(change, old, change.at, successor=ref.id)
            resolve_all(change)
        elif (successor := get_fact(store, old.id).superseded_by) not in (None, ref.id):
            raise OutOfDateError(f"{ref.id} would replace {old.id}, which {successor} has replaced since")
