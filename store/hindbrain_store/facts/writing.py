"""Remembering, pinning, promoting and deciding, and the claims of agents, models and other tools."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import NamedTuple

from hindbrain_store.base.errors import InvalidInputError, OutOfDateError
from hindbrain_store.base.ids import FACT, fingerprint, make_id
from hindbrain_store.base.text import one_line
from hindbrain_store.database.store import Store, to_json
from hindbrain_store.english.own_words import is_own, own_words
from hindbrain_store.english.words import STOP_WORDS, words_in
from hindbrain_store.events.items import whole_item
from hindbrain_store.facts.reading import get_fact
from hindbrain_store.facts.resolver import replay_all
from hindbrain_store.facts.statements import add_fact, close_fact, record_statement, status_of
from hindbrain_store.kinds import EVENT_KINDS, Kind, Note, Speaker
from hindbrain_store.ledger.journal import Change, changing
from hindbrain_store.ledger.lookup import Ref, find, look_up
from hindbrain_store.ledger.tombstones import is_purged
from hindbrain_store.models import Fact
from hindbrain_store.privacy.filter import checked_text
from hindbrain_store.states import BELIEVED, UNCLOSED, Actor, FactKind, FactOrigin, Manner, Quoted, Stance, Status

_CLAIM_ORIGINS = (FactOrigin.AGENT, FactOrigin.DISTILLED, FactOrigin.IMPORTED)
_KIND_LENGTH = 40
_RECENT_PROMPTS = 2000
_QUOTE_LENGTH = 1000
_QUOTED: dict[str, str] = {Speaker.OWNER: Quoted.USER, Speaker.AGENT: Quoted.ASSISTANT}
# Not answers to the agent's questions: they hold its wording too.
_OWNERS_EVENTS = f"""SELECT id, text FROM records r CROSS JOIN texts ON record = key
    WHERE NOT trashed AND NOT rewound AND speaker = '{Speaker.OWNER}' AND thread = ''
    AND (kind = 'prompt' OR kind = 'note' AND form = '{Note.REFUSAL}')"""


class _Quotation(NamedTuple):
    event_id: str
    quote: str
    speaker: str


@dataclass(frozen=True, kw_only=True)
class Details:
    """A decision or a lesson in its parts. A fact keeps them in `texts.meta`."""

    statement: str
    error: str = ""
    files: Sequence[str] = ()
    alternatives: Sequence[str] = ()
    outcome: str = ""

    @property
    def text(self) -> str:
        """All of it, as it is told and searched."""
        labelled = {
            "Error": self.error,
            "Files": ", ".join(self.files),
            "Instead of": "; ".join(self.alternatives),
            "Outcome": self.outcome,
        }
        return "\n".join([self.statement, *(f"{label}: {part}" for label, part in labelled.items() if part)])


def remember(
    store: Store,
    text: str,
    project: str | None,
    *,
    kind: str = "",
    at: int | None = None,
    replaces: str | None = None,
    alternatives: Sequence[str] = (),
    outcome: str = "",
    files: Sequence[str] = (),
) -> Fact:
    """A person's word, believed at once. With alternatives, an outcome or files it is by default a decision."""
    details = None
    if alternatives or outcome or files:
        kind = kind or FactKind.DECISION
        details = checked_details(store, text, alternatives=alternatives, outcome=outcome, files=files)
        text = details.text
    with changing(store, Actor.PERSON, "edit" if replaces else "remember") as change:
        old = [_replaceable(store, replaces)] if replaces else []
        fact = state_fact(change, text, project, kind=kind, at=at, replacing=old, details=details)
    return get_fact(store, fact.id)


def remember_from(store: Store, text: str, event_id: str) -> Fact:
    """A person's word, resting on an event: it is of that event's project, and goes to the trash with it."""
    source = find(store, event_id)
    if not source or source.trashed or source.kind not in EVENT_KINDS:
        raise InvalidInputError("That turn is not stored, or is in the trash, so no fact can rest on it")
    item = whole_item(store, source)
    speaker = store.db.value("SELECT speaker FROM records WHERE key = ?", source.key)
    quote = _nearest_line(item.text, text)
    is_pasted = speaker == Speaker.OWNER and not is_own(quote, item.text)
    quoted = _Quotation(source.id, quote, Quoted.TOOL if is_pasted else _QUOTED.get(speaker, Quoted.TOOL))
    with changing(store, Actor.PERSON, "remember") as change:
        fact = state_fact(change, text, item.project, source=quoted)
    return get_fact(store, fact.id)


def _nearest_line(text: str, statement: str) -> str:
    """The line of `text` that shares most words with `statement`."""
    wanted = set(words_in(statement)) - STOP_WORDS
    lines = [line for line in text.splitlines() if line.strip()]
    return one_line(max(lines, key=lambda line: len(wanted & set(words_in(line))), default=""), _QUOTE_LENGTH)


def checked_details(
    store: Store, statement: str, *, alternatives: Sequence[str], outcome: str, files: Sequence[str]
) -> Details:
    def checked(texts: Sequence[str], what: str) -> list[str]:
        kept = [checked_text(store, text, what=what, required=False) for text in texts]
        return [text for text in kept if text]

    return Details(
        statement=checked_text(store, statement, what="The text"),
        files=checked(files, "A file"),
        alternatives=checked(alternatives, "An alternative"),
        outcome=checked_text(store, outcome, what="An outcome", required=False),
    )


def state_fact(
    change: Change,
    text: str,
    project: str | None,
    *,
    kind: str = "",
    at: int | None = None,
    replacing: Sequence[Ref] = (),
    details: Details | None = None,
    source: _Quotation | None = None,
) -> Ref:
    """One step of a person's change. Without a project the fact is global, or in the scope of what it replaces."""
    store = change.store
    at = change.at if at is None else at
    olds = [get_fact(store, old.id) for old in replacing]
    scope = project or next((old.project for old in olds), None)
    text = checked_text(store, text, what="A fact", project=scope)
    kind = _checked_kind(store, kind)
    key = store.project_key(scope) if scope else None
    fact = _same_fact(store, text, key, Status.ACTIVE)
    if not fact:
        kind = kind or next((old.kind for old in olds), "")
        pinned = any(old.pinned for old in olds)
        fact_id = _unused_id(store, project, text, at)
        fact = add_fact(change, fact_id, text, key, kind=kind, origin=FactOrigin.REMEMBERED, at=at, pinned=pinned)
        anchor(store, fact, details.statement if details else text, at)
    if details:
        store.db.update("records", fact.key, form=kind)
        store.db.update("texts", fact.key, meta=to_json(asdict(details)))
    store.db.insert("evidence", fact=fact.key, at=at, **(source._asdict() if source else {"quote": text}))
    for old in replacing:
        if old.id != fact.id:
            close_fact(change, old, at, successor=fact.id)
    replay_all(change)
    return fact


def anchor(store: Store, fact: Ref, text: str, at: int) -> None:
    """If the text is one clear statement, let what the user says later confirm or replace it."""
    from hindbrain_store.english.messages import read_message  # Its patterns take a while to compile.

    found = read_message(text)
    if len(found) != 1:
        return
    said = replace(found[0], replaces="", is_global=False)
    if said.confidence < BELIEVED or said.stance == Stance.RETRACT:
        return
    record_statement(store, said, fact.project, at, source=fact.id, anchor=fact.id)
    parts = {name: getattr(said, name) for name in ("subject", "predicate", "object", "negated", "reason")}
    store.db.update("facts", fact.key, **{name: part for name, part in parts.items() if part})
    store.db.run("UPDATE records SET form = ? WHERE key = ? AND form = ?", said.kind, fact.key, FactKind.NOTE)


def set_pinned(store: Store, ids: Iterable[str], pinned: bool) -> list[str]:
    """Returns the ids of the facts named."""
    with changing(store, Actor.PERSON, "pin" if pinned else "unpin") as change:
        facts = list(dict.fromkeys(_live_fact(store, given) for given in ids))
        for fact in facts:
            status = status_of(store, fact)
            if pinned and status not in (Status.ACTIVE, Status.DISPUTED):
                raise InvalidInputError(f"{fact.id} is {status}, so it cannot be pinned")
            if get_fact(store, fact.id).pinned != pinned:
                change.set("facts", fact.key, pinned=int(pinned))
                change.touch(fact.id, fact.project)
    return [fact.id for fact in facts]


def promote(store: Store, given: str) -> Fact:
    """Make a fact true in every project. The global fact is the next link of its chain, on the same evidence."""
    with changing(store, Actor.PERSON, "promote") as change:
        local = _live_fact(store, given)
        old = get_fact(store, local.id)
        if old.project is None:
            raise InvalidInputError(f"{old.id} is global already")
        if old.status not in UNCLOSED:
            raise InvalidInputError(f"{old.id} is {old.status}, so it cannot be promoted")
        fact = _same_fact(store, old.text, None, Status.ACTIVE)
        if not fact:
            fact_id = _unused_id(store, None, old.text, change.at)
            kept = {name: getattr(old, name) for name in ("predicate", "object", "negated", "reason", "pinned")}
            fact = add_fact(
                change, fact_id, old.text, None, kind=old.kind, origin=FactOrigin.REMEMBERED, at=change.at, **kept
            )
            store.db.run(
                "INSERT INTO evidence (fact, at, quote, event_id, speaker, manner)"
                " SELECT ?, at, quote, event_id, speaker, manner FROM evidence WHERE fact = ? AND manner != ?",
                fact.key,
                local.key,
                Manner.RETRACTED,
            )
            details = store.db.value(
                "SELECT meta FROM texts WHERE record = ? AND meta ->> 'statement' NOT NULL", local.key
            )
            store.db.update("texts", fact.key, meta=details)
        close_fact(change, local, change.at, successor=fact.id)
        replay_all(change)
    return get_fact(store, fact.id)


def _checked_kind(store: Store, kind: str) -> str:
    return one_line(checked_text(store, kind, what="A kind", required=False), _KIND_LENGTH).lower()


def _live_fact(store: Store, given: str) -> Ref:
    ref = look_up(store, given, Kind.FACT)
    if ref.trashed:
        raise InvalidInputError(f"{ref.id} is in the trash; restore it first")
    return ref


def _replaceable(store: Store, given: str) -> Ref:
    ref = _live_fact(store, given)
    successor = get_fact(store, ref.id).superseded_by
    if successor:
        raise InvalidInputError(f"{ref.id} has already been replaced by {successor}; replace that instead")
    return ref


def _same_fact(store: Store, text: str, project: int | None, status: str) -> Ref | None:
    found = store.db.value(
        "SELECT id FROM records CROSS JOIN facts ON record = key WHERE session IS NULL AND digest = ?"
        " AND +project IS ? AND status = ? AND NOT trashed",
        fingerprint(text),
        project,
        status,
    )
    return find(store, found) if found else None


def _unused_id(store: Store, project: str | None, text: str, at: int) -> str:
    fact_id = make_id(FACT, project, text, at)
    while find(store, fact_id) or is_purged(store, fact_id):  # Said at the same instant as one that has since gone.
        fact_id = make_id(FACT, fact_id)
    return fact_id


def decide_fact(change: Change, ref: Ref, approve: bool) -> None:
    """Approve a proposed or rejected fact, or reject one that has not been closed."""
    store = change.store
    fact = get_fact(store, _live_fact(store, ref.id).id)
    decidable = (Status.PROPOSED, Status.REJECTED) if approve else UNCLOSED
    if fact.status not in decidable:
        if fact.id in change.targets:  # An earlier step of this change has decided it.
            return
        raise InvalidInputError(f"{fact.id} is {fact.status}, so it cannot be {'approved' if approve else 'rejected'}")
    if approve:
        change.set("facts", ref.key, status=Status.ACTIVE, valid_to=None, approved_at=change.at, closed_at=None)
        change.touch(ref.id, ref.project)
        replay_all(change)
        _close_replaced(change, ref)
        if fact.origin in _CLAIM_ORIGINS:
            anchor(store, ref, fact.text, change.at)
    else:
        close_fact(change, ref, change.at, status=Status.REJECTED)
    replay_all(change)


def _close_replaced(change: Change, approved: Ref) -> None:
    store = change.store
    old = find(store, get_fact(store, approved.id).replaces or "")
    if not old:
        return
    if status_of(store, old) in UNCLOSED:
        close_fact(change, old, change.at, successor=approved.id)
        return
    successor = get_fact(store, old.id).superseded_by
    if successor not in (None, approved.id):
        raise OutOfDateError(f"{approved.id} would replace {old.id}, which {successor} has replaced since")


def claim(
    store: Store,
    text: str,
    project: str | None,
    *,
    actor: str,
    origin: str,
    kind: str = "",
    quote: str = "",
    event_id: str | None = None,
    replaces: str | None = None,
    at: int | None = None,
) -> Fact:
    """Put forward a fact for a person to review. One that is known is returned as it is, rejected or superseded too.

    Raises InvalidInputError for one that was forgotten.
    """
    text = checked_text(store, text, what="A fact", project=project)
    kind = _checked_kind(store, kind)
    quote = one_line(checked_text(store, quote, what="A quote", limit=len(quote), required=False), _QUOTE_LENGTH)
    source = find(store, event_id) if event_id else None
    if event_id and (not source or source.trashed):
        raise InvalidInputError(f"{event_id[:60]} is not stored, or is in the trash, so no fact can rest on it")
    event_id = source.id if source else None
    quote = quote or text
    said = _said_by_user(store, quote, project, event_id, origin)
    if said:
        event_id, quote = said
    with changing(store, actor, "propose") as change:
        at = change.at if at is None else at
        old = _replaceable(store, replaces) if replaces else None
        key = store.project_key(project) if project else None
        old_id = old.id if old else None
        fact_id = make_id(FACT, "claim", project, _folded(text), old_id)
        fact = find(store, fact_id) or _same_fact(store, text, key, Status.REJECTED)
        if not fact and not old:
            fact = _same_fact(store, text, key, Status.ACTIVE) or _same_fact(store, text, key, Status.DISPUTED)
        if is_purged(store, fact_id) or (fact and fact.trashed):
            raise InvalidInputError("That fact was forgotten; only a person can bring it back")
        if not fact:
            columns = {"status": Status.PROPOSED, "confidence": 0.6 if said else 0.4, "replaces": old_id}
            fact = add_fact(change, fact_id, text, key, kind=kind, origin=origin, at=at, **columns)
        if origin == FactOrigin.IMPORTED:
            _add_evidence(store, fact, at, quote, event_id, Quoted.TOOL)
        elif status_of(store, fact) == Status.PROPOSED:
            _add_evidence(store, fact, at, quote, event_id, Quoted.USER if said else Quoted.ASSISTANT)
    return get_fact(store, fact.id)


def _add_evidence(store: Store, fact: Ref, at: int, quote: str, event_id: str | None, speaker: str) -> None:
    """Always as inferred: that the quote bears the fact out is only the claimant's opinion."""
    store.db.run(
        "INSERT INTO evidence (fact, at, quote, event_id, speaker, manner) SELECT ?1, ?2, ?3, ?4, ?5, ?6"
        " WHERE NOT EXISTS (SELECT 1 FROM evidence WHERE fact = ?1 AND quote = ?3 AND event_id IS ?4)",
        fact.key,
        at,
        quote,
        event_id,
        speaker,
        Manner.INFERRED,
    )


def _said_by_user(
    store: Store, quote: str, project: str | None, event_id: str | None, origin: str
) -> tuple[str, str] | None:
    """The event in which the user wrote `quote`, and the whole sentences that hold it."""
    if event_id:
        rows = store.db.rows(f"{_OWNERS_EVENTS} AND id = ?", event_id)
    elif origin == FactOrigin.IMPORTED:
        return None
    else:
        order = "key" if project is None else "at"
        latest = f"ORDER BY {order} DESC LIMIT {_RECENT_PROMPTS}"
        rows = store.db.rows(f"{_OWNERS_EVENTS} AND {store.scope(project)} {latest}")
    words = re.findall(r"\w+", quote)
    if len(words) < 2:
        return None
    pattern = re.compile(r"\b" + r"\W+".join(map(re.escape, words)) + r"\b", re.IGNORECASE)
    for found_in, text in rows:
        if not pattern.search(text):
            continue
        own = own_words(text)
        found = pattern.search(own)
        if found:
            before = re.split(r"[.!?]\s|\n", own[: found.start()])[-1]
            after = re.split(r"(?<=[.!?])\s|\n", own[found.end() :], maxsplit=1)[0]
            return found_in, one_line(before + found[0] + after, _QUOTE_LENGTH)
    return None


def _folded(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".")
