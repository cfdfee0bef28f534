"""The methods of `Memory` for the audit."""

from collections.abc import Iterable

from hindbrain_store.api import Api, Path, several
from hindbrain_store.audit import proposals
from hindbrain_store.audit.models import Proposal, Run


class AuditApi(Api):
    def audit(self, *, project: Path | None = None) -> list[Proposal]:
        """Look for what could be retired, and list the pending proposals. Changes no memory."""
        from hindbrain_store.audit.running import run_audit

        run_audit(self._store, self._scope(project))
        return self.proposals(project=project)

    def proposals(self, *, project: Path | None = None) -> list[Proposal]:
        """The pending proposals, most valuable first, without looking for more."""
        return proposals.get_proposals(self._store, proposals.pending_ids(self._store, self._scope(project)))

    def reword(self, id: str, text: str) -> Proposal:
        """Change the wording that a MERGE or ADD would write."""
        return proposals.reword(self._store, id, text)

    def approve(self, ids: Iterable[str]) -> Run:
        """Apply proposals, and accept proposed facts and lessons, as one action."""
        from hindbrain_store.audit.decisions import approve

        return approve(self._store, several(ids))

    def reject(self, ids: Iterable[str]) -> list[str]:
        """Turn down proposals, facts or proposed lessons, as one action. Returns their ids."""
        from hindbrain_store.audit.decisions import reject

        return reject(self._store, several(ids))
