"""Where a query's words stand in a text, for previews and highlights."""

import re
from collections.abc import Iterable
from functools import cache

from hindbrain_store.search.words import UNSPACED, unaccented
from hindbrain_store.text import one_line

Span = tuple[int, int]
_MAX_SPANS = 500
# At the start of a word, or of a part of a camelCase one.
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=[a-z0-9])(?=[A-Z]))"
_WORD_END = r"(?![a-z])"


class Matcher:
    def __init__(self, phrases: Iterable[str] = (), prefixes: Iterable[str] = (), pattern: str = "") -> None:
        """Phrases are words as `words_in` gives them, joined by spaces."""
        choices = [_phrase(phrase) + _end(phrase) for phrase in sorted(set(phrases), key=len, reverse=True)]
        choices += [_phrase(prefix) + "[a-z]*" for prefix in prefixes]
        self.pattern = pattern or "|".join(choices)
        self._literal = bool(pattern)

    def __bool__(self) -> bool:
        return bool(self.pattern)

    def spans(self, text: str) -> list[Span]:
        if not self.pattern:
            return []
        plain = text if text.isascii() or self._literal else "".join(map(_plain_letter, text))
        found = (match.span() for match in re.finditer(self.pattern, plain) if match[0])
        return [span for span, _ in zip(found, range(_MAX_SPANS), strict=False)]

    def excerpt(self, text: str, length: int) -> str:
        """One line from where the most different words match."""
        spans = self.spans(text)

        def variety(index: int) -> int:
            near = (
                text[start:end].lower() for start, end in spans[index : index + 12] if end - spans[index][0] < length
            )
            return len(set(near))

        start = spans[max(range(len(spans)), key=variety)][0] if spans else 0
        if start < length // 3:
            return one_line(text, length)
        lead = text.find(" ", start - length // 5, start)
        return "…" + one_line(text[lead if lead >= 0 else start :], length - 1)


def _phrase(phrase: str) -> str:
    start = "" if re.match(f"[{UNSPACED}]", phrase) else _WORD_START
    return start + "(?i:" + r"[\W_]{0,8}".join(map(re.escape, phrase.split())) + ")"


def _end(phrase: str) -> str:
    return "" if re.match(f"[{UNSPACED}]", phrase[-1:]) else _WORD_END


@cache
def _plain_letter(char: str) -> str:
    return unaccented(char)
