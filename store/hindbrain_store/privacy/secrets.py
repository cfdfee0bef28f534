"""Replacing credentials with `[REDACTED:KIND]`.

A pattern is compiled, and a module loaded, only when one of its markers is in the text: that is most of a hook's cost.
Every pattern starts at a literal and bounds what it may backtrack over, so the time is linear.
"""

import re
from collections.abc import Callable, Container, Iterator
from contextlib import suppress

from hindbrain_store.privacy.secret_values import (
    VENDOR_MARKERS,
    Span,
    is_location,
    is_opaque,
    is_password_like,
    is_placeholder,
    looks_random,
    private_keys,
    stands_out,
    vendor_tokens,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hindbrain_store.privacy.prefilter import Prefilter

_NAME_MARKERS = ("pass", "pw", "secret", "token", "key", "credential", "auth", "sessionid=", "_pat", "psk", "salt")
_ASSIGNMENT_MARKERS = (*_NAME_MARKERS, "pin=", "pin =", "pin:", 'pin"')
_VALUE_MARKERS = ('value":', 'value\\":', "value':", "value: ")
_HEADINGS = ("password", "passwd", "secret", "token", "api key", "api_key", "apikey", "access key", "keyname")
_LONGEST_HEADER = 300
_LONGEST_NAME = 80
_LONGEST_VALUE = 4000
_SHORT = 200
_ASCII_LOWER = {code: code + 32 for code in range(65, 91)}

_ARGUMENT = r"""(?:"([^"\n]{3,200})"|'([^'\n]{3,200})'|([^\s"'`-][^\s"'`]{2,}))"""


_prefilter: "Prefilter | None" = None


def prepare_for_bulk() -> None:
    global _prefilter
    contexts = [marker for _, markers, _, _ in _CONTEXTS for marker in markers]
    lower_case = (*contexts, *_ASSIGNMENT_MARKERS, *_VALUE_MARKERS, *_HEADINGS, "private key", "cookie")
    with suppress(ImportError):  # RE2 is not built for every platform.
        from hindbrain_store.privacy.prefilter import Prefilter

        _prefilter = _prefilter or Prefilter(VENDOR_MARKERS, lower_case)


def _may_match(pattern: str, lowered: str) -> bool:
    return not _prefilter or len(lowered) <= _SHORT or _prefilter.may_match(pattern, lowered)


def find_secrets(text: str) -> tuple[Span, ...]:
    if len(text) < 8:
        return ()
    # Positions must match the original's, and `lower` lengthens a few letters.
    lowered = text.lower()
    if len(lowered) != len(text):
        lowered = text.translate(_ASCII_LOWER)
    in_text, in_lowered = _prefilter.markers_in(text, lowered) if _prefilter else (text, lowered)
    if not in_lowered:
        return ()
    spans = [
        *private_keys(text),
        *(vendor_tokens(text, in_text) if in_text else ()),
        *by_context(text, lowered, in_lowered),
    ]
    if any(marker in in_lowered for marker in _ASSIGNMENT_MARKERS):
        from hindbrain_store.privacy.secret_names import NAME, assignments

        spans += assignments(text, lowered) if _may_match(NAME, lowered) else ()
    if any(marker in in_lowered for marker in _VALUE_MARKERS):
        from hindbrain_store.privacy.secret_names import labelled_values

        spans += labelled_values(text, lowered)
    header_starts = _possible_headers(lowered, in_lowered)
    if header_starts:
        from hindbrain_store.privacy.secret_names import table_columns

        spans += table_columns(text, header_starts)
    return (*spans, *cookies(text, lowered))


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


def _possible_headers(lowered: str, present: Container[str]) -> list[int]:
    """Where the lines start that have a word for a secret and the gaps of a table, and are neither code nor prose."""
    starts = set()
    for heading in filter(present.__contains__, _HEADINGS):
        end = 0
        while (found := lowered.find(heading, end)) >= 0:
            end = lowered.find("\n", found)
            if end < 0:
                break
            start = lowered.rfind("\n", 0, found) + 1
            line = lowered[start:end].strip()
            has_gaps = any(gap in line for gap in ("|", "│", "\t", "  ", ","))
            if has_gaps and len(line) <= _LONGEST_HEADER and not any(sign in line for sign in "=:;{."):
                starts.add(start)
    return sorted(starts)


def _anything(value: str) -> bool:
    return True


def _no_plain_word(value: str) -> bool:
    """After a flag, letters alone are a secret unless they read as a word of its help text."""
    scrambled = len(value) >= 12 and value.isalpha() and not (value[1:].islower() or value.isupper())
    return scrambled or is_password_like(value)


# Kind, lower-case markers, pattern over lower-cased text, and a test of the value in its last matching group.
_CONTEXTS: tuple[tuple[str, tuple[str, ...], str, Callable[[str], bool]], ...] = (
    ("PASSWORD", ("://",), r"://[^\s/:@\"'<>]{0,100}:([^\s/\"'<>]{1,200})@[\w\[$]", _anything),
    ("PASSWORD", ("://",), r"://[\w.%-]{1,100}:(?!\d{1,5}/)([^\s@\"'<>]{6,200})@\w", is_opaque),  # With a slash in it.
    ("PASSWORD", ("@tcp(", "@unix("), r":(?<!\[redacted:)([^\s:@\"']{3,200})@(?:tcp|unix)\(", _anything),
    ("PASSWORD", ("jdbc:oracle", "sqlplus"), r"(?:jdbc:oracle:\w{1,8}:|sqlplus )\w{1,80}/([^\s@]{3,200})@", _anything),
    ("TOKEN", ("://",), r"://([\w-]{20,200})@\w", looks_random),
    ("TOKEN", ("bearer ",), r"bearer +([\w.~+/=-]{12,})", is_opaque),
    (
        "TOKEN",
        ("authorization",),
        r"authorization[\\\"':= ]{1,8}(?:[a-z-]{3,12} +)?([\w.~+/=:-]{8,})",
        is_password_like,
    ),
    ("TOKEN", ("basic ",), r"authorization[\\\"':= ]{1,8}basic +([a-z0-9+/]{8,}=*)", _anything),
    ("TOKEN", ("sig=", "signature=", "key="), r"[?&](?:sig|(?:x-\w{3,4}-)?signature|key)=([\w%+/=.-]{16,})", is_opaque),
    ("PASSWORD", ("curl",), r"curl\b(?s:.){0,500}? (?:-u ?|--user[ =])[\"']?[^\s:\"']{1,80}:([^\s\"']{3,})", _anything),
    ("PASSWORD", ("mysql", "mariadb"), r"m(?:ysql|ariadb)[^\n|;&]{0,300}? -p" + _ARGUMENT, _anything),
    (
        "PASSWORD",
        ("sshpass", " login ", "mongo"),
        r"(?:sshpass| login|mongo)[^\n|;&]{0,200}? -p +" + _ARGUMENT,
        is_password_like,
    ),
    ("PASSWORD", ("redis-cli",), r"redis-cli[^\n|;&]{0,200}? -a +" + _ARGUMENT, _anything),
    (
        "SECRET",
        ("-pass", "-token", "-secret", "-key"),
        r"--[a-z-]{0,20}(?:pass(?:word|phrase|wd)?|token|secret|(?:api|access|secret)-key) +" + _ARGUMENT,
        _no_plain_word,
    ),
    (
        "PASSWORD",
        ("password '", "identified "),
        r"(?:password|identified (?:with \w+ )?by) '([^'\s]{3,200})'",
        _anything,
    ),
    ("PASSWORD", ("machine ",), r"machine \S{1,200}\s+login \S{1,200}\s+password (\S{3,})", _anything),
    (
        "SECRET",
        ("password", "passphrase", "passcode", "token", "secret", "api key", "pw "),
        r"(?:pass(?:word|phrase|code)|pw|token|secret|api key)(?: (?:for|of|on|to)(?: \S{1,40}){1,3}?)?"
        r"(?: (?:is|was|to)(?: now| still)?:?)? [\"'`]?([^\s\"'`]{5,200}[^\s\"'`.,;:)?])",
        stands_out,
    ),
    (
        "PASSWORD",
        ('password is "', "password is '", "password is `", 'passphrase is "', "passphrase is '"),
        r"pass(?:word|phrase) is (?:\"([^\"\n]{4,200})\"|'([^'\n]{4,200})'|`([^`\n]{4,200})`)",
        _anything,
    ),
    (  # Markdown, tables, template strings, YAML blocks, and commands that set a value by name.
        "SECRET",
        ("password", "secret", "token", "apikey", "api key", "api_key", "requirepass"),
        r"(?:password|secret|token|api[ _]?key|secret_access_key|requirepass)"
        r"(?::?\*\*:? | {1,20}\| | ?[:=] ?(?=`)|:(?: [|>]-?)?\r?\n {1,20}| )`?([\w!@#$%^&+=/.~-]{8,200}+)(?![:(\[])",
        stands_out,
    ),
    (
        "PASSWORD",
        ("creds", "credentials", " pass "),
        r"(?:cred(?:ential)?s(?: are|:) \S{1,80}?(?::| ?/ ?)"
        r"|user(?:name)? \S{1,80} (?:and )?pass )([^\s\"'`/]{5,200}\w)",
        stands_out,
    ),
    (  # A label, and the value on a line of its own.
        "SECRET",
        ("password:", "secret:", "token:", "key:"),
        r"(?:password|secret|token|api[ _]?key): ?(?:\r?\n){1,3}([\w!@#$%^&+/.~-]{8,200}+=*)(?!\S)",
        stands_out,
    ),
    (
        "SECRET",
        ('variable "',),
        r'variable "\w{0,60}(?:password|secret|token|api_key|secret_key)" ?\{[^}]{0,400}?default *= *"([^"\n]{4,200})"',
        is_password_like,
    ),
    (  # A default or an argument in code.
        "SECRET",
        ("password", "secret", "token", "apikey", "api_key"),
        r"(?:password|secret|token|api_?key|secret_key)(?:[\"'], ?|\(| (?:\|\||\?\?) )[\"']([^\s\"']{8,200})[\"']",
        stands_out,
    ),
    (
        "PASSWORD",
        ("auth(", "auth=("),
        r"auth=?\([\"'][^\"'\n]{1,80}[\"'], ?[\"']([^\"'\n]{4,200})[\"']\)",
        is_password_like,
    ),
    (
        "PASSWORD",
        ("sudo -s", "--password-stdin", "--with-token"),
        r"echo (?:-n )?[\"']?([^\s\"']{4,200})[\"']? ?\| ?(?:sudo -s|[^\n|]{0,120}--(?:password-stdin|with-token))",
        _anything,
    ),
    (
        "PASSWORD",
        ("htpasswd", "-storepass", "-keypass", "securestring", "secret set", "sqlcmd"),
        r"(?:htpasswd -\w{0,3}b\w{0,3} \S{1,200} \S{1,80}|-(?:store|key)pass|convertto-securestring"
        r"|secret set \w{1,80} (?:-b|--body)|sqlcmd[^\n|;&]{0,200}? -p) " + _ARGUMENT,
        is_password_like,
    ),
    ("SECRET", ("%3d",), r"(?:password|secret|token|api_?key)%3d([\w.~-]{8,})", is_password_like),
    (
        "PASSWORD",
        ("密码", "密碼", "密钥", "パスワード", "비밀번호", "contraseña", "senha", "пароль", "mot de passe"),
        r"(?:密[码碼钥]|パスワード|비밀번호|contraseña|senha|пароль|mot de passe)"
        r" ?(?:[:=：是为は는]|es |est ){1,2} ?([!-~]{6,200})",
        is_password_like,
    ),
    (
        "SECRET",
        ("password>", "token>", "secret>", "key>", "passphrase>"),
        r"(?:password|passphrase|token|secret|(?:api|access|secret)[_-]?key)>([^<>\s]{4,500})</",
        _anything,
    ),
    (
        "SECRET",
        ("value:", "value=", 'value"', "value'"),
        r"(?:password|secret|token|api_?key|secret_key)[\"']?,?\s{1,40}[\"']?value[\"']?[:=] ?" + _ARGUMENT,
        is_password_like,
    ),
)


def by_context(text: str, lowered: str, present: Container[str]) -> Iterator[Span]:
    for kind, markers, pattern, is_secret in _CONTEXTS:
        for marker in markers:  # Faster than `any`, and this runs on every string.
            if marker in present:
                for match in re.finditer(pattern, lowered, re.ASCII) if _may_match(pattern, lowered) else ():
                    start, end = match.span(match.lastindex or 0)
                    if not is_placeholder(text[start:end]) and is_secret(text[start:end]):
                        yield start, end, kind
                break


def cookies(text: str, lowered: str) -> Iterator[Span]:
    if "cookie" not in lowered:
        return
    for header in re.finditer(r"cookie[\\\"']{0,2}[: ] ?[\\\"']{0,2}([^\n\"']{1,8000})", lowered):
        for pair in re.finditer(r"=([^\s;]{16,})", header[1]):
            start = header.start(1) + pair.start(1)
            end = header.start(1) + pair.end(1)
            value = text[start:end]
            if is_opaque(value) and not (is_placeholder(value) or is_location(value) or "(" in value):
                yield start, end, "COOKIE"
