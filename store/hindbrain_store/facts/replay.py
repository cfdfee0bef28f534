"""Truth maintenance. Statements are replayed in the order they were made, so the order of import cannot matter."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from hindbrain_store.base.ids import FACT, make_id
from hindbrain_store.states import ConflictCause, Stance


class Said(NamedTuple):
    """A statement without its words."""

    at: int
    order: int
    id: int
    key: int
    slot: int
    value: int
    replaces: int | None
    fact: str | None
    subject: int
    family: str
    stance: str
    negated: bool
    single_valued: bool
    firm: bool
    branch: int

    @property
    def claim(self) -> tuple[int, int, int, bool]:
        return self.slot, self.subject, self.value, self.negated


class Ruling(NamedTuple):
    """What a person has decided about a fact."""

    approved: bool = False
    rejected: bool = False
    closed_at: int | None = None
    trashed: bool = False


@dataclass(eq=False)
class Link:
    """One unbroken period in which a claim held: a fact."""

    id: str
    ruling: Ruling
    statements: list[Said] = field(default_factory=list)
    believed: bool = False
    ended_by: Said | None = None
    successor: "Link | None" = None
    would_replace: "Link | None" = None

    @property
    def first(self) -> Said:
        return self.statements[0]


class Replay:
    def __init__(self, scope: str | None, statements: Iterable[Said], ruling_on: Callable[[str], Ruling]) -> None:
        self.links: list[Link] = []
        self.disputes: dict[tuple[Link, Link], str] = {}
        self._scope = scope
        self._ruling_on = ruling_on
        self._open: list[Link] = []
        self._times_held: Counter[object] = Counter()
        for said in sorted(statements):
            self._hear(said)

    def _hear(self, said: Said) -> None:
        if said.stance == Stance.RETRACT:
            for link in self._holding(said.value, said, negated=said.negated) if said.firm else ():
                self._end(link, said, None)
        elif said.stance == Stance.ANCHOR:
            if not self._ruling_on(str(said.fact)).trashed:
                link = self._begin(str(said.fact))
                link.statements = [said]
                link.believed = True
        else:
            link = self._link_for(said)
            link.statements.append(said)
            if not link.ruling.rejected:
                self._weigh(link, said)

    def _link_for(self, said: Said) -> Link:
        for link in reversed(self._open):
            if link.first.claim == said.claim:
                closed = link.ruling.closed_at
                if link.ruling.rejected or closed is None or said.stance != Stance.CHANGE or said.at <= closed:
                    return link
                self._open.remove(link)  # Going back to it, after a person retired it.
                break
        self._times_held[said.claim] += 1
        return self._begin(make_id(FACT, self._scope, *said.claim, self._times_held[said.claim]))

    def _begin(self, fact_id: str) -> Link:
        link = Link(fact_id, self._ruling_on(fact_id))
        self.links.append(link)
        self._open.append(link)
        return link

    def _weigh(self, link: Link, said: Said) -> None:
        replaced = [other for other in self._replaced_by(said) if other is not link]
        if not (said.firm or link.ruling.approved):
            link.would_replace = next((other for other in replaced if other.believed), link.would_replace)
            return
        for other in replaced:
            if other.believed and said.branch and all(each.branch != said.branch for each in other.statements):
                self._dispute(other, link, ConflictCause.BRANCHES)
            else:
                self._end(other, said, link)
        for other in self._rivals(said):
            if not other.believed or other is link:
                continue
            if self.disputes.get((other, link)) == ConflictCause.BRANCHES and not said.branch:
                self._end(other, said, link)  # The branch's change has reached the trunk.
            elif not link.believed and other.first.value == said.value:
                self._dispute(other, link, ConflictCause.OPPOSITES)
            elif not link.believed and said.single_valued and said.stance != Stance.ALONGSIDE:
                self._dispute(other, link, ConflictCause.TWO_VALUES)
        link.believed = True

    def _replaced_by(self, said: Said) -> list[Link]:
        named = self._holding(said.replaces, said) if said.replaces else []
        if said.stance != Stance.CHANGE:
            return named
        rivals = self._rivals(said)
        opposites = [link for link in rivals if link.first.value == said.value]
        if said.single_valued and rivals:
            return list(dict.fromkeys(named + rivals))
        if named or opposites or said.replaces or said.negated:
            return list(dict.fromkeys(named + opposites))
        # "We moved to X" names no old value, so it replaces one only where there is no choice.
        candidates = rivals or [link for link in self._in_slot(said) if _same_part(link.first, said)]
        return candidates if len(candidates) == 1 else []

    def _holding(self, value: int, said: Said, *, negated: bool = False) -> list[Link]:
        return [
            link
            for link in self._open
            if link.first.value == value
            and link.first.negated == negated
            and not link.ruling.rejected
            and _same_part(link.first, said)
        ]

    def _in_slot(self, said: Said) -> list[Link]:
        """Other values in the slot, and the same value denied. Denying one value says nothing of another."""
        return [link for link in self._open if not link.ruling.rejected and _competes(link.first, said)]

    def _rivals(self, said: Said) -> list[Link]:
        return [link for link in self._in_slot(said) if link.first.subject == said.subject]

    def _dispute(self, earlier: Link, later: Link, cause: str) -> None:
        if (later, earlier) not in self.disputes:
            self.disputes.setdefault((earlier, later), cause)

    def _end(self, link: Link, said: Said, successor: Link | None) -> None:
        link.ended_by = said
        link.successor = successor
        self._open.remove(link)


def _competes(held: Said, said: Said) -> bool:
    if held.slot != said.slot:
        return False
    if held.family and said.family and held.family != said.family:
        return False
    if held.value == said.value:
        return held.negated != said.negated
    return not (held.negated or said.negated)


def _same_part(one: Said, other: Said) -> bool:
    return one.subject == other.subject or not (one.subject and other.subject)
