"""The methods of `Memory` for what the agent is told."""

from collections.abc import Iterable

from hindbrain_store.api import Api, Path, several
from hindbrain_store.context.building import build_context
from hindbrain_store.context.choices import set_excluded
from hindbrain_store.context.models import Told
from hindbrain_store.context.past import told_to
from hindbrain_store.publishing import publish


class ContextApi(Api):
    def context(self, *, project: Path) -> str:
        """What a new session in the project would be told."""
        return build_context(self._store, self._store.project_at(project)).text

    def told(self, session: str) -> list[Told]:
        """What a past session was told, in order, by our id of it or the client's."""
        return told_to(self._store, session)

    def exclude(self, ids: Iterable[str], *, excluded: bool = True) -> list[str]:
        """Keep records out of what sessions are told, or let them back in. Search still finds them."""
        return set_excluded(self._store, several(ids), excluded)

    def publish(self, *, project: Path | None) -> str:
        """Write the project's active facts, or with None the global ones, as a rules file. Returns its path."""
        return publish(self._store, self._scope(project)).path
