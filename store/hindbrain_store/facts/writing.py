"""Remembering, pinning and promoting: what a person tells the store directly."""

from collections.abc import Iterable
from dataclasses import replace

from hindbrain_store.errors import InvalidInputError
from hindbrain_store.facts.models import Fact
from hindbrain_store.facts.reading import get_fact
from hindbrain_store.facts.resolver import resolve_all
from hindbrain_store.facts.rows import add_fact, close_fact, status_of
from hindbrain_store.facts.statements import record_statement
from hindbrain_store.ids import FACT, fingerprint, make_id
from hindbrain_store.journal import Change, changing
from hindbrain_store.lookup import Ref, find, resolve
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.privacy.spans import withholds_turn
from hindbrain_store.states import BELIEVED, UNCLOSED, Actor, FactKind, FactOrigin, Manner, Stance, Status
from hindbrain_store.store import Store
from hindbrain_store.text import one_line
from hindbrain_store.tombstones import is_purged

MAX_FACT_CHARACTERS = 10_000


def remember(
    store: Store, text: str, project: str | None, *, kind: str = "", at: int | None = None, replaces: str | None = None
) -> Fact:
    with changing(store, Actor.PERSON, "edit" if replaces else "remember") as change:
        old = [replaceable(store, replaces)] if replaces else []
        fact = state_fact(change, text, project, kind=kind, at=at, replacing=old)
    return get_fact(store, fact.id)


def state_fact(
    change: Change, text: str, project: str | None, *, kind: str = "", at: int | None = None, replacing: list[Ref]
) -> Ref:
    """One step of a person's change. Without a project the fact is global, or in the scope of what it replaces."""
    store, at = change.store, change.at if at is None else at
    text, kind = clean_text(store, text), clean_kind(store, kind)
    key = store.project_key(project) if project else next((old.project for old in replacing), None)
    olds = [get_fact(store, old.id) for old in replacing]
    if not (fact := same_fact(store, text, key, Status.ACTIVE)):
        kind, pinned = kind or next((old.kind for old in olds), ""), any(old.pinned for old in olds)
        fact_id = _unused_id(store, project, text, at)
        fact = add_fact(change, fact_id, text, key, kind=kind, origin=FactOrigin.REMEMBERED, at=at, pinned=pinned)
        anchor(store, fact, text, at)
    store.db.insert("evidence", fact=fact.key, at=at, quote=text)
    for old in replacing:
        if old.id != fact.id:
            close_fact(change, old, at, successor=fact.id)
    resolve_all(change)
    return fact


def anchor(store: Store, fact: Ref, text: str, at: int) -> None:
    """If the text is one clear statement, let what the user says later confirm or replace it."""
    from hindbrain_store.facts.language.messages import read_message  # Its patterns take a while to compile.

    found = read_message(text)
    if len(found) != 1 or (said := found[0]).confidence < BELIEVED or said.stance == Stance.RETRACT:
        return
    said = replace(said, replaces="", is_global=False)
    record_statement(store, said, fact.project, at, source=fact.id, anchor=fact.id)
    parts = {
        name: part for name in ("subject", "predicate", "object", "negated", "reason") if (part := getattr(said, name))
    }
    store.db.update("facts", fact.key, **parts)
    store.db.run("UPDATE records SET form = ? WHERE key = ? AND form = ?", said.kind, fact.key, FactKind.NOTE)


def set_pinned(store: Store, ids: Iterable[str], pinned: bool) -> list[str]:
    """Returns the ids of the facts named."""
    with changing(store, Actor.PERSON, "pin" if pinned else "unpin") as change:
        facts = list(dict.fromkeys(live_fact(store, given) for given in ids))
        for fact in facts:
            if pinned and (status := status_of(store, fact)) not in (Status.ACTIVE, Status.DISPUTED):
                raise InvalidInputError(f"{fact.id} is {status}, so it cannot be pinned")
            if get_fact(store, fact.id).pinned != pinned:
                change.set("facts", fact.key, pinned=int(pinned))
                change.touch(fact.id, fact.project)
    return [fact.id for fact in facts]


def promote(store: Store, given: str) -> Fact:
    """Make a fact true in every project. The global fact is the next link of its chain, on the same evidence."""
    with changing(store, Actor.PERSON, "promote") as change:
        local = live_fact(store, given)
        old = get_fact(store, local.id)
        if old.project is None:
            raise InvalidInputError(f"{old.id} is global already")
        if old.status not in UNCLOSED:
            raise InvalidInputError(f"{old.id} is {old.status}, so it cannot be promoted")
        if not (fact := same_fact(store, old.text, None, Status.ACTIVE)):
            fact_id = _unused_id(store, None, old.text, change.at)
            kept = {name: getattr(old, name) for name in ("predicate", "object", "negated", "reason", "pinned")}
            fact = add_fact(
                change, fact_id, old.text, None, kind=old.kind, origin=FactOrigin.REMEMBERED, at=change.at, **kept
            )
            store.db.run(
                "INSERT INTO evidence (fact, at, quote, event_id, speaker, manner)"
                " SELECT ?, at, quote, event_id, speaker, manner FROM evidence WHERE fact = ? AND manner != ?",
                *(fact.key, local.key, Manner.RETRACTED),
            )
        close_fact(change, local, change.at, successor=fact.id)
        resolve_all(change)
    return get_fact(store, fact.id)


def clean_text(store: Store, text: str) -> str:
    if len(text) > MAX_FACT_CHARACTERS:
        raise InvalidInputError(f"A fact can have {MAX_FACT_CHARACTERS:,} characters; this has {len(text):,}")
    if withholds_turn(text):
        raise InvalidInputError("The text is marked private, so it was not remembered")
    if not (text := PrivacyFilter(store.settings).text(text, typed=True).strip()):
        raise InvalidInputError("There is nothing to remember: the text is empty")
    return text


def clean_kind(store: Store, kind: str) -> str:
    return one_line(PrivacyFilter(store.settings).text(kind), 40).lower()


def live_fact(store: Store, given: str) -> Ref:
    ref = resolve(store, given, "fact")
    if ref.trashed:
        raise InvalidInputError(f"{ref.id} is in the trash; restore it first")
    return ref


def replaceable(store: Store, given: str) -> Ref:
    ref = live_fact(store, given)
    if successor := get_fact(store, ref.id).superseded_by:
        raise InvalidInputError(f"{ref.id} has already been replaced by {successor}; replace that instead")
    return ref


def same_fact(store: Store, text: str, project: int | None, status: str) -> Ref | None:
    found = store.db.value(
        "SELECT id FROM records CROSS JOIN facts ON record = key WHERE session IS NULL AND digest = ?"
        " AND +project IS ? AND status = ? AND NOT trashed",
        *(fingerprint(text), project, status),
    )
    return find(store, found) if found else None


def _unused_id(store: Store, project: str | None, text: str, at: int) -> str:
    fact_id = make_id(FACT, project, text, at)
    while find(store, fact_id) or is_purged(store, fact_id):  # Said at the same instant as one that has since gone.
        fact_id = make_id(FACT, fact_id)
    return fact_id
