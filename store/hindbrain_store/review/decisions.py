"""A person's answer to proposals, and what it does to files. One call is one journal entry."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace

from hindbrain_store.base.errors import InvalidInputError, OutOfDateError
from hindbrain_store.base.ids import FACT, make_id
from hindbrain_store.database.store import Store, as_list
from hindbrain_store.events.items import brief_item
from hindbrain_store.facts.reading import get_facts
from hindbrain_store.facts.resolver import replay_all
from hindbrain_store.facts.statements import add_fact, close_fact
from hindbrain_store.facts.writing import decide_fact
from hindbrain_store.kinds import Kind
from hindbrain_store.ledger.drafts import Drafts, Patch
from hindbrain_store.ledger.journal import Change, changing
from hindbrain_store.ledger.lookup import Ref, look_up
from hindbrain_store.ledger.undo import set_trashed
from hindbrain_store.memory_files.edits import FileEditor
from hindbrain_store.memory_files.locating import Snapshot, place_of
from hindbrain_store.memory_files.markdown import Section, pointed_file
from hindbrain_store.memory_files.sync import sync_memory_files
from hindbrain_store.models import Proposal, Run, RunRow
from hindbrain_store.review.audit import run_audit
from hindbrain_store.review.file_findings import overflowing
from hindbrain_store.review.overlaps import are_apart
from hindbrain_store.review.proposals import get_proposals, is_still_pending
from hindbrain_store.states import ACTIONS, Action, Actor, FactOrigin, Finding, ProposalState, RunOutcome, Status

_DECIDABLE = (Kind.PROPOSAL, Kind.FACT, Kind.LESSON)
_ONLY_ADDED = "This run only added to memory; nothing was removed or merged."


class _FileApplier:
    """Makes the file edits of one run, whose proposals come in the order of `ACTIONS`."""

    def __init__(self, store: Store, drafts: Drafts, *, trial: bool = False) -> None:
        self._store = store
        self._drafts = drafts
        self._editor = FileEditor(store, drafts, trial=trial)
        self._indexes: dict[str, tuple[Snapshot, set[int]]] = {}

    def apply(self, proposal: Proposal) -> bool:
        """False if there turned out to be no need."""
        if proposal.finding == Finding.UNLISTED and proposal.actor == Actor.SYSTEM and proposal.file:
            self._editor.add_pointer(proposal.file, proposal.text)
        elif proposal.action == Action.ADD and proposal.file:
            self._editor.add(proposal.file, proposal.text)
        elif proposal.action == Action.EDIT:
            self._editor.rewrite(proposal.targets[0], proposal.text)
        elif proposal.action == Action.CLUSTER and proposal.file:
            return self._cluster(proposal, proposal.file)
        else:
            wording = proposal.text if proposal.action == Action.MERGE else ""
            for target in proposal.targets:
                place = place_of(self._store, target) if proposal.action == Action.MERGE else None
                if place:
                    self._editor.refuse_merging(place)
                if self._editor.retire(target, wording):
                    wording = ""
            self._check_grounds(proposal)
        return True

    def _check_grounds(self, proposal: Proposal) -> None:
        """An entry keeps its id when it moves, and an instruction file may have changed since it was read."""
        kept = place_of(self._store, proposal.kept) if proposal.kept else None
        if kept and not self._editor.still_says(kept):
            raise OutOfDateError(f"{os.path.basename(kept.file)} would no longer have the entry that is to be kept")
        places = [kept, *(place_of(self._store, target) for target in proposal.targets)]
        settings = [self._editor.setting(place) for place in places if place]
        if proposal.actor == Actor.SYSTEM and any(are_apart(settings[0], other) for other in settings[1:]):
            raise OutOfDateError("These entries stand under different headings, so they are about different things")

    def _cluster(self, proposal: Proposal, index: str) -> bool:
        if index not in self._indexes:
            snapshot = Snapshot(self._drafts, index)
            self._indexes[index] = (snapshot, {section.start for section, _ in overflowing(snapshot.lines)})
        snapshot, too_large = self._indexes[index]
        sections = [each for each in snapshot.sections if each.title == proposal.text and each.entries]
        if not sections:
            return False
        section = self._holder_of_targets(proposal, index, sections) if len(sections) > 1 else sections[0]
        if section.start not in too_large:
            return False
        self._editor.cluster(index, snapshot, section)
        return True

    def _holder_of_targets(self, proposal: Proposal, index: str, sections: list[Section]) -> Section:
        places = [place_of(self._store, target) for target in proposal.targets]
        wanted = {place.file if place.is_topic else " ".join(place.quote.split()) for place in places if place}

        def held(section: Section) -> int:
            texts = [entry.text for entry in section.entries]
            return len(wanted & {*texts, *(pointed_file(text, index) for text in texts)})

        best, second, *_ = sorted(sections, key=held, reverse=True)
        if held(best) == held(second):
            raise OutOfDateError(f"{os.path.basename(index)} has two such sections, and either may be meant")
        return best


def approve(store: Store, ids: Iterable[str]) -> Run:
    """Remove, edit, merge, cluster, add. A row that is out of date is refused, and the others go on."""
    refs = _decidable(store, ids)
    sync_memory_files(store)
    proposals = sorted(get_proposals(store, [ref.id for ref in refs]), key=lambda each: ACTIONS.index(each.action))
    entries_before, tokens_before = _size(store, refs)
    reason = "Retired by an approved audit proposal." if proposals else ""
    with changing(store, Actor.PERSON, "approve", reason) as change:
        pending = {proposal.id for proposal in proposals if is_still_pending(store, proposal.id)}
        files = _FileApplier(store, change.files)
        attempts = [_attempt(change, files, proposal, proposal.id in pending) for proposal in proposals]
        accepted = [_accept(change, ref, alone=len(refs) == 1) for ref in refs if ref.kind != Kind.PROPOSAL]
    if change.patches:
        for project in {proposal.project for proposal in proposals}:
            run_audit(store, project)
    rows = [_verified(store, proposal, row) for proposal, row in zip(proposals, attempts, strict=True)]
    rows += accepted
    done = {row.action for row in rows if row.outcome == RunOutcome.DONE}
    entries_after, tokens_after = _size(store, refs)
    return Run(
        rows=rows,
        complete=all(row.outcome != RunOutcome.REFUSED for row in rows),
        warning=_ONLY_ADDED if done == {Action.ADD} else "",
        entries_before=entries_before,
        entries_after=entries_after,
        tokens_before=tokens_before,
        tokens_after=tokens_after,
    )


def reject(store: Store, ids: Iterable[str]) -> list[str]:
    with changing(store, Actor.PERSON, "reject") as change:
        refs = _decidable(store, ids)
        for ref in refs:
            if ref.kind != Kind.PROPOSAL:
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
    _FileApplier(store, drafts, trial=True).apply(proposal)
    return drafts.patches()


def _decidable(store: Store, ids: Iterable[str]) -> list[Ref]:
    return list(dict.fromkeys(look_up(store, given, *_DECIDABLE) for given in ids))


def _accept(change: Change, ref: Ref, *, alone: bool) -> RunRow:
    """One fact that is out of date does not hold back the rest of its batch."""
    try:
        with change.attempt():
            _decide_record(change, ref, approve=True)
    except OutOfDateError as error:
        if alone:
            raise
        return RunRow(id=ref.id, action="APPROVE", outcome=RunOutcome.REFUSED, detail=str(error))
    return RunRow(id=ref.id, action="APPROVE", outcome=RunOutcome.DONE, detail=brief_item(change.store, ref).text)


def _decide_record(change: Change, ref: Ref, *, approve: bool) -> None:
    if ref.kind == Kind.FACT:
        decide_fact(change, ref, approve)
    elif (
        ref.trashed or change.store.db.value("SELECT status FROM lessons WHERE record = ?", ref.key) != Status.PROPOSED
    ):
        raise InvalidInputError(f"{ref.id} is not waiting for review")
    elif approve:
        change.set("lessons", ref.key, status=Status.ACTIVE)
        change.touch(ref.id, ref.project)
    else:
        set_trashed(change, ref.id, True)


def _attempt(change: Change, files: _FileApplier, proposal: Proposal, was_pending: bool) -> RunRow:
    store = change.store
    label = proposal.text or "; ".join(fact.text for fact in get_facts(store, proposal.targets[:3]))
    row = RunRow(id=proposal.id, action=proposal.action, outcome=RunOutcome.DONE, detail=label)
    # A cluster is worked out on what this run has left, so the run's own removals do not outdate it.
    if not (was_pending and (proposal.action == Action.CLUSTER or is_still_pending(store, proposal.id))):
        return replace(
            row, outcome=RunOutcome.REFUSED, detail="Out of date: it was decided already, or its targets have changed."
        )
    try:
        with change.attempt():
            in_files = {target for target in proposal.targets if place_of(store, target)}
            needed = files.apply(proposal)
            _edit_facts(change, proposal, in_files)
            replay_all(change)
            ref = look_up(store, proposal.id)
            change.set("proposals", ref.key, state=ProposalState.APPROVED)
            for target in (ref.id, *proposal.targets):
                change.touch(target, ref.project)
    except (InvalidInputError, OutOfDateError) as error:
        return replace(row, outcome=RunOutcome.REFUSED, detail=str(error))
    if not needed:
        return replace(row, outcome=RunOutcome.NOT_NEEDED, detail=f"{label or 'The index'} is small enough now.")
    return row


def _edit_facts(change: Change, proposal: Proposal, in_files: set[str]) -> None:
    """A fact with a successor stays in its chain. One without, or whose lines were taken out, goes to the trash."""
    store = change.store
    successor = proposal.kept
    if proposal.action not in (Action.REMOVE, Action.MERGE):
        return
    refs = [look_up(store, target) for target in proposal.targets]
    if proposal.action == Action.MERGE and not in_files:
        successor = make_id(FACT, proposal.id, change.id)
        kind = get_facts(store, proposal.targets)[0].kind
        merged = add_fact(
            change, successor, proposal.text, refs[0].project, kind=kind, origin=FactOrigin.REMEMBERED, at=change.at
        )
        change.set("proposals", look_up(store, proposal.id).key, kept=successor)
        store.db.run(
            "INSERT INTO evidence (fact, at, quote, event_id, speaker, manner)"
            " SELECT ?, at, quote, event_id, speaker, manner"
            " FROM evidence WHERE fact IN (SELECT value FROM json_each(?))",
            merged.key,
            as_list(ref.key for ref in refs),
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
        live = [fact for fact in get_facts(store, proposal.targets) if not look_up(store, fact.id).trashed]
        applied = all(fact.valid_to for fact in live)
    else:
        applied = os.path.isfile(proposal.file or "")
    if not (recorded and applied):
        return replace(row, outcome=RunOutcome.REFUSED, detail="It did not read back as applied.")
    return row


def _size(store: Store, refs: Sequence[Ref]) -> tuple[int, int]:
    """The active facts of the projects concerned, and their tokens."""
    entries, size = store.db.rows(
        "SELECT count(*), total(octet_length(text)) FROM facts JOIN texts USING (record) JOIN records ON key = record"
        " WHERE status = 'active' AND NOT trashed AND ifnull(project, 0) IN (SELECT value FROM json_each(?))",
        as_list({0, *(ref.project or 0 for ref in refs)}),
    )[0]
    return entries, int(size) // 4
