"""Finding facts that another fact already says."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rapidfuzz.distance import LCSseq

from hindbrain_store.facts.models import Fact
from hindbrain_store.search.words import STOP_WORDS, words_in

_NEGATIONS = frozenset("no not never without nor dont doesnt isnt arent cannot cant wont avoid".split())
# With one of these, word order or the word itself changes what is claimed.
_CONTRASTS = frozenset("before after over instead rather than from to only except unless".split())
_ENVIRONMENTS = frozenset(
    "production prod staging development dev local locally ci debug release linux macos windows ios android".split()
)
_MIN_WORDS, _MIN_SHARE = 2, 0.6


@dataclass(frozen=True)
class _Claim:
    fact: Fact
    words: tuple[str, ...]
    guards: frozenset[str]


def near_duplicates(facts: Sequence[Fact]) -> Iterator[tuple[Fact, Fact]]:
    """Pairs of a redundant fact and the fuller or newer one to keep. No kept fact is also redundant."""
    claims = sorted(map(_claim, facts), key=lambda c: (len(set(c.words)), len(c.fact.text), c.fact.valid_from))
    kept_with: dict[str, list[_Claim]] = defaultdict(list)
    for claim in reversed(claims):
        # Whatever covers a claim has all its words, so the rarest word's list is enough to search.
        candidates = min((kept_with[word] for word in claim.words), key=len, default=[])
        if keeper := next((other for other in candidates if _covers(other, claim)), None):
            yield claim.fact, keeper.fact
        else:
            for word in set(claim.words):
                kept_with[word].append(claim)


def _claim(fact: Fact) -> _Claim:
    plain = re.sub("['’]", "", fact.text)
    words = words_in(plain)
    guards = {"not" if word in _NEGATIONS else word for word in words if word in _NEGATIONS | _ENVIRONMENTS}
    guards |= set(re.findall(r"\w*\d[\w.]*\w|\w*\d|\w[+#]+", plain.lower()))
    telling = (word for word in words if word in _CONTRASTS or word not in STOP_WORDS | _NEGATIONS | {"always"})
    return _Claim(fact, tuple(map(_root, telling)), frozenset(guards))


def _root(word: str) -> str:
    return re.sub(r"(.)\1$", r"\1", re.sub(r"(?<=...)(?:ing|ed|es|e|s)$", "", word))


def _covers(fuller: _Claim, claim: _Claim) -> bool:
    words, all_words = set(claim.words), set(fuller.words)
    if (
        fuller.guards != claim.guards
        or not words <= all_words
        or len(words) < max(_MIN_WORDS, _MIN_SHARE * len(all_words))
    ):
        return False
    order_matters = "not" in claim.guards or all_words & set(map(_root, _CONTRASTS))
    return LCSseq.similarity(claim.words, fuller.words) >= len(claim.words) - (not order_matters)
