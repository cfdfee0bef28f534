"""Spans and secrets. Every credential here is drawn at run time, and belongs to nobody."""

import random
import string
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hindbrain_store.base.settings import Settings
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.privacy.spans import withholds_turn

FILTER = PrivacyFilter(Settings({}))
ALNUM = string.ascii_letters + string.digits
VENDORS = [
    ("AKIA", 16, string.ascii_uppercase),
    *((prefix, 40, ALNUM) for prefix in ("ghp_", "glpat-", "sk-ant-api03-", "sk-proj-", "sk_live_", "npm_", "hf_")),
    ("AIza", 35, ALNUM),
    ("xoxb-1", 30, ALNUM),
]
CONTEXTS = """
DB_PASSWORD=@@
API_KEY_PROD=@@
PASSWORD ?= @@
{"clientSecret": "@@"}
{\\"api_key\\": \\"@@\\"}
    13\t  password: @@
<password>@@</password>
postgresql://shop:@@@db.example.com/shop
GET /export?access_token=@@&page=2
Server=db;User Id=sa;Password=@@;Encrypt=True
curl -H "Authorization: Bearer @@" https://example.com
curl -u admin:@@ https://example.com
docker login --password @@
mysql -u root -p@@ shop
CREATE ROLE reporter WITH LOGIN PASSWORD '@@';
the password for staging is @@.
**Password:** @@
- **API key**: `@@`
| password | @@ |
define('DB_PASSWORD', '@@');
os.environ.get("SECRET_KEY", "@@")
process.env.JWT_SECRET || "@@"
requests.get(url, auth=("admin", "@@"))
echo "@@" | sudo -S true
aws configure set aws_secret_access_key @@
gh secret set DEPLOY --body @@
密码是 @@
the credentials are admin / @@
DB_PW=@@
DATABASE_URL=postgres://bob:a1/@@@db:5432/x
DB_DSN=bob:@@@tcp(db:3306)/shop
jdbc:oracle:thin:bob/@@@db:1521
\x1b[01;31m\x1b[KPASSWORD\x1b[m\x1b[K=@@
""".strip().split("\n")
CONTEXTS += ["here is the API key:\n\n@@", "Password:\n@@\nthanks", 'variable "db_password" {\n  default = "@@"\n}']
LOOK_ALIKES = """
commit 9fceb02d0ae598e95dc970b74767f19372d61af8 fix token refresh
"sessionId": "f82fa48e-a8dd-42c8-a49a-7193b101bbf5"
sessionID := "2025-01-15-test-session-123"
--- PASS: TestAuth2Flow (0.00s)
the token is base64-encoded
auth: oauth2-proxy
token: 2024-01-01T10:00:00Z
password = os.environ["DB_PASSWORD"]
const apiKey = process.env.MAPS_API_KEY;
password: z.string().min(8)
def verify(token: str, secret: bytes) -> bool:
max_tokens=4096
PASSWORD_MIN_LENGTH=12
TOKEN_URL=https://login.example.com/oauth/token
API_KEY=your-api-key-here
http://localhost:4873/@scope1/ui@2.0.0
postgres://app:${DB_PASSWORD}@db.example.com/app
git checkout task-1234-add-risk-assessment-to-the-dashboard
the password is hashed before it is stored
mkdir -p build/reports && docker run -p 8080:80 web
--password Password for the account
""".strip().split("\n")

KEPT = st.sampled_from(["keep ", "a < b ", "上海 ", "<div>", "\n"])
TAGS = st.sampled_from(["private", "PRIVATE", "no-memory", "secret", "hindbrain-memory"])
SPANS = st.recursive(
    st.builds("<{0}>hush</{0}>".format, TAGS),
    lambda inner: st.builds(lambda tag, parts: f"<{tag}>hush{'hush'.join(parts)}hush</{tag}>", TAGS, st.lists(inner)),
    max_leaves=8,
)


def drawn(seed, length, alphabet=ALNUM):
    return "".join(random.Random(seed).choices(alphabet, k=length))


@given(st.lists(st.tuples(KEPT, SPANS)))
def test_spans_go_however_many_and_deep_and_the_rest_stays(pairs):
    assert FILTER.text("".join(kept + span for kept, span in pairs)) == "".join(kept for kept, _ in pairs)


@given(st.sampled_from(VENDORS), st.integers(), KEPT, KEPT)
def test_a_vendors_token_goes_wherever_it_stands(vendor, seed, before, after):
    filtered = FILTER.text(f"{before}{vendor[0]}{drawn(seed, *vendor[1:])} {after}")
    assert filtered.startswith(f"{before}[REDACTED:") and filtered.endswith(f"] {after}")


@pytest.mark.parametrize("context", CONTEXTS)
def test_a_secret_goes_by_its_context(context):
    for seed in range(20):
        for value in (f"Maple{drawn(seed, 5, string.ascii_lowercase)}{seed + 10}", drawn(seed, 31) + "7"):
            filtered = FILTER.text(context.replace("@@", value, 1))
            assert value not in filtered
            assert FILTER.text(filtered) == filtered


@pytest.mark.parametrize("text", LOOK_ALIKES)
def test_a_look_alike_stays(text):
    assert FILTER.text(text) == text


@pytest.mark.parametrize("lines", [3, 8])
def test_a_private_key_goes_whole_or_cut_short(lines):
    body = [drawn(line, 64) for line in range(6)]
    key = [f"{'-' * 5}BEGIN PRIVATE KEY{'-' * 5}", *body, f"{'-' * 5}END PRIVATE KEY{'-' * 5}"][:lines]
    assert FILTER.text("see\n" + "\n".join(key) + "\nend") == "see\n[REDACTED:PRIVATE_KEY]\nend"


def test_fields_are_filtered_by_name_in_keys_and_at_any_depth():
    token = "ghp_" + drawn(1, 36)
    given_fields = {"env": [{"DB_PASSWORD": "hunter2", token: 1}], "note": "a<private>b</private>"}
    expected = {"env": [{"DB_PASSWORD": "[REDACTED:PASSWORD]", "[REDACTED:GITHUB_TOKEN]": 1}], "note": "a"}
    assert FILTER.fields(given_fields) == expected


def test_a_secret_across_the_cut_of_long_output_leaves_no_half():
    assert "ghp_" not in FILTER.tool_output("x " * 12_465 + "ghp_" + drawn(1, 36) + " y" * 30_000)


def test_redaction_can_be_turned_off_but_spans_still_go():
    assert (
        PrivacyFilter(Settings({"redact_secrets": False})).text("PASSWORD=abc123<private>x</private>")
        == "PASSWORD=abc123"
    )


@given(st.text(st.characters()))
def test_any_text_comes_out_storable(text):
    assert b"\0" not in FILTER.text(text + "\ud800\0").encode()


@pytest.mark.parametrize(
    ("prompt", "withheld"),
    [
        ("<private> tell me", True),
        ("tell me <No-Recall/>", True),
        ("<private>all of it</private>", True),
        ("[Image #1] <private>all of it</private>\n[image]", True),
        ("<private>a<private>b</private>", True),
        ("some <private>of it</private>", False),
        ("what does </private> do?", False),
    ],
)
def test_which_prompts_withhold_their_turn(prompt, withheld):
    assert withholds_turn(prompt) is withheld


@pytest.mark.parametrize(
    "unit",
    [
        "<private>",
        "<private ",
        'key="',
        "key=",
        "password: ",
        "token is ",
        "eyJ",
        "://a:",
        "curl ",
        "cookie: a=",
        "echo a|",
    ],
)
def test_repetitive_text_costs_time_in_proportion(unit):
    def cost(size):
        text, started = "sudo -S " + unit * (size // len(unit)), time.process_time()
        FILTER.text(text)
        return time.process_time() - started

    # Sixteen times the text: quadratic work would take 256 times as long.
    assert cost(160_000) < 64 * max(cost(10_000), 0.002)


def test_output_that_begins_inside_a_span_loses_its_beginning():
    assert FILTER.tool_output("line two\n</private>\nfooter") == "[the beginning is withheld]\nfooter"
    assert FILTER.tool_output("a<private>b</private>c") == "ac"
