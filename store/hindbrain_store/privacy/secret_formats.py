"""Credentials that their own shape gives away: vendors' tokens and private keys."""

import re
from collections.abc import Iterator

from hindbrain_store.privacy.secret_values import Span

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


def private_keys(text: str) -> Iterator[Span]:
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


def vendor_tokens(text: str) -> Iterator[Span]:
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
