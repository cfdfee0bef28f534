"""Replacing credentials with `[REDACTED:KIND]`.

A pattern is compiled only when one of its markers is in the text, since compiling is most of a hook's cost.
Every pattern starts at a literal and bounds what it may backtrack over, so the time is linear.
"""

import re
from functools import lru_cache

from hindbrain_store.privacy.secret_assignments import assignments
from hindbrain_store.privacy.secret_contexts import by_context, cookies
from hindbrain_store.privacy.secret_formats import private_keys, vendor_tokens
from hindbrain_store.privacy.secret_listings import labelled_values, table_columns
from hindbrain_store.privacy.secret_values import Span

_SHORT = 200
_ASCII_LOWER = {code: code + 32 for code in range(65, 91)}


def find_secrets(text: str) -> tuple[Span, ...]:
    if len(text) < 8:
        return ()
    return _find_in_short(text) if len(text) <= _SHORT else _find(text)


def without_colours(text: str) -> str:
    return re.sub(r"\x1b\[[0-9;]{0,30}[mK]", "", text) if "\x1b[" in text else text


def replace_secrets(text: str, spans: list[Span]) -> str:
    pieces = []
    done = 0
    for start, end, kind in sorted(spans, key=lambda span: span[0]):
        if start >= done:
            pieces += [text[done:start], f"[REDACTED:{kind}]"]
        done = max(done, end)
    return "".join(pieces) + text[done:]


@lru_cache(maxsize=2000)
def _find_in_short(text: str) -> tuple[Span, ...]:
    """Most strings are field names, branches and paths, which come again and again."""
    return _find(text)


def _find(text: str) -> tuple[Span, ...]:
    # Positions must match the original's, and `lower` lengthens a few letters.
    lowered = text.lower()
    if len(lowered) != len(text):
        lowered = text.translate(_ASCII_LOWER)
    return (
        *private_keys(text),
        *vendor_tokens(text),
        *by_context(text, lowered),
        *assignments(text, lowered),
        *labelled_values(text, lowered),
        *table_columns(text, lowered),
        *cookies(text, lowered),
    )
