"""Recognising a secret that a session has already shown, when it comes again with nothing to give it away.

Each hook is a new process, so something must be kept. A full hash would let whoever reads it confirm a guess at a
password. A trace is the secret's outline and a hash cut so short that many wrong guesses fit it too.
"""

import re
from collections.abc import Iterator, Sequence

from hindbrain_store.ids import fingerprint
from hindbrain_store.privacy.marks import PrivateMarks
from hindbrain_store.privacy.secret_values import Span, is_mixed, looks_random

_SHORTEST = 6
_LONGEST = 400
_MOST_FROM_ONE_TEXT = 500
_FEWEST_BITS = 16
_MOST_BITS = 60
_KINDS = ("PASSWORD", "SECRET", "TOKEN", "API_KEY", "COOKIE")  # The others are known by their shape, anywhere.
# A word ends where letters and digits do, and also after an escape (`\n`, `%3D`) or the flag in `mysql -pSECRET`.
_PIECE = r"\\[nrt]|%[0-9A-F]{2}|(?<!\S)-[a-z]|[A-Za-z0-9]+|."


class KnownSecrets:
    def __init__(self, marks: PrivateMarks) -> None:
        self._marks = marks
        self._now = 0
        self._hindsight = True
        self._outlines: dict[int, set[str]] = {}
        self._add_outlines(list(marks.secrets))

    def move_to(self, at: int, *, hindsight: bool) -> None:
        """What follows was said at `at`. Without `hindsight`, secrets first shown later than that do not count."""
        self._now = max(at, 0)
        self._hindsight = hindsight

    def learn(self, text: str, spans: Sequence[Span]) -> None:
        values = [text[start:end] for start, end, kind in spans if _is_worth_knowing(text[start:end], kind)]
        traces = [self._trace(value) for value in list(dict.fromkeys(values))[:_MOST_FROM_ONE_TEXT]]
        self._marks.add_secrets(traces, self._now)
        self._add_outlines(traces)

    def find(self, text: str) -> list[Span]:
        if not self._outlines:
            return []
        lengths = sorted(self._outlines)
        outlines = set().union(*self._outlines.values())
        has_phrase = any("w" in outline for outline in outlines)
        needs_digit = all("d" in outline for outline in outlines)
        stretches = rf"[^\n]{{{lengths[0]},}}" if has_phrase else rf"\S{{{lengths[0]},}}"
        spans = []
        for stretch in re.finditer(stretches, text):
            if needs_digit and not re.search(r"\d", stretch[0]):
                continue
            for start, end in _windows(stretch[0], lengths):
                if self._is_known(stretch[0][start:end]):
                    spans.append((stretch.start() + start, stretch.start() + end, "SECRET"))
        return spans

    def _is_known(self, value: str) -> bool:
        if _outline(value) not in self._outlines[len(value)]:
            return False
        since = self._marks.secrets.get(self._trace(value))
        return since is not None and (self._hindsight or since <= self._now)

    def _trace(self, value: str) -> str:
        bits = min(max(len(value), _FEWEST_BITS), _MOST_BITS)
        return f"{len(value)}:{_outline(value)}:{fingerprint(self._marks.name, value) % (1 << bits):x}"

    def _add_outlines(self, traces: list[str]) -> None:
        for trace in traces:
            match trace.split(":"):
                case [length, outline, _] if length.isdecimal():
                    self._outlines.setdefault(int(length), set()).add(outline)


def _is_worth_knowing(value: str, kind: str) -> bool:
    """A password such as `postgres` is also a word, which must stay wherever else it stands."""
    if kind not in _KINDS or not _SHORTEST <= len(value) <= _LONGEST or "\n" in value:
        return False
    if is_mixed(value) or looks_random(value):
        return True
    if value.isdigit():
        return len(value) >= 8
    return kind == "PASSWORD" and len(value) >= 14


def _outline(value: str) -> str:
    """Which sorts of character `value` has, and how many symbols. It spares most words the chance of a false match."""
    sorts = {
        "u": value != value.lower(),
        "l": value != value.upper(),
        "d": any(map(str.isdigit, value)),
        "w": " " in value,
    }
    symbols = len(value) - sum(map(str.isalnum, value))
    return "".join(letter for letter, present in sorts.items() if present) + str(symbols)


def _windows(stretch: str, lengths: list[int]) -> Iterator[tuple[int, int]]:
    """Each part of `stretch` that has one of the `lengths`, and neither begins nor ends inside a word."""
    edges = {0, *(piece.end() for piece in re.finditer(_PIECE, stretch))}
    for start in edges:
        for length in lengths:
            if start + length > len(stretch):
                break
            if start + length in edges:
                yield start, start + length
