"""Credentials that the name they are assigned to gives away."""

import re
from collections.abc import Iterator

from hindbrain_store.privacy.secret_values import Span, is_code, is_placeholder, stands_out

_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
# A telling word, the rest of its name, and what parts that from the value: a sign, or the gap in a table.
_NAME = (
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


def assignments(text: str, lowered: str) -> Iterator[Span]:
    pattern = re.compile(_NAME)
    done = 0
    while match := pattern.search(lowered, done):
        from hindbrain_store.privacy.secret_names import is_telling, secret_kind  # Not for a mere word in prose.

        done = match.end(1)
        line = text[max(0, match.start() - 80) : match.start()].rpartition("\n")[2]
        lead = line.rstrip(_NAME_CHARACTERS)
        name = line[len(lead) :] + text[match.start() : done]
        if name.lower().startswith("key"):  # A label in words: "API key", "Secret Access Key".
            name = f"{lead[-12:]}{name}" if lead[-2:-1].isalpha() and lead.endswith(" ") else name
        if lead.endswith("--- ") or not is_telling(name):  # Go prints `--- PASS: TestName`.
            continue
        if not (value := _value(text, lowered, match, name, lead)):
            continue
        start, end, literal = value
        if kind := secret_kind(name, text[start:end], literal=literal):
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
    if not (word := re.compile(_UNQUOTED).match(lowered, start)):
        return None
    value = text[start : word.end()]
    if value.startswith("<") and value.endswith(">"):
        return None
    end = start + len(value.rstrip(",;)}]>.\\") or value)
    is_alone = begins_line and text[end : end + 1] in "\r\n"
    is_settled = is_variable or (match[2] == "=" and lead.endswith(";"))  # A connection string.
    is_setting = is_alone and sign == "=" and (not lead.endswith(" ") or (match[2] == "=" and "." in name))
    is_yaml = is_alone and sign == ":"
    if is_settled or (is_setting and match[2] == "=" and not ("." in value and is_code(value))):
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
    if not (word := re.compile(_WHOLE_WORD).match(text, start)):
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
