"""Splitting a message into the clauses that its writer meant to last, and the cues and keys of a clause."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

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
    r"\?|\b(?:maybe|might|perhaps|probably|possibly|could|would|wish|wonder\w*|what if|suppos\w+|imagine|pretend"
    r"|hypothetical\w*|consider\w*|thinking (?:of|about)|toying|tempted|torn|not sure|unsure|undecided|in case|someday"
    r"|some day|one day|eventually|whether|i (?:don['’]?t )?think|i guess|i assume|i believe|apparently|used to)\b",
    re.IGNORECASE,
)
_COMMAND = re.compile(
    r"(?:add|fix|write|make|create|update|remove|delete|run|check|look|show|give|find|explain|change|put|move|rename"
    r"|try|open|convert|swap|switch|migrate|port|replace|rewrite|install|upgrade|bump|set|get|go|see|tell|help|list"
    r"|compare|use|start|wrap|read|review|implement|refactor|revert|undo|clean|draft|generate|take|let'?s|figure|sort"
    r"|handle)\b(?! (?:is|are|uses?|runs?|goes|go|must)\b)",
    re.IGNORECASE,
)
_NEWS = re.compile(
    r"\b(?:now|again|these days|nowadays|going forward|as of|from (?:today|here on)|any ?more|no longer|instead|moved"
    r"|switched|migrated|swapped|changed|replaced|returned|reverted|back (?:to|on)|upgraded|downgraded|bumped|raised"
    r"|lowered|renamed|ported|rewrote|rewritten|new rule|scrap|change (?:of|in) plan)\b",
    re.IGNORECASE,
)
_POINTING = re.compile(
    r"^(?:it|its|it's|that|those|these|they|this(?= is))\b|\b(?:do|does|did|use|like|want|with|for|touch|change) (?:it"
    r"|that|this|them|those)$|\b(?:this|that|the other|the first|the second) one\b|\boption \w\b|“…”",
    re.IGNORECASE,
)

_MOST_READ = 8000
_LONG_MESSAGE = 1500
_LONG_SENTENCE = 500
_CORRECTION_REACH = 28
_FENCED = re.compile(r"```.*?(?:```|\Z)|~~~.*?(?:~~~|\Z)|<(\w[\w-]{0,30})>\n.*?</\1>", re.DOTALL)
_QUOTATION = re.compile(r"[\"“](?:[^\s\"“”]+ ){3,}[^\"“”\n]*[\"”]|(?<!\w)['‘](?:[^\s'‘’]+ ){3,}[^'‘’\n]*['’](?!\w)")
_PASTED_LINE = re.compile(
    r"\s{2,}|\t|[>$❯➜+|#{}<\[]|//|--|-\s{2}|\d\d:\d\d|\d{4}-\d\d|at \S+ \(|[\w.]*(?:Error|Warning|Exception)\b.{0,12}:"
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
    return bool(_POINTING.search(text))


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


_HANDS_OVER = pattern(
    r"\b(?:summari[sz]e|tl;?dr|translate|proofread|rephrase|release notes|changelog|pasted?|copied|(?:e-?mail"
    r"|message) from|(?:this|these|following|the|their|his|her) (?:\w+'s )?"
    r"(?:readme|article|post|tweet|e-?mail|docs?|page|text|job|thread"
    r"|error|log|output|comment|review|ticket|message|draft|scenario|idea)|says?|said|wrote|getting|got this)\b"
    r"|stopped by hook"
)
_PLAYING = pattern(
    r"\b(?:pretend|imagine|hypothetical\w*|role.?play|my blog|blog post|interview|quiz|homework|job ad|just curious"
    r"|out of curiosity|just kidding|jk)\b"
)
_SOMEONE_ELSE = pattern(
    r"\b(?:(?:my|a|our|some) (?:\w+ )?(?:brother|sister|friend|mate|cousin|wife|husband|partner|dad|mum|mom|neighbou?r"
    r"|competitor|guy|coworker|colleague)s?|(?:last|old|previous|former|other|another|their) (?:job|company|team"
    r"|employer|gig|place|project|repo\w*|codebase|startup|stack)|say (?:that|we)"
    r"|(?:old|legacy) (?:system|app)|someone|(?:some|no)body said|no one said"
    r"|they (?:use|run|decided|moved|switched|went"
    r"|always|never|are on)|(?<!to )(?:read|heard|saw) (?:that|somewhere|a|an|on)|podcast|tutorial|reddit|hacker news"
    r"|article|tweet|forum|according to|says|claims?|claimed|e\.g|for example|placeholder|sample|lunch|dinner|coffee"
    r"|pizza|holiday|vacation)\b"
)
_PASSING = pattern(
    r"\b(?:for now|right now|for today|just (?:for|this)|this (?:time|once|one time)|only this|temporar\w+|for the "
    r"(?:moment|demo|time being)|until|yet|tonight|this afternoon|for a (?:sec|second|minute|bit)|in this (?:branch"
    r"|pr))\b"
)
_THIS_ONCE = pattern(r"^(?:just |only )?(?:for|in|on) this (?:one )?(?:pr|task|commit|change|session|run|one)\b")
# A report of what goes wrong, or a sigh at it, has the form of a rule.
_GRUMBLE = pattern(
    r"^(?:oh,? (?:great|joy|wonderful)|of course|typical|as usual|naturally)\b|, (?:ugh|argh|sigh|lol)\W*$"
    r"|^(?:the |one |our )?(?:bug|problem|issue|mistake|cause|trouble)(?::| is\b)"
    r"|\balways (?:break|forget|fail|lose|miss|crash|hit|get (?:this|that|stuck|it)|end up|run into|seem|mess|screw)\b"
)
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
    r"|note|means|reminder|remember(?: that| this)?(?: everywhere)?|keep in mind(?: that)?|for (?:context|the record)"
    r"|thats)\b[\s,:!.]*)+"
)
_ASKING = pattern(
    r"(?:can|could|would|should(?! (?:always|never))|shall|will|do(?:es)? (?:we|you|i|it|this|that|the)|does|did|is"
    r"|are|isn'?t|aren'?t|was|what'?s?|why|how|which|who|where(?!ver)|when(?= (?:do|did|is|should))|has|have (?:we"
    r"|you))\b"
)
_SUPPOSING = pattern(r"(?:if|unless|once|in case|what if|say|assuming|suppose)\b")


class Clause(NamedTuple):
    text: str
    sentence: str
    rest: str
    """What follows it in the sentence."""
    reason: str
    asked: bool
    """The sentence ends as a question, though this part may be told."""


def clauses(message: str) -> Iterator[Clause]:
    if _PLAYING.search(message[:_LONG_MESSAGE]):
        return
    for sentence, following in pairwise([*sentences(message), ""]):
        own = _QUOTATION.sub("“…”", sentence).replace("’", "'")
        if len(own) > _LONG_SENTENCE or _SOMEONE_ELSE.search(own) or _THIS_ONCE.match(own) or _GRUMBLE.search(own):
            continue
        if _TAKEN_BACK.search(following[:_CORRECTION_REACH]):
            continue
        own = _TAKEN_BACK.split(own)[-1].lstrip(" ,:.!")
        parts = _BREAK.split(own)
        asked = own.rstrip("!").endswith(("?", "？", ", right"))
        for index in range(0, len(parts), 2):
            text = _OPENER.sub("", parts[index].strip())
            asking = _ASKING.match(text) and (asked or not index or text.lower().startswith(("can ", "could ")))
            if asking or _SUPPOSING.match(text) or is_doubtful(text):
                break  # What follows lies in the shadow of the question or the supposition.
            if text and not _PASSING.search(text):
                rest = "".join(parts[index + 1 :]).rstrip(".!")
                why = re.match(r"(?i),?\s*(?:because|since|cos|as|so that|so(?= the | we | it ))\s+(.+)", rest)
                yield Clause(text.rstrip(".!。 "), sentence, rest, why[1] if why else "", asked)


def sentences(message: str) -> Iterator[str]:
    """Without code, logs, quoted lines, or text that the message hands over to be looked at."""
    paragraphs = re.split(r"\n\s*\n", _FENCED.sub("\n", message[:_MOST_READ].replace("\\\n", "\n")).strip())
    if len(message) > _LONG_MESSAGE and len(paragraphs) > 1:
        paragraphs = paragraphs[:1]
    handed_over = False
    in_log = False
    for paragraph in paragraphs:
        for line in paragraph[: 4 * _LONG_MESSAGE].split("\n"):
            if handed_over and (len(paragraphs) > 1 or line[:1] in "-*" or line[:1].isupper()):
                return
            in_log = bool(_PASTED_LINE.match(line) or (in_log and re.match(r"\w+: ", line)))
            if line.strip() and not in_log:
                said, colon, _ = line.partition(": ")
                line = said if colon and _HANDS_OVER.search(said) else line
                yield from filter(None, _SENTENCE_END.split(re.sub(r"^\s*(?:[-*•]|\d+[.)])\s+", "", line).strip()))
                handed_over = bool(_HANDS_OVER.search(line)) and (line.endswith(":") or len(paragraphs) > 1)
