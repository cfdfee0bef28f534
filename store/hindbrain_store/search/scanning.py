"""Searches that go through records by time: filters alone, and regular expressions."""

import time
from collections.abc import Iterator

from hindbrain_store.errors import InvalidInputError
from hindbrain_store.search.filters import Scope
from hindbrain_store.search.index import searchable_text
from hindbrain_store.search.matching import Matcher
from hindbrain_store.store import Store

GREP_SECONDS = 5


def newest_first(store: Store, scope: Scope) -> Iterator[int]:
    return (key for (key,) in store.db.stream(f"SELECT key FROM records r WHERE {scope.condition} ORDER BY at DESC"))


def grep(
    store: Store, pattern: str, scope: Scope, limit: int, seconds: float = GREP_SECONDS
) -> tuple[list[int], Matcher, bool]:
    """The newest records that match, and whether the time ran out first."""
    import regex  # Unlike `re`, it can be stopped in the middle of a runaway pattern.

    try:
        compiled = regex.compile(pattern, regex.MULTILINE)
    except (regex.error, RecursionError, OverflowError) as error:
        raise InvalidInputError(f"That is not a regular expression: {error}") from None

    def spans(text: str) -> Iterator[tuple[int, int]]:
        try:
            yield from (match.span() for match in compiled.finditer(text, timeout=0.05))
        except TimeoutError:
            return

    deadline, keys = time.monotonic() + seconds, list[int]()
    try:
        for key in newest_first(store, scope):
            if len(keys) == limit:
                break
            if (left := deadline - time.monotonic()) <= 0:
                raise TimeoutError
            if compiled.search(
                searchable_text(*store.db.rows("SELECT input, text FROM texts WHERE record = ?", key)[0]), timeout=left
            ):
                keys.append(key)
    except TimeoutError:
        return keys, Matcher(finder=spans), True
    return keys, Matcher(finder=spans), False
