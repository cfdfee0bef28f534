"""Whether a name says that its value is a credential, by a secret word in it such as `password` or `token`."""

import re
from collections.abc import Iterator
from functools import lru_cache

from hindbrain_store.privacy.secret_values import (
    Span,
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
# After the secret word, these leave the name's meaning as it was.
_NEUTRAL_WORDS = frozenset(
    "prod production stage staging dev test live local old new v value string base data text plain raw".split()
)
# After the secret word, these make it the name of something about a secret.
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

_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
# A secret word, the rest of its name, and what parts that from the value: a sign, or the gap in a table.
NAME = (
    r"((?:pass|pw|secret|token|key|credential|auth|sessionid(?==\w)|_pat|psk|salt|pin)[\w.-]{0,40}+(?: \d\b)?)"
    r"""\\{0,3}["']?\]?(?: [\[(][^\n\])]{1,30}[\])](?=:))?(?:: ?&?str(?:ing)?(?= ?=))?"""
    r"([ \t]{0,40}+(?:[:?]=|=>|[:=])[ \t]{0,40}+|[ \t]{0,60}+[|│][ \t]{1,60}+|[ \t]{2,60}+|\t)"
)
_LINE_BREAK = r"[(\\]?\r?\n(?: *\d+[→\t])?[+-]?[ \t]{0,40}"
_QUOTED = r""""((?:[^"\\\n]|\\.){1,4000}+)"|\\{1,3}"([^"\n]{1,4000}?)\\{1,3}"|'([^'\n]{1,4000})'"""
# Punctuation belongs to a value, unless it closes what surrounds the value or begins the next one.
_UNQUOTED = r"""(?:(?!\\[nrt"]|["'`](?!\w)|&&|</|,["']|[;&,][a-z_][\w ]{0,30}[=:])\S){1,4000}+"""
_WHOLE_WORD = r"""(?:(?!\\[nr]|&&|;[A-Z_]{2,40}=)\S){1,4000}+"""
_CALL = r"[&*!@]?[A-Za-z_$][A-Za-z_$.:]*(?:\d\d?)?[(\[<](?:.*[)\]>\"']|[A-Za-z_.]*,?$)"
_COMMANDS = frozenset(
    "bash bun bundle cargo curl docker go java make mysql node npm npx pg_dump php pnpm psql pytest python python3 "
    "rails sh sudo uv yarn".split()
)

_VALUE = r"""value\\?["']?: ?\\?["']?([^\s"'\\]{4,4000}+)"""
_LABEL = r"""(?i)(?:name|key)\\?["']?: ?\\?["']?([\w./:-]{1,200})"""
_SECRET_RECORDS = ("securestring", '"sensitive": true', ".vault.azure.net/secrets/")
_HINTS = ("keyname", "secret", "password", "token", "credential", "apikey", "api_key", "api-key")
_NEARBY = 300
_CELL_GAPS = {"|": r"[^|]+", "│": r"[^│]+", "\t": r"[^\t]+", "  ": r"\S+(?: \S+)*", ",": r"(?:^|(?<=,))[^,]*"}


def secret_kind(name: str, value: str, *, literal: bool) -> str | None:
    """What sort of secret `value` is under `name`. A `literal` is known to be data, and not an expression."""
    parts = _split(name) if len(value) >= 4 else None
    if not parts:
        return None
    before, word, after = parts
    if is_placeholder(value) or is_location(value) or is_technical_term(value):
        return None
    if not literal and is_code(value):
        return None
    if value.isdigit():
        return None if after else _kind_of_number(before, word, value)
    if after and not _is_secret_under_longer_name(name, word, value, literal):
        return None
    if word in _PASSWORD_WORDS:
        return "PASSWORD" if _is_password(name, word, value, literal) else None
    if word == "pin" or (value.isalpha() and names_a_secret(value)):  # The value is another name.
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


def names_a_secret(name: str) -> bool:
    return _split(name) is not None


@lru_cache(maxsize=2000)
def _split(name: str) -> tuple[str, str, bool] | None:
    """What precedes the last secret word, that word, and whether what follows may change its meaning."""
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


def _is_secret_under_longer_name(name: str, word: str, value: str, literal: bool) -> bool:
    """A secret word in the middle of a name says less, so the value must say more."""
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


def assignments(text: str, lowered: str) -> Iterator[Span]:
    pattern = re.compile(NAME)
    done = 0
    while match := pattern.search(lowered, done):
        done = match.end(1)
        line = text[max(0, match.start() - 80) : match.start()].rpartition("\n")[2]
        lead = line.rstrip(_NAME_CHARACTERS)
        name = line[len(lead) :] + text[match.start() : done]
        follows_word = lead[-2:-1].isalpha() and lead.endswith(" ")
        if follows_word and name.lower().startswith("key"):  # A label in words: "API key", "Secret Access Key".
            name = f"{lead[-12:]}{name}"
        if lead.endswith("--- ") or not names_a_secret(name):  # Go prints `--- PASS: TestName`.
            continue
        value = _value(text, lowered, match, name, lead)
        if not value:
            continue
        start, end, literal = value
        kind = secret_kind(name, text[start:end], literal=literal)
        if kind:
            yield start, end, kind
            done = end
        else:  # The value may itself hold an assignment; a long one is passed over to keep the time linear.
            done = max(done, end - 200)


def _value(text: str, lowered: str, match: re.Match[str], name: str, lead: str) -> tuple[int, int, bool] | None:
    """Where the value after a name starts and ends, and whether it is certainly data and not an expression."""
    start = match.end()
    sign = match[2].strip()
    if sign in ("", "|", "│"):
        return None if name.lower() in ("pass", "auth") else _cell(text, start)  # A verdict, or a topic.
    if text.startswith(("\n", "\r\n", "(\n", "\\\n"), start):
        return _on_next_line(text, start)
    if text.startswith(('"', "'", "\\"), start):
        quoted = re.compile(_QUOTED).match(text, start)
        return (*quoted.span(quoted.lastindex or 0), True) if quoted else None
    if text.startswith(("=", ":", "`"), start):
        return None
    # What may stand before a setting on its line: a line number, a file's name, a list's or a diff's mark.
    begins_line = lead.rstrip(" \t").endswith(("export", "ENV", ":")) or not lead.strip(" \t0123456789→+-#")
    is_variable = match[2] == "=" and name.isupper()
    if is_variable and begins_line:
        return _rest_of_setting(text, start)
    word = re.compile(_UNQUOTED).match(lowered, start)
    if not word:
        return None
    value = text[start : word.end()]
    if value.startswith("<") and value.endswith(">"):
        return None
    end = start + len(value.rstrip(",;)}]>.\\") or value)
    is_alone = begins_line and text[end : end + 1] in "\r\n"
    is_certain = is_variable or (match[2] == "=" and lead.endswith(";"))  # A connection string.
    is_setting = is_alone and sign == "=" and (not lead.endswith(" ") or (match[2] == "=" and "." in name))
    is_yaml = is_alone and sign == ":"
    if is_certain or (is_setting and match[2] == "=" and not ("." in value and is_code(value))):
        return start, end, not re.match(_CALL, value)
    is_word = value.replace("-", "").isalpha() and value[1:].islower()
    has_symbols = any(map(str.isdigit, value[:8])) and not re.match(_CALL, value) and "." not in value
    return start, end, (is_setting or is_yaml) and (is_word or has_symbols)


def _cell(text: str, start: int) -> tuple[int, int, bool] | None:
    cell = re.compile(r"`?([^\s`|│]{6,4000}+)`?(?:[ \t]*+(?:[\r\n|│]|\Z)|\t|  )").match(text, start)
    return (*cell.span(1), False) if cell and stands_out(cell[1]) else None


def _on_next_line(text: str, start: int) -> tuple[int, int, bool] | None:
    value = re.compile(
        _LINE_BREAK + r"""(?:["'`]([^\s"'`]{6,4000}+)["'`](?!:)|([\w!@#%^&+/~-]{8,4000}+={0,2})$)""", re.M
    )
    match = value.match(text, start)
    if not match:
        return None
    is_quoted = match.lastindex == 1
    if not (stands_out(match[match.lastindex or 0]) or (is_quoted and "=" in text[start - 3 : start])):
        return None
    return *match.span(match.lastindex or 0), is_quoted


def _rest_of_setting(text: str, start: int) -> tuple[int, int, bool] | None:
    """After `NAME=` in an env file the value runs to the end of the line; in a shell, to the command."""
    word = re.compile(_WHOLE_WORD).match(text, start)
    if not word:
        return None
    if re.match(_CALL, word[0]):
        return None
    end = start + len(word[0].rstrip(",;\"'`\\") or word[0])
    if end < word.end() or len(word[0]) >= 16 or (len(set(word[0])) > 2 and is_placeholder(word[0])):
        return start, end, True
    more = re.compile(r"(?: [^\s#=/|;\\<>(&$-][^\s=/]{0,200}+){1,8}+(?= +#| *\r?$)", re.M).match(text, end)
    if more and more[0].split()[0] not in _COMMANDS:
        end = more.end()
    return start, end, True


def labelled_values(text: str, lowered: str) -> Iterator[Span]:
    """Cloud tools print `{"name": "key1", …, "value": "…"}`."""
    if not any(marker in lowered for marker in (*_HINTS, *_SECRET_RECORDS)):
        return
    for match in re.finditer(_VALUE, lowered):
        start, end = match.span(1)
        value = text[start:end]
        before = _since_record_began(text[max(0, match.start() - _NEARBY) : match.start()])
        record = (before + text[end : end + _NEARBY].partition("}")[0]).lower()
        labels = re.findall(_LABEL, before)
        is_quoted = text[start - 1] in "\"'"
        kind = secret_kind(labels[-1], value, literal=is_quoted) if labels else None
        if kind:
            yield start, end, kind
        elif is_placeholder(value):
            continue
        elif is_quoted and any(marker in record for marker in _SECRET_RECORDS):
            closing_quote = text.find(text[start - 1], end, end + _NEARBY)
            yield start, max(end, closing_quote), "SECRET"
        elif is_generated(value) and any(hint in record for hint in _HINTS):
            yield start, end, "SECRET"


def table_columns(text: str, header_starts: list[int]) -> Iterator[Span]:
    """`header_starts` are the offsets of the lines that may head a table, in order."""
    done = 0
    for start in header_starts:
        if start < done:
            continue
        line = _line_at(text, start)
        gap, headings = _header(line)
        columns = [column for column, name in enumerate(headings) if _heading_names_a_secret(name)]
        if not columns or _follows_a_row(text, start, gap, len(headings)):
            continue
        done = start + len(line) + 1
        while row := _line_at(text, done):
            cells = _cells(row, gap)
            if not _is_rule(row):
                if len(cells) != len(headings):
                    break
                yield from _secrets_in_row(done, [(headings[column], cells[column]) for column in columns])
            done += len(row) + 1


def _secrets_in_row(start: int, cells: list[tuple[str, re.Match[str]]]) -> Iterator[Span]:
    for heading, cell in cells:
        value = cell[0].strip(" \r`\"'")
        if " " in value or not stands_out(value):
            continue
        kind = secret_kind(heading, value, literal=False)
        if kind:
            begin = start + cell.start() + cell[0].index(value)
            yield begin, begin + len(value), kind


def _since_record_began(before: str) -> str:
    """A record begins at a YAML item or at a brace, but for the braces of the records inside it."""
    outer = re.sub(r"\{[^{}]*\}", "", before)
    return outer[max(outer.rfind("- "), outer.rfind("{"), 0) :]


def _header(line: str) -> tuple[str, list[str]]:
    """If `line` could head a table: what parts its cells, and their text."""
    gap = next((gap for gap in _CELL_GAPS if gap in line.strip()), "")
    headings = [cell[0].strip(' \r*`"') for cell in _cells(line, gap)] if gap else []
    if len(headings) < 2 or headings[0].isdigit():  # A numbered line of a file.
        return "", []
    if "KeyName" in headings:  # Azure lists keys as KeyName and Value.
        return gap, ["key1" if heading == "Value" else heading for heading in headings]
    return gap, headings


def _heading_names_a_secret(heading: str) -> bool:
    return heading.count(" ") < 3 and heading.lower() not in ("pass", "auth") and names_a_secret(heading)


def _follows_a_row(text: str, start: int, gap: str, width: int) -> bool:
    above = text[max(0, start - 2 * _NEARBY) : start].splitlines()[-2:]
    rows = [line for line in above if not _is_rule(line)]
    return bool(rows) and len(_cells(rows[-1], gap)) == width


def _is_rule(line: str) -> bool:
    return bool(line.strip()) and not line.strip(" \t\r|│+-:=─┼├┤┌┬┐")


def _line_at(text: str, start: int) -> str:
    end = text.find("\n", start)
    return text[start:end] if end >= 0 else text[start:]


def _cells(line: str, gap: str) -> list[re.Match[str]]:
    return list(re.finditer(_CELL_GAPS[gap], line))
