"""Small helpers for stored text, and for JSON in which any field may be missing or of another type."""

from __future__ import annotations

import codecs
import re
from enum import StrEnum

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


# Left uncompiled, because the hook imports this module and has no use for them.
_ESCAPE_SEQUENCE = (
    r"(?:\x1b\[|\x9b)[0-?]{0,200}[ -/]?[@-~]"  # CSI: colours and cursor movements.
    r"|(?:\x1b[\]PX^_]|[\x90\x98\x9d-\x9f])[^\x07\x1b\x90\x98\x9c-\x9f\n]*(?:\x07|\x1b\\|\x9c)"  # OSC and its like.
    r"|\x1b(?:[()][0-~]|[78=>Mc])"
)
# Control characters, and those that reorder or break a line.
_CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"


class Word(StrEnum):
    """The base of our closed sets. A member is its string in every way, so it can stand in SQL, JSON and ids."""

    __repr__ = str.__repr__


def printable(text: str) -> str:
    """Without anything that a terminal would obey. Newlines and tabs stay."""
    text = re.sub(_ESCAPE_SEQUENCE, "", text)
    return re.sub(_CONTROL, "", text.replace("\r\n", "\n").replace("\r", "\n"))


def one_line(text: str, limit: int) -> str:
    """`text` with white space folded, cut to `limit` characters at a word where it can be."""
    line = " ".join(text.lstrip()[: limit * 8].split())
    if len(line) <= limit:
        return line
    cut = line.rfind(" ", limit * 3 // 4, limit)
    if cut <= 0:
        cut = limit - 1
    return line[:cut].rstrip(" ,;:") + "…"


def estimate_tokens(text: str) -> int:
    return (len(text.encode("utf-8", "replace")) + 3) // 4


def counted(number: int, noun: str, plural: str = "") -> str:
    if number != 1:
        noun = plural or f"{noun}s"
    return f"{number:,} {noun}"


def detect_encoding(head: bytes) -> tuple[str, bytes]:
    """The codec and byte-order mark of a file that begins with `head`."""
    for codec, mark in (
        ("utf-8", codecs.BOM_UTF8),
        ("utf-16-le", codecs.BOM_UTF16_LE),
        ("utf-16-be", codecs.BOM_UTF16_BE),
    ):
        if head.startswith(mark):
            return codec, mark
    zeros = [byte == 0 for byte in head[:4]]
    if zeros == [False, True, False, True]:
        return "utf-16-le", b""
    if zeros == [True, False, True, False]:
        return "utf-16-be", b""
    return "utf-8", b""


def decode(data: bytes, codec: str = "") -> str:
    """Text as editors save it: UTF-8 or UTF-16, with or without a mark, or else Windows-1252."""
    if not codec:
        codec, mark = detect_encoding(data)
        data = data[len(mark) :]
    try:
        return data.decode(codec)
    except UnicodeDecodeError:
        replaced = data.decode(codec, "replace")
        # Damaged UTF-8 still has some whole multi-byte characters; a legacy file has none.
        legacy = codec == "utf-8" and replaced.replace("\ufffd", "").isascii()
        return data.decode("cp1252", "replace") if legacy else replaced


def storable(text: str) -> str:
    """Without NULs and lone surrogates, which JSON can carry and SQLite cannot."""
    if not text.isascii():
        text = text.encode("utf-8", "replace").decode()
    return text.replace("\0", "\ufffd")


def mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def mappings(value: object) -> list[dict[str, Any]]:
    return [mapping(item) for item in value] if isinstance(value, list) else []


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def count(value: object) -> int:
    return value if type(value) is int and 0 <= value < 1 << 40 else 0


def strings_in(value: object) -> list[str]:
    """Every string inside a JSON value, keys aside."""
    if isinstance(value, str):
        return [value]
    if isinstance(value, dict):
        return [text for item in value.values() for text in strings_in(item)]
    if isinstance(value, list):
        return [text for item in value for text in strings_in(item)]
    return []
