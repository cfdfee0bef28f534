"""The methods of `Memory` for audit."""

from collections.abc import Iterable

from hindbrain_store.api import Api, Path
from hindbrain_store.audit import decisions, proposals
from hindbrain_store.audit.models import Proposal


class AuditApi(Api):
    def audit(self, *, project: Path | None = None) -> list[Proposal]:
        """Look for what could be retired, and list the pending proposals. Changes no memory."""
        proposals.run_audit(self._store, self._scope(project))
        return self.proposals(project=project)

    def proposals(self, *, project: Path | None = None) -> list[Proposal]:
        """The pending proposals, without looking for more."""
        return proposals.get_proposals(self._store, proposals.pending_ids(self._store, self._scope(project)))

    def approve(self, ids: Iterable[str]) -> list[str]:
        """Apply proposals, as one action. Returns their ids."""
        return decisions.decide(self._store, ids, approve=True)

    def reject(self, ids: Iterable[str]) -> list[str]:
        """Turn proposals down, as one action. Returns their ids."""
        return decisions.decide(self._store, ids, approve=False)
