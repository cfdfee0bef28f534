"""Following a transcript's parent links, to find the turns that the owner went back on."""

from dataclasses import dataclass, field

from hindbrain_store.ids import fingerprint

_BEFORE_ANY_TURN = 0
_MOST_TURNS = 300
_LINES_OF_AN_ENDING = 3


@dataclass
class TurnTree:
    """A turn is known by the position of the record that opens it. Saved with the offset, so it holds no content."""

    turns: list[list[int]] = field(default_factory=list)
    """Each turn and the one that it follows on from, in the order of the file."""
    endings: list[list[int]] = field(default_factory=list)
    """The hash of each line that a new turn could hang from, and its turn."""
    latest: list[list[int]] = field(default_factory=list)
    """The same for the last few lines."""

    def add_line(self, uuid: str, parent: object, *, bookkeeping: bool) -> None:
        """The client may write some bookkeeping on the new branch before the prompt that opens it."""
        turn = self._turn_of(parent) if bookkeeping and parent else self._current()
        self.latest = [*self.latest[1 - _LINES_OF_AN_ENDING :], [fingerprint(uuid), turn]]

    def open_turn(self, uuid: str, parent: object, position: int) -> list[list[int]] | None:
        """If this turn is a rewind, the ranges of positions that are now abandoned."""
        follows = self._turn_of(parent)
        is_rewind = follows != self._current()
        endings = dict(map(_pair, [*self.endings, *self.latest]))
        endings[fingerprint(parent)] = follows
        self.endings = [list(ending) for ending in endings.items()][-_MOST_TURNS * _LINES_OF_AN_ENDING :]
        self.turns = [*self.turns[-_MOST_TURNS:], [position, follows]]
        self.latest = [[fingerprint(uuid), position]]
        return self._abandoned() if is_rewind else None

    def _current(self) -> int:
        return self.turns[-1][0] if self.turns else _BEFORE_ANY_TURN

    def _turn_of(self, parent: object) -> int:
        """A link that leads nowhere is a gap in the file, and no rewind."""
        wanted = fingerprint(parent)
        for lines in (self.latest, self.endings):
            for line, turn in reversed(lines):
                if line == wanted:
                    return turn
        return self._current()

    def _abandoned(self) -> list[list[int]]:
        ranges = []
        end, live = self.turns[-1]
        for start, follows in reversed(self.turns[:-1]):
            if start == live:
                live = follows
            else:
                ranges.append([start, end])
            end = start
        return ranges


def _pair(values: list[int]) -> tuple[int, int]:
    return values[0], values[1]
