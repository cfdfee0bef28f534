"""Ruling out most of the search for secrets with RE2, in bulk. It takes longer to set up than a hook runs."""

import re
from collections.abc import Collection, Container
from functools import cache
from typing import Any

import re2

_CLASS = r"\[(?:\\.|[^\]\\])+\]"
_LOOK_AROUND = rf"\(\?<?[!=](?:\\.|{_CLASS}|[^()\[\\])*\)"
_PIECE = re.compile(rf"{_LOOK_AROUND}|{_CLASS}|\\.|\{{\d+,\d*\}}[+?]?")
_ONLY_PYTHONS = r"\v\x{80}-\x{10FFFF}"


class Prefilter:
    def __init__(self, exact: Collection[str], lower_case: Collection[str]) -> None:
        """The markers that are sought in a text as it is, and those that are sought in its lower case."""
        self._exact = exact
        self._markers = sorted({*exact, *lower_case})
        self._search = re2.Set.SearchSet()
        for marker in self._markers:
            self._search.Add(re2.escape(marker.lower()))
        self._search.Add("^")  # It always matches, so no match at all means that RE2 ran out of memory.
        self._search.Compile()

    def markers_in(self, text: str, lowered: str) -> tuple[Container[str], Container[str]]:
        """Those that are in `text`, and those that are in `lowered`, found in one pass."""
        numbers = self._search.Match(lowered.encode(errors="replace"))
        if not numbers:
            return text, lowered
        found = {self._markers[number] for number in numbers if number < len(self._markers)}
        return {marker for marker in found if marker in self._exact and marker in text}, found

    def may_match(self, pattern: str, text: str) -> bool:
        """True whenever Python's `re` would find `pattern`."""
        return bool(_loosened(pattern).search(text.encode(errors="replace")))


@cache
def _loosened(pattern: str) -> Any:
    return re2.compile(_PIECE.sub(_loosened_piece, pattern).encode())


def _loosened_piece(match: re.Match[str]) -> str:
    """RE2 cannot look around, its shorthands are ASCII, and upper bounds would swell it."""
    piece = match[0]
    if piece.startswith("(") or piece == r"\b":
        return ""
    if piece.startswith("{"):
        return piece.partition(",")[0] + ",}"
    if piece in (r"\w", r"\d", r"\s"):
        return f"[{_ONLY_PYTHONS}{piece}]"
    if piece.startswith("[") and not piece.startswith("[^") and re.search(r"\\[wds]", piece):
        return f"[{_ONLY_PYTHONS}{piece[1:]}"
    return piece
