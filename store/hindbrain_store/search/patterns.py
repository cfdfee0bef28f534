"""Compiling a person's regular expression, unless that would take too much memory."""

import re
from typing import TYPE_CHECKING

from hindbrain_store.errors import InvalidInputError

if TYPE_CHECKING:
    import regex

MAX_PATTERN_CHARACTERS = 1000  # Preparing a long literal takes the engine a time that grows with its cube.
MAX_PATTERN_SIZE = 50_000
_REPEAT = re.compile(r"(?<=(.))(?:\{(\d+)(?:,\d*)?\}|(?<=[)}])\+)", re.DOTALL)
_VERBOSE = re.compile(r"\(\?[\w-]*x")
_CASE_FOLDING = re.compile(r"\(\?[\w-]*(?:f|V1)")
_FOLDED_SET_SIZE = 100
_RECURSION = re.compile(r"(?<!\\)(?:\\\\)*\(\?(?:R|[+-]?\d|&|P[>&])")


def compile_pattern(pattern: str) -> "regex.Pattern[str]":
    import regex  # Unlike `re`, it can be stopped in the middle of a runaway search.

    _check_size(pattern)
    try:
        return regex.compile(pattern, regex.MULTILINE)
    except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
        raise InvalidInputError(f"That is not a regular expression: {error}") from None


def _check_size(pattern: str) -> None:
    """The engine writes out each required repeat, and cannot be stopped while it does.

    This errs on the large side: any repeated group or set is taken to hold the whole pattern.
    """
    if len(pattern) > MAX_PATTERN_CHARACTERS:
        raise InvalidInputError(
            f"A regular expression can have {MAX_PATTERN_CHARACTERS:,} characters; this has {len(pattern):,}"
        )
    if _VERBOSE.search(pattern):  # Spaces and comments may stand anywhere, even inside a number.
        if "#" in pattern and "\n" in pattern:
            raise InvalidInputError("A regular expression cannot have lines of comment")
        pattern = "".join(pattern.split())
    if _RECURSION.search(pattern):
        raise InvalidInputError("A regular expression cannot call itself or its groups")
    size = len(pattern)
    copies = _FOLDED_SET_SIZE if _CASE_FOLDING.search(pattern) else 1
    for before, digits in _REPEAT.findall(pattern):
        count = int(digits.lstrip("0")[:12] or 1)
        if before in ")}":
            copies *= count + 1
        elif before == "]":
            size += count * len(pattern)
        else:
            size += count
    if size * copies > MAX_PATTERN_SIZE:
        raise InvalidInputError(
            f"That regular expression is too large: with its repeats written out it could pass {MAX_PATTERN_SIZE:,}"
            " characters. Use smaller counts, or * in their place"
        )
