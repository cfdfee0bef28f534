"""Replacing credentials with `[REDACTED:KIND]`.

A pattern is compiled only when one of its markers is in the text, since compiling is most of a hook's cost.
Every pattern starts at a literal and bounds what it may backtrack over, so the time is linear.
"""

import re
from collections.abc import Callable, Iterator

from hindbrain_store.privacy.secret_values import (
    is_code,
    is_location,
    is_mixed,
    is_opaque,
    is_placeholder,
    looks_random,
)

Span = tuple[int, int, str]

# Kind, case-sensitive markers, pattern. Where there is a group, only it is the secret.
_VENDORS = (
    ("AWS_KEY", ("AKIA", "ASIA"), r"A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])"),
    ("GITHUB_TOKEN", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"gh[pousr]_[A-Za-z0-9]{30,}"),
    ("GITHUB_TOKEN", ("github_pat_",), r"github_pat_\w{40,}"),
    ("GITLAB_TOKEN", ("glpat-", "glptt-", "glrt-", "gldt-"), r"gl(?:pat|ptt|rt|dt)-[\w.-]{19,}[\w-]"),
    ("ANTHROPIC_KEY", ("sk-ant-",), r"sk-ant-[\w-]{30,}"),
    ("OPENAI_KEY", ("sk-",), r"sk-(?:(?:proj|svcacct|admin|or-v1)-[\w-]{40,}|[A-Za-z0-9]{32,})"),
    ("SLACK_TOKEN", ("xox", "xapp-"), r"x(?:ox[abeoprs]|app)-\d[A-Za-z0-9-]{18,}"),
    ("WEBHOOK", ("hooks.slack.com/",), r"hooks\.slack\.com/\w{1,20}/([\w/]{20,})"),
    ("WEBHOOK", ("/api/webhooks/",), r"/api/webhooks/\d{10,25}/([\w-]{30,})"),
    ("STRIPE_KEY", ("k_live_", "k_test_"), r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}"),
    ("STRIPE_KEY", ("whsec_",), r"whsec_[A-Za-z0-9+/=]{24,}"),
    ("GOOGLE_KEY", ("AIza",), r"AIza[\w-]{35}"),
    ("GOOGLE_KEY", ("GOCSPX-", "ya29."), r"(?:GOCSPX-|ya29\.)[\w-]{24,}"),
    ("NPM_TOKEN", ("npm_",), r"npm_[A-Za-z0-9]{36,}"),
    ("PYPI_TOKEN", ("pypi-Ag",), r"pypi-Ag[\w-]{50,}"),
    ("HUGGINGFACE_TOKEN", ("hf_",), r"hf_[A-Za-z0-9]{30,}"),
    ("SENDGRID_KEY", ("SG.",), r"SG\.[\w-]{16,32}\.[\w-]{30,}"),
    ("VAULT_TOKEN", ("hvs.", "hvb.", "hvr."), r"hv[sbr]\.[\w-]{24,}"),
    ("TELEGRAM_TOKEN", (":AA",), r"\d{8,12}:AA[\w-]{30,}"),
    ("JWT", ("eyJ",), r"eyJ(?<![\w-]eyJ)[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*"),
    ("DIGITALOCEAN_TOKEN", ("_v1_",), r"do[opr]_v1_[a-f0-9]{64}"),
    ("SHOPIFY_TOKEN", ("shpat_", "shpss_", "shpca_", "shppa_"), r"shp(?:at|ss|ca|pa)_[a-fA-F0-9]{32}"),
    ("DOCKER_TOKEN", ("dckr_",), r"dckr_[po]at_[\w-]{20,}"),
    ("DATABRICKS_TOKEN", ("dapi",), r"dapi[a-f0-9]{32}"),
    ("AGE_KEY", ("AGE-SECRET-KEY-",), r"AGE-SECRET-KEY-1[A-Z0-9]{50,}"),
    ("MAILCHIMP_KEY", ("-us1", "-us2"), r"[a-f0-9]{32}-us\d{1,2}\b"),
    ("MAILGUN_KEY", ("key-",), r"key-[a-f0-9]{32}\b"),
    ("TWILIO_KEY", ("SK",), r"SK[a-f0-9]{32}\b"),
    ("AZURE_SECRET", ("Q~",), r"[\w.~-]{3}\dQ~[\w.~-]{31,34}"),
    *(
        ("API_KEY", (prefix,), re.escape(prefix) + r"[A-Za-z0-9]{8}[\w-]{22,}")
        for prefix in (
            "ATATT3 PMAK- dp.pt. dp.st. glsa_ gsk_ lin_api_ nfp_ ntn_ pplx- pscale_tkn_ r8_ rubygems_ sb_secret_ sbp_ "
            "sntrys_ sntryu_ sq0atp- sq0csp- tskey-auth- xai- xkeysib-".split()
        )
    ),
)

_ARGUMENT = r"""(?:"([^"\n]{3,200})"|'([^'\n]{3,200})'|([^\s"'`-][^\s"'`]{2,}))"""


def _anything(value: str) -> bool:
    return True


def _guessable_or_opaque(value: str) -> bool:
    return len(value) >= 6 and (is_mixed(value) or looks_random(value)) and not is_location(value)


def _not_code(value: str) -> bool:
    return _guessable_or_opaque(value) and not is_code(value)


# Kind, lower-case markers, pattern over lower-cased text, and a test of the value in its last matching group.
_CONTEXTS: tuple[tuple[str, tuple[str, ...], str, Callable[[str], bool]], ...] = (
    ("PASSWORD", ("://",), r"://[^\s/:@\"'<>]{0,100}:([^\s/\"'<>]{1,200})@[\w\[$]", _anything),
    ("TOKEN", ("://",), r"://([\w-]{20,200})@\w", looks_random),
    ("TOKEN", ("bearer ",), r"bearer +([\w.~+/=-]{12,})", is_opaque),
    ("TOKEN", ("authorization",), r"authorization[\\\"':= ]{1,8}(?:[a-z-]{3,12} +)?([\w.~+/=:-]{8,})", _not_code),
    ("TOKEN", ("basic ",), r"authorization[\\\"':= ]{1,8}basic +([a-z0-9+/]{8,}=*)", _anything),
    ("TOKEN", ("sig=", "signature=", "key="), r"[?&](?:sig|(?:x-\w{3,4}-)?signature|key)=([\w%+/=.-]{16,})", is_opaque),
    ("PASSWORD", ("curl",), r"curl\b(?s:.){0,500}? (?:-u ?|--user[ =])[\"']?[^\s:\"']{1,80}:([^\s\"']{3,})", _anything),
    ("PASSWORD", ("mysql", "mariadb"), r"m(?:ysql|ariadb)[^\n|;&]{0,300}? -p" + _ARGUMENT, _anything),
    (
        "PASSWORD",
        ("sshpass", " login ", "mongo"),
        r"(?:sshpass| login|mongo)[^\n|;&]{0,200}? -p +" + _ARGUMENT,
        _not_code,
    ),
    ("PASSWORD", ("redis-cli",), r"redis-cli[^\n|;&]{0,200}? -a +" + _ARGUMENT, _anything),
    (
        "SECRET",
        ("-pass", "-token", "-secret", "-key"),
        r"--[a-z-]{0,20}(?:pass(?:word|phrase|wd)?|token|secret|(?:api|access|secret)-key) +" + _ARGUMENT,
        _not_code,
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
        ("pass", "token", "secret", "api key", "pw "),
        r"(?:pass(?:word|phrase|code)|pw|token|secret|api key)(?: (?:for|of|on|to)(?: \S{1,40}){1,3}?)?"
        r"(?: (?:is|was|to)(?: now| still)?:?)? [\"'`]?([^\s\"'`]{5,200}[^\s\"'`.,;:)?])",
        lambda value: _not_code(value) and any(map(str.isdigit, value)) and (len(value) >= 8 or value.isalnum()),
    ),
    (
        "SECRET",
        ("password>", "token>", "secret>", "key>", "passphrase>"),
        r"(?:password|passphrase|token|secret|(?:api|access|secret)[_-]?key)>([^<>\s]{4,500})</",
        _anything,
    ),
    (
        "SECRET",
        ("value",),
        r"(?:password|secret|token|api_?key|secret_key)[\"']?,?\s{1,40}[\"']?value[\"']?[:=] ?" + _ARGUMENT,
        _not_code,
    ),
)

_PASSWORD_NAMES = ("password", "passwd", "passphrase", "pass", "pwd")
_NAME_MARKERS = ("pass", "pwd", "secret", "token", "key", "credential", "auth", "sessionid")
_NAME = r"pass(?:word|wd|phrase)?|pwd|secret(?:_key_base)?|token|credentials?|auth|sessionid|key(?:-data)?"
_ASSIGNMENT = (
    rf"({_NAME})\\{{0,3}}[\"']?\]?(?:: ?(?:str|string))?([ \t]{{0,20}}(?::=|=>|[:=])[ \t]{{0,20}})"
    r"""(?:\\{0,3}"([^"\n]{1,4000}?)\\{0,3}"|'([^'\n]{1,4000})'|([^\s"'`=:,;&\\][^\s"'`,;&\\]{0,4000}))"""
)
_KEY_QUALIFIERS = tuple(
    "api access secret private account auth signing encryption master license app client subscription service "
    "role admin shared hmac jwt".split()
)
_ASCII_LOWER = {code: code + 32 for code in range(65, 91)}


def redact(text: str) -> str:
    if len(text) < 8:
        return text
    # Positions must match the original's, and `lower` lengthens a few letters.
    lowered = text.lower()
    if len(lowered) != len(text):
        lowered = text.translate(_ASCII_LOWER)
    spans = [
        *_private_keys(text),
        *_vendor_tokens(text),
        *_by_context(text, lowered),
        *_assignments(text, lowered),
        *_cookies(text, lowered),
    ]
    pieces, done = [], 0
    for start, end, kind in sorted(spans, key=lambda span: span[0]):
        if start >= done:
            pieces += [text[done:start], f"[REDACTED:{kind}]"]
        done = max(done, end)
    return "".join(pieces) + text[done:]


def redact_field(name: str, value: str) -> str:
    """A string from structured data, where the field's name may be all that gives it away."""
    lowered = name.lower()
    if len(value) <= 4000 and any(marker in lowered for marker in _NAME_MARKERS):
        ending = re.search(rf"(?:{_NAME})$", lowered[-40:])
        if ending and (kind := _assigned_kind(name[: -len(ending[0])], name[-len(ending[0]) :], value, literal=True)):
            return f"[REDACTED:{kind}]"
    return redact(f"{name}: {value}").partition(": ")[2] if lowered in ("authorization", "cookie") else redact(value)


def _private_keys(text: str) -> Iterator[Span]:
    if "PRIVATE KEY" not in text:
        return
    done = 0
    for header in re.finditer(r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,6}-----", text):
        if header.start() < done:
            continue
        # The body may be cut short, numbered, quoted or escaped: follow base64 runs for as long as they come.
        done, ended = header.end(), False
        step = re.compile(r"(?s).{0,100}?(?:(-----END [A-Z0-9 ]{0,50}-----)|[A-Za-z0-9+/]{24,}=*)")
        while not ended and (line := step.match(text, done)):
            done, ended = line.end(), bool(line[1])
        if done - header.end() > 50 or not (ended or done == header.end()):
            yield header.start(), done, "PRIVATE_KEY"


def _vendor_tokens(text: str) -> Iterator[Span]:
    for kind, markers, pattern in _VENDORS:
        for marker in markers:
            if marker in text:
                for match in re.finditer(pattern, text, re.ASCII):
                    start, end = match.span(match.lastindex or 0)
                    if match.lastindex or kind == "TELEGRAM_TOKEN" or _starts_word(text, start):
                        yield start, end, kind
                break


def _starts_word(text: str, start: int) -> bool:
    before = text[max(0, start - 3) : start]
    return not (before[-1:].isascii() and before[-1:].isalnum()) or before[-2:-1] == "\\" or before[:1] == "%"


def _by_context(text: str, lowered: str) -> Iterator[Span]:
    for kind, markers, pattern, is_secret in _CONTEXTS:
        for marker in markers:
            if marker in lowered:
                for match in re.finditer(pattern, lowered, re.ASCII):
                    start, end = match.span(match.lastindex or 0)
                    if not is_placeholder(text[start:end]) and is_secret(text[start:end]):
                        yield start, end, kind
                break


def _assignments(text: str, lowered: str) -> Iterator[Span]:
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
    if word in ("pass", "pwd", "auth") and before[-1:].isalpha() and before[-1].isupper() == name[0].isupper():
        return None  # bypass, OLDPWD, oauth
    if word in _PASSWORD_NAMES:
        full_name = len(word) > 4 or before.endswith("_")
        names_itself = value.isalpha() or " " in value or "_" in value
        if literal and full_name and not (names_itself and "pass" in value.lower()):
            return "PASSWORD" if " " not in value or word == "passphrase" or name.isupper() or is_mixed(value) else None
        return "PASSWORD" if _guessable_or_opaque(value) and " " not in value else None
    if word.startswith("key") and not before.lower().rstrip("_-. ").endswith(_KEY_QUALIFIERS):
        variable = name.isupper() and before.endswith("_") and not before.endswith(("PUBLIC_", "CACHE_", "PUB_"))
        return "API_KEY" if variable and len(value) >= 20 and looks_random(value) else None
    if is_opaque(value) or (word == "secret" and name.isupper() and literal and len(value) >= 8):
        return "API_KEY" if word.startswith("key") else "TOKEN" if word == "token" else "SECRET"
    return None


def _cookies(text: str, lowered: str) -> Iterator[Span]:
    if "cookie" not in lowered:
        return
    for header in re.finditer(r"cookie[\\\"']{0,2}[: ] ?[\\\"']{0,2}([^\n\"']{1,8000})", lowered):
        for pair in re.finditer(r"=([^\s;]{16,})", header[1]):
            start, end = header.start(1) + pair.start(1), header.start(1) + pair.end(1)
            if is_opaque(text[start:end]) and not is_placeholder(text[start:end]) and "(" not in pair[1]:
                yield start, end, "COOKIE"
