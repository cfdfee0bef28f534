"""Facts that an agent, a model or another tool puts forward. Only the user's own words make one active."""

import re

from hindbrain_store.capture.record import NOTE, PROMPT, Note
from hindbrain_store.errors import InvalidInputError
from hindbrain_store.facts import status
from hindbrain_store.facts.models import Fact
from hindbrain_store.facts.reading import get_fact
from hindbrain_store.facts.rows import add_fact, status_of
from hindbrain_store.facts.writing import anchor, clean_kind, clean_text, replaceable, same_fact
from hindbrain_store.ids import FACT, make_id
from hindbrain_store.journal import changing
from hindbrain_store.lookup import find
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.store import Store
from hindbrain_store.text import one_line
from hindbrain_store.tombstones import is_purged

_RECENT_PROMPTS = 2000
_QUOTE_LENGTH = 1000
_FRAMING = (
    "ok okay yes yeah well actually hey note keep mind make sure want like prefer decided decision agreed rule "
    "going forward future way let lets need"
)
_CONDITIONS = r"\b(?:only|if|unless|when|while|except|until|before|after|once|for now|this time|today)\b"
_USERS_WORDS = f"""SELECT id, text FROM records r CROSS JOIN texts ON record = key WHERE NOT trashed AND thread = ''
    AND (kind = '{PROMPT}' OR kind = '{NOTE}' AND form IN ('{Note.REFUSAL}', '{Note.ANSWER}'))"""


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
    """Claiming a fact again adds evidence and returns it as it stands, rejected or superseded too.

    Raises InvalidInputError for one that was forgotten.
    """
    text, kind = clean_text(store, text), clean_kind(store, kind)
    quote = one_line(PrivacyFilter(store.settings).text(quote, typed=True), _QUOTE_LENGTH)
    source = find(store, event_id) if event_id else None
    if event_id and (not source or source.trashed):
        raise InvalidInputError(f"{event_id[:60]} is not stored, or is in the trash, so no fact can rest on it")
    said = _said_by_user(store, quote or text, project, source.id if source else None, origin)
    supported = bool(said and _supports(said[1], text))
    trusted = supported and origin == status.FROM_AGENT and project is not None and not replaces
    with changing(store, actor, "remember" if trusted else "propose") as change:
        at = change.at if at is None else at
        old = replaceable(store, replaces) if replaces else None
        key = store.project_key(project) if project else None
        fact_id = make_id(FACT, "claim", project, _folded(text), old and old.id)
        fact = find(store, fact_id) or same_fact(store, text, key, status.REJECTED)
        fact = fact or (None if old else same_fact(store, text, key, status.ACTIVE))
        if is_purged(store, fact_id) or (fact and fact.trashed):
            raise InvalidInputError("That fact was forgotten; only a person can bring it back")
        if not fact:
            columns = {"status": status.PROPOSED, "confidence": 0.6 if supported else 0.4, "replaces": old and old.id}
            columns |= {"status": status.ACTIVE, "confidence": 0.9} if trusted else {}
            fact = add_fact(change, fact_id, text, key, kind=kind, origin=origin, at=at, **columns)
            if trusted:
                anchor(store, fact, text, at)
        elif trusted and fact.id == fact_id and status_of(store, fact) == status.PROPOSED:
            change.set("facts", fact.key, status=status.ACTIVE, confidence=0.9)
            change.touch(fact.id, key)
        event_id, quote = said or (source and source.id, quote or text)
        speaker = status.USER if said else status.TOOL if origin == status.IMPORTED else status.ASSISTANT
        store.db.run(
            "INSERT INTO evidence (fact, at, quote, event_id, speaker, manner) SELECT ?1, ?2, ?3, ?4, ?5, ?6"
            " WHERE NOT EXISTS (SELECT 1 FROM evidence WHERE fact = ?1 AND quote = ?3 AND event_id IS ?4)",
            *(fact.key, at, quote, event_id, speaker, status.STATED if supported else status.INFERRED),
        )
    return get_fact(store, fact.id)


def _said_by_user(
    store: Store, quote: str, project: str | None, event_id: str | None, origin: str
) -> tuple[str, str] | None:
    """The event in which the user wrote `quote`, and the whole sentences that hold it."""
    if event_id:
        rows = store.db.rows(f"{_USERS_WORDS} AND id = ?", event_id)
    elif origin == status.IMPORTED:
        return None
    else:
        order = "key" if project is None else "at"
        rows = store.db.rows(f"{_USERS_WORDS} AND {store.scope(project)} ORDER BY {order} DESC LIMIT {_RECENT_PROMPTS}")
    if len(words := re.findall(r"\w+", quote)) < 2:
        return None
    pattern = re.compile(r"\b" + r"\W+".join(map(re.escape, words)) + r"\b", re.IGNORECASE)
    for found_in, text in rows:
        # Fenced and quoted lines were pasted, not said.
        if pattern.search(text) and (found := pattern.search(own := re.sub(r"(?ms)```.*?```|^>[^\n]*", "\n", text))):
            before = re.split(r"[.!?]\s|\n", own[: found.start()])[-1]
            after = re.split(r"(?<=[.!?])\s|\n", own[found.end() :], maxsplit=1)[0]
            return found_in, one_line(before + found[0] + after, _QUOTE_LENGTH)
    return None


def _supports(quote: str, text: str) -> bool:
    """Whether `text` says what `quote` does: it adds next to nothing, and keeps its order, negations and conditions."""
    from rapidfuzz.distance import LCSseq

    from hindbrain_store.facts.language.phrases import content_words, denials, is_doubtful

    without_reason = re.split(r"(?i),? (?:because|since|so that) ", quote)[0]
    if set(content_words(text)) <= set(content_words(without_reason)):
        quote = without_reason
    said, claimed = content_words(quote), content_words(text)
    added, dropped = set(claimed) - set(said), set(said) - set(claimed)
    return (
        bool(claimed)
        and len(added) <= len(set(claimed)) // 6
        and dropped <= set(content_words(_FRAMING))
        and re.findall(_CONDITIONS, quote.lower()) == re.findall(_CONDITIONS, text.lower())
        and not any(character.isdigit() for word in added for character in word)
        and LCSseq.similarity(said, claimed) >= len(set(claimed) - added)
        and denials(quote) == denials(text)
        and not is_doubtful(quote)
    )


def _folded(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".")
