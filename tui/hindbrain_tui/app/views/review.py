"""The Review tab: one inbox for conflicts, proposals, and proposed facts and lessons."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.text import counted
from hindbrain_store.events.items import brief_item
from hindbrain_store.facts.conflicts import get_conflicts
from hindbrain_store.facts.reading import get_facts
from hindbrain_store.ledger.lookup import look_up
from hindbrain_store.models import Proposal
from hindbrain_store.review.inbox import inbox_ids
from hindbrain_store.review.proposals import get_proposal, get_proposals, pending_ids
from hindbrain_store.states import Action
from hindbrain_tui.app import fact_actions
from hindbrain_tui.app.keys import Key
from hindbrain_tui.app.painter import joined, plain
from hindbrain_tui.app.views.view import Host, View
from hindbrain_tui.app.widgets.lazy_list import Row

_DECIDABLE = ("proposal", "fact", "lesson")


class ReviewView(View):
    TITLE = "Review"
    EMPTY = (
        "Nothing to review.\n\nConflicts, doubtful facts and the audit's proposals wait here. "
        "Nothing changes until you approve. Press ! to audit now."
    )
    ACTIONS: ClassVar = {"approve": "approve", "reject": "reject", "edit": "edit", "down": "skip", "mark": "select"}
    KEYS = (
        Key("approve_all", "A", "Approve all of the audit's proposals"),
        Key("reject_all", "R", "Reject all of the audit's proposals"),
        Key("audit", "!", "Audit now"),
    )
    _unaudited = 0

    def ids(self) -> list[str]:
        from hindbrain_store.review.audit import changes_since_audit

        self._unaudited = changes_since_audit(self.store, self.workspace.scope)
        return inbox_ids(self.store, self.workspace.scope)

    def caption(self) -> str:
        return f"{len(self.listing.ids):,} waiting" + " · ! audits what is new" * (self._unaudited >= 10)

    def rows(self, ids: Sequence[str]) -> list[Row]:
        from hindbrain_tui.app.views.lessons import lesson_rows

        def row(item: str, title: str, label: Text, why: str, project: str | None) -> Row:
            return Row(item, plain(title), joined(label, why, self._where(project)))

        return [
            *(
                row(p.id, self._title(p), Text(p.action, "warning"), p.finding.lower(), p.project)
                for p in get_proposals(self.store, ids)
            ),
            *(
                row(c.id, c.facts[-1].text, Text("▲ CONFLICT", "error"), "", c.project)
                for c in get_conflicts(self.store, ids)
            ),
            *(row(f.id, f.text, Text("◇ NEW", "accent"), f.kind, f.project) for f in get_facts(self.store, ids)),
            *lesson_rows(self.workspace, ids),
        ]

    def do_approve(self, host: Host) -> None:
        self._decide(host, self.items(), approve=True)

    def do_reject(self, host: Host) -> None:
        self._decide(host, self.items(), approve=False)

    def do_approve_all(self, host: Host) -> None:
        self._decide(host, pending_ids(self.store, self.workspace.scope), approve=True)

    def do_reject_all(self, host: Host) -> None:
        self._decide(host, pending_ids(self.store, self.workspace.scope), approve=False)

    def do_settle_conflict(self, host: Host) -> None:
        fact_actions.settle_conflict(self.store, host, self.listing.selected or "")

    def do_edit(self, host: Host) -> None:
        selected = self.listing.selected
        if not selected or look_up(self.store, selected).kind != "proposal":
            super().do_edit(host)
            return
        if not (proposal := get_proposal(self.store, selected)).text or proposal.action == Action.CLUSTER:
            raise InvalidInputError("Only a MERGE or an ADD has a wording to edit.")
        host.ask(
            "Wording",
            proposal.text,
            lambda text: host.changed("Reworded.", self.workspace.memory.reword(selected, text).id),
        )

    def do_audit(self, host: Host) -> None:
        host.audit()

    def _decide(self, host: Host, items: Sequence[str], *, approve: bool) -> None:
        refs = [look_up(self.store, item) for item in items]
        ids = [ref.id for ref in refs if ref.kind in _DECIDABLE]
        if not ids:
            if not refs:
                raise InvalidInputError("There is nothing here to decide.")
            fact_actions.settle_conflict(self.store, host, refs[0].id)
        elif not approve:
            host.changed(f"Rejected {counted(len(self.workspace.memory.reject(ids)), 'item')}.")
        else:
            from hindbrain_tui.app.pages.proposal import run_report

            run = self.workspace.memory.approve(ids)
            sizes = f"{run.entries_before:,} → {run.entries_after:,} entries"
            host.changed(
                f"Approved; {'only added, ' * bool(run.warning)}{sizes}." if run.complete else "Not all was applied."
            )
            if len(run.rows) > 1 or not run.complete:
                host.report("Approval", run_report(run))

    def _title(self, proposal: Proposal) -> str:
        if proposal.action == Action.CLUSTER:
            return f"{proposal.text or 'The index'}: {counted(len(proposal.targets), 'entry', 'entries')}"
        return proposal.text or brief_item(self.store, look_up(self.store, proposal.targets[0])).text
