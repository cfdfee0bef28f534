"""Findings from comparing a project's facts with each other: superseded, redundant, low-value and mergeable."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

from hindbrain_store.english.likeness import (
    Wording,
    announces_end_of,
    complement,
    gives_another_value,
    is_passing,
    may_paraphrase,
    says_all_of,
    wording_of,
)
from hindbrain_store.memory_files.locating import Setting, settings_of
from hindbrain_store.models import Fact, Proposal
from hindbrain_store.states import FILE_ORIGINS, Action, FactOrigin, Finding

Similarity = Callable[[Fact, Fact], float]

# Two values given close together are both meant; given weeks apart, the later has replaced the earlier.
_SAID_TOGETHER = timedelta(days=7)
_PARAPHRASE = 0.72
_COVERED = 0.8
_SELF_CONTAINED_WORDS = 5
_MAX_POSTINGS = 40
_MAX_CANDIDATES = 6
_MERGED_CHARACTERS = 100
_MERGED_FACTS = 4
_PASSING = "It tells of a passing moment, and will not help a later session."


@dataclass(frozen=True, eq=False)
class _Claim:
    fact: Fact
    words: Wording
    is_topic: bool
    setting: Setting

    @property
    def fixed(self) -> bool:
        """Never retired: what a person pinned, what they keep in their instructions, and what the repository says."""
        return self.fact.pinned or self.fact.origin in (FactOrigin.INSTRUCTION_FILE, FactOrigin.REPOSITORY)

    @property
    def file(self) -> str | None:
        return self.fact.evidence[0].file if self.fact.origin in FILE_ORIGINS and self.fact.evidence else None


class _Retirement(NamedTuple):
    finding: Finding
    kept: _Claim | None
    reason: str


def overlap_findings(facts: Sequence[Fact], similarity: Similarity) -> Iterator[Proposal]:
    """Each fact is the target of one proposal at most, and no fact that is to be kept is also to be removed."""
    settings = settings_of(facts)
    claims = [_claim(fact, settings.get(fact.id, ())) for fact in reversed(facts)]
    claims.sort(key=lambda claim: claim.fact.valid_from)
    retired: dict[_Claim, _Retirement] = {}
    for claim in claims:
        if not (claim.fixed or claim.is_topic) and is_passing(claim.words.text):
            retired[claim] = _Retirement(Finding.LOW_VALUE, None, _PASSING)
    pairs = [pair for pair in _related(claims) if retired.keys().isdisjoint(pair)]
    pairs = [(older, newer) for older, newer in pairs if not are_apart(older.setting, newer.setting)]
    for older, newer in pairs:
        reason = "" if older.fixed else _replaced_because(older, newer)
        if reason:
            retired[older] = _Retirement(Finding.SUPERSEDED, newer, reason)
    for pair in pairs:
        lesser, keeper = sorted(pair, key=_worth)
        if lesser.fixed or lesser in retired or _last_kept(keeper, retired) in (lesser, None):
            continue
        reason = _redundant_because(lesser, keeper, similarity)
        if reason:
            retired[lesser] = _Retirement(Finding.REDUNDANT, keeper, reason)
    for claim, (finding, successor, reason) in retired.items():
        kept = _last_kept(successor, retired)
        yield Proposal(
            action=Action.REMOVE,
            finding=finding,
            targets=[claim.fact.id],
            kept=kept.fact.id if kept else None,
            reason=reason,
            project=claim.fact.project,
        )
    yield from _merges([pair for pair in pairs if retired.keys().isdisjoint(pair)])


def are_apart(one: Setting, other: Setting) -> bool:
    """Under "Shop" and under "Admin", the same words are about different things."""
    return bool(one and other and one != other)


def _claim(fact: Fact, setting: Setting) -> _Claim:
    quote = fact.evidence[0].quote if fact.origin in FILE_ORIGINS and fact.evidence else fact.text
    inline = fact.text.endswith(quote)  # Its heading is left out: all the entries under it share those words.
    return _Claim(fact, wording_of(quote if inline else fact.text), is_topic=not inline, setting=setting)


def _worth(claim: _Claim) -> tuple[bool, bool, bool, int, int]:
    """Of two that say the same, the greater is kept."""
    return claim.fixed, bool(claim.file), claim.is_topic, len(claim.words.roots), len(claim.words.text)


def _related(claims: Sequence[_Claim]) -> Iterator[tuple[_Claim, _Claim]]:
    """Older and newer claims that share their rarer words: a few for each, so the work grows linearly."""
    having: dict[str, list[_Claim]] = defaultdict(list)
    for claim in claims:
        shared: Counter[_Claim] = Counter()
        for root in sorted(claim.words.roots, key=lambda root: (len(having[root]), root))[:12]:
            shared.update(having[root][-_MAX_POSTINGS:] if len(having[root]) <= _MAX_POSTINGS else having[root][-3:])
        yield from ((older, claim) for older, _ in shared.most_common(_MAX_CANDIDATES))
        for root in claim.words.roots:
            having[root].append(claim)


def _last_kept(kept: _Claim | None, retired: dict[_Claim, _Retirement]) -> _Claim | None:
    while kept in retired:
        kept = retired[kept].kept
    return kept


def _replaced_because(older: _Claim, newer: _Claim) -> str:
    gap = newer.fact.valid_from - older.fact.valid_from
    if older.setting != newer.setting and older.file and newer.file:
        return ""
    if gap and announces_end_of(newer.words, older.words):
        return "A later fact says that this has changed."
    # A file's entries are dated by when the file was saved, which says nothing of when each was written.
    if gap > _SAID_TOGETHER and not newer.file and gives_another_value(newer.words, older.words):
        return f"A fact from {gap.days} days later gives another value."
    return ""


def _redundant_because(lesser: _Claim, keeper: _Claim, similarity: Similarity) -> str:
    other = "The instruction file" if keeper.fact.origin == FactOrigin.INSTRUCTION_FILE else "Another fact"
    if lesser.is_topic:  # Its body may hold what its description does not.
        body = wording_of(_whole_text(lesser))
        kept = wording_of(_whole_text(keeper))
        if says_all_of(keeper.words, body) or (keeper.is_topic and body.tokens == kept.tokens):
            return f"{other} says all that this one does."
        same = lesser.words.roots == keeper.words.roots and (keeper.is_topic or keeper.fixed)
        covered = len(body.roots & kept.roots) >= _COVERED * len(body.roots) and body.numbers <= kept.numbers
        return f"{other} has the same description, and nearly all of its words." if same and covered else ""
    # Without their heading the same few words, such as "All tests pass", may be about something else.
    elsewhere = lesser.file and keeper.file and lesser.setting != keeper.setting and not keeper.fixed
    if elsewhere and (len(lesser.words.roots) < _SELF_CONTAINED_WORDS or len(lesser.setting) > 1):
        return ""
    if says_all_of(keeper.words, lesser.words):
        return f"{other} says all that this one does."
    # An entry in a file is often dense with detail, of which it may lose one word at most.
    if (lesser.file and len(lesser.words.roots - keeper.words.roots) > 1) or _complement(lesser, keeper):
        return ""
    alike = may_paraphrase(keeper.words, lesser.words) and similarity(lesser.fact, keeper.fact) >= _PARAPHRASE
    return f"{other} says the same in other words." if alike else ""


def _whole_text(claim: _Claim) -> str:
    return claim.fact.evidence[0].quote if claim.is_topic else claim.words.text


def _complement(first: _Claim, second: _Claim) -> bool:
    together = abs(first.fact.valid_from - second.fact.valid_from) <= _SAID_TOGETHER
    return together and complement(first.words, second.words)


def _is_mergeable(claim: _Claim) -> bool:
    is_row_or_code = "|" in claim.words.text or "```" in claim.words.text
    if claim.fixed or claim.is_topic or (claim.file and is_row_or_code):
        return False
    return len(claim.words.text) <= _MERGED_CHARACTERS


def _merges(pairs: Sequence[tuple[_Claim, _Claim]]) -> Iterator[Proposal]:
    groups: dict[_Claim, list[_Claim]] = {}
    for older, newer in pairs:
        brief = _is_mergeable(older) and _is_mergeable(newer)
        if brief and newer not in groups and (older.file, older.setting) == (newer.file, newer.setting):
            group = groups.get(older, [older])
            if len(group) < _MERGED_FACTS and complement(older.words, newer.words):
                group.append(newer)
                groups[older] = group
                groups[newer] = group
    for group in {id(group): group for group in groups.values()}.values():
        yield Proposal(
            action=Action.MERGE,
            finding=Finding.MERGE,
            targets=[claim.fact.id for claim in group],
            reason="They are about one thing, and would read better as one entry.",
            text=" ".join(claim.words.text.rstrip(".") + "." for claim in group),
            project=group[0].fact.project,
        )
