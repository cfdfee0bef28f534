"""Running the audit, and knowing when one is due."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence

from hindbrain_store.agents.claude_settings import memory_is_on
from hindbrain_store.database.store import Progress, Store, as_list, no_progress
from hindbrain_store.facts.reading import count_facts, fact_ids, get_facts
from hindbrain_store.memory_files.sync import facts_of_unread_files, sync_memory_files
from hindbrain_store.models import Fact, Proposal
from hindbrain_store.review.failing import failing_findings
from hindbrain_store.review.file_findings import learned_findings, overflow_findings, unlisted_findings
from hindbrain_store.review.meaning import Meaning
from hindbrain_store.review.overlaps import overlap_findings
from hindbrain_store.review.proposals import file_proposal
from hindbrain_store.review.staleness import stale_findings
from hindbrain_store.states import Finding

_LAST_AUDIT = "audited_up_to"
_AUDITED_AT = "audited_at"
_DUE_SHARE = 0.02
_DAY = 86_400_000


def run_audit(store: Store, project: str | None, progress: Progress = no_progress) -> None:
    """File a proposal for each finding, and withdraw our earlier ones that no longer hold."""
    sync_memory_files(store)
    by_project: dict[str | None, list[Fact]] = defaultdict(list, {project: []})
    unread = facts_of_unread_files(store)
    for fact in get_facts(store, fact_ids(store, project)):
        if fact.id not in unread:
            by_project[fact.project].append(fact)
    if project is None:
        for path in store.db.column(
            "SELECT DISTINCT path FROM lessons JOIN records r ON r.key = record JOIN projects p ON p.key = project"
        ):
            by_project.setdefault(path, [])
    found: list[Proposal] = []
    for done, (path, facts) in enumerate(by_project.items()):
        progress("Auditing", done, len(by_project))
        found += _findings(store, path, facts)
    with store.db.transaction():
        filed = [file_proposal(store, proposal) for proposal in found]
        store.db.run(
            f"DELETE FROM proposals WHERE state = 'pending' AND actor = 'hindbrain' AND"
            f" {store.scope_with_global(project, 'project')} AND id NOT IN (SELECT value FROM json_each(?))",
            as_list(filed),
        )
        note_audit(store, project)


def audit_if_due(store: Store, progress: Progress) -> None:
    if is_due(store):
        run_audit(store, None, progress)


def _findings(store: Store, project: str | None, facts: Sequence[Fact]) -> Iterator[Proposal]:
    stale = list(stale_findings(store, project, facts))
    gone = {target for proposal in stale for target in proposal.targets}
    if project:
        stale += failing_findings(store, project, [fact for fact in facts if fact.id not in gone])
        gone.update(target for proposal in stale for target in proposal.targets)
    # What a person had written into a file is there twice on purpose: the fact keeps its quotes.
    added = store.db.column("SELECT targets FROM proposals WHERE action = 'ADD' AND state = 'approved'")
    copied = {target for targets in added for target in json.loads(targets)}
    yield from stale
    for proposal in overlap_findings([fact for fact in facts if fact.id not in gone], Meaning(store)):
        if proposal.finding != Finding.REDUNDANT or copied.isdisjoint(proposal.targets):
            gone.update(proposal.targets)
            yield proposal
    staying = [fact for fact in facts if fact.id not in gone]
    if memory_is_on(project or ""):  # Otherwise the client reads no index, long or short.
        for folder in store.db.column("SELECT path FROM sources WHERE format = 'memory' AND project IS ?", project):
            yield from overflow_findings(folder, project, facts)
            yield from unlisted_findings(folder, project, staying)
    if project:
        yield from learned_findings(store, project, staying)


def note_audit(store: Store, project: str | None) -> None:
    store.set_property(f"{_LAST_AUDIT}:{project or ''}", store.db.value("SELECT max(rowid) FROM fact_history"))
    if project is None:
        store.set_property(_AUDITED_AT, store.now())


def changes_since_audit(store: Store, project: str | None) -> int:
    """How many facts have been added or have changed state."""
    last = max(store.property(f"{_LAST_AUDIT}:{name}") or 0 for name in ("", project or ""))
    return int(
        store.db.value(
            "SELECT count(DISTINCT fact) FROM fact_history h CROSS JOIN records r ON r.key = fact"
            f" WHERE h.rowid > ? AND {store.scope_with_global(project)}",
            last,
        )
    )


def is_due(store: Store) -> bool:
    """A small memory is audited after any change; a large one once enough of it has changed.

    Work in the repository can outdate a fact that has not changed, so each day of work is audited too.
    """
    last = store.property(_AUDITED_AT)
    if last and store.now() - last > _DAY and store.db.value("SELECT 1 FROM sessions WHERE updated_at > ?", last):
        return True
    changes = changes_since_audit(store, None)
    return bool(changes) and changes >= int(_DUE_SHARE * count_facts(store, None))
