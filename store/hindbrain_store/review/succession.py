"""Whether a later statement takes the place of an earlier one: it is about the same thing, and says otherwise."""

from collections.abc import Callable, Iterable
from datetime import timedelta

from hindbrain_store.english.likeness import Synonymy, Wording, cases, denies, label_two_things, unsaid

# Two values given close together are both meant; given weeks apart, the later has replaced the earlier.
SAID_TOGETHER = timedelta(days=7)
_RELATED = 0.45
_CLOSE = 0.55
_NUMBERS_CLOSE = 0.75
_SAME_BUT_FOR_A_WORD = 0.8


class Succession:
    """`similarity` is that of their vectors. It is asked for last, since it may have to be worked out."""

    def __init__(self, older: Wording, newer: Wording, similarity: Callable[[], float], synonymy: Synonymy) -> None:
        self._older = older
        self._newer = newer
        self._similarity = similarity
        self._synonymy = synonymy

    def reason(self, gap: timedelta) -> str:
        """Empty if both can hold."""
        older = self._older
        newer = self._newer
        if not gap or (older.environments and newer.environments and older.environments.isdisjoint(newer.environments)):
            return ""
        if gap <= SAID_TOGETHER and not newer.tells_of_change:
            return ""
        # Two moves of two paths are two facts.
        if label_two_things(older, newer) or (older.tells_of_change and older.paths - newer.paths):
            return ""
        if self._gives_it_up():
            return "says that this has changed"
        if not self._is_of_the_same_thing():
            return ""
        if self._denies_it():
            return "says the opposite"
        return "gives another value" if self._gives_another_value() else ""

    def _lost(self, roots: Iterable[str]) -> set[str]:
        return unsaid(roots, self._older, self._newer, self._synonymy)

    def _gained(self, roots: Iterable[str]) -> set[str]:
        return unsaid(roots, self._newer, self._older, self._synonymy)

    def _gives_it_up(self) -> bool:
        """It names, as a thing of the past, what the older one relies on."""
        older = self._older
        given_up = (self._newer.former & older.roots) - older.former
        if not given_up or denies(older, self._newer):
            return False
        is_named_whole = self._newer.former <= older.roots or given_up & (older.names | self._newer.names)
        shares_more = len(self._newer.roots & older.roots) > 1
        return bool(is_named_whole and (shares_more or self._similarity() >= _RELATED))

    def _is_of_the_same_thing(self) -> bool:
        """No subject has a word that the other sentence lacks, but for a last one such as "limit" or "policy"."""
        older = self._older
        newer = self._newer
        if older.environments != newer.environments and not older.environments <= cases(older):
            return False
        old_extra = unsaid(older.subject or older.words[:1], older, newer, _no_synonyms)
        new_extra = unsaid(newer.subject, newer, older, _no_synonyms)
        if old_extra and new_extra:
            return False
        for wording, extra in ((older, old_extra), (newer, new_extra)):
            head = {wording.subject[-1]} - wording.names - wording.numbers if len(wording.subject) > 1 else set()
            if extra - head and not newer.tells_of_change:
                return False
        return True

    def _denies_it(self) -> bool:
        older = self._older
        newer = self._newer
        if denies(older, newer) == denies(newer, older) or self._lost(older.clauses[0].roots):
            return False
        return newer.tells_of_change or not self._gained(newer.clauses[0].roots)

    def _gives_another_value(self) -> bool:
        older = self._older
        newer = self._newer
        if denies(older, newer) or denies(newer, older) or _can_be_used_together(older, newer):
            return False
        claim = older.clauses[0]
        answer = max(newer.clauses, key=lambda clause: len(clause.roots & claim.roots))
        old = _Difference(older, self._lost(claim.roots))
        new = _Difference(newer, self._gained(answer.roots))
        if not (old.roots and new.roots) or (old.is_for_a_case and new.is_for_a_case):
            return False
        keeps_its_value = not old.values and _values_among(claim.roots - set(older.subject), older)
        # A number answers another question than a word does.
        if keeps_its_value or (old.is_a_number != new.is_a_number and not (old.is_a_name and new.is_a_name)):
            return False
        if newer.tells_of_change:
            return self._similarity() >= (_RELATED if old.values and new.values else _CLOSE)
        if not older.subject and old.roots.isdisjoint(claim.words[2:]):
            return False  # The verb was not found, and the difference may be in the subject.
        same_subject = bool(older.subject) and older.subject == newer.subject
        if not (old.words or new.words):
            return same_subject or self._similarity() >= _CLOSE
        has_values = bool(old.values or new.values)
        if has_values and older.subject and newer.subject and not (old.has_its_own_verb or new.has_its_own_verb):
            return self._similarity() >= _CLOSE
        if max(len(old.words), len(new.words)) > 1 or not (has_values or same_subject):
            return False
        return self._similarity() >= (_NUMBERS_CLOSE if old.is_a_number else _SAME_BUT_FOR_A_WORD)


class _Difference:
    """What one of two statements says of their subject, and the other does not."""

    def __init__(self, wording: Wording, roots: set[str]) -> None:
        self.roots = roots - set(wording.subject)
        self.values = _values_among(self.roots, wording)
        self.words = self.roots - self.values
        self.is_a_name = bool(self.values & wording.names)
        self.is_a_number = any(not root.isalpha() for root in self.values)
        self.is_for_a_case = bool(self.values and self.words & cases(wording))
        verb = next(iter(wording.words[len(wording.subject) :]), "")
        self.has_its_own_verb = verb in self.words


def _no_synonyms(first: str, second: str) -> bool:
    """Words for two parts of one system, such as "phone" and "tablet", have vectors as near as synonyms do."""
    return False


def _values_among(roots: Iterable[str], wording: Wording) -> set[str]:
    return {root for root in roots if root in wording.names or not root.isalpha()}


def _can_be_used_together(older: Wording, newer: Wording) -> bool:
    """Both name known technologies, and none of them does the job of another."""
    old_jobs = {each.predicate for each in older.technologies - newer.technologies}
    new_jobs = {each.predicate for each in newer.technologies - older.technologies}
    return bool(old_jobs and new_jobs) and old_jobs.isdisjoint(new_jobs)
