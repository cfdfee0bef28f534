"""Proposals that wait for a person."""

import json
from collections.abc import Sequence
from dataclasses import replace

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.ids import PROPOSAL, fingerprint, make_id
from hindbrain_store.base.text import one_line
from hindbrain_store.database.store import Store, as_list, to_json
from hindbrain_store.kinds import Kind
from hindbrain_store.ledger.journal import Change, changing
from hindbrain_store.ledger.lookup import find, look_up
from hindbrain_store.ledger.undo import set_trashed
from hindbrain_store.models import FINDINGS, Proposal
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.review.inbox import STILL_PENDING, waiting_ids
from hindbrain_store.states import ACTIONS, Action, Actor, Status

_MAX_WORDING = 2000
_PROPOSALS = """SELECT x.id, action, finding, targets, kept, reason, text, file, actor, p.path AS project
    FROM json_each(?) wanted JOIN proposals x ON x.id = wanted.value LEFT JOIN projects p ON p.key = x.project"""
_BROKEN = """SELECT kept, targets FROM proposals x JOIN records merged ON merged.id = kept
    WHERE action = 'MERGE' AND state = 'approved' AND NOT merged.trashed AND EXISTS (
        SELECT 1 FROM json_each(x.targets) JOIN records part ON part.id = value JOIN facts ON record = part.key
        WHERE part.trashed AND superseded_by = kept)"""


def file_proposal(store: Store, proposal: Proposal) -> str:
    """Adds it unless it is known, and returns its id. Call inside a transaction."""
    basis = basis_of(store, proposal.targets)
    proposal_id = make_id(
        PROPOSAL, proposal.action, *sorted(proposal.targets), basis, proposal.action == Action.CLUSTER and proposal.text
    )
    project = store.project_key(proposal.project) if proposal.project else None
    store.db.run(
        "INSERT INTO proposals"
        " (id, project, action, finding, targets, kept, reason, text, file, basis, actor, state, created_at)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 'pending', ?) ON CONFLICT (id) DO UPDATE"
        " SET kept = excluded.kept, finding = excluded.finding, reason = excluded.reason"
        " WHERE state = 'pending' AND actor = excluded.actor",
        *(proposal_id, project, proposal.action, proposal.finding, to_json(proposal.targets), proposal.kept),
        *(proposal.reason, proposal.text, proposal.file, basis, proposal.actor, store.now()),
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
    privacy = PrivacyFilter(store.settings)
    if action not in set(ACTIONS) - {Action.CLUSTER} or finding not in FINDINGS:
        raise InvalidInputError(f"The action is REMOVE, MERGE or ADD, and the finding one of {', '.join(FINDINGS)}")
    refs = list(dict.fromkeys(look_up(store, given, "fact", *["lesson"] * (action == Action.ADD)) for given in targets))
    kept = kept and look_up(store, kept, "fact").id
    text = one_line(privacy.text(text), _MAX_WORDING)
    reason = one_line(privacy.text(reason), 500)
    if (
        len(refs) < 1 + (action == Action.MERGE)
        or not reason
        or (action == Action.MERGE and not text)
        or (action == Action.ADD and refs[1:])
    ):
        raise InvalidInputError(
            "A proposal needs a reason and a target: one for ADD; for MERGE, two or more and the merged text"
        )
    if len({ref.project for ref in refs}) > 1 or kept in {ref.id for ref in refs}:
        raise InvalidInputError("The targets must be of one project, and the fact to keep cannot be among them")
    project = store.db.value("SELECT path FROM projects WHERE key = ?", refs[0].project)
    proposal = Proposal(
        action=action,
        finding=finding,
        targets=[ref.id for ref in refs],
        reason=reason,
        project=project,
        kept=kept if action == Action.REMOVE else None,
        text=text,
        actor=Actor.AGENT
        if actor == Actor.SYSTEM
        else actor,  # The audit withdraws those of its own that it does not find again.
    )
    if action == Action.ADD:
        text = text or store.db.value("SELECT text FROM texts WHERE record = ?", refs[0].key)
        file = project and destination(store, project, "", text)
        if not file:
            raise InvalidInputError("That project has no memory folder on this machine to add to")
        proposal = replace(proposal, text=text, file=file)
    with store.db.transaction():
        if not is_still_pending(store, proposal_id := file_proposal(store, proposal)):
            raise InvalidInputError("A person has decided this before, or a target is pinned or no longer active")
    return get_proposal(store, proposal_id)


def reword(store: Store, given: str, text: str) -> Proposal:
    ref = look_up(store, given, "proposal")
    text = one_line(PrivacyFilter(store.settings).text(text, typed=True), _MAX_WORDING)
    proposal = get_proposal(store, ref.id)
    if not text or proposal.action not in (Action.MERGE, Action.ADD) or not is_still_pending(store, ref.id):
        raise InvalidInputError("Only a pending MERGE or ADD has a wording, and it cannot be empty")
    with changing(store, Actor.PERSON, "reword") as change:
        change.set("proposals", ref.key, text=text)
        for target in (ref.id, *proposal.targets):
            change.touch(target, ref.project)
    return get_proposal(store, ref.id)


def basis_of(store: Store, targets: Sequence[str]) -> int:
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
    return waiting_ids(store, project, Kind.PROPOSAL)


def is_still_pending(store: Store, proposal_id: str) -> bool:
    row = store.db.row(f"SELECT targets, basis FROM proposals x WHERE id = ? AND {STILL_PENDING}", proposal_id)
    return bool(row and basis_of(store, json.loads(row[0])) == row[1])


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
    while row := store.db.row(_BROKEN):
        merged, parts = row
        still_held = store.db.value(
            "SELECT valid_to IS NULL FROM facts JOIN records ON key = record WHERE id = ?", merged
        )
        set_trashed(change, merged, True)
        for part in filter(None, (find(store, each) for each in json.loads(parts) if still_held)):
            change.set("facts", part.key, status=Status.ACTIVE, valid_to=None, superseded_by=None, closed_at=None)
            change.touch(part.id, part.project)
