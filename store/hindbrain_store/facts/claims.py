"""Facts that an agent, a model or another tool puts forward. Each waits for review, whatever it quotes."""

import re

from hindbrain_store.capture.record import Note, Speaker
from hindbrain_store.errors import InvalidInputError
from hindbrain_store.facts.language.own_words import own_words
from hindbrain_store.facts.models import Fact
from hindbrain_store.facts.reading import get_fact
from hindbrain_store.facts.rows import add_fact, status_of
from hindbrain_store.facts.writing import clean_kind, clean_text, replaceable, same_fact
from hindbrain_store.ids import FACT, make_id
from hindbrain_store.journal import changing
from hindbrain_store.lookup import Ref, find
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.states import FactOrigin, Manner, Quoted, Status
from hindbrain_store.store import Store
from hindbrain_store.text import one_line
from hindbrain_store.tombstones import is_purged

_RECENT_PROMPTS = 2000
_QUOTE_LENGTH = 1000
# Not answers to the agent's questions: they hold its wording too.
_OWNERS_EVENTS = f"""SELECT id, text FROM records r CROSS JOIN texts ON record = key
    WHERE NOT trashed AND NOT rewound AND speaker = '{Speaker.OWNER}' AND thread = ''
    AND (kind = 'prompt' OR kind = 'note' AND form = '{Note.REFUSAL}')"""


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
    """A fact that is known is returned as it stands, rejected or superseded too.

    Raises InvalidInputError for one that was forgotten.
    """
    text, kind = clean_text(store, text), clean_kind(store, kind)
    quote = one_line(PrivacyFilter(store.settings).text(quote, typed=True), _QUOTE_LENGTH)
    source = find(store, event_id) if event_id else None
    if event_id and (not source or source.trashed):
        raise InvalidInputError(f"{event_id[:60]} is not stored, or is in the trash, so no fact can rest on it")
    said = _said_by_user(store, quote or text, project, source.id if source else None, origin)
    with changing(store, actor, "propose") as change:
        at = change.at if at is None else at
        old = replaceable(store, replaces) if replaces else None
        key = store.project_key(project) if project else None
        fact_id = make_id(FACT, "claim", project, _folded(text), old and old.id)
        fact = find(store, fact_id) or same_fact(store, text, key, Status.REJECTED)
        if not fact and not old:
            fact = same_fact(store, text, key, Status.ACTIVE) or same_fact(store, text, key, Status.DISPUTED)
        if is_purged(store, fact_id) or (fact and fact.trashed):
            raise InvalidInputError("That fact was forgotten; only a person can bring it back")
        if not fact:
            columns = {"status": Status.PROPOSED, "confidence": 0.6 if said else 0.4, "replaces": old and old.id}
            fact = add_fact(change, fact_id, text, key, kind=kind, origin=origin, at=at, **columns)
        event_id, quote = said or (source.id if source else None, quote or text)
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
        *(fact.key, at, quote, event_id, speaker, Manner.INFERRED),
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
    if len(words := re.findall(r"\w+", quote)) < 2:
        return None
    pattern = re.compile(r"\b" + r"\W+".join(map(re.escape, words)) + r"\b", re.IGNORECASE)
    for found_in, text in rows:
        if not pattern.search(text):
            continue
        own = own_words(text)
        if found := pattern.search(own):
            before = re.split(r"[.!?]\s|\n", own[: found.start()])[-1]
            after = re.split(r"(?<=[.!?])\s|\n", own[found.end() :], maxsplit=1)[0]
            return found_in, one_line(before + found[0] + after, _QUOTE_LENGTH)
    return None


def _folded(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".")
