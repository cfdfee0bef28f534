"""Proposals that wait for a person."""

import json
from collections import defaultdict
from collections.abc import Sequence

from hindbrain_store.audit.models import Proposal
from hindbrain_store.facts.reading import fact_ids, get_facts
from hindbrain_store.facts.status import ACTIVE
from hindbrain_store.ids import PROPOSAL, make_id
from hindbrain_store.store import Store, as_list, to_json

PENDING, APPROVED, REJECTED = "pending", "approved", "rejected"
_PROPOSALS = """SELECT x.id, action, finding, targets, kept, reason, p.path
    FROM json_each(?) wanted JOIN proposals x ON x.id = wanted.value LEFT JOIN projects p ON p.key = x.project"""
# A proposal stands only while every fact that it names is still believed.
_STANDING = f"""state = '{PENDING}' AND NOT EXISTS (
    SELECT 1 FROM (SELECT value FROM json_each(x.targets) UNION ALL SELECT x.kept WHERE x.kept IS NOT NULL) named
    LEFT JOIN records r ON r.id = named.value LEFT JOIN facts f ON f.record = r.key
    WHERE r.trashed IS NOT 0 OR f.status IS NOT '{ACTIVE}')"""


def run_audit(store: Store, project: str | None) -> None:
    """File a proposal for each finding. An id comes from the facts named, so a rejected one does not return."""
    from hindbrain_store.audit.duplicates import near_duplicates

    by_project = defaultdict(list)
    for fact in get_facts(store, fact_ids(store, project)):
        by_project[fact.project].append(fact)
    pairs = [pair for facts in by_project.values() for pair in near_duplicates(facts)]
    with store.db.transaction():
        for redundant, kept in sorted(pairs, key=lambda pair: pair[0].valid_from):
            store.db.run(
                "INSERT OR IGNORE INTO proposals"
                " (id, project, action, finding, targets, kept, reason, state, created_at)"
                " VALUES (?, ?, 'REMOVE', 'REDUNDANT', ?, ?, ?, ?, ?)",
                make_id(PROPOSAL, "REMOVE", redundant.id, kept.id),
                redundant.project and store.project_key(redundant.project),
                *(to_json([redundant.id]), kept.id, "Another fact says all that this one does.", PENDING, store.now()),
            )


def pending_ids(store: Store, project: str | None) -> list[str]:
    scope = store.scope_with_global(project, "x.project")
    return store.db.column(f"SELECT id FROM proposals x WHERE {scope} AND {_STANDING} ORDER BY key")


def is_standing(store: Store, proposal_id: str) -> bool:
    return bool(store.db.value(f"SELECT 1 FROM proposals x WHERE id = ? AND {_STANDING}", proposal_id))


def get_proposals(store: Store, ids: Sequence[str]) -> list[Proposal]:
    return [
        Proposal(
            id=found,
            action=action,
            finding=finding,
            targets=json.loads(targets),
            kept=kept,
            reason=reason,
            project=path,
        )
        for found, action, finding, targets, kept, reason, path in store.db.rows(_PROPOSALS, as_list(ids))
    ]


def get_proposal(store: Store, proposal_id: str) -> Proposal:
    return get_proposals(store, [proposal_id])[0]
