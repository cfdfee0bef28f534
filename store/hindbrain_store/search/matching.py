"""Where a query's words stand in a text, for previews and highlights; and the limits on a typed pattern."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from itertools import islice
from typing import TYPE_CHECKING

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.text import one_line
from hindbrain_store.english.words import unaccented, uncoloured, words_in

if TYPE_CHECKING:
    import regex


Span = tuple[int, int]
_MAX_SPANS = 500
_EXCERPT_SPANS = 24
_JOINT = r"[\W_]{0,8}"
_SIGNED = {"cpp": r"c(?:pp|\+\+)", "csharp": "c(?:sharp|#)", "fsharp": "f(?:sharp|#)"}
_ACCENTED = re.compile(r"[\xc0-\u1fff]")

MAX_PATTERN_CHARACTERS = 1000  # Preparing a long literal takes the engine a time that grows with its cube.
MAX_PATTERN_SIZE = 50_000
_REPEAT = re.compile(r"(?<=(.))(?:\{(\d+)(?:,\d*)?\}|(?<=[)}])\+)", re.DOTALL)
_VERBOSE = re.compile(r"\(\?[\w-]*x")
_CASE_FOLDING = re.compile(r"\(\?[\w-]*(?:f|V1)")
_FOLDED_SET_SIZE = 100
_RECURSION = re.compile(r"(?<!\\)(?:\\\\)*\(\?(?:R|[+-]?\d|&|P[>&])")


class Matcher:
    def __init__(
        self,
        phrases: Iterable[str] = (),
        prefixes: Iterable[str] = (),
        finder: Callable[[str], Iterator[Span]] | None = None,
    ) -> None:
        """Phrases are words as `words_in` gives them, joined by spaces. A `finder` takes their place."""
        self._phrases = sorted(set(phrases), key=len, reverse=True)
        self._prefixes = list(prefixes)
        self._find = finder or self._find_words
        self._empty = not (self._phrases or self._prefixes or finder)

    def __bool__(self) -> bool:
        return not self._empty

    def spans(self, text: str, limit: int = _MAX_SPANS) -> list[Span]:
        if self._empty:
            return []
        spans = ((start, end) for start, end in self._find(text) if end > start)
        return list(islice(spans, limit))

    def finds(self, text: str) -> bool:
        return bool(self.spans(uncoloured(text), 1))

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        """Over lower-cased text, and opening with literals, which is far faster than letting it mind case and edges."""
        choices = [_spellings(phrase) for phrase in self._phrases]
        # A lone letter would be found, and then turned down, in nearly every word.
        choices = [f"{each}(?<![a-z].)(?![a-z])" if len(each) == 1 and each.isascii() else each for each in choices]
        return re.compile("|".join([*choices, *map(_spellings, self._prefixes)]))

    def _find_words(self, text: str) -> Iterator[Span]:
        lowered = text.lower() if text.isascii() else _ACCENTED.sub(lambda char: _plain_letter(char[0]), text).lower()
        for match in self._pattern.finditer(lowered):
            start, end = match.span()
            # A short word is mostly found inside longer ones; that is ruled out first, as it is cheap to.
            if start and "a" <= text[start] <= "z" and "a" <= text[start - 1] <= "z":
                continue
            if not _is_edge(text, start):
                continue
            if _is_edge(text, end):
                yield start, end
            elif " ".join(words_in(match[0])).startswith(tuple(self._prefixes)):
                yield start, next(edge for edge in range(end, len(text) + 1) if _is_edge(text, edge))

    def excerpt(self, text: str, length: int) -> str:
        """One line from where the most different words match."""
        text = uncoloured(text)
        spans = self.spans(text, _EXCERPT_SPANS)

        def variety(index: int) -> int:
            first = spans[index][0]
            return len({text[start:end].lower() for start, end in spans[index : index + 12] if end - first < length})

        start = 0
        if spans:
            best = max(range(len(spans)), key=variety)
            start = spans[best][0]
        if start < length // 3:
            return one_line(text, length)
        lead = text.find(" ", start - length // 5, start)
        return "…" + one_line(text[lead if lead >= 0 else start :], length - 1)


def _spellings(phrase: str) -> str:
    """A pattern for whatever is indexed as these words."""
    words = (_SIGNED.get(word) or re.escape(word).replace("ss", "(?:ss|ß)") for word in phrase.split())
    return _JOINT.join(words)


def _is_edge(text: str, place: int) -> bool:
    """Whether a word, or a part of a camelCase one, begins or ends here. In scripts without spaces, any place may."""
    before = text[place - 1 : place]
    after = text[place : place + 1]
    if not (before.isalnum() and after.isalnum()) or before.isdigit() != after.isdigit():
        return True
    if max(before, after) > "\u3000":
        return True
    return after.isupper() and (before.islower() or text[place + 1 : place + 2].islower())


@cache
def _plain_letter(char: str) -> str:
    return unaccented(char.lower())[0]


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
