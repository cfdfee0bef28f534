"""Ids are hashes of where a record came from, so that two machines agree on them."""

try:
    from _blake2 import blake2b  # What hashlib hands out, without its loading OpenSSL in every hook.
except ImportError:
    from hashlib import blake2b

# The first letter of each sort of id.
SESSION = "s"
EVENT = "e"
FACT = "f"
SUMMARY = "m"
LESSON = "l"
PROPOSAL = "p"
CONFLICT = "c"
JOURNAL = "j"

ID_PATTERN = r"\b[sefmlpcj][0-9a-hjkmnp-tv-z]{12}\b"
_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"
_PAIRS = [first + second for first in _ALPHABET for second in _ALPHABET]


def fingerprint(*parts: object) -> int:
    """A 60-bit hash, which fits an SQLite integer."""
    data = "\0".join(map(str, parts)).encode("utf-8", "replace")
    return int.from_bytes(blake2b(data, digest_size=8).digest()) >> 4


def make_id(prefix: str, *parts: object) -> str:
    number = fingerprint(prefix, *parts)
    return prefix + "".join([_PAIRS[number >> shift & 1023] for shift in (50, 40, 30, 20, 10, 0)])
