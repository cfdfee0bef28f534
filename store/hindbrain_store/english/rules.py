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
from hindbrain_store.english.lexicon import Technology, lexicon
from hindbrain_store.english.stack import CLEAR, FAINT, LIKELY, Statement, with_reason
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

_WE = r"\bwe(?:'re|'ve|'ll|re|ve| are| have| will)?"
# The first that matches a clause decides.
CUES = [
    (kind, strength, pattern(source))
    for kind, strength, source in (
        (
            FactKind.DECISION,
            CLEAR,
            rf"^(?:final )?(?:decision|verdict|outcome)(?::| is)|(?:{_WE}|\bi|^|\bteam) ?(?:decided|agreed (?:to|on"
            r"|that)|chose|opted|(?:settled|landed|standardi[sz]ed) on|went with|ruled out)\b|\bis the (?:call"
            r"|decision)$"
            rf"|{_WE} (?:going with|sticking (?:with|to)|staying (?:on|with))",
        ),
        (
            FactKind.PREFERENCE,
            CLEAR,
            r"\bi (?:(?:always|really|generally|much|strongly) )?(?:prefer|hate|dislike|can'?t stand)\b(?! (?:it|this"
            r"|that)\b)|\bi (?:always|never) (?:want|like|use|write)\b|\bthe way i (?:like to )?work"
            r"|\bmy preference is",
        ),
        (
            FactKind.CONVENTION,
            CLEAR,
            r"^(?:(?:we|you|you should|you must|we should|we must) )?(?:always|never|only ever|(?:do not"
            r"|don'?t) ever) (?!mind\b|seen\b|heard\b|been\b|had\b|knew\b|got\b|said\b|thought\b|forget\b|seems?\b"
            r"|(?:the|this|that|so|such|something|again)\b"
            r"|\w+ed\b|\w{3,}[^s]s\b)|\b(?:convention|house rule|house style|policy|rule of thumb|(?:global|the|our"
            r"|team|new|standing) rule)(?: here)?(?: is|:)|^rule:|\bfrom now on\b|\bgoing forward\b|\b(?:must|should) "
            r"(?:always|never)\b|s (?:(?:in|of|for) [\w ]{3,25} )?(?:are|get|go) (?:always|never)\b|s (?:always"
            r"|never) (?:go|get|live|use|have|need|start|end|return|take)\b|\b(?:aren'?t|are not|is not|isn'?t"
            r"|never) allowed\b|\bs? (?:is|are) (?:banned|forbidden|off.limits)|^(?:all|every) [\w -]{3,40} (?:must"
            r"|needs?|ha(?:s|ve) to|goes|go|gets?)\b|^(?!this|that|it|there|you|i |something)[\w -]{2,40}s (?:must"
            r"|have to) ",
        ),
        (
            FactKind.PREFERENCE,
            LIKELY,
            r"\bi (?:like|love|don'?t (?:like|want)|do not (?:like|want)) (?!(?:it|this|that|to|you to|a|an|the|how"
            r"|what|\w+ this)\b)|\bi don'?t want to\b|^i (?:write|use|work|live|code|read)\b|\bi(?:'m|m| am) (?:an? "
            r"|new to|colou?r.?blind|on (?:mac|linux|windows))|\bmy (?:editor|shell|machine|laptop|os|terminal"
            r"|time ?zone) (?:is|runs)|^(?:keep|make) (?:your )?(?:answers|replies|responses)",
        ),
        (
            FactKind.DECISION,
            LIKELY,
            r"\blet'?s (?:go with|make it|stick|stay|keep|use|standardi[sz]e|(?:also )?(?:switch|migrate|move) to|do "
            r"(?!it\b|that\b|this\b|a\b))"
            rf"|{_WE} (?:also )?(?:keeping|dropping|renamed?|use|go with|not (?:going to|doing|supporting))\b|\b"
            r"(?:is going to|will) be\b.* (?:as|because)|\b(?:format|strategy|approach|region|licen[cs]e|scheme"
            r"|model) (?:is going to|will) be\b|\bchange (?:of|in) plans?:|\bname stays\b|^(?:picked|going with"
            r"|sticking with)\b|正式名称|名は.*です|ことにし|方針|统一|統一",
        ),
        (
            FactKind.CONVENTION,
            LIKELY,
            r"^stop \w+ing\b|\bevery time$|\b(?:not|never) ever\b|^(?:avoid|prefer) |^no \S+(?: \S+)? (?:in|ever"
            r"|anywhere|please)\b|s (?:all )?(?:go|live|belong) (?:in|into|under|through|next to|via|behind)\b|^we "
            r"(?:don'?t|do not|only) (?!need|have|know|want|see|care)|^we (?:write|keep|name|put|prefix|follow|require"
            r"|support|squash|rebase|tag|release|deploy|ship|pin|treat|store|target|version|wrap|log|indent)\b|s "
            r"(?:are|get) (?:all )?(?:prefixed|suffixed|named|written|stored|kept|wrapped|versioned|squashed"
            r"|generated)\b|^(?!this|that|it|there|you|i |we |they)[\w -]{2,30}s (?:should|need|needs|use|follow"
            r"|start with|end with) |^keep (?:our|all|every)\b|^(?:when(?:ever)?|before|after) you\b|\bin (?:this"
            r"|our) (?:repo|project|codebase|team)\b.* (?:is|are|use|we)\b|^always |必ず|常に|禁止|不要用",
        ),
        (
            FactKind.DECISION,
            LIKELY,
            r"\b(?:ended up (?:going with|using|on|with|picking)|we(?:'?ll| will) (?:use|go with|keep|stay|store"
            r"|stick)|we (?:won'?t|will not|no longer)|(?:i|we)(?:'?ve| have)? (?:picked|chosen|decided|made the call)"
            r"|we(?:'?re| are) (?:going (?:to (?:use|keep|store|stay)|for)|doing|staying|standardi[sz]ing)|(?:the"
            r"|our) (?:decision|call|plan|consensus|conclusion) (?:is|was)|it'?s (?:decided|settled|final)"
            r"|signed off on|voted (?:for|to)|(?:wins|won) because)\b|^\S+(?: \S+)? it is$|^go(?:ing)? with (?!it|that"
            r"|the)",
        ),
        (
            FactKind.PREFERENCE,
            LIKELY,
            r"\bi(?:'?d| would) (?:much |always )?rather\b|^call me\b|\bi(?:'?m| am) (?:not )?a fan\b|\bpet peeve\b"
            r"|\bi (?:usually|generally|tend to|only use|find \w+ (?:easier|clearer|harder))\b|\bannoys? me\b|^"
            r"(?:answer|reply|respond|talk to me|be) (?:in|brief|concise|terse|blunt|direct)\b|\bi want you to "
            r"(?:always|never)",
        ),
        (
            FactKind.CONVENTION,
            LIKELY,
            r"^(?!it|this|that|i |you keep)[\w -]{2,40} (?:is|are|gets?|should|must) (?:always|never|only ever) \w|^"
            r"(?!it|this|that|i )[\w -]{2,40} (?:must(?! have| be (?:a|the|some))|may not|may only|can only|ha(?:s"
            r"|ve) to be)\b|^(?:nothing|no one|nobody|no \w+) (?:goes|gets|may|merges|pushes|ships|is allowed)\b"
            r"|^only (?:use|ever)\b",
        ),
        # The plain present, said of "we" or of a whole class of things.
        (
            FactKind.CONVENTION,
            FAINT,
            r"^(?:here |in \w+ )?we (?!need|ha(?:ve|d)|want|should|can|could|will|are|were|was|did|got|just|also|still"
            r"|now|know|see|get|lost|made|went|might|may|do\b|only|already|then|both|all\b|seem|end"
            r"|think|\w+ed\b)[a-z]+ "
            r"|^(?!(?:the|these|those|my|your|some|both|its|this|thats|there|lets|yes|thanks|looks|works|seems)\b)"
            r"(?:[a-z]+ ){0,2}[a-z]+[^s\W]s (?:(?:are|get) (?:all )?(?:\w+ed|in|\w+[_-]?case)|(?:go|live|stay|return"
            r"|take|end|start))\b",
        ),
    )
]


def _cue(clause: Clause, message: str, correcting: bool) -> tuple[str, float] | None:
    """The kind of statement that the clause's wording points to, and how clearly."""
    text = clause.text
    near = clause.text + clause.rest[:60]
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
    text = clause.text
    cue = _cue(clause, message, correcting)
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
        text=with_reason(as_sentence(said), clause.reason),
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
        found = None if clause.asked else wording.fullmatch(clause.text)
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
            return [replace(_with_choice(rule, found["rule"]), negated=negated) for negated in polarities]
    return []


def read_setting(clause: Clause) -> Statement | None:
    """A name or a number that has one value at a time."""
    text = clause.text
    found = _RENAMED.search(text) or _NAMED.match(text) or (_LIMIT.match(text) if _IS_LIMIT.search(text) else None)
    if not found or (is_command(text) and found.re is not _NAMED):
        return None
    value = found["value"].strip(" .,")
    topic = found["topic"].lower()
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
