"""Filing, rewording and reading proposals: changes to memory that wait for a person."""

import json
from collections.abc import Sequence

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.ids import PROPOSAL, fingerprint, make_id
from hindbrain_store.base.text import one_line
from hindbrain_store.database.store import Store, as_list, to_json
from hindbrain_store.kinds import Kind
from hindbrain_store.ledger.journal import Change, changing
from hindbrain_store.ledger.lookup import Ref, find, look_up
from hindbrain_store.ledger.undo import set_trashed
from hindbrain_store.models import FINDINGS, Proposal
from hindbrain_store.privacy.filter import checked_text
from hindbrain_store.review.inbox import STILL_PENDING, proposal_ids
from hindbrain_store.states import Action, Actor, Status

_MAX_WORDING = 2000
_MAX_REASON = 500
_PROPOSALS = """SELECT x.id, action, finding, targets, kept, reason, text, file, actor, p.path AS project
    FROM json_each(?) wanted JOIN proposals x ON x.id = wanted.value LEFT JOIN projects p ON p.key = x.project"""
_BROKEN_MERGES = """SELECT kept, targets FROM proposals x JOIN records merged ON merged.id = kept
    WHERE action = 'MERGE' AND state = 'approved' AND NOT merged.trashed AND EXISTS (
        SELECT 1 FROM json_each(x.targets) JOIN records part ON part.id = value JOIN facts ON record = part.key
        WHERE part.trashed AND superseded_by = kept)"""


def file_proposal(store: Store, proposal: Proposal) -> str:
    """Adds it unless it is known, and returns its id. Call inside a transaction."""
    quotes_hash = _hash_of_quotes(store, proposal.targets)
    heading = proposal.text if proposal.action == Action.CLUSTER else False  # Stored ids were made with False.
    proposal_id = make_id(PROPOSAL, proposal.action, *sorted(proposal.targets), quotes_hash, heading)
    project = store.project_key(proposal.project) if proposal.project else None
    store.db.run(
        "INSERT INTO proposals"
        " (id, project, action, finding, targets, kept, reason, text, file, basis, actor, state, created_at)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 'pending', ?) ON CONFLICT (id) DO UPDATE"
        " SET kept = excluded.kept, finding = excluded.finding, reason = excluded.reason,"
        " text = iif(action = 'EDIT', excluded.text, text)"
        " WHERE state = 'pending' AND actor = excluded.actor",
        proposal_id,
        project,
        proposal.action,
        proposal.finding,
        to_json(proposal.targets),
        proposal.kept,
        proposal.reason,
        proposal.text,
        proposal.file,
        quotes_hash,
        proposal.actor,
        store.now(),
    )
    return proposal_id


def propose(
    store: Store,
    action: str,
    finding: str,
    targets: Sequence[str],
    reason: str,
    *,
    kept: str | None = None,
    text: str = "",
    actor: str = Actor.AGENT,
) -> Proposal:
    """File a proposal on behalf of an agent or a model."""
    from hindbrain_store.review.file_findings import destination

    action = action.upper()
    finding = finding.upper().replace("_", "-")
    if action not in (Action.REMOVE, Action.MERGE, Action.ADD) or finding not in FINDINGS:
        raise InvalidInputError(f"The action is REMOVE, MERGE or ADD, and the finding one of {', '.join(FINDINGS)}")
    kinds = (Kind.FACT, Kind.LESSON) if action == Action.ADD else (Kind.FACT,)
    refs = list(dict.fromkeys(look_up(store, given, *kinds) for given in targets))
    if kept:
        kept = look_up(store, kept, Kind.FACT).id
    project = _project_of(store, refs[0]) if refs else None
    text = one_line(checked_text(store, text, what="A wording", project=project, required=False), _MAX_WORDING)
    reason = one_line(checked_text(store, reason, what="A reason", project=project, required=False), _MAX_REASON)
    if not (reason and _is_complete(action, len(refs), text)):
        raise InvalidInputError(
            "A proposal needs a reason and a target: one for ADD; for MERGE, two or more and the merged text"
        )
    if len({ref.project for ref in refs}) > 1 or kept in {ref.id for ref in refs}:
        raise InvalidInputError("The targets must be of one project, and the fact to keep cannot be among them")
    if actor == Actor.SYSTEM:  # The audit withdraws those of its own that it does not find again.
        actor = Actor.AGENT
    file = None
    if action == Action.ADD:
        text = text or store.db.value("SELECT text FROM texts WHERE record = ?", refs[0].key)
        file = destination(store, project, "", text) if project else None
        if not file:
            raise InvalidInputError("That project has no memory folder on this machine to add to")
    proposal = Proposal(
        action=action,
        finding=finding,
        targets=[ref.id for ref in refs],
        reason=reason,
        project=project,
        kept=kept if action == Action.REMOVE else None,
        text=text,
        file=file,
        actor=actor,
    )
    with store.db.transaction():
        proposal_id = file_proposal(store, proposal)
        if not is_still_pending(store, proposal_id):
            raise InvalidInputError("A person has decided this before, or a target is pinned or no longer active")
    return get_proposal(store, proposal_id)


def reword(store: Store, given: str, text: str) -> Proposal:
    ref = look_up(store, given, Kind.PROPOSAL)
    proposal = get_proposal(store, ref.id)
    text = one_line(checked_text(store, text, what="A wording", project=proposal.project, required=False), _MAX_WORDING)
    if not text or proposal.action not in (Action.MERGE, Action.ADD) or not is_still_pending(store, ref.id):
        raise InvalidInputError("Only a pending MERGE or ADD has a wording, and it cannot be empty")
    with changing(store, Actor.PERSON, "reword") as change:
        change.set("proposals", ref.key, text=text)
        for target in (ref.id, *proposal.targets):
            change.touch(target, ref.project)
    return get_proposal(store, ref.id)


def _project_of(store: Store, ref: Ref) -> str | None:
    path: str | None = store.db.value("SELECT path FROM projects WHERE key = ?", ref.project)
    return path


def _is_complete(action: str, targets: int, text: str) -> bool:
    if action == Action.MERGE:
        return targets >= 2 and bool(text)
    if action == Action.ADD:
        return targets == 1
    return targets >= 1


def _hash_of_quotes(store: Store, targets: Sequence[str]) -> int:
    """A fact's id covers its text, but not the body of the topic file behind it."""
    return fingerprint(
        *store.db.column(
            "SELECT quote FROM json_each(?) CROSS JOIN records r ON r.id = value CROSS JOIN evidence ON fact = r.key"
            " WHERE file NOT NULL ORDER BY r.id",
            as_list(targets),
        )
    )


def pending_ids(store: Store, project: str | None) -> list[str]:
    """Most valuable first."""
    return proposal_ids(store, project)


def is_still_pending(store: Store, proposal_id: str) -> bool:
    row = store.db.row(f"SELECT targets, basis FROM proposals x WHERE id = ? AND {STILL_PENDING}", proposal_id)
    if not row:
        return False
    targets, hash_when_filed = row
    return bool(_hash_of_quotes(store, json.loads(targets)) == hash_when_filed)


def get_proposals(store: Store, ids: Sequence[str]) -> list[Proposal]:
    return [
        Proposal(**row | {"targets": json.loads(row["targets"])})
        for row in store.db.named_rows(_PROPOSALS, as_list(ids))
    ]


def get_proposal(store: Store, proposal_id: str) -> Proposal:
    return get_proposals(store, [proposal_id])[0]


def dissolve_broken_merges(change: Change) -> None:
    """The merged fact goes to the trash with the part that was forgotten, and the other parts hold again."""
    store = change.store
    while row := store.db.row(_BROKEN_MERGES):
        merged, parts = row
        still_held = store.db.value(
            "SELECT valid_to IS NULL FROM facts JOIN records ON key = record WHERE id = ?", merged
        )
        set_trashed(change, merged, True)
        if not still_held:
            continue
        for part_id in json.loads(parts):
            part = find(store, part_id)
            if part:
                change.set("facts", part.key, status=Status.ACTIVE, valid_to=None, superseded_by=None, closed_at=None)
                change.touch(part.id, part.project)
