"""A phrase to forget, and the spellings in which it can stand."""

import html
import json
import re
import unicodedata
from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate, pairwise

from hindbrain_store.base.ids import fingerprint
from hindbrain_store.base.text import storable

APART = "\x01"
"""Stands between two fields, so that no phrase is found across them."""

_MARK = "[erased]"
_WORDLESS_MARK = "███"
_LAYERS = 4
_TERMINAL = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b[()][0-B]")
_WORD_OR_SIGN = re.compile(rf"{_TERMINAL.pattern}|[^\W_]+|.", re.DOTALL)
_OVERSTRUCK = re.compile(r".\x08")
_INVISIBLE = re.compile(r"[\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe0f\ufeff]")
_TYPESET = {"\u2018": "'", "\u2019": "'", "\u201c": '"', "\u201d": '"', "\u2010": "-", "\u2013": "-"}
_BACKSLASHED = re.compile(
    r"\\(?:(?P<units>u[0-9a-fA-F]{4}(?:\\u[0-9a-fA-F]{4})*)"
    r"|(?:u\{(?P<braced>[0-9a-fA-F]{1,5})\}|U000(?P<long>[0-9a-fA-F]{5}))"
    r"|(?P<hex>x[0-9a-fA-F]{2}(?:\\x[0-9a-fA-F]{2})*)"
    r"|(?P<octal>[0-3][0-7]{2}(?:\\[0-3][0-7]{2})*)"
    r"|(?P<single>[nrte\W_]))"
)
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "e": "\x1b"}
_PERCENT = re.compile(r"%[0-9a-fA-F]{2}(?:%[0-9a-fA-F]{2})*")
_QUOTED_PRINTABLE = re.compile(r"=[89A-F][0-9A-F](?:=[0-9A-F]{2})*")
_STYLING = re.compile(r"</?(?:b|i|u|em|strong|mark|span|font|code|wbr|br)\b[^<>]{0,200}>|\*\*|`")
_LINE_PREFIX = re.compile(r"\n[ \t]*(?:\d+[\t→:]|[>#*+-]+|//)")


def spellings(text: str) -> Iterator[str]:
    """The text as it stands, and after each layer of escaping is taken off; all of them folded."""
    yield folded(text)
    for _ in range(_LAYERS):
        before = text
        for decode in (without_colours, _without_backslashes, _without_percents, html.unescape):
            decoded = decode(text)
            if decoded != text:
                text = decoded
                yield folded(text)
        if text == before:
            break
    bare = _STYLING.sub("", _LINE_PREFIX.sub(" ", text)).replace("+", " ")
    if bare != text:
        yield folded(bare)


def folded(text: str) -> str:
    """In one letter case and Unicode form."""
    if text.isascii():
        return text.lower()
    text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text))
    text = unicodedata.normalize("NFKC", text.casefold())
    for typeset, typed in _TYPESET.items():
        text = text.replace(typeset, typed)
    return text


def without_colours(text: str) -> str:
    if "\x08" in text:
        text = _OVERSTRUCK.sub("", text)
    return _TERMINAL.sub("", text)


def flattened(value: object, *, keys: bool = True) -> str:
    """All that a JSON value says, numbers too."""
    if isinstance(value, dict):
        value = [*value, *value.values()] if keys else list(value.values())
    if isinstance(value, list):
        return APART.join(flattened(item, keys=keys) for item in value)
    return "" if value is None or isinstance(value, bool) else str(value)


def column_text(value: str | None, *, keys: bool = True) -> str:
    """A column that may hold JSON, whose own escaping is no part of what it says."""
    if value and value[0] in '{["':
        with suppress(ValueError, RecursionError):
            return flattened(json.loads(value), keys=keys)
    return value or ""


def _without_backslashes(text: str) -> str:
    return _BACKSLASHED.sub(_unescaped, text)


def _unescaped(found: re.Match[str]) -> str:
    if found["single"]:
        return _CONTROLS.get(found["single"], found["single"])
    if found["units"]:
        return bytes.fromhex(found[0].replace("\\u", "")).decode("utf-16-be", "replace")
    if found["hex"]:
        return _characters(bytes.fromhex(found[0].replace("\\x", "")))
    if found["octal"]:
        return _characters(bytes(int(digits, 8) for digits in found["octal"].split("\\")))
    return chr(int(found["braced"] or found["long"], 16))


def _without_percents(text: str) -> str:
    """As in a URL, and with `=` as in an e-mail."""

    def decoded(found: re.Match[str]) -> str:
        return _characters(bytes.fromhex(found[0].replace(found[0][0], "")))

    return _QUOTED_PRINTABLE.sub(decoded, _PERCENT.sub(decoded, text))


def _characters(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("latin-1")


class Sought(ABC):
    """A phrase that can be looked for, in any spelling and however the text is broken into words."""

    length: int
    """Without spaces."""

    def is_in(self, text: str | None) -> bool:
        if not text:
            return False
        return any(self._is_among(spelling.split()) for spelling in spellings(text))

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

    def erased_from(self, text: str) -> str:
        """With a mark in its place. A word in which it is spelt in another way goes whole."""
        if not self.is_in(text):
            return text
        as_typed = re.compile(r"\s+".join(map(re.escape, self.text.split())), re.IGNORECASE)
        for mark in (_MARK, _WORDLESS_MARK):  # The mark may spell it, alone or with its neighbours.
            erased = mark.join(part for piece in as_typed.split(text) for part in self._around(piece))
            if not self.is_in(erased):
                return erased
        return ""

    def _around(self, text: str) -> Iterator[str]:
        """What stands between its other spellings. Each is found as the shortest run of words that has it."""
        if not self.is_in(text):
            yield text
            return
        words = _WORD_OR_SIGN.findall(text)
        while span := self._first_run(words):
            yield "".join(words[: span[0]])
            words = words[span[1] :]
        yield "".join(words)

    def _first_run(self, words: list[str]) -> tuple[int, int] | None:
        def has_it(start: int, end: int) -> bool:
            return self.is_in("".join(words[start:end]))

        reach = 1
        while not has_it(0, reach):
            if reach >= len(words):
                return None
            reach *= 2
        end = bisect_left(range(reach), True, key=lambda end: has_it(0, end))
        start = bisect_left(range(end), True, key=lambda start: not has_it(start, end)) - 1
        return start, end

    def _starts(self, letters: str) -> Iterator[int]:
        start = letters.find(self._letters) if self._letters else -1
        while start >= 0:
            yield start
            start = letters.find(self._letters, start + 1)

    def _is_spaced_as(self, found: str) -> bool:
        return found == self.text


@dataclass
class HashedPhrase(Sought):
    """What is kept of a purged phrase: enough to know it again, and not to read it."""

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
