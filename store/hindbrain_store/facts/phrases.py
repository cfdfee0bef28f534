"""Comparing English phrases by what they say."""

import re

from hindbrain_store.search.words import STOP_WORDS

_FILLER = STOP_WORDS | frozenset(
    "all also always am btw dont ever every fyi here just ll m never no not now only please project re really "
    "remember repo must use used user uses using ve d".split()
)
_DENIAL = re.compile(
    r"\b(?:never|not|no|avoid|stop|against|without|cannot|banned|forbidden|hates?|dislikes?"
    r"|(?:do|does|is|are|ca|wo|should|must)n['’]?t)\b(?!-)",
    re.IGNORECASE,
)
_DOUBT = re.compile(
    r"\?|\b(?:maybe|might|perhaps|probably|possibly|could|would|wish|wonder\w*|what if|suppos\w+|imagine|pretend"
    r"|hypothetical\w*|consider\w*|thinking (?:of|about)|toying|tempted|torn|not sure|unsure|undecided|in case"
    r"|someday|some day|one day|eventually|whether|i think|i guess|i assume|i believe|apparently|used to)\b",
    re.IGNORECASE,
)


def content_words(text: str) -> list[str]:
    words = re.findall(r"\w+(?:[.+#-]+\w+)*[+#%]*", re.sub("n['’]t", " not", text.casefold()))
    return [_root(word) for word in words if word not in _FILLER]


def is_denial(text: str) -> bool:
    return bool(_DENIAL.search(text))


def is_doubtful(text: str) -> bool:
    """A question, a wish or a guess."""
    return bool(_DOUBT.search(text))


def _root(word: str) -> str:
    return re.sub(r"(?<=[a-z]{3})(?:ing|ed|es|e|(?<!s)s)$", "", word)
