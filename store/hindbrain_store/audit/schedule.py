"""When an audit is due."""

from hindbrain_store.facts.reading import count_facts
from hindbrain_store.store import Store

_LAST_AUDIT = "audited_up_to"
_DUE_SHARE = 0.02


def note_audit(store: Store, project: str | None) -> None:
    store.set_property(f"{_LAST_AUDIT}:{project or ''}", store.db.value("SELECT max(rowid) FROM fact_history"))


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
    """A small memory is audited after any change; a large one once enough of it has changed."""
    changes = changes_since_audit(store, None)
    return bool(changes) and changes >= int(_DUE_SHARE * count_facts(store, None))
