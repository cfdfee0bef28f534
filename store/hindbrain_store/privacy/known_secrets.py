"""Recognising a secret that a session has already shown, when it comes again with nothing to give it away.

Each hook is a new process, so something must be kept. A full hash would let whoever reads it confirm a guess at a
password. A trace is the secret's outline and a hash cut so short that many wrong guesses fit it too.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from hindbrain_store.base.ids import fingerprint
from hindbrain_store.privacy.secret_values import Span, is_mixed, looks_random

_SHORTEST = 6
_LONGEST = 400
_MOST_FROM_ONE_TEXT = 500
_FEWEST_BITS = 16
_MOST_BITS = 60
_KINDS = ("PASSWORD", "SECRET", "TOKEN", "API_KEY", "COOKIE")  # The others are known by their shape, anywhere.
# A word ends where letters and digits do, and also after an escape (`\n`, `%3D`) or the flag in `mysql -pSECRET`.
_PIECE = r"\\[nrt]|%[0-9A-F]{2}|(?<!\S)-[a-z]|[A-Za-z0-9]+|."


def traces_of(text: str, spans: list[Span], salt: str) -> list[str]:
    values = [text[start:end] for start, end, kind in spans if _is_worth_knowing(text[start:end], kind)]
    return [_trace(value, salt) for value in list(dict.fromkeys(values))[:_MOST_FROM_ONE_TEXT]]


def find_traced(text: str, traces: frozenset[str], salt: str) -> list[Span]:
    """The parts of `text` that fit one of the `traces`."""
    outlines = _outlines_in(traces)
    if not outlines:
        return []
    lengths = sorted({length for length, _ in outlines})
    has_phrase = any("w" in outline for _, outline in outlines)
    needs_digit = all("d" in outline for _, outline in outlines)
    character = "." if has_phrase else r"\S"
    spans = []
    for stretch in re.finditer(f"{character}{{{lengths[0]},}}", text):
        if needs_digit and not re.search(r"\d", stretch[0]):
            continue
        for start, end in _windows(stretch[0], lengths):
            value = stretch[0][start:end]
            if (len(value), _outline(value)) in outlines and _trace(value, salt) in traces:
                spans.append((stretch.start() + start, stretch.start() + end, "SECRET"))
    return spans


def _trace(value: str, salt: str) -> str:
    bits = min(max(len(value), _FEWEST_BITS), _MOST_BITS)
    return f"{len(value)}:{_outline(value)}:{fingerprint(salt, value) % (1 << bits):x}"


@lru_cache(maxsize=8)
def _outlines_in(traces: frozenset[str]) -> set[tuple[int, str]]:
    parts = [trace.split(":") for trace in traces]
    return {(int(part[0]), part[1]) for part in parts if len(part) == 3 and part[0].isdecimal()}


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
