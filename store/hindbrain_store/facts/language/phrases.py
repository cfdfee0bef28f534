"""Comparing English phrases by what they say."""

import re

from hindbrain_store.search.words import STOP_WORDS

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
    return [_root(word) for word in words if word not in _FILLER]


def is_denial(text: str) -> bool:
    return bool(_DENIAL.search(text))


def denials(text: str) -> int:
    return len(_DENIAL.findall(text))


def is_doubtful(text: str) -> bool:
    """A question, a wish or a guess."""
    return bool(_DOUBT.search(text))


def _root(word: str) -> str:
    single = re.sub(r"([bgmnprt])\1(?=(?:ing|ed)$)", r"\1", word)
    return re.sub(r"(?<=[a-z]{3})(?:ing|ed|es|e|(?<!s)s)$", "", single)
