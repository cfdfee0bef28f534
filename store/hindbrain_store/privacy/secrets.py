"""Replacing credentials with `[REDACTED:KIND]`.

A pattern is compiled only when one of its markers is in the text, since compiling is most of a hook's cost.
Every pattern starts at a literal and bounds what it may backtrack over, so the time is linear.
"""

import re
from functools import lru_cache

from hindbrain_store.privacy.secret_assignments import assignments, field_kind
from hindbrain_store.privacy.secret_contexts import by_context, cookies
from hindbrain_store.privacy.secret_formats import private_keys, vendor_tokens

_SHORT = 200
_ASCII_LOWER = {code: code + 32 for code in range(65, 91)}


def redact(text: str) -> str:
    return text if len(text) < 8 else _redact_short(text) if len(text) <= _SHORT else _redact(text)


@lru_cache(maxsize=2000)
def _redact_short(text: str) -> str:
    """Most strings are field names, branches and paths, which come again and again."""
    return _redact(text)


def _redact(text: str) -> str:
    # A colour code can stand between a name and its value. They are dropped only from text that has a secret.
    if "\x1b[" in text:
        plain = re.sub(r"\x1b\[[0-9;]{0,30}[mK]", "", text)
        if (redacted := _replace_secrets(plain)) != plain:
            return redacted
    return _replace_secrets(text)


def _replace_secrets(text: str) -> str:
    # Positions must match the original's, and `lower` lengthens a few letters.
    lowered = text.lower()
    if len(lowered) != len(text):
        lowered = text.translate(_ASCII_LOWER)
    spans = [
        *private_keys(text),
        *vendor_tokens(text),
        *by_context(text, lowered),
        *assignments(text, lowered),
        *cookies(text, lowered),
    ]
    pieces, done = [], 0
    for start, end, kind in sorted(spans, key=lambda span: span[0]):
        if start >= done:
            pieces += [text[done:start], f"[REDACTED:{kind}]"]
        done = max(done, end)
    return "".join(pieces) + text[done:]


def redact_field(name: str, value: str) -> str:
    """A string from structured data, where the field's name may be all that gives it away."""
    if kind := field_kind(name, value):
        return f"[REDACTED:{kind}]"
    is_header = name.lower() in ("authorization", "cookie")
    return redact(f"{name}: {value}").partition(": ")[2] if is_header else redact(value)
