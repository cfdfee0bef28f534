"""Finding a phrase in a text, by its letters or by a hash of them.

Spaced as it was typed, a phrase is found even inside a word. Spaced otherwise, it must begin and end where words do:
"jane doe" is in "JaneDoe" and "acme" in "ac me", but "acme" is not in "mac menu".
"""

from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise

from hindbrain_store.forgetting.spellings import folded, spellings, without_colours
from hindbrain_store.ids import fingerprint
from hindbrain_store.text import storable


class Sought(ABC):
    length: int
    """Without spaces."""

    def is_in(self, text: str | None) -> bool:
        return bool(text) and any(self._is_among(spelling.split()) for spelling in spellings(text or ""))

    def _is_among(self, words: list[str]) -> bool:
        letters = "".join(words)
        gaps: list[int] = []
        for start in self._starts(letters):
            gaps = gaps or list(accumulate(map(len, words)))
            end = start + self.length
            cuts = [start, *gaps[bisect_right(gaps, start) : bisect_left(gaps, end)], end]
            if self._is_spaced_as(" ".join(letters[left:right] for left, right in pairwise(cuts))):
                return True
            if _is_edge(letters, gaps, start) and _is_edge(letters, gaps, end):
                return True
        return False

    @abstractmethod
    def _starts(self, letters: str) -> Iterable[int]:
        """Where it stands in a text that has no spaces."""

    @abstractmethod
    def _is_spaced_as(self, found: str) -> bool: ...


class Phrase(Sought):
    def __init__(self, typed: str) -> None:
        self.text = " ".join(folded(without_colours(storable(typed))).split())
        self._letters = self.text.replace(" ", "")
        self.length = len(self._letters)

    def hashed(self) -> "HashedPhrase":
        return HashedPhrase(
            length=self.length,
            sieve=sum(map(ord, self._letters)) % 256,
            unspaced=fingerprint(self._letters),
            spaced=fingerprint(self.text),
        )

    def _starts(self, letters: str) -> Iterator[int]:
        start = letters.find(self._letters) if self._letters else -1
        while start >= 0:
            yield start
            start = letters.find(self._letters, start + 1)

    def _is_spaced_as(self, found: str) -> bool:
        return found == self.text


@dataclass
class HashedPhrase(Sought):
    length: int
    sieve: int
    """One byte of the sum of its characters, which spares hashing nearly every stretch of a text."""
    unspaced: int
    spaced: int

    def _starts(self, letters: str) -> Iterator[int]:
        import numpy as np

        codes = np.frombuffer(f"\0{letters}".encode("utf-32-le", "replace"), "<u4")
        sums = np.cumsum(codes, dtype=np.uint8)
        for start in np.flatnonzero(sums[self.length :] - sums[: -self.length] == self.sieve).tolist():
            if fingerprint(letters[start : start + self.length]) == self.unspaced:
                yield start

    def _is_spaced_as(self, found: str) -> bool:
        return fingerprint(found) == self.spaced


def _is_edge(letters: str, gaps: list[int], place: int) -> bool:
    at_gap = place == 0 or gaps[bisect_left(gaps, place)] == place
    return at_gap or not (letters[place - 1].isalnum() and letters[place].isalnum())
