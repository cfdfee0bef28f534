"""Whether a name says that its value is a credential."""

import re
from functools import lru_cache

from hindbrain_store.privacy.secret_values import (
    could_be_password,
    is_code,
    is_generated,
    is_location,
    is_mixed,
    is_opaque,
    is_placeholder,
    is_technical_term,
    looks_random,
    stands_out,
)

_PASSWORD_WORDS = ("password", "passwort", "passwd", "passphrase", "passcode", "pass", "pwd", "pw")
_WEAK_WORDS = ("pat", "psk", "salt")
# These also end a longer word, as in PGPASSWORD and authtoken.
_ENDINGS = ("password", "passwort", "passwd", "passphrase", "passcode", "secret", "token", "credential", "key")
_WHOLE_WORDS = ("pass", "pwd", "pw", "auth", "pin", *_WEAK_WORDS)
_KEY_QUALIFIERS = tuple(
    "api access secret private account auth signing encryption master license app client subscription service "
    "role admin shared hmac jwt".split()
)
_KEY_HINTS = ("primary", "secondary", "unseal", "recovery", "storage", "deploy", "webhook")
_PUBLIC_KEYS = ("public", "pub", "cache", "publishable")
# After the telling word, these leave the name's meaning as it was.
_NEUTRAL_WORDS = frozenset(
    "prod production stage staging dev test live local old new v value string base data text plain raw".split()
)
# After the telling word, these make it the name of something about a secret.
_DESCRIBING_WORDS = frozenset(
    "url uri endpoint host port file filename path dir name id sid arn ref reference env var variable header prefix "
    "suffix field param label placeholder hint prompt message msg error description title type kind format mode "
    "method algorithm alg encoder encoding strategy provider backend manager store source policy regex pattern rule "
    "validator length len min max size count limit budget usage used total cost ttl timeout age lifetime expiry "
    "expiration expire expired at time date day hour minute second ms interval version required enabled disabled "
    "authentication reset change changed attempt round strength scope issuer audience user username email account "
    "region location hash digest sha fingerprint checksum address symbol class selector input column command helper "
    "status state index pair".split()
)


def secret_kind(name: str, value: str, *, literal: bool) -> str | None:
    """What sort of secret `value` is under `name`. A `literal` is known to be data, and not an expression."""
    if len(value) < 4 or not (parts := _split(name)):
        return None
    before, word, after = parts
    if is_placeholder(value) or is_location(value) or is_technical_term(value):
        return None
    if not literal and is_code(value):
        return None
    if value.isdigit():
        return None if after else _kind_of_number(before, word, value)
    if after and not _stands_under_longer_name(name, word, value, literal):
        return None
    if word in _PASSWORD_WORDS:
        return "PASSWORD" if _is_password(name, word, value, literal) else None
    if word == "pin" or (value.isalpha() and is_telling(value)):  # The value is another name.
        return None
    if word == "sessionid":
        return "SECRET" if is_generated(value) else None
    if word in _WEAK_WORDS:
        return "SECRET" if looks_random(value) or (word == "psk" and is_mixed(value)) else None
    if word == "key" and not before.endswith(_KEY_QUALIFIERS):
        return "API_KEY" if _is_unqualified_key(name, before, value) else None
    if is_opaque(value) or (word == "secret" and name.isupper() and literal and len(value) >= 8):
        return {"key": "API_KEY", "token": "TOKEN"}.get(word, "SECRET")
    return None


def is_telling(name: str) -> bool:
    return _split(name) is not None


@lru_cache(maxsize=2000)
def _split(name: str) -> tuple[str, str, bool] | None:
    """What precedes the last telling word, that word, and whether what follows may change its meaning."""
    words = [word.lower() for word in re.findall(r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+", name)]
    if name.lower().endswith("sessionid"):
        return "", "sessionid", False
    after = False
    while words:
        word = words.pop()
        singular = word.removesuffix("s")
        ending = next((ending for ending in _ENDINGS if singular.endswith(ending)), None)
        if ending:
            is_count = word == "tokens"
            return "".join(words) + singular.removesuffix(ending), ending, after or is_count
        if word in _WHOLE_WORDS:
            return "".join(words), word, after
        if word in _DESCRIBING_WORDS or singular in _DESCRIBING_WORDS:
            return None
        if word not in _NEUTRAL_WORDS:
            after = True
    return None


def _kind_of_number(before: str, word: str, digits: str) -> str | None:
    if word == "pin" or (word in _PASSWORD_WORDS and (len(word) > 4 or before)):
        return "PASSWORD"
    if word == "secret" and len(digits) >= 6:
        return "SECRET"
    is_credential = word == "token" or (word == "key" and before.endswith(_KEY_QUALIFIERS))
    is_count = word == "token" and len(digits) < 12 and not before.endswith(_KEY_QUALIFIERS)
    return "SECRET" if is_credential and not is_count and len(digits) >= 6 else None


def _stands_under_longer_name(name: str, word: str, value: str, literal: bool) -> bool:
    """A telling word in the middle of a name says less, so the value must say more."""
    if word in _PASSWORD_WORDS and len(word) > 4:
        return (literal and name.isupper()) or (is_mixed(value) and " " not in value)
    if word in ("secret", "token", "key") and name.isupper() and stands_out(value):
        return True
    return word not in _WEAK_WORDS and is_generated(value)


def _is_password(name: str, word: str, value: str, literal: bool) -> bool:
    is_full_name = len(word) > 4 or f"_{word}" in name.lower()
    names_itself = "pass" in value.lower() and (value.isalpha() or " " in value or "_" in value)
    if literal and is_full_name and not (names_itself and not any(map(str.isdigit, value))):
        return " " not in value or word == "passphrase" or name.isupper() or is_mixed(value)
    return could_be_password(value) and " " not in value


def _is_unqualified_key(name: str, before: str, value: str) -> bool:
    if len(value) < 20 or before.endswith(_PUBLIC_KEYS):
        return False
    if name.isupper() and before:
        return looks_random(value)
    is_hinted = before.endswith(_KEY_HINTS) or name.lower() in ("key1", "key2", "keystring")
    return is_hinted and is_generated(value)
