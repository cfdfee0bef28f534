"""The requests in a message, a clause at a time and without their courtesies. Grammar decides, not subject."""

import re
from dataclasses import dataclass

from hindbrain_store.base.text import Word
from hindbrain_store.english.own_words import own_words
from hindbrain_store.english.words import STOP_WORDS, stem

FEWEST_SESSIONS = 3
LONGEST = 300
_MOST_READ = 6000
_MOST_IN_A_MESSAGE = 16


class Mood(Word):
    """How a request is put."""

    ORDER = "order"  # "Update the docs", and "could you update the docs?"
    QUESTION = "question"  # "Do the docs need updating?"


@dataclass(frozen=True)
class Request:
    quote: str
    """The whole sentence, as it was typed."""
    clause: str
    """The part of it that asks for one thing."""
    mood: str


@dataclass(frozen=True)
class Asked:
    """A stored request, with where and when it was made."""

    key: int
    event_id: str
    conversation: str
    """The same for a session and its forks."""
    at: int
    branch: int
    """0 for a trunk."""
    quote: str
    clause: str
    mood: str


_SENTENCE_END = re.compile(r"(?<!e\.g\.)(?<!i\.e\.)(?<=[.!?])\s+|\\?\n|(?<=[。！？])")
_CLAUSE_END = re.compile(r"(?i)[,;]\s+|\s+[-–—+&]\s+(?=\S+ \S)|\.{2,}\s*|\s+(?:and then|then|and also)\s+")
_LEADER = re.compile(r"(?:[-*•]|\(?\w[.)]|/[\w:-]+)\s+(?:-\s+)?")  # A bullet, or a slash command before its words.
_OPENERS = re.compile(
    r"(?i)(?:(?:ok(?:ay)?|y|yes|yeah|yep|yup|no(?=,)|nope|nah|sure|great|good|cool|nice|perfect|thanks|thank you|h+m+"
    r"|oh|ah|hey|hi|so|now|and|but|also|then|next|first|finally|actually|alright|right|well|btw|again|just|maybe|lgtm"
    r"|sorry)(?:[\s,.:;!]+(?:[-–—]\s)?|$))*"
)
_COURTESY = re.compile(
    r"(?i)(?:(?:please|pls|(?:can|could|would|will) (?:you|we|u)|let['’]?s|let us|go ahead and|remember to"
    r"|i(?: want| need|['’]?d like| would like) (?:you )?to|(?:i think )?(?:we|you) (?:also )?(?:should|must|need to))"
    r"[\s,]+(?:(?:also|just|now|then|maybe|again|first|quickly|kindly)[\s,]+)*)+"
)
_CLOSERS = re.compile(r"(?i)(?:[\s,]+(?:please|pls|thanks|for me|as well|too|again|now|[:;]-?[)D]))*[\s.!?:,;]*$")
_CONDITION = re.compile(r"(?i)(?:when(?:ever)?|once|after|before|if|for (?:each|every|all|the))\b[^,]{3,80},\s*")
_REASON = re.compile(r"(?i) (?:because|so that|so (?:we|it|i|you|they)) .*")
_YES_OR_NO = re.compile(r"(?i)(?:(?:do|did|have|should|shall) (?:we|you)|does|is|are|any(?:thing)?)\b.*\?$")
_DENIAL = re.compile(r"(?i)(?:do not|don['’]?t|never|not|no|stop|avoid)\b")
_WORD = re.compile(r"[^\W_]+(?:['’]\w+)?")
# However long, an address, a path or a slug names one thing.
_ADDRESS = re.compile(r"\w+://\S+")
_FOLDERS = re.compile(r"(?<!\S)(?:[^\s/]*/){2,}(?=\w)")
_EXTENSION = re.compile(r"(?<=\w)\.[a-z]{1,4}\b")
_SLUG = re.compile(r"\b\w+(?:-\w+){3,}")
_UNCLOSED = re.compile(r"\s+\([^()]*$")
_CAMEL_JOINT = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_INFLECTED = re.compile(r"..(?:[^e]ed|[^r]ing|[^suy]s)$")

# A clause that opens with one of these gives no order.
_NO_VERBS = STOP_WORDS - {"do", "be"} | frozenset(
    "after all another because before both each either every here like more most neither not nothing one once other "
    "same since something still two".split()
)
# Some nouns and then a verb of their own, as in "unit tests are slow" and "build stopped at step 2".
_REPORT = re.compile(
    r"(?i)\S+(?: (?!(?:the|an?|if|that|whether|sure|what|how|why|it|we|you|they|there|to|all)\b)\S+){0,3}?"
    r" (?:is|are|was|were|has|have|had|does|did|will|would|can|should|seems|looks|\w+['’](?:s|t|re))\b"
    r"|\S+ \w+ed(?:$| (?:by|in|on|at|with|to)\b)|(?:\S+ ){1,3}fail\w*\W*$"
)
# They say nothing of what is asked for.
_EMPTY = STOP_WORDS | frozenset(
    "about above accordingly after again ahead all already also always anything away back before below both dont each "
    "else ensure every everything here just like lot make many maybe more much necessary need needed needs never no "
    "not now off ok okay once one ones only other others out over please possible properly quick quickly really rest "
    "right something still stuff sure thing things through too two up very want way well yes yet".split()
)
# With nothing else, these only move the task along: "fix the issues", "commit and push", "go on with phase 2".
_STEERING = frozenset(
    stem(word)
    for word in (
        "add address analyse analyze answer apply approach ask begin branch bug change check code commit complete "
        "continue create current debug delete describe detail done double end error execute explain fail failure "
        "feature file find finish first fix follow get give go going help idea implement implementation investigate "
        "issue item keep know last latest leave let list local look main master merge move new next open option part "
        "phase pick plan point problem proceed pull push put question read rebase recommend recommendation remain "
        "remove resolve restart resume retry revert run second see show start step stop suggest suggestion switch "
        "take task tell think third try understand undo update use wait work"
    ).split()
)
# These open the task at hand, or answer a fault. Neither is a way of working, however often it comes up.
_TASK_VERBS = frozenset("debug explain fix help implement investigate resolve show solve tell".split())


def requests_in(message: str) -> list[Request]:
    """Those that the sender surely wrote, and that do more than steer."""
    found = []
    for piece in _SENTENCE_END.split(own_words(message[:_MOST_READ])):
        sentence = " ".join(piece.split())
        if len(sentence) <= LONGEST:
            found += _requests(sentence)
    return list(dict.fromkeys(found))[:_MOST_IN_A_MESSAGE]


def as_rule(quote: str) -> str:
    """The sentence without its courtesies. Words are only taken away."""
    text = _unopened(quote)
    if _YES_OR_NO.match(text):
        return text[0].upper() + text[1:]
    text = _CLOSERS.sub("", _UNCLOSED.sub("", _after(_COURTESY, text))) or quote
    if re.match(r"[a-z'’]+[ ,]", text):  # Not a name, or code.
        return text[0].upper() + text[1:]
    return text


def stems_of(text: str) -> frozenset[str]:
    for pattern in (_ADDRESS, _FOLDERS, _EXTENSION):
        text = pattern.sub("", text)
    text = _SLUG.sub(lambda slug: slug[0].replace("-", ""), text)
    words = _WORD.findall(_CAMEL_JOINT.sub(" ", text).lower())
    return frozenset(_stem(word) for word in words if word.isalpha() and len(word) > 1 and word not in _EMPTY)


def marks_of(stems: frozenset[str]) -> frozenset[str]:
    """Those that set a request apart from bare steering."""
    return stems - _STEERING


def forbids(clause: str) -> bool:
    return bool(_DENIAL.match(clause))


def is_order(text: str) -> bool:
    """Any word may be a verb, so this rules out what cannot be one."""
    words = text.lower().split()
    if len(words) < 2:
        return False
    if forbids(text):
        return True
    first = words[0].rstrip(",")
    if not first.replace("-", "").isalpha() or first in _NO_VERBS or _INFLECTED.search(first):
        return False
    return not _REPORT.match(text)


def _stem(word: str) -> str:
    """`stem` keeps the forms of a short word apart: "PR" and "PRs", "update" and "updated"."""
    if len(word) == 3 and word.endswith("s"):
        return word[:2]
    return stem(re.sub("at(?:ed|ing)$", "ate", word))


def _requests(sentence: str) -> list[Request]:
    text = _unopened(sentence)
    if _YES_OR_NO.match(text):
        return [Request(sentence, text, Mood.QUESTION)] if _says_enough(text) else []
    found = []
    is_asking = False
    for part in _CLAUSE_END.split(_after(_CONDITION, text)):
        opened = _after(_OPENERS, part)
        bare = _after(_COURTESY, opened)
        is_polite = bare != opened
        is_asking = is_asking or is_polite
        if sentence.endswith("?") and not is_asking:
            continue
        clause = _CLOSERS.sub("", _REASON.sub("", bare))
        if (is_polite or is_order(clause)) and _says_enough(clause) and clause.split()[0].lower() not in _TASK_VERBS:
            found.append(Request(sentence, clause, Mood.ORDER))
    return found


def _says_enough(clause: str) -> bool:
    stems = stems_of(clause)
    return len(stems) > 1 and bool(marks_of(stems))


def _unopened(sentence: str) -> str:
    return _after(_OPENERS, _after(_LEADER, sentence))


def _after(opening: re.Pattern[str], text: str) -> str:
    found = opening.match(text)
    return text[found.end() :] if found else text
