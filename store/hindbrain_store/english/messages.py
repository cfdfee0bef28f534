"""The statements in a prompt, a refusal, an answer, or a suggestion that the user took up."""

import re
from dataclasses import replace

from hindbrain_store.base.text import one_line
from hindbrain_store.english.clauses import as_sentence, clauses, is_denial, key_of, pattern
from hindbrain_store.english.lexicon import lexicon
from hindbrain_store.english.rules import read_repeal, read_rule, read_setting
from hindbrain_store.english.stack import LIKELY, Statement, about, describe, read_stack
from hindbrain_store.states import BELIEVED, FactKind, Manner, Quoted, Stance

_MOST_IN_A_MESSAGE = 8
_PUSHING_BACK = pattern(r"(?:no|nope|stop|argh|ugh|wrong|not|don'?t|that'?s (?:not|worse|wrong))\b")
_ASSENT = pattern(
    r"(?:yes|yep|yeah|yup|agreed?|sure|ok(?:ay)?|(?:ah,? )?right|correct|exactly|perfect|sounds good|good (?:idea"
    r"|call)|do (?:it|that)|go (?:ahead|for it)|let'?s do (?:it|that)|makes sense|approved|lgtm)\b"
)
_HESITATION = pattern(r"\b(?:but|though|later|maybe|not|no|think about|instead|just|yeah yeah|whatever)\b|\?")
_SUGGESTION = pattern(
    r"^(?:decision:|(?:i|my) (?:recommend|suggest|propos|vote)\w*(?: that| is)?(?: we)?|i'd (?:recommend|suggest)"
    r"|we should|(?:shall|should) we|(?:do you )?want (?:me )?to(?= (?:use|switch|adopt|go with))|let's(?= (?:use"
    r"|switch|adopt|go with))) *"
)
_DURABLE = pattern(
    r"\b(?:use|using|adopt\w*|switch\w*|go(?:ing)? with|standardi[sz]\w+|always|never|keep\w*|stor(?:e|ing)|because)\b"
)


def read_message(message: str, *, refusing: bool = False) -> list[Statement]:
    correcting = refusing or bool(_PUSHING_BACK.match(message))
    found: list[Statement] = []
    for clause in clauses(message):
        if any(clause.text.lower() in each.text.lower() for each in found):
            continue  # The tail of a rule already read.
        repeal = read_repeal(clause)
        if repeal:
            found += repeal
            continue
        stack = list(read_stack(clause))
        rule = read_rule(clause, message, correcting=correcting)
        best = max((each.confidence for each in stack), default=0)
        if rule and re.match(r"(?i)(?:we )?(?:always|never|don'?t)", clause.text):
            best = 0
        setting = None if best >= BELIEVED else read_setting(clause)
        if setting:
            found.append(setting)
        elif rule and rule.confidence > best:
            found.append(rule)
        elif stack:
            found += stack
        named = re.fullmatch(r"(?i)use (\S+)(?: instead)?", clause.text) if refusing else None
        if named:
            technology = lexicon().named(named[1])
            if technology.predicate:
                chosen = about(technology, "", clause.sentence)
                found[-1:] = [replace(chosen, text=describe(chosen))]
    return _join_replacements(found)[:_MOST_IN_A_MESSAGE]


def read_answers(note: str) -> list[Statement]:
    """Questions with the user's answers. Most settle only the task at hand, so they wait for review."""
    found = []
    for question, answer in re.findall(r"(?m)^(.+)\n→ (.+)$", note):
        quote = f"{question}\n→ {answer}"
        answer = re.sub(r"(?i)^option \w\s*[:—–-]\s*|\s*[(（](?:recommended|推奨|推荐)[)）]", "", answer).strip()
        technology = lexicon().named(answer)
        if technology.predicate and lexicon().role.search(question) and not is_denial(question):
            chosen = about(technology, "", quote)
            found.append(replace(chosen, text=describe(chosen), kind=FactKind.DECISION))
        elif not re.search(r"(?i)\b(?:proceed|continue|go ahead|next|commit (?:this|these|now)|now)\b", question):
            found.append(
                Statement(
                    text=one_line(f"{question} {answer}", 300),
                    quote=quote,
                    kind=FactKind.DECISION,
                    predicate=FactKind.DECISION,
                    topic=key_of(question),
                    object=answer,
                    value=answer.casefold(),
                    stance=Stance.CHANGE,
                    confidence=LIKELY,
                )
            )
    return found


def is_assent(prompt: str) -> bool:
    return len(prompt) <= 80 and bool(_ASSENT.match(prompt)) and not _HESITATION.search(prompt)


def read_agreed(reply: str, assent: str) -> list[Statement]:
    """What a reply put to the user, given that they agreed. The wording is the agent's, so it waits for review."""
    closing = "\n\n".join(reply.strip().split("\n\n")[-2:])[-1200:]
    told = re.split(r"(?<=[.!?])\s+|\n", closing.replace("**", ""))
    suggested = [each for each in told if _SUGGESTION.match(each) and _DURABLE.search(each)]
    found: list[Statement] = []
    if len(suggested) == 1 and " or " not in suggested[0]:
        text = as_sentence(_SUGGESTION.sub("", suggested[0]).rstrip(".?"))
        reason = text.partition(" because ")[2]
        key = key_of(text.partition(" because ")[0])
        named = [each for each in read_message("We " + text[:1].lower() + text[1:]) if each.confidence >= BELIEVED]
        decision = Statement(
            text=text, quote="", predicate=FactKind.DECISION, topic=key, object=text, value=key, reason=reason
        )
        found = [
            replace(each, quote=suggested[0], kind=FactKind.DECISION, confidence=LIKELY) for each in named or [decision]
        ]
    elif not suggested and len(reply) < 400:
        stack = [each for each in read_message(reply) if each.kind == FactKind.STACK and each.confidence >= BELIEVED]
        found = [replace(each, confidence=LIKELY) for each in stack if each.stance != Stance.RETRACT]
    return [
        replace(each, speaker=Quoted.ASSISTANT, manner=Manner.INFERRED, assent=assent) for each in found if each.text
    ]


def _join_replacements(found: list[Statement]) -> list[Statement]:
    """ "X is gone" and "we use Y", said together, are one replacement."""
    for gone in [each for each in found if each.stance == Stance.RETRACT and each.kind == FactKind.STACK]:
        for index, new in enumerate(found):
            if new.stance != Stance.RETRACT and new.predicate == gone.predicate and new.replaces in ("", gone.value):
                found[index] = replace(new, replaces=gone.value, stance=Stance.CHANGE)
                found.remove(gone)
                break
    return found
