"""Which events of a session are in sight: by the level of detail, the runs of reads, and what has been opened."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from hindbrain_store.browsing.events import Detail, Entry
from hindbrain_store.kinds import Note
from hindbrain_tui.app.pages.events import is_one_line


class Stop(NamedTuple):
    """A place for the cursor. They sort as they read: a run's line comes just before its first event."""

    place: int
    is_event: bool = True


@dataclass
class Choices:
    """What the person has asked to see. Events are named by id, so this outlasts changes to the session."""

    detail: Detail
    unfolded: dict[str, bool] = field(default_factory=dict)
    open_runs: set[str] = field(default_factory=set)
    visited: set[str] = field(default_factory=set)
    """Gone to by a key or a link, and so shown at any level."""


class Folding:
    def __init__(self, entries: Sequence[Entry], choices: Choices) -> None:
        self.entries = entries
        self.choices = choices
        self.runs = _runs_of_reads(entries)
        """The first place of each, and its last."""
        self.run_starts = {place: first for first, last in self.runs.items() for place in range(first, last + 1)}
        self.stops: list[Stop] = []
        self.arrange()

    def is_unfolded(self, entry: Entry) -> bool:
        return self.choices.unfolded.get(entry.id, entry.is_plan)

    def index_of(self, stop: Stop) -> int:
        """If it is out of sight, of the nearest before it."""
        return max(0, bisect_right(self.stops, stop) - 1)

    def nested_in(self, place: int) -> int:
        end = place + 1
        while end < len(self.entries) and self.entries[end].depth > self.entries[place].depth:
            end += 1
        return end - place - 1

    def reveal(self, place: int) -> None:
        """Open the run and the subagents that it lies in."""
        choices = self.choices
        depth = self.entries[place].depth
        choices.visited.add(self.entries[place].id)
        if place in self.run_starts:
            choices.open_runs.add(self.entries[self.run_starts[place]].id)
        for entry in reversed(self.entries[:place] if depth else []):
            if entry.depth < depth:
                if choices.detail == Detail.EVERYTHING:
                    choices.unfolded[entry.id] = True
                choices.visited.add(entry.id)
                depth = entry.depth
        self.arrange()

    def arrange(self) -> None:
        choices = self.choices
        everything = choices.detail == Detail.EVERYTHING
        self.stops = []
        deepest = 0
        folded_until = -1
        for place, entry in enumerate(self.entries):
            # A subagent's events show only while the line that they lie under is unfolded.
            if place <= folded_until or entry.depth > deepest:
                asked_for = entry.id in choices.visited or (entry.marks and entry.shows_in(choices.detail))
                if not everything and asked_for:
                    self.stops.append(Stop(place))
                continue
            deepest = entry.depth
            if not (entry.depth or entry.id in choices.visited or entry.shows_in(choices.detail)):
                continue
            if place in self.runs and everything:
                self.stops.append(Stop(place, is_event=False))
                if entry.id not in choices.open_runs:
                    folded_until = self.runs[place]
                    continue
            self.stops.append(Stop(place))
            if self.is_unfolded(entry) or not is_one_line(entry.kind, entry.form):
                deepest += 1


def _runs_of_reads(entries: Sequence[Entry]) -> dict[int, int]:
    """Two reads or more, with nothing but thinking between them."""
    runs: dict[int, int] = {}
    first = None
    for place, entry in enumerate(entries):
        if first is not None and entry.depth != entries[first].depth:
            first = None
        if not entry.is_read:
            first = first if entry.form == Note.THINKING else None
        elif first is None:
            first = place
        else:
            runs[first] = place
    return runs
