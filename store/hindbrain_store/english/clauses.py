"""Splitting a message into the clauses that its writer meant to last, and the cues and keys of a clause."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from hindbrain_store.english.cues import first_match
from hindbrain_store.english.words import STOP_WORDS, root

_FILLER = STOP_WORDS | frozenset(
    "all also always am btw dont ever every fyi here just ll m never no not now only please project re really "
    "remember repo must use used user uses using ve d".split()
)
_DENIAL = re.compile(
    r"\b(?:never|not|no|avoid|stop|against|without|cannot|banned|forbidden|hates?|dislikes?|(?:do|does|is|are|ca|wo"
    r"|should|must)n['’]?t)\b(?!-)",
    re.IGNORECASE,
)
_DOUBT = re.compile(
    r"\?|\b(?:maybe|might|perhaps|probably|possibly|could|would|wish|wonder\w*|what if|suppos\w+"
    r"|considering|thinking (?:of|about)|toying|tempted|torn|not sure|unsure|undecided|in case|someday"
    r"|some day|one day|eventually|whether|i (?:don['’]?t )?think|i guess|i assume|i believe|apparently|used to"
    r"|(?:sounds|seems|looks) like|(?:it|that) seems)\b",
    re.IGNORECASE,
)
_COMMAND = re.compile(
    r"(?:add|fix|write|make|create|update|remove|delete|run|check|look|show|give|find|explain|change|put|move|rename"
    r"|try|open|convert|swap|switch|migrate|port|replace|rewrite|install|upgrade|bump|set|get|go|see|tell|help|list"
    r"|compare|use|start|wrap|read|review|implement|refactor|revert|undo|clean|draft|generate|take|let'?s|figure|sort"
    r"|handle|increase|raise|lower|reduce)\b(?! (?:is|are|uses?|runs?|goes|go|must)\b)",
    re.IGNORECASE,
)
_NEWS = re.compile(
    r"\b(?:now|again|these days|nowadays|going forward|as of|from (?:today|here on)|any ?more|no longer|instead|moved"
    r"|switched|migrated|swapped|changed|replaced|returned|reverted|back (?:to|on)|upgraded|downgraded|bumped|raised"
    r"|lowered|renamed|ported|rewrote|rewritten|new rule|scrap|change (?:of|in) plan"
    r"|(?:moving|switching|migrating) (?:to|from|off))\b",
    re.IGNORECASE,
)
# These point outside the clause wherever they stand, unless they point at the project itself.
_POINTING = re.compile(
    r"\b(?:this|these|those)\b(?! (?:repo|repository|project|codebase|app|team|days)\b)"
    r"|\b(?:to|for|with|in|on|of|about|from|like|as) that\b|\b(?:that|the (?:above|others?|same|rest|latter|former))$"
    r"|\b(?:the other|the first|the second|the last) one\b|\boption \w\b|#\d|“…”|^(?:always|never) .* t?here$",
    re.IGNORECASE,
)
_PRONOUN = re.compile(r"\b(?:it|they|them|that(?! (?:an?|the|we|you)\b))\b|^(?:its|their)\b", re.IGNORECASE)
_NEW_CLAUSE = re.compile(r"\b(?:and|once|when|if|before|after|unless|until|that|which|without)\b", re.IGNORECASE)
_STANDING_WORDS = re.compile(r"\b(?:from (?:now|here) on|going forward|(?:decided|agreed|is) that)\b", re.IGNORECASE)

_MOST_READ = 8000
_LONG_MESSAGE = 1500
_LONG_SENTENCE = 500
_CORRECTION_REACH = 28
_FENCED = re.compile(r"```.*?(?:```|\Z)|~~~.*?(?:~~~|\Z)|<(\w[\w-]{0,30})>\n.*?</\1>", re.DOTALL)
_QUOTATION = re.compile(r"[\"“](?:[^\s\"“”]+ ){3,}[^\"“”\n]*[\"”]|(?<!\w)['‘](?:[^\s'‘’]+ ){3,}[^'‘’\n]*['’](?!\w)")
_PASTED_LINE = re.compile(
    r"\s{2,}|\t|[>$❯➜+|#{}<\[]|//|--|-\s{2}|[\d/, ]*\d:\d\d|\d{4}-\d\d|at \S+ \("
    r"|[\w.]*(?:Error|Warning|Exception)\b.{0,12}:"
    r"|(?:error|warning|fatal|hint|help|remote)(?:\[\w+\])?:|(?:E|ERR|ERROR|WARN|INFO|DEBUG|npm (?:ERR|WARN))\b"
    r"|.*[;{]$"
)
_SENTENCE_END = re.compile(r"(?<!e\.g\.)(?<!i\.e\.)(?<=[.!?])\s+|(?<=[。！？])")
# In "round once, never per line" the second part has no verb of its own, and means nothing without the first.
_CONTRAST = (
    r"(?:and |but )?never (?:(?:the|an?|per|on|in|at|to|by|with|for|from|as|via|before|after|inside)\b|\S+[.!]?$|\w+,)"
)


def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


def as_sentence(text: str) -> str:
    """With a capital, unless it begins with a name or with code."""
    text = re.sub(r"\bi\b(?![.-])", "I", re.sub(r"(?i),? (?:btw|fyi|please|pls)$", "", " ".join(text.split())))
    return text[0].upper() + text[1:] if re.match(r"[a-z']+(?: |$)", text) else text


def key_of(text: str) -> str:
    """The same for phrases that differ only in order, inflection and filler."""
    return " ".join(sorted(set(content_words(text))))


def is_command(text: str) -> bool:
    return bool(_COMMAND.match(text))


def is_news(text: str) -> bool:
    """Whether it is told as a change."""
    return bool(_NEWS.search(text))


def leans_on_context(text: str) -> bool:
    """Whether it points at something outside itself, and so cannot be read alone."""
    if _POINTING.search(text):
        return True
    text = _STANDING_WORDS.sub("", text)
    pronoun = _PRONOUN.search(text)
    if not pronoun:
        return False
    # In "never edit a migration once it is merged", a verb and a noun come first, and then a clause of its own.
    before = text[: pronoun.start()]
    return len(content_words(before)) < 2 or not _NEW_CLAUSE.search(text, 0, pronoun.end())


def content_words(text: str) -> list[str]:
    words = re.findall(r"\w+(?:[.+#-]+\w+)*[+#%]*", re.sub("n['’]t", " not", text.casefold()))
    return [root(word) for word in words if word not in _FILLER]


def is_denial(text: str) -> bool:
    return bool(_DENIAL.search(text))


def denials(text: str) -> int:
    return len(_DENIAL.findall(text))


def is_doubtful(text: str) -> bool:
    """A question, a wish or a guess."""
    return bool(_DOUBT.search(text))


_TAKEN_BACK = pattern(
    r"\b(?:i meant|(?:sorry|no|wait|oops),? i mean|scratch that|no,? wait|wait,? no"
    r"|(?:that|which)(?:'?s| is) (?:wrong|not true|out ?dated|out of date))\b"
)
_BREAK = pattern(
    rf"(;\s+|\s+\((?=[^)]* )|(?<=\w)\)(?=[.,]|$)|\s+[-–—]\s+|\s+(?=(?:can|could) you )|,\s+(?!from |{_CONTRAST})"
    r"(?:(?:and|but|so|while|whereas|because|since|which means|which)\s+)?|\s+(?:because|since|cos|so that|so"
    r"|but(?! never)|while|whereas|as(?= (?:it|they|we) )|which means)\s+"
    r"|\s+and\s+(?=(?:i|we|it|its|it's|the|my|our|you|then|now|can|please|\w+ing)\b))"
)
_OPENER = pattern(
    r"^(?:(?:ok(?:ay)?|oh|ah|ugh|argh|hmm+|well|so|also|and|but|anyway|actually|btw|fyi|yeah|yes|yep|no(?= *[,.!]"
    r"| wait)|nope|wait|hey|although|though|finally|personally|honestly|please|just so you know|heads up|note that"
    r"|note|important(?=:)|reminder|remember(?: that| this)?(?: everywhere)?|keep in mind(?: that)?"
    r"|for (?:context|the record)|thats)\b[\s,:!.]*)+"
)
_ASKING = pattern(
    r"(?:can|could|would|should(?! (?:always|never))|shall|will|do(?:es)? (?:we|you|i|it|this|that|the)|does|did|is"
    r"|are|isn'?t|aren'?t|was|what'?s?|why|how|which|who|where(?!ver)|when(?= (?:do|did|is|should))|has|have (?:we"
    r"|you))\b"
)
_SUPPOSING = pattern(r"(?:if|unless|once|in case|what if|say|assuming|suppose)\b")
# "Before a release, always tag": the rule holds only with the phrase that it opens with.
_FRONTED = pattern(r"(?:from (?:now|here) on|going forward|as a rule|in|for|when(?:ever)?|before|after|every time)\b")
_HAS_MAIN_CLAUSE = pattern(r"^(?:from \w+ on|going forward) \w|\b(?:always|never)\b|^\S+ \S+.* we ")
_SUBORDINATING = pattern(r"\(|\b(?:because|since|cos|so|as|while|whereas|which|but)\b")
_REASON = pattern(r",?\s*(?:because|since|cos|as|so that|so(?= the | we | it ))\s+(.+)")


class Clause(NamedTuple):
    text: str
    sentence: str
    lead: str
    """The phrase before it that says when or where it holds, with its comma."""
    rest: str
    """What follows it in the sentence."""
    reason: str
    is_first: bool
    is_aside: bool
    """It only explains or qualifies an earlier clause."""


def clauses(message: str) -> Iterator[Clause]:
    for sentence, following in pairwise([*sentences(message), ""]):
        own = _QUOTATION.sub("“…”", sentence).replace("’", "'")
        if len(own) > _LONG_SENTENCE or first_match("veto", own) or _TAKEN_BACK.search(following[:_CORRECTION_REACH]):
            continue
        yield from _told(_TAKEN_BACK.split(own)[-1].lstrip(" ,:.!"), sentence)


def _told(own: str, sentence: str) -> Iterator[Clause]:
    """The clauses up to a question or a supposition: what follows one lies in its shadow."""
    parts = _BREAK.split(own)
    texts = [_OPENER.sub("", part.strip()) for part in parts[::2]]
    asked = own.rstrip("!").endswith(("?", "？", ", right"))
    if asked and not any(map(_ASKING.match, texts)):
        return  # A statement put as a question, such as "we use pnpm, right?".
    lead = ""
    for index, text in enumerate(texts):
        asking = _ASKING.match(text) and (asked or not index or text.lower().startswith(("can ", "could ")))
        if asking or _SUPPOSING.match(text) or is_doubtful(text):
            return
        if not text:
            continue
        is_first = not any(texts[:index])
        is_aside = not is_first and bool(_SUBORDINATING.search(parts[2 * index - 1]))
        rest = "".join(parts[2 * index + 1 :]).rstrip(".!")
        why = _REASON.match(rest)
        only_leads = is_first and rest.startswith(",") and _FRONTED.match(text) and not _HAS_MAIN_CLAUSE.search(text)
        if not only_leads:
            yield Clause(text.rstrip(".!。 "), sentence, lead, rest, why[1] if why else "", is_first, is_aside)
        lead = f"{text}, " if only_leads else ""


def sentences(message: str) -> Iterator[str]:
    """Without code, logs or quoted lines."""
    paragraphs = re.split(r"\n\s*\n", _FENCED.sub("\n", message[:_MOST_READ].replace("\\\n", "\n")).strip())
    if len(message) > _LONG_MESSAGE and len(paragraphs) > 1:
        paragraphs = paragraphs[:1]
    in_log = False
    for paragraph in paragraphs:
        for line in paragraph[: 4 * _LONG_MESSAGE].split("\n"):
            in_log = bool(_PASTED_LINE.match(line) or (in_log and re.match(r"\w+: ", line)))
            if line.strip() and not in_log:
                yield from filter(None, _SENTENCE_END.split(re.sub(r"^\s*(?:[-*•]|\d+[.)])\s+", "", line).strip()))
