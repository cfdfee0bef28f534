"""Decisions, conventions, preferences and settings: what is kept in the user's own words."""

import re
from dataclasses import replace

from hindbrain_store.facts.language.clauses import Clause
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
from hindbrain_store.facts.statements import ASSERT, CHANGE, Statement
from hindbrain_store.facts.status import CONVENTION, DECISION, PREFERENCE

_WE = r"\bwe(?:'re|'ve|'ll|re|ve| are| have| will)?"
# The first that matches a clause decides.
_CUES = [
    (kind, strength, pattern(source))
    for kind, strength, source in (
        (
            DECISION,
            CLEAR,
            rf"^(?:final )?(?:decision|verdict|outcome)(?::| is)|(?:{_WE}|\bi|^|\bteam) ?(?:decided|agreed (?:to|on"
            r"|that)"
            r"|chose|opted|(?:settled|landed|standardi[sz]ed) on|went with|ruled out)\b|\bis the (?:call|decision)$"
            rf"|{_WE} (?:going with|sticking (?:with|to)|staying (?:on|with))",
        ),
        (
            PREFERENCE,
            CLEAR,
            r"\bi (?:(?:always|really|generally|much|strongly) )?(?:prefer|hate|dislike|can'?t stand)\b(?! (?:it|this"
            r"|that)\b)"
            r"|\bi (?:always|never) (?:want|like|use|write)\b|\bthe way i (?:like to )?work|\bmy preference is",
        ),
        (
            CONVENTION,
            CLEAR,
            r"^(?:(?:we|you|you should|you must|we should|we must) )?(?:always|never|only ever|(?:do not|don'?t) ever) "
            r"(?!mind\b|seen\b|heard\b|been\b|had\b|knew\b|got\b|said\b|thought\b|forget\b|seems?\b|\w+ed\b"
            r"|\w{3,}[^s]s\b)"
            r"|\b(?:convention|house rule|house style|policy|rule of thumb|(?:global|the|our|team|new|standing) rule)"
            r"(?: here)?(?: is|:)|^rule:"
            r"|\bfrom now on\b|\bgoing forward\b|\b(?:must|should) (?:always|never)\b|s (?:(?:in|of"
            r"|for) [\w ]{3,25} )?(?:are|get|go) (?:always|never)\b"
            r"|s (?:always|never) (?:go|get|live|use|have|need|start|end|return|take)\b|\b(?:aren'?t|are not|is not"
            r"|isn'?t|never) allowed\b"
            r"|\bs? (?:is|are) (?:banned|forbidden|off.limits)|^(?:all|every) [\w -]{3,40} (?:must|needs?|ha(?:s"
            r"|ve) to|goes|go|gets?)\b"
            r"|^(?!this|that|it|there|you|i |something)[\w -]{2,40}s (?:must|have to) ",
        ),
        (
            PREFERENCE,
            LIKELY,
            r"\bi (?:like|love|don'?t (?:like|want)|do not (?:like|want)) (?!(?:it|this|that|to|you to|a|an|the|how"
            r"|what|\w+ this)\b)"
            r"|\bi don'?t want to\b|^i (?:write|use|work|live|code|read)\b|\bi(?:'m|m| am) (?:an? |new to"
            r"|colou?r.?blind|on (?:mac|linux|windows))"
            r"|\bmy (?:editor|shell|machine|laptop|os|terminal|time ?zone) (?:is|runs)|^(?:keep|make) (?:your )?"
            r"(?:answers|replies|responses)",
        ),
        (
            DECISION,
            LIKELY,
            r"\blet'?s (?:go with|make it|stick|stay|keep|use|standardi[sz]e|(?:also )?(?:switch|migrate|move) to|do "
            r"(?!it\b|that\b|this\b|a\b))"
            rf"|{_WE} (?:also )?(?:keeping|dropping|renamed?|use|go with|not (?:going to|doing|supporting))\b|\b"
            r"(?:is going to|will) be\b.* (?:as|because)"
            r"|\b(?:format|strategy|approach|region|licen[cs]e|scheme|model) (?:is going to|will) be\b|\bchange (?:of"
            r"|in) plans?:|\bname stays\b"
            r"|^(?:picked|going with|sticking with)\b|正式名称|名は.*です|ことにし|方針|统一|統一",
        ),
        (
            CONVENTION,
            LIKELY,
            r"^stop \w+ing\b|\bevery time$|\b(?:not|never) ever\b|^(?:avoid|prefer) |^no \S+(?: \S+)? (?:in|ever"
            r"|anywhere|please)\b"
            r"|s (?:all )?(?:go|live|belong) (?:in|into|under|through|next to|via|behind)\b|^we (?:don'?t|do not"
            r"|only) (?!need|have|know|want|see|care)"
            r"|^we (?:write|keep|name|put|prefix|follow|require|support|squash|rebase|tag|release|deploy|ship|pin"
            r"|treat|store|target|version|wrap|log|indent)\b"
            r"|s (?:are|get) (?:all )?(?:prefixed|suffixed|named|written|stored|kept|wrapped|versioned|squashed"
            r"|generated)\b"
            r"|^(?!this|that|it|there|you|i |we |they)[\w -]{2,30}s (?:should|need|needs|use|follow|start with"
            r"|end with) |^keep (?:our|all|every)\b"
            r"|^(?:when(?:ever)?|before|after) you\b|\bin (?:this|our) (?:repo|project|codebase|team)\b.* (?:is|are"
            r"|use|we)\b|^always |必ず|常に|禁止|不要用",
        ),
    )
]
_LASTING = pattern(
    r"\b(?:(?:the|our|a|house) rule|said (?:this|it) before|told you|keep telling|how many times|in general|as a rule"
    r"|ever"
    r"|in (?:this|our) (?:repo|project|codebase)|in (?:the )?future|remember (?:this|that)|remember:|every time)\b"
)
_EVERYWHERE = pattern(
    r"\b(?:everywhere|global(?:ly| rule| preference)|(?:all|any|every|whatever|whichever) (?:of )?(?:my )?(?:projects?"
    r"|repos?|languages?)"
    r"|in general|everything you write)\b"
)
_LIMIT = pattern(
    r"^(?:we (?:raised|lowered|bumped|changed|set) )?(?:the |our )?(?P<topic>[a-z][\w -]{2,40}?) (?:limit |minimum "
    r"|maximum |threshold )?"
    r"(?P<verb>is|to|must (?:be|stay)|has to (?:be|stay)|should be)(?: now)?(?: at least| at most| above| below| under"
    r"| over)? "
    r"(?P<value>\d[\d.,]*\s?(?:%|[a-z]{1,8}\b(?<!now)(?<!from)(?<!\bin)(?<!\bon))?)"
)
_IS_LIMIT = pattern(
    r"\b(?:limit|minimum|maximum|max|min|threshold|timeout|budget|retention|must|has to|ttl|length|width|port)\b"
)
_NAMED = pattern(
    r"^(?:the |our )?(?P<topic>(?:default|main|base|release) branch|(?:\w+ )?(?:package|repo|project|product|binary"
    r"|module|domain)"
    r"(?: name)?|region|licen[cs]e) is(?: now| still| called| named)*:? [`\"]?(?P<value>[\w./@-]+)[`\"]?(?: now"
    r"| again)?$"
)
_RENAMED = pattern(
    r"\bwe (?:also |have |just )?renamed (?:the |our )?(?P<topic>[\w ]{2,30}?)(?: once more| again)?(?: from [`\"]?"
    r"(?P<old>[\w./@-]+)[`\"]?)?"
    r" to [`\"]?(?P<value>[\w./@-]+)"
)
_CHOICE = pattern(
    r"\b(?:use|using|prefer|like|want|with|on|to|for|are|be|chose)(?: always| never| now| all)? (?P<value>(?!use\b"
    r"|go\b)[\w`%./+#-]+)(?P<more>.*)"
)
_INSTEAD = pattern(r",? \(?(?:instead of|rather than|not|over) (?!ever|now|just|only)([\w`%./+#-]+)")
_CORRECTION = pattern(
    r"^(?!it|this|that|i )[^,]* (?:is|are|go|goes|use|uses) [^,]+,? (?<!and )not (?!sure|yet|now|that|this|very|really)\S"
)
_NAME_WORDS = frozenset(("limit", "minimum", "maximum", "threshold", "name", "min", "max"))


def read_rule(clause: Clause, message: str, *, correcting: bool) -> Statement | None:
    """`correcting`: the user is pushing back on what the agent has just done."""
    text = clause.text
    cue = next(((kind, strength) for kind, strength, cue in _CUES if cue.search(text)), None)
    if not cue and correcting and re.match(r"(?i)(?:use|don'?t \w+|do not \w+) (?!(?:a|an|the|it|that|this)\b)", text):
        cue = CONVENTION, LIKELY
    marked = _LASTING.search(text + clause.rest[:60]) and not re.match(r"(?i)(?:you|i'd|then)\b", text)
    if not cue and (marked or _CORRECTION.search(text + clause.rest[:40])) and len(content_words(text)) >= 3:
        cue = CONVENTION, FAINT
    if not cue or len(content_words(text)) < 2 - (cue[1] == CLEAR or correcting or not text.isascii()):
        return None
    kind, strength = cue
    everywhere = kind != DECISION and bool(_EVERYWHERE.search(message))
    if strength == LIKELY and kind != DECISION and (everywhere or _LASTING.search(clause.sentence)):
        strength = CLEAR
    if leans_on_context(text) or clause.asked or len(text) > 200:
        strength = min(strength, LIKELY)
    # A rule often runs on past a comma, and its exception must not be lost.
    runs_on = clause.rest.startswith(",") and not (clause.asked or clause.reason or is_command(clause.rest[1:].strip()))
    tail = re.split(r"(?i)(?<=.),| (?:so|and then|can you|please)\b", clause.rest)[0] if runs_on else ""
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
        stance=CHANGE
        if is_news(text) or re.search(r"(?i)\b(?:scrap|changed my mind|forget what)", message)
        else ASSERT,
        is_global=everywhere,
        reason=clause.reason,
        confidence=strength,
    )
    return _with_choice(statement, text + tail)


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
        kind=CONVENTION if found.re is _LIMIT else DECISION,
        predicate=" ".join(words),
        object=value,
        value=value.casefold(),
        single_valued=True,
        stance=CHANGE if is_news(text) else ASSERT,
        confidence=LIKELY if leans_on_context(topic) or topic.startswith(("this", "my ")) else CLEAR,
    )


def _with_choice(statement: Statement, text: str) -> Statement:
    """Split "for X we use Y" into what it is about and what is chosen, so that a later choice can replace it."""
    old = _INSTEAD.search(text)
    text = _INSTEAD.sub("", text)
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
        object=chosen.name,
        value=value,
        replaces="" if not replaced else replaced.value if replaced.predicate else key_of(replaced.name),
    )
