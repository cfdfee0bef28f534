"""Searches that go through records by time: filters alone, and regular expressions."""

import time
from collections.abc import Iterator

from hindbrain_store.errors import InvalidInputError
from hindbrain_store.search.filters import Scope
from hindbrain_store.search.index import searchable_text
from hindbrain_store.search.matching import Matcher
from hindbrain_store.search.patterns import compile_pattern
from hindbrain_store.search.words import uncoloured
from hindbrain_store.store import Store

GREP_SECONDS = 5


def newest_first(store: Store, scope: Scope) -> Iterator[int]:
    return (key for (key,) in store.db.stream(f"SELECT key FROM records r WHERE {scope.condition} ORDER BY at DESC"))


def grep(
    store: Store, pattern: str, scope: Scope, limit: int, seconds: float = GREP_SECONDS
) -> tuple[list[int], Matcher, bool]:
    """The newest records that match, and whether the time ran out first."""
    compiled = compile_pattern(pattern)

    def spans(text: str) -> Iterator[tuple[int, int]]:
        try:
            yield from (match.span() for match in compiled.finditer(text, timeout=0.05))
        except (TimeoutError, MemoryError):
            return

    deadline, keys = time.monotonic() + seconds, list[int]()
    try:
        for key in newest_first(store, scope):
            if len(keys) == limit:
                break
            if (left := deadline - time.monotonic()) <= 0:
                raise TimeoutError
            text = searchable_text(*store.db.rows("SELECT input, text FROM texts WHERE record = ?", key)[0])
            plain = uncoloured(text)
            if compiled.search(plain, timeout=left) or (plain != text and compiled.search(text, timeout=left)):
                keys.append(key)
    except TimeoutError:
        return keys, Matcher(finder=spans), True
    except MemoryError:
        raise InvalidInputError("That regular expression needs too much memory; make it simpler") from None
    return keys, Matcher(finder=spans), False
