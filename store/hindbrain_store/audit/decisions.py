"""A person's answer to proposals. One call is one journal entry, so one undo takes all of it back."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace

from hindbrain_store.audit.applying import FileApplier
from hindbrain_store.audit.models import Proposal, Run, RunRow
from hindbrain_store.audit.proposals import get_proposals, is_standing
from hindbrain_store.audit.running import run_audit
from hindbrain_store.errors import InvalidInputError, OutOfDateError
from hindbrain_store.facts.reading import get_facts
from hindbrain_store.facts.resolver import resolve_all
from hindbrain_store.facts.review import decide_fact
from hindbrain_store.facts.rows import add_fact, close_fact
from hindbrain_store.files.drafts import Drafts, Patch
from hindbrain_store.files.locating import place_of
from hindbrain_store.files.syncing import sync_memory_files
from hindbrain_store.forgetting.trash import set_trashed
from hindbrain_store.ids import FACT, make_id
from hindbrain_store.items import brief_item
from hindbrain_store.journal import Change, changing
from hindbrain_store.lookup import Ref, resolve
from hindbrain_store.states import ACTIONS, Action, Actor, FactOrigin, ProposalState, RunOutcome
from hindbrain_store.store import Store, as_list

_DECIDABLE = ("proposal", "fact", "lesson")
_ONLY_ADDED = "This run only added to memory; nothing was removed or merged."


def approve(store: Store, ids: Iterable[str]) -> Run:
    """Remove, merge, cluster, add. A row that is out of date is refused, and the others go on."""
    refs = _decidable(store, ids)
    sync_memory_files(store)
    proposals = sorted(get_proposals(store, [ref.id for ref in refs]), key=lambda each: ACTIONS.index(each.action))
    before = _size(store, refs)
    with changing(
        store, Actor.PERSON, "approve", "Retired by an approved audit proposal." if proposals else ""
    ) as change:
        standing = {proposal.id for proposal in proposals if is_standing(store, proposal.id)}
        files = FileApplier(store, change.files)
        rows = [_attempt(change, files, proposal, proposal.id in standing) for proposal in proposals]
        for ref in refs:
            if ref.kind != "proposal":
                _decide_record(change, ref, approve=True)
                rows.append(
                    RunRow(id=ref.id, action="APPROVE", outcome=RunOutcome.DONE, detail=brief_item(store, ref).text)
                )
    if change.patches:
        for project in {proposal.project for proposal in proposals}:
            run_audit(store, project)
    rows = [*map(_verified, [store] * len(proposals), proposals, rows), *rows[len(proposals) :]]
    done, after = {row.action for row in rows if row.outcome == RunOutcome.DONE}, _size(store, refs)
    return Run(
        rows=rows,
        complete=all(row.outcome != RunOutcome.REFUSED for row in rows),
        warning=_ONLY_ADDED if done == {Action.ADD} else "",
        entries_before=before[0],
        entries_after=after[0],
        tokens_before=before[1],
        tokens_after=after[1],
    )


def reject(store: Store, ids: Iterable[str]) -> list[str]:
    with changing(store, Actor.PERSON, "reject") as change:
        refs = _decidable(store, ids)
        for ref in refs:
            if ref.kind != "proposal":
                _decide_record(change, ref, approve=False)
            elif store.db.value("SELECT state FROM proposals WHERE key = ?", ref.key) != ProposalState.PENDING:
                raise OutOfDateError(f"{ref.id} has been decided already")
            else:
                change.set("proposals", ref.key, state=ProposalState.REJECTED)
                change.touch(ref.id, ref.project)
    return [ref.id for ref in refs]


def file_changes(store: Store, proposal: Proposal) -> list[Patch]:
    """What approving would do to files. Changes nothing."""
    drafts = Drafts()
    FileApplier(store, drafts, trial=True).apply(proposal)
    return drafts.patches()


def _decidable(store: Store, ids: Iterable[str]) -> list[Ref]:
    return list(dict.fromkeys(resolve(store, given, *_DECIDABLE) for given in ids))


def _decide_record(change: Change, ref: Ref, *, approve: bool) -> None:
    if ref.kind == "fact":
        decide_fact(change, ref, approve)
    elif ref.trashed or change.store.db.value("SELECT status FROM lessons WHERE record = ?", ref.key) != "proposed":
        raise InvalidInputError(f"{ref.id} is not waiting for review")
    elif approve:
        change.set("lessons", ref.key, status="active")
        change.touch(ref.id, ref.project)
    else:
        set_trashed(change, ref.id, True)


def _attempt(change: Change, files: FileApplier, proposal: Proposal, stood: bool) -> RunRow:
    store = change.store
    label = proposal.text or "; ".join(fact.text for fact in get_facts(store, proposal.targets[:3]))
    row = RunRow(id=proposal.id, action=proposal.action, outcome=RunOutcome.DONE, detail=label)
    # A cluster is worked out on what this run has left, so the run's own removals do not outdate it.
    if not (stood and (proposal.action == Action.CLUSTER or is_standing(store, proposal.id))):
        return replace(
            row, outcome=RunOutcome.REFUSED, detail="Out of date: it was decided already, or its targets have changed."
        )
    try:
        with change.attempt():
            in_files = {target for target in proposal.targets if place_of(store, target)}
            needed = files.apply(proposal)
            _edit_facts(change, proposal, in_files)
            resolve_all(change)
            ref = resolve(store, proposal.id)
            change.set("proposals", ref.key, state=ProposalState.APPROVED)
            for target in (ref.id, *proposal.targets):
                change.touch(target, ref.project)
    except (InvalidInputError, OutOfDateError) as error:
        return replace(row, outcome=RunOutcome.REFUSED, detail=str(error))
    return (
        row
        if needed
        else replace(row, outcome=RunOutcome.NOT_NEEDED, detail=f"{label or 'The index'} is small enough now.")
    )


def _edit_facts(change: Change, proposal: Proposal, in_files: set[str]) -> None:
    """A fact with a successor stays in its chain. One without, or whose lines were taken out, goes to the trash."""
    store, successor = change.store, proposal.kept
    if proposal.action not in (Action.REMOVE, Action.MERGE):
        return
    refs = [resolve(store, target) for target in proposal.targets]
    if proposal.action == Action.MERGE and not in_files:
        successor, kind = make_id(FACT, proposal.id, change.id), get_facts(store, proposal.targets)[0].kind
        merged = add_fact(
            change, successor, proposal.text, refs[0].project, kind=kind, origin=FactOrigin.REMEMBERED, at=change.at
        )
        change.set("proposals", resolve(store, proposal.id).key, kept=successor)
        store.db.run(
            "INSERT INTO evidence (fact, at, quote, event_id, speaker, manner)"
            " SELECT ?, at, quote, event_id, speaker, manner"
            " FROM evidence WHERE fact IN (SELECT value FROM json_each(?))",
            *(merged.key, as_list(ref.key for ref in refs)),
        )
    for ref in refs:
        if successor and ref.id not in in_files:
            close_fact(change, ref, change.at, successor)
        else:
            set_trashed(change, ref.id, True)


def _verified(store: Store, proposal: Proposal, row: RunRow) -> RunRow:
    """Read back from the store. Files were read back as they were written, before the commit."""
    if row.outcome != RunOutcome.DONE:
        return row
    recorded = store.db.value("SELECT state FROM proposals WHERE id = ?", proposal.id) == ProposalState.APPROVED
    if proposal.action in (Action.REMOVE, Action.MERGE):
        live = [fact for fact in get_facts(store, proposal.targets) if not resolve(store, fact.id).trashed]
        applied = all(fact.valid_to for fact in live)
    else:
        applied = os.path.isfile(proposal.file or "")
    return (
        row
        if recorded and applied
        else replace(row, outcome=RunOutcome.REFUSED, detail="It did not read back as applied.")
    )


def _size(store: Store, refs: Sequence[Ref]) -> tuple[int, int]:
    entries, size = store.db.rows(
        "SELECT count(*), total(octet_length(text)) FROM facts JOIN texts USING (record) JOIN records ON key = record"
        " WHERE status = 'active' AND NOT trashed AND ifnull(project, 0) IN (SELECT value FROM json_each(?))",
        as_list({0, *(ref.project or 0 for ref in refs)}),
    )[0]
    return entries, int(size) // 4
