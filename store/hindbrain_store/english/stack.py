"""What a project is built with: "we use X for Y", "the database is X", "we moved from X to Y"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from hindbrain_store.english.clauses import Clause, as_sentence, content_words, is_command, is_denial, is_news, pattern
from hindbrain_store.english.cues import compiled, cues, first_match
from hindbrain_store.english.lexicon import Mention, Technology, lexicon
from hindbrain_store.english.words import STOP_WORDS
from hindbrain_store.states import FactKind, FactOrigin, Manner, Quoted, Stance

CLEAR = 0.9
LIKELY = 0.6
_INTENDING = pattern(
    r"\b(?:should|(?:need|want|plan|planning|have|hope|hoping|about|like|trying|tried) to|going to (?!be)|will|we'll"
    r"|almost|nearly|evaluating|looking (?:at|into)|trying|tried|when)\b"
)
_BEING = pattern(r"(?:\b(?:is|are)(?: (?:now|all|still|just|an?))*\s+|\s*:\s*|\s+=\s*)`?$")
_LISTED = pattern(r"\s*(?:[\d.]+\s*)?(?:for [\w -]{1,40}?)?\s*(?:\+|&|/|and|with|plus|on)\s*$")
_UNKNOWN = (
    r"(?:\bwe(?: \w+|'re)? (?:use|using)|\bwe <works> (?:with|on|via)|\buses|<chose>|<moved>\b.{0,50}? to"
    r"|\b(?:built|managed|handled|powered|hosted) (?:with|by|on)|replaced \S+ with|\bis(?: now)?) <name>"
    r"(?=$| (?:for|now|here|btw|these days|last|over|in this|as|instead|again|and)\b)"
)
# Before the verb, these make it someone else's stack, or hearsay.
_NOT_OURS = pattern(
    r"\b(?:my|his|her|their|they|he|she|other|another|previous|former|that|those|says?|said|how)\b|^i $"
)
_OUR_DOING = r"(?:(?:<we>|i) (?:\w+ ){0,2}|\w+ly |just )?"
_LONGEST_PART = 5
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
_OBJECT = r"(?:we (?:store|keep|run|host|deploy|serve|build|write)|<moved>) (.*?) ?\b(?:from|off|over|to|in|on|with)\b"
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
    """In format 1: the user's words of agreement, when the quote is the assistant's."""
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
            found.append(replace(statement, confidence=strength, stance=stance))
            end = mention.end
    if len(found) > 1:
        found = [
            replace(each, text=describe(each), stance=Stance.ALONGSIDE if not old else each.stance) for each in found
        ]
    yield from (replace(each, text=describe(each)) if each.stance == Stance.CHANGE else each for each in found)
    if old and not found and _has_left(text, old):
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
    verb = first_match("using", before) or _BEING.search(before)
    if not verb:
        replaces = old and re.match(r"(?i)`? (?:has )?replace[sd]", after)
        is_ours = not before.strip() and re.match(r"(?i) is (?:our|what we use)\b", after)
        return CLEAR if replaces or is_ours else 0, ""
    part = before[: verb.start()]
    is_change = bool(old or compiled("<moved>|<chose>").match(verb[0]))
    if _NOT_OURS.search(part.lower().removeprefix("i " if is_change else "")):
        return 0, ""
    if len(re.sub(r"(?i)^.*\bwe\b", "", part).split()) > _LONGEST_PART:
        return 0, ""
    if verb.re is _BEING:
        # "The worker is a Redis client": here the name only describes the next word.
        names_it = re.match(r"(?i)`?(?: [\d.]+)?(?:$| \+| (?:and|with|for|in|on|as|now|btw|here|instead)\b)", after)
        is_named = (has_role and names_it) or (technology.predicate and _PARTS.search(f"{part} {after}"))
        return CLEAR if is_named and (names_it or _PARTS.match(after.strip())) else 0, part
    if lexicon().named(part.strip()).predicate or part.strip().lower() in ("it", "this"):
        return 0, ""  # About that, not about the project.
    if old and verb[0].lower().startswith("uses") and "now" not in f"{before} {after}".split():
        return 0, ""  # "The test uses SQLite instead of PostgreSQL" is a complaint.
    moved = compiled(_OBJECT).search(before)
    if moved:
        part = f"{part} {moved[1]}"
    # "Shopify uses Rails": a lone name is as likely to be somebody else.
    if len(part.split()) == 1 and verb[0].lower().startswith("uses") and not (_PARTS.match(part) or has_role):
        return 0, ""
    if technology.predicate or has_role or old:
        return CLEAR, part
    # A word that is not known may be no technology at all, as in "we use recursion".
    has_purpose = before.lower().startswith("we ") and _PURPOSE.match(after)
    return LIKELY if has_purpose else 0, part


def _statement(clause: Clause, mention: Mention, part: str, old: Technology | None) -> Statement:
    technology = mention.technology
    after = clause.text[mention.end :]
    purpose = _PURPOSE.match(after) or _ENVIRONMENT.match(after)
    for left in _left(part):
        part = part.replace(left[0], "")
    part = re.sub(r"(?i)^.*(?:\b(?:we|i|and)\b|:)", "", part)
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
    decided = compiled("<chose>").search(clause.text)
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


def _has_left(text: str, old: Technology) -> bool:
    """The project has, with nothing named in its place. "The worker dropped Redis connections" says no such thing."""
    if re.search(r"(?i)\b(?:from|instead of|rather than) " + re.escape(old.name), text):
        return False
    return any(compiled(_OUR_DOING).fullmatch(text[: found.start()]) for found in _left(text))


def _left(text: str) -> list[re.Match[str]]:
    matches = [found for cue in cues("leaving") for found in cue.pattern.finditer(text)]
    return sorted(matches, key=lambda found: found.start())


def _old_value(text: str) -> Technology | None:
    for found in _left(text):
        named = next(iter(lexicon().mentions(text[found.start("name") :])), None)
        if found[0].lower().startswith(("from", "off")) and not compiled("<moved>|<we> off").search(text):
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
        for found in compiled(_UNKNOWN).finditer(text)
        if found["name"].lower() not in _ORDINARY
        and not re.search(r"(?:ing|ed|ly)$", found["name"])
        and (not found[0].lower().startswith("is") or _TOOL_ROLE.search(text[: found.start()]))
        and (old or not compiled("<moved>").match(found[0]) or lexicon().role.search(text))
    ]
