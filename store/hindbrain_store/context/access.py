"""What an agent may reach by id: nothing forgotten, and nothing outside the scope of its call."""

from hindbrain_store.errors import InvalidInputError
from hindbrain_store.lessons.recall import STANDING
from hindbrain_store.lookup import Ref, find, resolve
from hindbrain_store.store import Store

# Their reasons and wordings may quote what has since been forgotten.
_FOR_PEOPLE = ("journal", "proposal")


def reachable(store: Store, project: str | None, given: str, *kinds: str) -> Ref:
    """`project` is None when the call asked for all of them."""
    ref = resolve(store, given)
    if refusal := _refusal(store, project, ref):
        raise InvalidInputError(f"{ref.id} {refusal}")
    return resolve(store, ref.id, *kinds)


def is_reachable(store: Store, project: str | None, record_id: str) -> bool:
    return bool((ref := find(store, record_id)) and not _refusal(store, project, ref))


def _refusal(store: Store, project: str | None, ref: Ref) -> str:
    if not store.db.value(f"SELECT {store.scope_with_global(project, '?1')} OR ?1 IS NULL", ref.project):
        return "belongs to another project. Reading it takes all_projects; only the user can change it"
    stands = f"SELECT {STANDING} FROM records r JOIN lessons ON record = key WHERE key = ?"
    if ref.trashed or (ref.kind == "lesson" and not store.db.value(stands, ref.key)):
        return "was forgotten. Only the user can restore it"
    return "is for the user, who reads it in the Hindbrain app" if ref.kind in _FOR_PEOPLE else ""
