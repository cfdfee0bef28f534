"""Adding facts and closing them."""

from hindbrain_store.errors import InvalidInputError
from hindbrain_store.facts.models import Fact
from hindbrain_store.facts.reading import get_fact
from hindbrain_store.facts.status import ACTIVE, REMEMBERED, SUPERSEDED
from hindbrain_store.ids import FACT, fingerprint, make_id
from hindbrain_store.journal import PERSON, TRASH, Change, changing
from hindbrain_store.lookup import Ref, find, resolve
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.privacy.spans import withholds_turn
from hindbrain_store.store import Store
from hindbrain_store.text import one_line

MAX_FACT_CHARACTERS = 10_000


def remember(
    store: Store, text: str, project: str | None, *, kind: str = "", at: int | None = None, replaces: str | None = None
) -> Fact:
    privacy = PrivacyFilter(store.settings)
    if len(text) > MAX_FACT_CHARACTERS:
        raise InvalidInputError(f"A fact can have {MAX_FACT_CHARACTERS:,} characters; this has {len(text):,}")
    if withholds_turn(text):
        raise InvalidInputError("The text is marked private, so it was not remembered")
    if not (text := privacy.text(text, typed=True).strip()):
        raise InvalidInputError("There is nothing to remember: the text is empty")
    kind = one_line(privacy.text(kind), 40).lower()
    with changing(store, PERSON, "edit" if replaces else "remember") as change:
        at = change.at if at is None else at
        old = _replaceable(store, replaces) if replaces else None
        key = store.project_key(project) if project else old and old.project
        if not (fact := _same_active_fact(store, text, key)):
            fact_id = make_id(FACT, project, text, at)
            while find(store, fact_id):  # Said at the same instant as one that is now closed or trashed.
                fact_id = make_id(FACT, fact_id)
            kind = kind or (get_fact(store, old.id).kind if old else "")
            fact = add_fact(change, fact_id, text, key, kind=kind, origin=REMEMBERED, at=at)
        store.db.insert("evidence", fact=fact.key, at=at, quote=text)
        if old and old.id != fact.id:
            close_fact(change, old, at, successor=fact.id)
    return get_fact(store, fact.id)


def add_fact(change: Change, fact_id: str, text: str, project: int | None, *, kind: str, origin: str, at: int) -> Ref:
    db, kind = change.store.db, kind or "note"
    key = db.insert("records", id=fact_id, kind="fact", form=kind, project=project, at=at, digest=fingerprint(text))
    db.insert("texts", record=key, text=text)
    db.insert(
        "facts",
        record=key,
        subject="project" if project else "user",
        predicate=kind,
        object=text,
        status=ACTIVE,
        origin=origin,
        recorded_at=change.at,
    )
    change.steps.append([TRASH, fact_id, False])  # Undoing its birth puts it in the trash: only a purge destroys.
    change.touch(fact_id, project)
    return Ref(fact_id, "fact", key, project, None, 0)


def close_fact(change: Change, fact: Ref, at: int, successor: str | None = None, status: str = SUPERSEDED) -> None:
    began = change.store.db.value("SELECT at FROM records WHERE key = ?", fact.key)
    change.set("facts", fact.key, status=status, valid_to=max(at, began), superseded_by=successor)
    change.touch(fact.id, fact.project)


def _replaceable(store: Store, given: str) -> Ref:
    ref = resolve(store, given, "fact")
    if ref.trashed:
        raise InvalidInputError(f"{ref.id} is in the trash; restore it first")
    if successor := get_fact(store, ref.id).superseded_by:
        raise InvalidInputError(f"{ref.id} has already been replaced by {successor}; replace that instead")
    return ref


def _same_active_fact(store: Store, text: str, project: int | None) -> Ref | None:
    found = store.db.value(
        "SELECT id FROM records JOIN facts ON record = key WHERE session IS NULL AND digest = ? AND +project IS ?"
        " AND status = ? AND NOT trashed",
        *(fingerprint(text), project, ACTIVE),
    )
    return find(store, found) if found else None
