"""What the owner has pinned or published, an agent can only ask to have forgotten."""

from collections.abc import Sequence
from pathlib import Path

from hindbrain_store.audit.models import Proposal
from hindbrain_store.audit.proposals import file_proposal
from hindbrain_store.errors import InvalidInputError
from hindbrain_store.facts.models import Fact
from hindbrain_store.facts.reading import get_facts
from hindbrain_store.forgetting.selecting import effects_of
from hindbrain_store.ids import FACT
from hindbrain_store.lookup import Ref
from hindbrain_store.states import UNCLOSED, Action, Actor, Finding, ProposalState
from hindbrain_store.store import Store
from hindbrain_store.text import counted, one_line


def protected_facts(store: Store, refs: Sequence[Ref]) -> list[str]:
    """The pinned or published facts that forgetting `refs` would remove or reword."""
    effects = effects_of(store, refs)
    touched = [*(ref.id for ref in refs), *effects.hidden, *effects.rebuilt]
    facts = get_facts(store, [each for each in touched if each.startswith(FACT)])
    files = {path: _read(path) for path in map(Path, store.db.column("SELECT path FROM publications"))}
    return [fact.id for fact in facts if fact.status in UNCLOSED and (fact.pinned or _is_published(fact, files))]


def request_removal(store: Store, refs: Sequence[Ref], protected: Sequence[str], project: str) -> str:
    """Files the whole request as one proposal, and returns its id."""
    others = [ref for ref in refs if ref.id not in protected]
    reason = "The agent asked to forget what you pinned or published."
    if others:
        named = one_line(", ".join(f"{ref.kind} {ref.id}" for ref in others), 300)
        reason += f" Approving also trashes {counted(len(others), 'other record')}: {named}"
    targets = [*protected, *(ref.id for ref in others)]
    proposal = Proposal(
        action=Action.REMOVE,
        finding=Finding.REQUESTED,
        targets=targets,
        reason=reason,
        project=project,
        actor=Actor.AGENT,
    )
    with store.db.transaction():
        proposal_id = file_proposal(store, proposal)
        # It takes the place of a finding about the same facts, which a pin would keep out of Review.
        pending = store.db.column(
            "UPDATE proposals SET finding = ?, reason = ?, actor = ?, kept = NULL WHERE id = ? AND state = ?"
            " RETURNING id",
            *(Finding.REQUESTED, reason, Actor.AGENT, proposal_id, ProposalState.PENDING),
        )
    if not pending:
        raise InvalidInputError("The user has decided on this before, so only they can forget it now")
    return proposal_id


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except OSError:
        return None


def _is_published(fact: Fact, files: dict[Path, bytes | None]) -> bool:
    for path, content in files.items():
        if content is None:  # It may be on another branch, with any of its project's facts.
            if fact.project and path.is_relative_to(Path(fact.project, ".claude")):
                return True
        elif f"[{fact.id}]".encode() in content:
            return True
    return False
