"""Findings from comparing a project's facts with each other: superseded, redundant, low-value and mergeable."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from hindbrain_store.english.lexicon import lexicon
from hindbrain_store.english.likeness import (
    Wording,
    complement,
    may_be_passing,
    may_paraphrase,
    names_a_moment,
    says_all_of,
    tells_of_a_state,
    tells_of_an_event,
    unsaid,
    wording_of,
)
from hindbrain_store.memory_files.locating import Setting, settings_of
from hindbrain_store.models import Fact, Proposal
from hindbrain_store.review.corrections import is_instruction, says_one_thing
from hindbrain_store.review.meaning import Meaning
from hindbrain_store.review.neighbours import Neighbours
from hindbrain_store.review.succession import SAID_TOGETHER, Succession
from hindbrain_store.states import FILE_ORIGINS, Action, FactOrigin, Finding, Quoted

_PARAPHRASE = 0.55
_LOOSE_PARAPHRASE = 0.65
_TRANSIENT = 0.5
_TRANSIENT_STATE = 0.7
_TRANSIENT_EVENT = -0.2
_COVERED = 0.8
_SELF_CONTAINED_WORDS = 5
_PREFIX = 6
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
        """No likeness retires what a person pinned or keeps in their instructions, or what the manifests say."""
        return self.fact.pinned or self.fact.origin in (FactOrigin.INSTRUCTION_FILE, FactOrigin.REPOSITORY)

    @property
    def file(self) -> str | None:
        return self.fact.evidence[0].file if self.fact.origin in FILE_ORIGINS and self.fact.evidence else None


class _Retirement(NamedTuple):
    finding: Finding
    kept: _Claim | None
    reason: str


def overlap_findings(facts: Sequence[Fact], meaning: Meaning) -> Iterator[Proposal]:
    """Each fact is the target of one proposal at most, and no fact that is to be kept is also to be removed."""
    settings = settings_of(facts)
    claims = [_claim(fact, settings.get(fact.id, ())) for fact in reversed(facts)]
    claims.sort(key=lambda claim: claim.fact.valid_from)
    retired: dict[_Claim, _Retirement] = {}
    for claim in claims:
        if _is_passing(claim, meaning):
            retired[claim] = _Retirement(Finding.LOW_VALUE, None, _PASSING)
    pairs = [pair for pair in _related(claims) if retired.keys().isdisjoint(pair)]
    pairs = [(older, newer) for older, newer in pairs if not are_apart(older.setting, newer.setting)]
    for older, newer in pairs:
        reason = _replaced_because(older, newer, meaning) if _can_replace(newer, older) else ""
        if reason and older not in retired:
            retired[older] = _Retirement(Finding.SUPERSEDED, newer, reason)
    for pair in pairs:
        lesser, keeper = sorted(pair, key=_worth)
        if lesser.fixed or lesser in retired or _last_kept(keeper, retired) in (lesser, None):
            continue
        reason = _redundant_because(lesser, keeper, meaning)
        if reason:
            retired[lesser] = _Retirement(Finding.REDUNDANT, keeper, reason)
    merges = list(_merges([pair for pair in pairs if retired.keys().isdisjoint(pair)]))
    merged = {target for merge in merges for target in merge.targets}
    for going, staying, retirement in _by_meaning(claims, meaning):
        is_free = going not in retired and going.fact.id not in merged
        if is_free and staying not in retired and staying.fact.id not in merged:
            retired[going] = retirement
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
    yield from merges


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
    """Older and newer claims that share rare words, or name rival tools: a few each, so the work grows linearly."""
    having: dict[str, list[_Claim]] = defaultdict(list)
    for claim in claims:
        shared: Counter[_Claim] = Counter()
        jobs = {each.predicate for each in claim.words.technologies}
        keys = {root[:_PREFIX] for root in claim.words.roots} | jobs
        for root in sorted(keys, key=lambda root: (len(having[root]), root))[:12]:
            shared.update(having[root][-_MAX_POSTINGS:] if len(having[root]) <= _MAX_POSTINGS else having[root][-3:])
        yield from ((older, claim) for older, _ in shared.most_common(_MAX_CANDIDATES))
        for root in keys:
            having[root].append(claim)


def _last_kept(kept: _Claim | None, retired: dict[_Claim, _Retirement]) -> _Claim | None:
    while kept in retired:
        kept = retired[kept].kept
    return kept


def _is_passing(claim: _Claim, meaning: Meaning) -> bool:
    """Grammar says how sure the vector must be, since a vector tells more of a note's topic than of its tense."""
    text = claim.words.text
    if claim.fixed or claim.is_topic or not may_be_passing(text):
        return False
    if names_a_moment(text):
        return True
    # An entry under a heading, or one that gives code, may be a fragment that lasts.
    if claim.file or claim.words.code or claim.words.tells_of_change:
        return False
    if tells_of_an_event(text):
        return meaning.transience(claim.fact) > _TRANSIENT_EVENT
    return meaning.transience(claim.fact) > (_TRANSIENT_STATE if tells_of_a_state(text) else _TRANSIENT)


def _can_replace(newer: _Claim, older: _Claim) -> bool:
    """Only the owner's word outweighs an instruction, and only one that says no more than is contradicted."""
    if not older.fixed:
        return True
    is_single = is_instruction(older.fact, newer.fact.project) and says_one_thing(older.words.text)
    return is_single and any(each.speaker == Quoted.USER for each in newer.fact.evidence)


def _replaced_because(older: _Claim, newer: _Claim, meaning: Meaning) -> str:
    gap = newer.fact.valid_from - older.fact.valid_from
    if older.setting != newer.setting and older.file and newer.file:
        return ""
    # A file's entries are dated by when the file was saved, which says nothing of when each was written.
    if newer.file and not newer.words.tells_of_change:
        return ""
    similarity = partial(meaning.similarity, older.fact, newer.fact)
    reason = Succession(older.words, newer.words, similarity, meaning.are_synonyms).reason(gap)
    if older.fixed and not reason and _names_another_tool(older, newer.fact):
        reason = f"makes {newer.fact.object} the {newer.fact.predicate}"
    teller = "What you said on" if older.fixed else "A fact of"
    return f"{teller} {newer.fact.valid_from.astimezone():%Y-%m-%d} {reason}." if reason else ""


def _names_another_tool(instruction: _Claim, belief: Fact) -> bool:
    """The owner has since given the whole project another tool for a job that only one can do."""
    chosen = lexicon().named(belief.object)
    if belief.predicate not in lexicon().single_valued or belief.subject != "project" or belief.negated:
        return False
    named = instruction.words.technologies
    rivals = [each for each in named if (each.predicate, each.family) == (chosen.predicate, chosen.family)]
    is_later = belief.valid_from > instruction.fact.valid_from
    return is_later and bool(rivals) and chosen not in rivals and not instruction.words.negated


def _redundant_because(lesser: _Claim, keeper: _Claim, meaning: Meaning) -> str:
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
    if lesser.file and len(lesser.words.roots - keeper.words.roots) > 1:
        return ""
    if _together(lesser, keeper) and _complement(lesser, keeper):
        return ""
    return f"{other} says the same in other words." if _is_paraphrase(lesser, keeper, meaning) else ""


def _is_paraphrase(lesser: _Claim, keeper: _Claim, meaning: Meaning) -> bool:
    """Facts on one topic have near vectors too, so nearly every word must have its like in the one that is kept."""
    if not may_paraphrase(keeper.words, lesser.words):
        return False
    similarity = meaning.similarity(lesser.fact, keeper.fact)
    if similarity < _PARAPHRASE:
        return False
    lost = unsaid(lesser.words.roots, lesser.words, keeper.words, meaning.are_synonyms)
    allowed = len(lesser.words.roots) // 3 if similarity >= _LOOSE_PARAPHRASE and not lesser.words.code else 0
    return len(lost) <= allowed


def _by_meaning(claims: Sequence[_Claim], meaning: Meaning) -> Iterator[tuple[_Claim, _Claim, _Retirement]]:
    """Which may go, and which stays. Files are left out: their entries have no dates, and are dense with detail."""
    loose = [claim for claim in claims if claim.fact.origin not in FILE_ORIGINS]
    for first, second, similarity, lead in meaning.neighbours([claim.fact for claim in loose]):
        older = loose[first]
        newer = loose[second]
        pair = Neighbours(older.words, newer.words, similarity, lead)
        may_replace = newer.words.tells_of_change or not _together(older, newer)
        if may_replace and not older.fixed and pair.are_comparable() and pair.supersede(meaning):
            reason = f"A fact of {newer.fact.valid_from.astimezone():%Y-%m-%d} seems to take its place."
            yield older, newer, _Retirement(Finding.SUPERSEDED, newer, reason)
            continue
        lesser, keeper = sorted((older, newer), key=_worth)
        pair = Neighbours(lesser.words, keeper.words, similarity, lead)
        if not lesser.fixed and pair.are_comparable() and pair.repeat(meaning):
            reason = "Another fact seems to say the same, and more."
            yield lesser, keeper, _Retirement(Finding.REDUNDANT, keeper, reason)


def _whole_text(claim: _Claim) -> str:
    return claim.fact.evidence[0].quote if claim.is_topic else claim.words.text


def _together(first: _Claim, second: _Claim) -> bool:
    return abs(first.fact.valid_from - second.fact.valid_from) <= SAID_TOGETHER


def _complement(first: _Claim, second: _Claim) -> bool:
    """A file's entries all have one date, so that says nothing of them."""
    return complement(first.words, second.words, together=_together(first, second) and not first.file)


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
            if len(group) < _MERGED_FACTS and _complement(older, newer):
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
