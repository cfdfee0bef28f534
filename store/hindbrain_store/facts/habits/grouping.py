"""Grouping a project's requests by what they ask for, and telling a habit from a topic."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from hindbrain_store.facts.habits.asking import FEWEST_SESSIONS, Asked, Mood, forbids, marks_of, stems_of
from hindbrain_store.facts.habits.wording import flaws, typical_wording

Vectors = NDArray[np.float32]

Anchor = tuple[str, ...]
"""Two stems that a request is known by, and whether it forbids."""

_MOST_STEMS = 14  # Of one clause, that are paired.
_STRAYS_BELOW = 0.35  # A request's mean cosine with the others that share its anchor.
_PARAPHRASE = 0.72  # Its cosine with their centre.

_DAY = 86_400_000
_SETTLED_DAYS = 10
_OFTEN_ENOUGH = 8  # Beyond this, more repeats would only favour chores.
_BURST = 3 * _DAY
_MOSTLY = 0.8
_CRAFTS_OWN = 0.5  # "Test" comes up in requests of every sort, and is no topic for that.

# A group's merit is a product, and these are what each shortcoming multiplies it by.
_LEAST_MERIT = 0.75
_BURSTY = 0.6
_ONE_BRANCH = 0.5
_ONE_MARK = 0.8
_CRAFTLESS = 0.6
_QUESTION = 0.7
_FLAWED = 0.85
_ECHO = 0.7

# What is done around any task, in any project. Sharing one of these makes a habit likelier than a topic.
_CRAFT = stems_of(
    "assert backward benchmark build bump changelog ci cleanup comment compatibility convention coverage dead deploy "
    "doc docstring document documentation draft duplicate duplication format lint linter log message notes pr readme "
    "refactor regression release reply review screenshot sign simplify skill squash style subagent test ticket "
    "typecheck unused validate verify version worktree"
)
_STANDING = re.compile(
    r"(?i)\b(?:always|never|don['’]?t|do not|make sure|ensure|remember|before|after|each|every|instead|as usual)\b"
)


@dataclass(frozen=True)
class Group:
    anchor: Anchor
    centre: Vectors | None
    """What its members mean, as a unit vector."""
    members: list[Asked]
    examples: list[Asked]
    """The most typical from each conversation, oldest first."""
    core: frozenset[str]
    """The stems that most of them share."""
    wording: str
    merit: float

    @property
    def quotes(self) -> set[str]:
        return {each.quote for each in self.members}

    @property
    def forbids(self) -> bool:
        return forbids(self.examples[0].clause)

    def echoes(self, other: "Group") -> bool:
        """Whether it asks for what the other does, with at most one word more, or means the same."""
        if self.forbids != other.forbids:
            return False
        if self.centre is not None and other.centre is not None and self.centre @ other.centre >= _PARAPHRASE:
            return True
        mine = marks_of(self.core)
        theirs = marks_of(other.core)
        return bool(mine & theirs) and len(mine ^ theirs) <= 1

    def overlaps(self, quotes: Set[str]) -> bool:
        """Whether the habit with these examples is this one, as it was or in other words."""
        shared = self.quotes & quotes
        among_mine = sum(each.quote in quotes for each in self.examples)
        return among_mine >= len(self.examples) / 2 or len(shared) > len(quotes) * 2 / 3


class Grouping:
    """Without `vectors`, words alone say which requests are alike."""

    def __init__(self, asked: Sequence[Asked], vectors: Vectors | None) -> None:
        self._asked = asked
        self._vectors = vectors
        self._stems = [stems_of(each.clause) for each in asked]
        self._forbids = [forbids(each.clause) for each in asked]
        self._holders: dict[str, set[str]] = defaultdict(set)
        for each, stems in zip(asked, self._stems, strict=True):
            for stem in stems:
                self._holders[stem].add(each.conversation)

    def groups(self) -> list[Group]:
        """All that recur, the best first: one for each two words that requests share, so they overlap."""
        found = []
        for anchor, places in self._anchors().items():
            members = self._by_meaning(places)
            if self._conversations(members) >= FEWEST_SESSIONS:
                found.append(self._group(anchor, members))
        return sorted(found, key=lambda group: (-group.merit, group.anchor))

    def _anchors(self) -> dict[Anchor, list[int]]:
        fewest = FEWEST_SESSIONS if self._vectors is None else FEWEST_SESSIONS - 1
        places: dict[Anchor, list[int]] = defaultdict(list)
        for place, stems in enumerate(self._stems):
            recurring = sorted(stem for stem in stems if len(self._holders[stem]) >= fewest)
            marks = marks_of(stems)
            sense = "not" if self._forbids[place] else ""
            for pair in combinations(recurring[:_MOST_STEMS], 2):
                if not marks.isdisjoint(pair):
                    places[*pair, sense].append(place)
        return {anchor: found for anchor, found in places.items() if self._conversations(found) >= fewest}

    def _by_meaning(self, places: list[int]) -> list[int]:
        """Without those that only share the words, and with those that say the same in others."""
        if self._vectors is None:
            return places
        vectors = self._vectors[places]
        to_the_others = (vectors @ vectors.sum(axis=0) - 1) / (len(places) - 1)
        kept = [place for place, likeness in zip(places, to_the_others, strict=True) if likeness >= _STRAYS_BELOW]
        if self._conversations(kept) < FEWEST_SESSIONS - 1:
            return []
        near = np.flatnonzero(self._vectors @ _centre(self._vectors[kept]) >= _PARAPHRASE).tolist()
        return sorted({*kept, *(place for place in near if self._forbids[place] == self._forbids[kept[0]])})

    def _conversations(self, places: Iterable[int]) -> int:
        return len({self._asked[place].conversation for place in places})

    def _group(self, anchor: Anchor, members: list[int]) -> Group:
        counts = Counter(stem for place in members for stem in self._stems[place])
        best: dict[str, int] = {}
        for place in sorted(members, key=lambda place: -_mean(counts[stem] for stem in self._stems[place])):
            best.setdefault(self._asked[place].conversation, place)
        places = sorted(best.values(), key=lambda place: self._asked[place].at)
        counts = Counter(stem for place in places for stem in self._stems[place])
        core = frozenset(stem for stem, count in counts.items() if count > len(places) / 2)
        examples = [self._asked[place] for place in places]
        wording = typical_wording([each.quote for each in examples])
        merit = _recurrence(examples) * _insistence(examples) * _FLAWED ** flaws(wording)
        merit *= self._likeness(places) * self._particularity(core, places)
        centre = None if self._vectors is None else _centre(self._vectors[places])
        return Group(anchor, centre, [self._asked[place] for place in members], examples, core, wording, merit)

    def _likeness(self, places: list[int]) -> float:
        """Of a topic, something else is asked each time."""
        stems = [self._stems[place] for place in places]
        counts = Counter(stem for each in stems for stem in each)
        by_words = _mean(_mean((counts[stem] - 1) / (len(places) - 1) for stem in each) for each in stems)
        if self._vectors is None:
            return by_words
        total = self._vectors[places].sum(axis=0)
        by_meaning = float(total @ total - len(places)) / (len(places) * (len(places) - 1))
        return math.sqrt(max(0, by_meaning) * by_words)

    def _particularity(self, core: frozenset[str], places: list[int]) -> float:
        """The words of a habit keep to it, while a project's subject comes up in requests of every sort."""
        marks = marks_of(core)
        if not marks:
            return 0
        own = max(sum(stem in self._stems[place] for place in places) / len(self._holders[stem]) for stem in marks)
        telling = 1 if len(marks) > 1 else _ONE_MARK
        if core & _CRAFT:
            return math.sqrt(max(own, _CRAFTS_OWN)) * telling
        return math.sqrt(own) * telling * _CRAFTLESS


def distinct(groups: Sequence[Group]) -> list[Group]:
    """No two of one thing. Each word that a group shares with a better one puts it further back."""
    chosen: list[Group] = []
    quotes: set[str] = set()
    used: set[str] = set()

    def merit_now(group: Group) -> float:
        return float(group.merit * _ECHO ** len(marks_of(group.core) & used))

    left = [group for group in groups if group.merit >= _LEAST_MERIT]
    while left:
        best = max(left, key=merit_now)
        if merit_now(best) < _LEAST_MERIT:
            break
        best = replace(_widened(best, groups), merit=merit_now(best))
        chosen.append(best)
        quotes |= best.quotes
        used |= marks_of(best.core)
        left = [group for group in left if not _repeats(group, best, quotes)]
    return chosen


def _widened(best: Group, groups: Sequence[Group]) -> Group:
    """The tightest group words a habit best, but looser ones of the same thing belong in its count."""
    members = list(best.members)
    examples = {each.conversation: each for each in best.examples}
    for group in groups:
        is_looser = best.core.issuperset(group.anchor[:2]) and marks_of(group.core) == marks_of(best.core)
        if is_looser and group.forbids == best.forbids:
            members += group.members
            for each in group.examples:
                examples.setdefault(each.conversation, each)
    return replace(best, members=members, examples=sorted(examples.values(), key=lambda each: each.at))


def _repeats(group: Group, better: Group, quotes: set[str]) -> bool:
    if group.forbids == better.forbids and marks_of(group.core) <= marks_of(better.core):
        return True
    return sum(each.quote in quotes for each in group.examples) >= len(group.examples) / 2


def _recurrence(examples: list[Asked]) -> float:
    """A topic is talked of for a few days, and then no more."""
    days = len({each.at // _DAY for each in examples})
    span = (examples[-1].at - examples[0].at) / _DAY
    if span < 1:
        return 0
    often = math.log2(1 + min((len(examples) + days) / 2, _OFTEN_ENOUGH))
    lasting = min(1, (span + days) / _SETTLED_DAYS)
    in_one_burst = max(sum(0 <= each.at - first.at <= _BURST for each in examples) for first in examples)
    if in_one_burst >= _MOSTLY * len(examples):
        lasting = min(lasting, _BURSTY)
    branches = {each.branch for each in examples}
    if lasting < 1 and len(branches) == 1 and any(branches):
        lasting *= _ONE_BRANCH
    return often * lasting


def _insistence(examples: list[Asked]) -> float:
    """Orders count for more than questions, and more again with the words of a standing rule."""
    ordered = _mean(1 if each.mood == Mood.ORDER else _QUESTION for each in examples)
    return ordered * (1 + _mean(bool(_STANDING.search(each.quote)) for each in examples) / 2)


def _centre(vectors: Vectors) -> Vectors:
    total: Vectors = vectors.sum(axis=0)
    total /= np.linalg.norm(total) or 1
    return total


def _mean(values: Iterable[float]) -> float:
    listed = list(values)
    return sum(listed) / len(listed)
