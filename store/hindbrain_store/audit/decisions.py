"""A person's answer to proposals and proposed facts. One call is one journal entry, so one undo takes it back."""

from collections.abc import Iterable

from hindbrain_store.audit.proposals import APPROVED, REJECTED, get_proposal, is_standing
from hindbrain_store.errors import OutOfDateError
from hindbrain_store.facts.writing import close_fact
from hindbrain_store.journal import PERSON, changing
from hindbrain_store.lookup import resolve
from hindbrain_store.store import Store


def decide(store: Store, ids: Iterable[str], *, approve: bool) -> list[str]:
    with changing(store, PERSON, "approve" if approve else "reject") as change:
        refs = list(dict.fromkeys(resolve(store, given, "proposal") for given in ids))
        for ref in refs:
            if not is_standing(store, ref.id):
                raise OutOfDateError(f"{ref.id} has been decided, or its facts have changed since it was proposed")
        for ref in refs:
            proposal = get_proposal(store, ref.id)
            change.set("proposals", ref.key, state=APPROVED if approve else REJECTED)
            change.touch(ref.id, ref.project)
            for target in proposal.targets if approve else ():
                close_fact(change, resolve(store, target), change.at, proposal.kept)
    return [ref.id for ref in refs]
