"""Replacing credentials with `[REDACTED:KIND]`.

A pattern is compiled, and a module loaded, only when one of its markers is in the text: that is most of a hook's cost.
Every pattern starts at a literal and bounds what it may backtrack over, so the time is linear.
"""

import re
from functools import lru_cache

from hindbrain_store.privacy.secret_contexts import by_context, cookies
from hindbrain_store.privacy.secret_formats import private_keys, vendor_tokens
from hindbrain_store.privacy.secret_values import Span

_NAME_MARKERS = ("pass", "pw", "secret", "token", "key", "credential", "auth", "sessionid=", "_pat", "psk", "salt")
_ASSIGNMENT_MARKERS = (*_NAME_MARKERS, "pin=", "pin =", "pin:", 'pin"')
_VALUE_MARKERS = ('value":', 'value\\":', "value':", "value: ")
_HEADINGS = ("password", "passwd", "secret", "token", "api key", "api_key", "apikey", "access key", "keyname")
_LONGEST_HEADER = 300
_LONGEST_NAME = 80
_LONGEST_VALUE = 4000
_SHORT = 200
_ASCII_LOWER = {code: code + 32 for code in range(65, 91)}


def find_secrets(text: str) -> tuple[Span, ...]:
    if len(text) < 8:
        return ()
    return _find_in_short(text) if len(text) <= _SHORT else _find(text)


def field_kind(name: str, value: str) -> str | None:
    """What sort of secret a field of structured data holds, going by its name."""
    name = name[-_LONGEST_NAME:]
    lowered = name.lower().replace("_path", "")  # No `_pat`, though most calls have one.
    is_marked = lowered.endswith("pin") or any(marker in lowered for marker in _NAME_MARKERS)
    if not is_marked or len(value) > _LONGEST_VALUE:
        return None
    from hindbrain_store.privacy.secret_names import secret_kind

    return secret_kind(name, value, literal=True)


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
    spans = [*private_keys(text), *vendor_tokens(text), *by_context(text, lowered)]
    if any(marker in lowered for marker in _ASSIGNMENT_MARKERS):
        from hindbrain_store.privacy.secret_assignments import assignments

        spans += assignments(text, lowered)
    if any(marker in lowered for marker in _VALUE_MARKERS):
        from hindbrain_store.privacy.secret_listings import labelled_values

        spans += labelled_values(text, lowered)
    if header_starts := _possible_headers(lowered):
        from hindbrain_store.privacy.secret_listings import table_columns

        spans += table_columns(text, header_starts)
    return (*spans, *cookies(text, lowered))


def _possible_headers(lowered: str) -> list[int]:
    """Where the lines start that have a telling word and the gaps of a table, and are neither code nor prose."""
    starts = set()
    for heading in _HEADINGS:
        end = 0
        while (found := lowered.find(heading, end)) >= 0 and (end := lowered.find("\n", found)) >= 0:
            start = lowered.rfind("\n", 0, found) + 1
            line = lowered[start:end].strip()
            has_gaps = any(gap in line for gap in ("|", "│", "\t", "  ", ","))
            if has_gaps and len(line) <= _LONGEST_HEADER and not any(sign in line for sign in "=:;{."):
                starts.add(start)
    return sorted(starts)
