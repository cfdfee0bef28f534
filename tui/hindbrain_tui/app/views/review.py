"""The Review tab."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text

from hindbrain_store.audit.proposals import get_proposals, pending_ids
from hindbrain_store.errors import InvalidInputError
from hindbrain_store.facts.reading import get_fact
from hindbrain_store.text import counted
from hindbrain_tui.app.painter import joined, plain
from hindbrain_tui.app.views.view import Host, View
from hindbrain_tui.app.widgets.lazy_list import Row


class ReviewView(View):
    TITLE = "Review"
    EMPTY = (
        "Nothing to review.\n\nWhen the audit finds facts that could be retired, they wait here. Nothing changes "
        "until you approve."
    )
    ACTIONS: ClassVar = {"approve": "approve", "reject": "reject", "mark": "select", "undo": "undo"}

    def ids(self) -> list[str]:
        return pending_ids(self.store, self.workspace.scope)

    def caption(self) -> str:
        return f"{len(self.listing.ids):,} waiting"

    def rows(self, ids: Sequence[str]) -> list[Row]:
        return [
            Row(
                proposal.id,
                plain(get_fact(self.store, proposal.targets[0]).text),
                joined(Text(proposal.action, "warning"), proposal.finding.lower(), self._where(proposal.project)),
            )
            for proposal in get_proposals(self.store, ids)
        ]

    def do_approve(self, host: Host) -> None:
        done = self.workspace.memory.approve(self._one_or_more(host))
        host.changed(f"Approved {counted(len(done.rows), 'proposal')}.")

    def do_reject(self, host: Host) -> None:
        done = self.workspace.memory.reject(self._one_or_more(host))
        host.changed(f"Rejected {counted(len(done), 'proposal')}.")

    def _one_or_more(self, host: Host) -> list[str]:
        if not (refs := self._refs(host, "proposal")):
            raise InvalidInputError("There is nothing here to decide.")
        return [ref.id for ref in refs]
