"""Taking a habit into CLAUDE.md, by way of a proposal whose diff the owner approves."""

import os

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.database.store import Store
from hindbrain_store.facts.reading import get_fact
from hindbrain_store.facts.writing import decide_fact
from hindbrain_store.kinds import Kind
from hindbrain_store.ledger.journal import changing
from hindbrain_store.ledger.lookup import look_up
from hindbrain_store.models import Proposal
from hindbrain_store.review.proposals import file_proposal, get_proposal
from hindbrain_store.states import Action, Actor, FactKind, Finding, ProposalState, Status


def propose_habit(store: Store, given: str) -> Proposal:
    """Accepts the habit if it still waits. The file is not written until the proposal is approved."""
    with changing(store, Actor.PERSON, "approve") as change:
        ref = look_up(store, given, Kind.FACT)
        habit = get_fact(store, ref.id)
        if habit.kind != FactKind.HABIT or ref.trashed:
            raise InvalidInputError(f"{ref.id} is not a habit, or is in the trash")
        if not (habit.project and os.path.isdir(habit.project)):
            raise InvalidInputError("Its project's folder is not on this machine, so there is no CLAUDE.md to add to")
        if habit.status != Status.ACTIVE:
            decide_fact(change, ref, approve=True)
        proposal = Proposal(
            action=Action.ADD,
            finding=Finding.LEARNED,
            targets=[habit.id],
            reason="You keep asking for this.",
            text=" ".join(habit.text.split()),
            file=os.path.join(habit.project, "CLAUDE.md"),
            project=habit.project,
        )
        filed = look_up(store, file_proposal(store, proposal))
        if store.db.value("SELECT state FROM proposals WHERE key = ?", filed.key) == ProposalState.APPROVED:
            raise InvalidInputError(f"{habit.id} has been written to a file already")
        # The audit may have filed it first, for another file. An undo hands it to the audit, to keep or withdraw.
        store.db.update("proposals", filed.key, text=proposal.text)
        change.set(
            "proposals",
            filed.key,
            state=ProposalState.PENDING,
            file=proposal.file,
            actor=Actor.PERSON,
        )
        change.touch(filed.id, ref.project)
    return get_proposal(store, filed.id)
