"""Decisions, conventions, preferences and settings: what is kept in the user's own words."""

import re
from dataclasses import replace

from hindbrain_store.facts.language.clauses import Clause
from hindbrain_store.facts.language.cues import CUES
from hindbrain_store.facts.language.lexicon import lexicon
from hindbrain_store.facts.language.phrases import (
    as_sentence,
    content_words,
    is_command,
    is_denial,
    is_news,
    key_of,
    leans_on_context,
    pattern,
)
from hindbrain_store.facts.language.stack import CLEAR, FAINT, LIKELY
from hindbrain_store.facts.statements import Statement
from hindbrain_store.states import FactKind, Stance

# "The tests are always slow" has the form of a rule and is a bug report.
_COMPLAINT = pattern(
    r"^(?!.*\b(?:must|should)\b).*\b(?:is|are|gets?) (?:always |never |all |still |being )*(?:slow|broken|fail\w+"
    r"|flaky|wrong|empty|missing|null|down|red|late|stuck|lost|called|fired|triggered|shown|updated|dropped|duplicated"
    r"|ignored)\b(?! (?:by hand|after|before|in place))"
)
_INSTRUCTION = pattern(r"(?:use|don'?t \w+|do not \w+|ask|keep|no more) (?!(?:a|an|it|that|this)\b)")
_LASTING = pattern(
    r"\b(?:(?:the|our|a|house) rule|said (?:this|it) before|told you|keep telling|how many times|in general|as a rule"
    r"|ever|in (?:this|our) (?:repo|project|codebase)|in (?:the )?future|remember (?:this|that)|remember:"
    r"|every time|everywhere)\b"
)
_EVERYWHERE = pattern(
    r"\b(?:(?:this|that|applies) everywhere|^everywhere"
    r"|global(?:ly| rule| preference)|(?:all|any|every|whatever|whichever) (?:of )?(?:my )?(?:projects?"
    r"|repos?|languages?)|in general|everything you write)\b"
)
_TO_REMEMBER = pattern(
    r"(?:please )?(?:remember|keep in mind)(?: that\b|:)(?!.*\b(?:time|yesterday|earlier|was|were|had)\b)"
)
_LIMIT = pattern(
    r"^(?:we (?:raised|lowered|bumped|changed|set) )?(?:the |our )?(?P<topic>[a-z][\w -]{2,40}?) (?:limit |minimum "
    r"|maximum |threshold )?(?P<verb>is|to|must (?:be|stay)|has to (?:be|stay)|should be)(?: now)?(?: at least"
    r"| at most| above| below| under| over)? (?P<value>\d[\d.,]*\s?(?:%|[a-z]{1,8}\b(?<!now)(?<!from)(?<!\bin)"
    r"(?<!\bon))?)"
)
_IS_LIMIT = pattern(
    r"\b(?:limit|minimum|maximum|max|min|threshold|timeout|budget|retention|must|has to|ttl|length|width|port)\b"
)
_NAMED = pattern(
    r"^(?:the |our )?(?P<topic>(?:default|main|base|release) branch|(?:\w+ )?(?:package|repo|project|product|binary"
    r"|module|domain)(?: name)?|region|licen[cs]e) is(?: now| still| called| named)*:? [`\"]?"
    r"(?P<value>[\w./@-]+)[`\"]?(?: now| again)?$"
)
_RENAMED = pattern(
    r"\bwe (?:also |have |just )?renamed (?:the |our )?(?P<topic>[\w ]{2,30}?)(?: once more| again)?(?: from [`\"]?"
    r"(?P<old>[\w./@-]+)[`\"]?)? to [`\"]?(?P<value>[\w./@-]+)"
)
_CHOICE = pattern(
    r"\b(?:use|using|prefer|like|want|with|on|to|for|are|be|chose)(?: always| never| now| all)? (?P<value>(?!use\b"
    r"|go\b)[\w`%./+#-]+)(?P<more>.*)"
)
_INSTEAD = pattern(r",? \(?(?:instead of|rather than|not|over) (?!ever|now|just|only)([\w`%./+#-]+)")
_CORRECTION = pattern(
    r"^(?!it|this|that|i )[^,]* (?:is|are|go|goes|use|uses) [^,]+,? (?<!and )not (?!sure|yet|now|that|this|very"
    r"|really)\S"
)
# Each with whether it ends a rule that forbids, one that demands, or either.
_REPEALS = (
    (pattern(r"it(?:'?s| is) (?:fine|ok|okay|allowed) to (?P<rule>.+) (?:now|from now on|these days|again)"), [True]),
    (pattern(r"(?:we|you) (?:don'?t|do not) (?:need|have) to (?P<rule>.+) any ?more"), [False]),
    (pattern(r"(?:we|you) no longer (?:need|have) to (?P<rule>.+)"), [False]),
    (
        pattern(r"(?:forget|ignore|drop|scrap) (?:what i said|(?:the|my|our) rule) (?:about|on) (?P<rule>.+)"),
        [True, False],
    ),
)
_NAME_WORDS = frozenset(("limit", "minimum", "maximum", "threshold", "name", "min", "max"))


def _cue(clause: Clause, message: str, correcting: bool) -> tuple[str, float] | None:
    """The kind of statement that the clause's wording points to, and how clearly."""
    text, near = clause.text, clause.text + clause.rest[:60]
    if _COMPLAINT.search(text):
        return None
    for kind, strength, cue in CUES:
        if cue.search(text) and (strength > FAINT or len(content_words(text)) >= 3):
            return kind, strength
    if _INSTRUCTION.match(text) and (correcting or _EVERYWHERE.search(message) or _LASTING.search(near)):
        return FactKind.CONVENTION, LIKELY
    if _TO_REMEMBER.match(clause.sentence) and clause.sentence.rstrip(".!").endswith(text + clause.rest):
        return (FactKind.CONVENTION, LIKELY) if len(content_words(text)) >= 3 and not is_command(text) else None
    marked = _LASTING.search(near) and not re.match(r"(?i)(?:you|i'd|then)\b", text)
    return (
        (FactKind.CONVENTION, FAINT) if (marked or _CORRECTION.search(near)) and len(content_words(text)) >= 3 else None
    )


def read_rule(clause: Clause, message: str, *, correcting: bool) -> Statement | None:
    """`correcting`: the user is pushing back on what the agent has just done."""
    text, cue = clause.text, _cue(clause, message, correcting)
    if not cue or not content_words(text):
        return None
    kind, strength = cue
    everywhere = kind != FactKind.DECISION and bool(_EVERYWHERE.search(message))
    if strength == LIKELY and kind != FactKind.DECISION and (everywhere or _LASTING.search(clause.sentence)):
        strength = CLEAR
    if leans_on_context(text) or clause.asked or len(text) > 200:
        strength = min(strength, LIKELY)
    # A rule often runs on past a comma, and its exception must not be lost.
    runs_on = clause.rest.startswith(",") and not (clause.asked or clause.reason or is_command(clause.rest[1:].strip()))
    tail = (
        re.split(r"(?i)(?<=.),(?! (?:and |but )?never\b)| (?:so|and then|can you|please)\b", clause.rest)[0]
        if runs_on
        else ""
    )
    if re.match(r"(?i)the way i", text):
        tail = clause.rest  # The preference itself comes after an aside.
    said = re.sub(r"(?i)^(?:decision|(?:global |house )?rule): *|^outcome is ", "", text) + tail
    statement = Statement(
        text=as_sentence(said) + f", because {clause.reason}" * bool(clause.reason),
        quote=clause.sentence,
        kind=kind,
        predicate=kind,
        topic=key_of(text),
        object=said,
        value=key_of(text),
        negated=is_denial(_INSTEAD.sub("", text)),
        stance=Stance.CHANGE
        if is_news(text) or re.search(r"(?i)\b(?:scrap|changed my mind|forget what)", message)
        else Stance.ASSERT,
        is_global=everywhere,
        reason=clause.reason,
        confidence=strength,
    )
    return _with_choice(statement, text + tail)


def read_repeal(clause: Clause) -> list[Statement]:
    """The end of a rule, said in the rule's own words. Where there is no such rule, it does nothing."""
    for wording, polarities in _REPEALS:
        if not clause.asked and (found := wording.fullmatch(clause.text)) and (key := key_of(found["rule"])):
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
            return [replace(_with_choice(rule, found["rule"]), negated=negated) for negated in polarities]
    return []


def read_setting(clause: Clause) -> Statement | None:
    """A name or a number that has one value at a time."""
    text = clause.text
    found = _RENAMED.search(text) or _NAMED.match(text) or (_LIMIT.match(text) if _IS_LIMIT.search(text) else None)
    if not found or (is_command(text) and found.re is not _NAMED):
        return None
    value, topic = found["value"].strip(" .,"), found["topic"].lower()
    if found.re is _NAMED and not re.search(r"branch|name|called|region|licen|[`\"/]|is \w+[.-]\w", text):
        return None  # "The package is broken."
    words = [word for word in topic.split() if word not in _NAME_WORDS] or [topic]
    return Statement(
        text=f"The {topic} is named {value}" if found.re is _RENAMED else as_sentence(text),
        quote=clause.sentence,
        kind=FactKind.CONVENTION if found.re is _LIMIT else FactKind.DECISION,
        predicate=" ".join(words),
        object=value,
        value=value.casefold(),
        single_valued=True,
        stance=Stance.CHANGE if is_news(text) else Stance.ASSERT,
        confidence=LIKELY if leans_on_context(topic) or topic.startswith(("this", "my ")) else CLEAR,
    )


def _with_choice(statement: Statement, text: str) -> Statement:
    """Split "for X we use Y" into what it is about and what is chosen, so that a later choice can replace it."""
    old = _INSTEAD.search(text)
    text = re.sub(r"(?i)\bfrom (?:now|here) on\b", "", _INSTEAD.sub("", text))
    if not (choice := _CHOICE.search(text)):
        return statement
    chosen = lexicon().named(choice["value"].strip("`.,"))
    if not (value := chosen.value if chosen.predicate else key_of(choice["value"])):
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
        replaces="" if not replaced else replaced.value if replaced.predicate else key_of(replaced.name),
    )
