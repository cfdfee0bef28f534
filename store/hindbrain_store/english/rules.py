"""Decisions, conventions, preferences and settings: what is kept in the user's own words."""

import re
from dataclasses import replace

from hindbrain_store.english.clauses import (
    Clause,
    as_sentence,
    content_words,
    is_command,
    is_denial,
    is_news,
    key_of,
    leans_on_context,
    pattern,
)
from hindbrain_store.english.cues import Cue, compiled, cues
from hindbrain_store.english.lexicon import Technology, lexicon
from hindbrain_store.english.stack import CLEAR, LIKELY, Statement, with_reason
from hindbrain_store.states import FactKind, Stance

_CHOICE = pattern(
    r"\b(?:use|using|prefer|like|want|with|on|to|for|are|be|chose)(?: always| never| now| all)? (?P<value>(?!use\b"
    r"|go\b)[\w`%./+#-]+)(?P<more>.*)"
)
_INSTEAD = pattern(r",? \(?(?:instead of|rather than|not|over) (?!ever|now|just|only)([\w`%./+#-]+)")
_LABEL = pattern(r"^(?:(?:final )?decision|(?:global |house |new )?rule|convention): *")
_EXCEPTION = pattern(r" but (?:not|only) [^,;]+| \((?:except|unless|but|not|only) [^)]+\)")
_TAIL_END = pattern(r"(?<=.),(?! (?:and |but )?never\b)| (?:so|and then|can you|please)\b")
_CHANGE_OF_MIND = pattern(r"\b(?:scrap|changed my mind|forget what)")
_NAME_WORDS = frozenset(("limit", "minimum", "maximum", "threshold", "name", "min", "max"))
_LONGEST_RULE = 200


def read_rule(clause: Clause, message: str) -> Statement | None:
    """Only from a main clause that can be read alone."""
    text = clause.lead + clause.text
    said = _LABEL.sub("", text) + _tail(clause)
    if clause.is_aside or leans_on_context(text) or len(said) > _LONGEST_RULE or said.endswith(":"):
        return None
    cue = _cue(clause, said)
    if not cue or not content_words(_LABEL.sub("", clause.text)):
        return None
    lasting = bool(compiled(r"\b<lasting>\b").search(clause.sentence))
    statement = Statement(
        text=with_reason(as_sentence(said), clause.reason),
        quote=clause.sentence,
        kind=cue.kind,
        predicate=cue.kind,
        topic=key_of(text),
        object=said,
        value=key_of(text),
        negated=is_denial(_INSTEAD.sub("", text)),
        stance=Stance.CHANGE if is_news(text) or _CHANGE_OF_MIND.search(message) else Stance.ASSERT,
        is_global=cue.kind != FactKind.DECISION and bool(compiled(r"\b<everywhere>\b").search(clause.sentence)),
        reason=clause.reason,
        confidence=CLEAR if cue.believed or (lasting and cue.kind == FactKind.PREFERENCE) else LIKELY,
    )
    return _with_choice(statement, text + _tail(clause))


def _cue(clause: Clause, said: str) -> Cue | None:
    """A cue may open the clause or the phrase before it, or be the opener that was cut from it."""
    openings = (clause.text, said, clause.sentence if clause.is_first else "")
    for cue in cues("rule"):
        if (cue.needs_reason and not clause.reason) or (cue.opens_sentence and not clause.is_first):
            continue
        if any(map(cue.pattern.search, openings)):
            return cue
    return None


def _tail(clause: Clause) -> str:
    """A rule often runs on past its clause, and its exception must not be lost."""
    exception = _EXCEPTION.match(clause.rest)
    if exception:
        return exception[0]
    if not clause.rest.startswith(",") or clause.reason or is_command(clause.rest[1:].strip()):
        return ""
    tail = _TAIL_END.split(clause.rest)[0].rstrip(",")
    return "" if "?" in tail else tail


def read_repeal(clause: Clause) -> list[Statement]:
    """The end of a rule, said in the rule's own words. Where there is no such rule, it does nothing."""
    for cue in cues("repeal"):
        found = cue.pattern.match(clause.text)
        key = key_of(found["rule"]) if found else ""
        if found and key:
            rule = Statement(
                text=as_sentence(clause.text),
                quote=clause.sentence,
                kind=FactKind.CONVENTION,
                predicate=FactKind.CONVENTION,
                topic=key,
                object=found["rule"],
                value=key,
                stance=Stance.RETRACT,
            )
            return [replace(_with_choice(rule, found["rule"]), negated=ended == "forbids") for ended in cue.ends]
    return []


def read_setting(clause: Clause) -> Statement | None:
    """A name or a number that has one value at a time."""
    text = clause.text
    if clause.is_aside or is_command(text) or leans_on_context(text):
        return None
    for cue in cues("setting"):
        found = cue.pattern.match(text)
        if not found or compiled("<particular>").match(found["topic"]):
            continue
        value = found["value"].strip(" .,")
        topic = found["topic"].lower()
        words = [word for word in topic.split() if word not in _NAME_WORDS] or [topic]
        return Statement(
            text=cue.wording.format(topic=topic, value=value) or as_sentence(text),
            quote=clause.sentence,
            kind=cue.kind,
            predicate=" ".join(words),
            object=value,
            value=value.casefold(),
            single_valued=True,
            stance=Stance.CHANGE if is_news(text) else Stance.ASSERT,
        )
    return None


def _with_choice(statement: Statement, text: str) -> Statement:
    """Split "for X we use Y" into what it is about and what is chosen, so that a later choice can replace it."""
    old = _INSTEAD.search(text)
    text = re.sub(r"(?i)\bfrom (?:now|here) on\b", "", _INSTEAD.sub("", text))
    choice = _CHOICE.search(text)
    if not choice:
        return statement
    chosen = lexicon().named(choice["value"].strip("`.,"))
    value = chosen.value if chosen.predicate else key_of(choice["value"])
    if not value:
        return statement
    around = f"{text[: choice.start()]} {choice['more'].partition(',')[0]}"
    about = re.sub(
        r"(?i)\b(?:decided|decision|chose|went|going|forward|go|agreed|rule|new|instead|again|let'?s|stop)\b",
        "",
        around,
    )
    replaced = lexicon().named(old[1].strip("`.,")) if old else None
    return replace(
        statement,
        topic=key_of(about) or value,
        # "Always use X for Y" leaves no room for another value.
        single_valued=statement.single_valued or bool(re.search(r"(?i)\balways (?:use|indent with) \S+ for ", text)),
        object=chosen.name,
        value=value,
        replaces=_value_of(replaced) if replaced else "",
    )


def _value_of(technology: Technology) -> str:
    return technology.value if technology.predicate else key_of(technology.name)
