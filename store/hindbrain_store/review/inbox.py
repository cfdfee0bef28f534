"""All that waits for a person."""

from hindbrain_store.database.store import Store
from hindbrain_store.facts.conflicts import open_conflict_ids
from hindbrain_store.review.proposals import pending_ids


def inbox_ids(store: Store, project: str | None) -> list[str]:
    """Most valuable first: conflicts, which hold back two facts each; proposals; then the likeliest claims."""
    waiting = (
        "CROSS JOIN records r ON r.key = record WHERE status = 'proposed' AND NOT trashed AND "
        f"{store.scope_with_global(project)}"
    )
    return [
        *open_conflict_ids(store, project),
        *pending_ids(store, project),
        *store.db.column(f"SELECT id FROM facts {waiting} ORDER BY confidence DESC, at DESC"),
        *store.db.column(f"SELECT id FROM lessons {waiting} ORDER BY at DESC"),
    ]
