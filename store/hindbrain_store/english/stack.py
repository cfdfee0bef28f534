"""What a project is built with: "we use X for Y", "the database is X", "we moved from X to Y"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from hindbrain_store.english.clauses import Clause, as_sentence, content_words, is_command, is_denial, is_news, pattern
from hindbrain_store.english.lexicon import Mention, Technology, lexicon
from hindbrain_store.english.words import STOP_WORDS
from hindbrain_store.states import FactKind, FactOrigin, Manner, Quoted, Stance

CLEAR = 0.9
LIKELY = 0.6
FAINT = 0.45
_NAME = r"`?(?P<name>[a-z][\w+#]*(?:[.-]\w+)*)`?"
_MOVED = (
    r"(?:moved|switched|migrated|swapped|changed|ported|upgraded|returned|reverted|went back|gone back|rewrote"
    r"|rewritten)"
)
_CHOSE = (
    r"(?:decided (?:on|to (?:use|go with))|chose|picked|(?:settled|landed|standardi[sz]ed) on|(?:went|going) with"
    r"|adopted)"
)
_WORKS = (
    r"(?:store|keep|run|host|deploy|serve|build|write|test|lint|format|bundle|manage|type.?check|cache|send|ship|track"
    r"|log|handle|style|provision|generate|validate|do|rely|depend|publish|queue|monitor)"
)
# Each matches the words just before a name. What they leave over says which part of the project is meant.
_USING = pattern(
    r"\b(?:uses?|(?:are|is|'re|were|been) (?:\w+ )?using|(?:'re|are|were|is|back|runs?|running) (?:\w+ )?on"
    r"|runs? .{0,30}against|(?:built|written|bundled|managed|handled|powered|backed|stored|kept|deployed|hosted|served"
    r"|tested|done|made|styled|formatted|linted|provisioned|generated|sent|defined|based)(?: \w+)?"
    r" (?:with|in|by|on|to|using|through|via)|(?:lives?|sits?) (?:in|on)|(?:go|goes) (?:through|via)"
    r"|(?:talks?|communicates?) [\w ]{0,20}(?:over|via|through)|replaced .{1,30} (?:with|by)"
    rf"|{_MOVED}\b.{{0,60}}\b(?:to|onto|for)|went to|{_CHOSE}|(?<=we )(?:run|added)"
    rf"|(?<=we ){_WORKS} (?:[\w-]+ ){{0,4}}(?:with|in|on|to|using|through|via))\s+(?:plain |only |just )?`?$"
)
_INTENDING = pattern(
    r"\b(?:should|(?:need|want|plan|planning|have|hope|hoping|about|like|trying|tried) to|going to (?!be)|will|we'll"
    r"|almost|nearly|evaluating|looking (?:at|into)|trying|tried|when)\b"
)
_BEING = pattern(r"(?:\b(?:is|are)(?: (?:now|all|still|just|an?))*\s+|\s*[:=]\s*)`?$")
_LISTED = pattern(r"\s*(?:[\d.]+\s*)?(?:for [\w -]{1,40}?)?\s*(?:\+|&|/|and|with|plus|on)\s*$")
_LEFT = pattern(
    r"\b(?:(?:from|off(?: of)?|instead of|rather than|replaced|replaces|gave up on|dropped|ditched|(?:got"
    r"|getting) rid of"
    rf"|ripped out|stopped using|no longer (?:use|using|on)|(?:don'?t|do not) use|swapped(?: out)?) {_NAME})"
)
_GONE = pattern(
    rf"^{_NAME} (?:is (?:gone|out|dead|history)|did ?n[o']?t (?:last|work out)|(?:was|got|has been) (?:removed|dropped"
    r"|replaced))"
)
_UNKNOWN = pattern(
    rf"(?:\bwe(?: \w+|'re)? (?:use|using)|\bwe {_WORKS} (?:with|on|via)|\buses|{_CHOSE}|{_MOVED}\b.{{0,50}}? to"
    rf"|\b(?:built|managed|handled|powered|hosted) (?:with|by|on)|replaced \S+ with|\bis(?: now)?) {_NAME}"
    r"(?=$| (?:for|now|here|btw|these days|last|over|in this|as|instead|again|and)\b)"
)
_ORDINARY = STOP_WORDS | frozenset(
    "all both broken down up fine slow fast red green failing flaky empty gone wrong missing ready done ok okay not "
    "now here out off back huge big full dead bad good great one main mine ours stale working running locked "
    "next".split()
)
_WHOLE = frozenset(
    content_words(
        "we're were us i'm im its team app application codebase code repository service thing whole everything entire "
        "main primary actually currently still got get been already all again finally stack decision handling new "
        "today two"
    )
)
_PURPOSE = pattern(
    r"`?(?: [\d.]+)? (?:for|as(?! of)) ((?:(?!(?:and|now|instead|in|these|from|btw|going|with)\b)[\w-]+ ?){1,5})"
)
_ENVIRONMENT = pattern(
    r"`?(?: [\d.]+)? (?:in |on |(?=locally))(?:the |our )?(tests|testing|dev(?:elopment)?|ci|staging|locally)\b"
)
_OBJECT = pattern(
    rf"(?:we (?:store|keep|run|host|deploy|serve|build|write)|{_MOVED}) (.*?) ?\b(?:from|off|over|to|in|on|with)\b"
)
_PARTS = pattern(
    r"\b(?:we|it|app|api|backend|frontend|server|client|site|service|project|repo|codebase|prod|production|staging|dev"
    r"|mobile|web|worker|cli|everything|this)\b"
)
# "The bundler is X" names a tool; "the build is X" more often says how it is doing.
_TOOL_ROLE = pattern(
    r"\b(?:package manager|runner|framework|linter|formatter|checker|bundler|tool|orm|provider|engine|library|broker"
    r"|our (?:database|db|ci|cache|queue|host|cms|cdn)) $"
)
_VERB_GO = pattern(r"go (?:with|to|through|ahead|back|in|into|on|via)\b")
_TOGETHER = pattern(r"\b(?:also|too|as well|alongside|both|in addition|added|next to)\b")


@dataclass(frozen=True, kw_only=True)
class Statement:
    text: str
    quote: str
    predicate: str
    object: str
    value: str
    """The object in a form that is the same however it was put."""
    subject: str = ""
    """The part of the project that it is about; empty for the whole."""
    topic: str = ""
    """Divides a wide predicate into slots."""
    family: str = ""
    """Values of different families, such as pnpm and uv, never compete."""
    kind: str = FactKind.STACK
    stance: str = Stance.ASSERT
    replaces: str = ""
    """The value that it names as the old one."""
    negated: bool = False
    single_valued: bool = False
    is_global: bool = False
    reason: str = ""
    confidence: float = 0.9
    origin: str = FactOrigin.EXTRACTED
    speaker: str = Quoted.USER
    manner: str = Manner.STATED
    assent: str = ""
    """The user's words of agreement, when the quote is the assistant's."""
    file: str | None = None
    line: int | None = None


def read_stack(clause: Clause) -> Iterator[Statement]:
    text = clause.text
    if is_command(text) or _INTENDING.search(text):
        return
    old = _old_value(text)
    mentions = [each for each in lexicon().mentions(text) if not _VERB_GO.match(text, each.start)]
    known = {each.start for each in mentions}
    mentions += [each for each in _unknown_names(text, old) if each.start not in known]
    mentions = sorted(
        (each for each in mentions if not old or each.technology.value != old.value), key=lambda each: each.start
    )
    found: list[Statement] = []
    end = 0
    vague = re.match(r"(?i)(?:that|they|those|the other)\b", text)
    for mention in mentions:
        before = text[: mention.start]
        if found and _LISTED.fullmatch(text[end : mention.start]):
            strength = found[-1].confidence
            part = ""
            stance = Stance.ALONGSIDE
        elif found or (is_denial(before) and not old):
            continue
        else:
            strength, part = _frame(before, text[mention.end :], mention.technology, old)
            stance = _stance(text, old)
        if strength:
            statement = _statement(clause, mention, part, old)
            found.append(replace(statement, confidence=min(strength, LIKELY) if vague else strength, stance=stance))
            end = mention.end
    if len(found) > 1:
        found = [
            replace(each, text=describe(each), stance=Stance.ALONGSIDE if not old else each.stance) for each in found
        ]
    yield from (replace(each, text=describe(each)) if each.stance == Stance.CHANGE else each for each in found)
    if old and not found and not re.search(r"(?i)\b(?:from|instead of|rather than) " + re.escape(old.name), text):
        gone = about(old, text, clause.sentence)
        yield replace(gone, stance=Stance.RETRACT)


def about(technology: Technology, text: str, quote: str) -> Statement:
    predicate = technology.predicate or "uses"
    return Statement(
        text=text,
        quote=quote,
        predicate=predicate,
        topic="" if technology.predicate else technology.value,
        object=technology.name,
        value=technology.value,
        family=technology.family,
        single_valued=predicate in lexicon().single_valued,
    )


def describe(statement: Statement) -> str:
    """A statement that stands alone, where the words said name several values, or the old one too."""
    purpose = f" for {statement.subject}" if statement.subject else ""
    if statement.single_valued:
        text = f"The {_role_name(statement.predicate)}{purpose} is {statement.object}"
    else:
        text = f"Uses {statement.object}{purpose}"
    return with_reason(text, statement.reason) if statement.kind == FactKind.DECISION else text


def with_reason(text: str, reason: str) -> str:
    return f"{text}, because {reason}" if reason else text


def _role_name(predicate: str) -> str:
    if predicate.endswith(" version"):
        return "version"
    return {"ci": "CI", "orm": "ORM", "http client": "HTTP client", "hosting": "host"}.get(predicate, predicate)


def _stance(text: str, old: Technology | None) -> Stance:
    if _TOGETHER.search(text):
        return Stance.ALONGSIDE
    return Stance.CHANGE if old or is_news(text) else Stance.ASSERT


def _without_role(part: str, predicate: str) -> str:
    """Without the words that only name the predicate."""
    return lexicon().role.sub(lambda role: "" if lexicon().roles[role[0].lower()] == predicate else role[0], part)


def _frame(before: str, after: str, technology: Technology, old: Technology | None) -> tuple[float, str]:
    """How clearly the words round a name say that the project uses it, and the words for the part that does."""
    has_role = bool(lexicon().role.search(before))
    verb = _USING.search(before)
    if verb:
        part = before[: verb.start()]
        if part.strip() and lexicon().named(part.strip()).predicate:
            return 0, ""  # About that technology, not about the project.
        moved = _OBJECT.search(before)
        if moved:
            part = f"{part} {moved[1]}"
        # "Shopify uses Rails": a lone name is as likely to be somebody else.
        stranger = len(part.split()) == 1 and verb[0].lower().startswith("uses") and not re.match(_PARTS, part)
        if stranger and not has_role:
            return 0, ""
        vouched = technology.predicate or has_role or old or re.search(r"(?i)\bwe\b|built|powered|hosted", before)
        return CLEAR if vouched and len(part.split()) <= 7 else LIKELY, part
    verb = _BEING.search(before)
    if verb:
        clear = has_role or (re.search(_PARTS, before) and technology.predicate)
        part = before[: verb.start()]
        if clear:
            return CLEAR, part
        if technology.predicate and not technology.ambiguous:
            return LIKELY, part
        return 0, part
    if old and re.match(r"(?i)`? (?:has )?replace[sd]", after):
        return CLEAR, ""
    if (
        re.match(r"(?i) (?:is (?:our|what we use)|handles|powers|runs (?:our|the)|it is)\b", after)
        and not before.strip()
    ):
        return CLEAR, ""
    placed = re.search(
        r"(?i)\b(?:on|in|with|by|via|through|against|behind|over|into|from|(?:ed|go|goes) to|an?) $", before
    )
    present = re.search(r"(?i)\b(?:is|are|its|it's|runs?|all|everything|gets?|go|goes|comes?)\b", before)
    told = (placed and present) or re.search(r"(?i)\b(?:we|we're|our)\b", before)
    if told and not technology.ambiguous:
        return FAINT, ""
    return 0, ""


def _statement(clause: Clause, mention: Mention, part: str, old: Technology | None) -> Statement:
    technology = mention.technology
    after = clause.text[mention.end :]
    purpose = _PURPOSE.match(after) or _ENVIRONMENT.match(after)
    part = re.sub(r"(?i)^.*(?:\b(?:we|i|and)\b|:)", "", _LEFT.sub("", part))
    part = f"{part} {purpose[1]}" if purpose else part
    if not technology.predicate:
        role = lexicon().role.search(part) or lexicon().role.search(clause.text[: mention.start])
        kin = old if old and old.predicate else Technology("", lexicon().roles[role[0].lower()] if role else "")
        technology = technology._replace(predicate=kin.predicate, family=kin.family)
    statement = about(technology, as_sentence(clause.text), clause.sentence)
    version = re.match(r" ?v?(\d+(?:\.\d+)*)\b", after)
    if version and technology.predicate in ("language", "runtime"):
        named = f"{technology.name} {version[1]}"
        predicate = f"{technology.value} version"
        statement = replace(statement, predicate=predicate, object=named, value=named.casefold(), single_valued=True)
    decided = re.search(f"(?i){_CHOSE}", clause.text)
    part = _without_role(part, technology.predicate)
    words = [word for word in re.findall(r"[\w'-]+", part.lower()) if set(content_words(word)) - _WHOLE]
    if words and purpose:
        words = [word for word in purpose[1].lower().split() if word not in STOP_WORDS] or words
    subject = " ".join({"prod": "production"}.get(word, word) for word in words[-4:] if not is_news(word))
    return replace(
        statement,
        text=with_reason(statement.text, clause.reason) if decided else statement.text,
        subject=subject,
        topic=subject if statement.topic and subject else statement.topic,
        kind=FactKind.DECISION if decided else FactKind.STACK,
        reason=clause.reason if decided or is_news(clause.text) else "",
        replaces=old.value if old else "",
    )


def _old_value(text: str) -> Technology | None:
    for found in filter(None, (_GONE.match(text), *_LEFT.finditer(text))):
        named = next(iter(lexicon().mentions(text[found.start("name") :])), None)
        if found[0].lower().startswith(("from", "off")) and not re.search(f"(?i){_MOVED}|we(?:'?re| are) off", text):
            continue
        if re.match(r"(?i)do(?:n'?t| not)", found[0]) and not is_news(text):
            continue
        if named and named.start == 0:
            return named.technology
        if found["name"].lower() not in _ORDINARY and not found["name"].isdigit():
            return Technology(found["name"])
    return None


def _unknown_names(text: str, old: Technology | None) -> list[Mention]:
    return [
        Mention(Technology(found["name"]), *found.span("name"))
        for found in _UNKNOWN.finditer(text)
        if found["name"].lower() not in _ORDINARY
        and not re.search(r"(?:ing|ed|ly)$", found["name"])
        and (not found[0].lower().startswith("is") or _TOOL_ROLE.search(text[: found.start()]))
        and (old or not re.match(f"(?i){_MOVED}", found[0]) or lexicon().role.search(text))
    ]
