"""Choosing, among the ways in which a thing was asked for, the one to offer."""

import re
from collections import Counter
from collections.abc import Sequence

from hindbrain_store.facts.habits.asking import as_rule, is_order, marks_of, stems_of

_POINTS = re.compile(r"(?i)\b(?:it|this|that|these|those|them|here|there|above|below|following)\b")
_NAMES_A_CASE = re.compile(r"(?<![A-Za-z])\d|://|/\S+/\w")
_SHARED_BY = 0.2
_STRAY_COST = 0.08
_FLAW_COST = 0.3


def typical_wording(quotes: Sequence[str]) -> str:
    """The sentence with most of what the others share, and least of its own occasion."""
    rules = sorted(as_rule(quote) for quote in quotes)
    counts = Counter(stem for rule in rules for stem in stems_of(rule))
    shared = {stem for stem, count in counts.items() if count > 1 and count >= _SHARED_BY * len(rules)}

    def merit(rule: str) -> float:
        stems = stems_of(rule)
        marks = marks_of(stems)
        gain = sum(counts[stem] if stem in marks else counts[stem] / 2 for stem in stems & shared) / len(rules)
        return gain - _STRAY_COST * len(stems - shared) - _FLAW_COST * flaws(rule)

    return max(rules, key=merit)


def flaws(rule: str) -> int:
    """In how many ways it falls short of a rule that can be read alone."""
    found = [_POINTS.search(rule), _NAMES_A_CASE.search(rule), not is_order(rule)]
    return sum(map(bool, found))
