"""What a credential looks like: vendors' tokens, private keys, and values that are no code or placeholder."""

import re
from collections.abc import Container, Iterator

Span = tuple[int, int, str]
"""Where a secret starts and ends, and its kind."""

_PLACEHOLDER_WORDS = frozenset(
    "your my example sample placeholder redacted changeme here todo dummy fake insert replace xxx xxxx".split()
)
_NOT_VALUES = frozenset(
    "true false none null nil undefined string str bytes bool boolean number int any text varchar required "
    "optional empty hidden unknown invalid missing incorrect failed expired include omit same-origin inherit "
    "write read yes no on off enabled disabled pending skipped completed".split()
)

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
VENDOR_MARKERS = frozenset(marker for _, markers, _ in _VENDORS for marker in markers)


def is_placeholder(value: str) -> bool:
    lowered = value.lower()
    if lowered in _NOT_VALUES or len(set(lowered)) <= 2:
        return True
    if value.startswith(("${", "$(", "{{", "#{", "%(", "%s", "...", "[REDACTED")) or value.endswith(("...", "…")):
        return True
    if value.startswith("**") or value.endswith("**"):  # Masked, or bold in Markdown.
        return True
    if value[0] + value[-1] in ("<>", "{}", "[]", "%%"):
        return True
    if value[0] == "$" and value[1:].replace("_", "").replace(":", "").isalnum():
        return value.isupper() or not any(map(str.isdigit, value))
    if value[0] == "$" and "/" in value and value.partition("/")[0].isupper():
        return True
    words = lowered.replace("_", " ").replace("-", " ").split()
    return not _PLACEHOLDER_WORDS.isdisjoint(words) and all(word.isalpha() for word in words)


def is_location(value: str) -> bool:
    """A URL or file path. Base64 may begin with a slash too, but does not read like a path."""
    if "://" in value[:12] or value.startswith(("./", "../", "~/")):
        return True
    return value.startswith("/") and "/" in value[1:] and not looks_random(value)


def is_code(value: str) -> bool:
    """An expression, or a name made of words, as opposed to a literal."""
    if "](" in value or "\x1b" in value or value.startswith(("!!", "[^", "[A-Z", "[a-z", "[0-9")):
        return True
    if re.match(r"[&*!@:{+]?[A-Za-z_$][\w$]*(?:(?:\??\.|::|->)[A-Za-z_$][\w$]*)*(?:[(\[<]|\{\}?$|\{\w+:)", value):
        return True
    if _is_words_and_number(value):
        return False
    if not re.fullmatch(r"[&*!@]?[A-Za-z_$][\w$]*(?:(?:\??\.|::|->)[A-Za-z_$][\w$]*)*[!?]?", value):
        return False
    return not looks_random(value) and ("." in value or "_" in value or not any(map(str.isdigit, value)))


def _is_words_and_number(value: str) -> bool:
    """As people make passwords, and seldom names: `green_Heron_42`, `Summer_2019!`."""
    if "." in value or "pass" in value.lower() or value.isupper():
        return False
    return value.rstrip("!?")[-2:].isdigit() or (value[-1] == "!" and any(map(str.isdigit, value)))


def looks_random(value: str) -> bool:
    """Generated strings fall into short runs of one character class; words and names into long ones."""
    runs = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|[0-9]+", value)
    letters = sum(map(len, runs))
    return letters >= 12 and letters / len(runs) < 3.3


def is_mixed(value: str) -> bool:
    """Has letters and also digits or symbols, as passwords do and ordinary words do not."""
    return any(map(str.isalpha, value)) and any(char.isdigit() or char in "!@#$%^&*+=" for char in value)


def is_opaque(value: str) -> bool:
    """Could be a key or token."""
    return len(value) >= 8 and " " not in value and (is_mixed(value) or looks_random(value))


def could_be_password(value: str) -> bool:
    return len(value) >= 6 and (is_mixed(value) or looks_random(value)) and not is_location(value)


def is_password_like(value: str) -> bool:
    return could_be_password(value) and not is_code(value) and not is_technical_term(value)


def stands_out(value: str) -> bool:
    """Enough unlike a word or a name to be taken from the middle of a sentence."""
    if not any(map(str.isdigit, value)):
        return len(value) >= 20 and value.isalpha() and looks_random(value)
    return is_password_like(value) and (len(value) >= 8 or value.isalnum())


def is_generated(value: str) -> bool:
    """Made by a machine, and neither an id nor a path: enough when the name beside it only hints at a secret."""
    if len(value) < 16 or not re.fullmatch(r"[\w+/=.~-]+", value) or is_location(value):
        return False
    is_uuid = len(value) == 36 and value.count("-") == 4
    return not is_uuid and looks_random(value) and not is_technical_term(value)


def is_technical_term(value: str) -> bool:
    """An algorithm, version or date: it has digits, and is still no secret."""
    if len(value) > 32 or not any(map(str.isdigit, value)):
        return False
    term = r"(?:base|sha|md|utf|aes|rsa?|[he]s|argon|pbkdf|oauth|x|ed|u?int)-?\d{1,5}(?:id)?(?:[-_][a-z]+)*"
    version_or_date = r"v?\d+\.\d+\.\d+(?:-[a-z]+\.?\d*)?|\d{4}-\d\d-\d\dt[\d:.+z-]+"
    return bool(re.fullmatch(f"{term}|{version_or_date}", value.lower().lstrip("(")))


def private_keys(text: str) -> Iterator[Span]:
    if "PRIVATE KEY" not in text:
        return
    done = 0
    for header in re.finditer(r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,6}-----", text):
        if header.start() < done:
            continue
        # The body may be cut short, numbered, quoted or escaped: follow base64 runs for as long as they come.
        done = header.end()
        ended = False
        step = re.compile(r"(?s).{0,100}?(?:(-----END [A-Z0-9 ]{0,50}-----)|[A-Za-z0-9+/]{24,}=*)")
        while not ended and (line := step.match(text, done)):
            done = line.end()
            ended = bool(line[1])
        if done - header.end() > 50 or not (ended or done == header.end()):
            yield header.start(), done, "PRIVATE_KEY"


def vendor_tokens(text: str, present: Container[str]) -> Iterator[Span]:
    """`present` has those of the markers that are in the text."""
    for kind, markers, pattern in _VENDORS:
        for marker in markers:
            if marker in present:
                for match in re.finditer(pattern, text, re.ASCII):
                    start, end = match.span(match.lastindex or 0)
                    if match.lastindex or kind == "TELEGRAM_TOKEN" or _starts_word(text, start):
                        yield start, end, kind
                break


def _starts_word(text: str, start: int) -> bool:
    before = text[max(0, start - 3) : start]
    return not (before[-1:].isascii() and before[-1:].isalnum()) or before[-2:-1] == "\\" or before[:1] == "%"
