"""Credentials that the name they are assigned to gives away."""

import re
from collections.abc import Iterator

from hindbrain_store.privacy.secret_values import (
    Span,
    could_be_password,
    is_code,
    is_location,
    is_mixed,
    is_opaque,
    is_placeholder,
    is_technical_term,
    looks_random,
)

_PASSWORD_NAMES = ("password", "passwort", "passwd", "passphrase", "pass", "pwd", "_pw")
_NAME_MARKERS = ("pass", "pw", "secret", "token", "key", "credential", "auth", "sessionid=", "_pat", "psk", "salt")
_NAME = r"pass(?:wor[dt]|wd|phrase)?|pwd|secret(?:_key_base)?|token|credentials?|auth|key(?:-data)?"
_NAME += r"|sessionid(?==\w)|_pat|_pw|psk|salt"
_STAGE = r"(?:_(?:prod(?:uction)?|stag(?:e|ing)|dev|test|live|local|old|new|v?\d{1,2}))?"
_ASSIGNMENT = (
    rf"({_NAME}){_STAGE}\\{{0,3}}[\"']?\]?(?:: ?(?:str|string))?([ \t]{{0,20}}(?:[:?]=|=>|[:=])[ \t]{{0,20}})"
    r"""(?:\\{0,3}"([^"\n]{1,4000}?)\\{0,3}"|'([^'\n]{1,4000})'|([^\s"'`=:,;&\\][^\s"'`,;&\\]{0,4000}))"""
)
_KEY_QUALIFIERS = tuple(
    "api access secret private account auth signing encryption master license app client subscription service "
    "role admin shared hmac jwt".split()
)


def field_kind(name: str, value: str) -> str | None:
    """What sort of secret a field of structured data holds, going by its name."""
    lowered = name.lower()
    if len(value) > 4000 or not any(marker in lowered for marker in _NAME_MARKERS):
        return None
    if not (ending := re.search(rf"({_NAME}){_STAGE}$", lowered[-40:])):
        return None
    start = len(name) - len(ending[0])
    return _assigned_kind(name[:start], name[start : start + len(ending[1])], value, literal=True)


def assignments(text: str, lowered: str) -> Iterator[Span]:
    if not any(marker in lowered for marker in _NAME_MARKERS):
        return
    pattern, done = re.compile(_ASSIGNMENT), 0
    while match := pattern.search(lowered, done):
        start, end = match.span(match.lastindex or 0)
        before, name = text[max(0, match.start() - 30) : match.start()], text[match.start() : match.end(1)]
        quoted = match.lastindex != 5
        if not quoted:
            end = start + len(text[start:end].rstrip(")}]>.") or text[start:end])
        # Unquoted text is certainly a literal in `NAME=value` and in a connection string.
        settled = match[2] == "=" and (name.isupper() or before.endswith(";"))
        plain_yaml = match[2] == ": " and text[end : end + 1] in "\r\n" and text[start:end].isalpha()
        literal = quoted or (settled and "(" not in text[start:end] and "[" not in text[start:end])
        if kind := _assigned_kind(before, name, text[start:end], literal or (plain_yaml and text[start:end].islower())):
            yield start, end, kind
            done = end
        else:  # The value may itself hold an assignment; a long one is passed over to keep the time linear.
            done = max(match.end(1), end - 200)


def _assigned_kind(before: str, name: str, value: str, literal: bool) -> str | None:
    """What sort of secret `value` is, when assigned to a name that ends in `name`."""
    word = name.lower()
    if len(value) < 4 or is_placeholder(value) or is_location(value) or (not literal and is_code(value)):
        return None
    if is_technical_term(value) or before.endswith("--- "):  # Go prints `--- PASS: TestName`.
        return None
    if word in ("_pat", "psk", "salt", "sessionid"):
        return "SECRET" if looks_random(value) or (word == "psk" and is_mixed(value)) else None
    if word in ("pass", "pwd", "auth") and before[-1:].isalpha() and before[-1].isupper() == name[0].isupper():
        return None  # bypass, OLDPWD, oauth
    if word in _PASSWORD_NAMES:
        full_name = len(word) > 4 or before.endswith("_")
        names_itself = value.isalpha() or " " in value or "_" in value
        if literal and full_name and not (names_itself and "pass" in value.lower()):
            return "PASSWORD" if " " not in value or word == "passphrase" or name.isupper() or is_mixed(value) else None
        return "PASSWORD" if could_be_password(value) and " " not in value else None
    if word.startswith("key") and not before.lower().rstrip("_-. ").endswith(_KEY_QUALIFIERS):
        variable = name.isupper() and before.endswith("_") and not before.endswith(("PUBLIC_", "CACHE_", "PUB_"))
        return "API_KEY" if variable and len(value) >= 20 and looks_random(value) else None
    if is_opaque(value) or (word == "secret" and name.isupper() and literal and len(value) >= 8):
        return "API_KEY" if word.startswith("key") else "TOKEN" if word == "token" else "SECRET"
    return None
