"""Whether a fact replaces or repeats its nearest neighbour in meaning, where their grammar does not show it."""

import math
from collections.abc import Mapping
from statistics import mean
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from hindbrain_store.english.likeness import Wording, denies, label_two_things, look_alike, narrows
from hindbrain_store.review.meaning import Meaning

SUPERSEDING = {
    "base": -2.37,
    "similarity": -5.01,
    "lead": 5.02,
    "words kept": 6.49,
    "first word kept": 0.66,
    "words known": -5.01,
    "same order": -4.55,
    "tells of a change": 1.18,
    "denial": -1.23,
    "number lost": 0.4,
    "number swapped": 1.14,
    "name lost": -1.09,
    "name swapped": 2.38,
    "more clauses": 2.03,
}
REPEATING = {
    "base": -7.72,
    "similarity": -3.01,
    "lead": 2.74,
    "words kept": 4.9,
    "first word kept": -1.39,
    "words known": -1.31,
    "same order": -2.05,
    "tells of a change": -3.7,
    "denial": 1.29,
    "number lost": -0.69,
    "number swapped": -2.97,
    "name lost": -1.73,
    "name swapped": -3.11,
    "more clauses": 1.47,
    "longer": 5.57,
}
"""Of two logistic models. `tests.benchmarks.audit_fitting` fits them."""

_LIKELY = 0.5


class Neighbours(NamedTuple):
    going: Wording
    staying: Wording
    similarity: float
    lead: float
    """How much nearer they are to each other than to any other fact."""

    def are_comparable(self) -> bool:
        """Not one sentence with other words in its slots, nor about two places: the words decide those."""
        going = self.going
        staying = self.staying
        if look_alike(going, staying) or label_two_things(going, staying) or narrows(staying, going):
            return False
        if going.environments and going.environments != staying.environments:
            return False
        return bool(going.roots and staying.roots - going.roots)

    def features(self, meaning: Meaning) -> dict[str, float]:
        going = self.going
        staying = self.staying
        echoes = _echoes(going, staying, meaning)
        lost_numbers = going.numbers - staying.numbers
        lost_names = going.names - staying.roots
        return {
            "base": 1,
            "similarity": self.similarity,
            "lead": self.lead,
            "words kept": mean(echoes),
            "first word kept": echoes[0],
            "words known": mean(_echoes(staying, going, meaning)),
            "same order": LCSseq.normalized_similarity(going.tokens, staying.tokens),
            "tells of a change": staying.tells_of_change,
            "denial": denies(going, staying) != denies(staying, going),
            "number lost": bool(lost_numbers),
            "number swapped": bool(lost_numbers and staying.numbers - going.numbers),
            "name lost": bool(lost_names),
            "name swapped": bool(lost_names and staying.names - going.roots),
            "more clauses": len(staying.clauses) > len(going.clauses),
            "longer": math.log(len(staying.tokens) / len(going.tokens)),
        }

    def supersede(self, meaning: Meaning) -> bool:
        """Of the two accounts of a pair, the likelier is given."""
        features = self.features(meaning)
        return _chance(SUPERSEDING, features) > max(_LIKELY, _chance(REPEATING, features))

    def repeat(self, meaning: Meaning) -> bool:
        return _chance(REPEATING, self.features(meaning)) > _LIKELY


def _echoes(source: Wording, other: Wording, meaning: Meaning) -> list[float]:
    """For each word of `source`, how like it the nearest word of `other` is."""
    words = list(other.spellings.values())
    return [1.0 if root in other.roots else meaning.nearness(source.spellings[root], words) for root in source.words]


def _chance(weights: Mapping[str, float], features: Mapping[str, float]) -> float:
    score = sum(weight * features[name] for name, weight in weights.items())
    return 1 / (1 + math.exp(-score))
