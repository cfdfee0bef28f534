"""The places in which a credential stands, and what stands there without being one. Every value is invented."""

from string import printable

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hindbrain_store.base.settings import Settings
from hindbrain_store.privacy import secrets
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.privacy.secret_names import NAME
from hindbrain_store.privacy.secret_values import VENDOR_MARKERS

FILTER = PrivacyFilter(Settings({}))
GENERATED = "Qz7hT2mW9xKc4Rb8Ny3Vd6"
PLACES = [
    *(f"DB_PASSWORD=q4{sign}§" for sign in "&(;,'\"[<#$|)`\\ "),
    "export SMTP_PASSWORD=wxyz abcd §",
    "     7→MAIL_PASSWORD=wxyz §",
    "JWT_SECRET=ab&§",
    "API_KEY=a1;§",
    "docker run -e DB_PASSWORD=q4&§ app",
    "  password: q4;§",
    "  password: q4(§",
    "db.password=q4,§",
    '{"password": "q4\\"§"}',
    "PASSWORD_REPLICA=§",
    "TOKEN_FOR_CI=§",
    "SECRET_WEBHOOK_2=§",
    "STRIPE_KEY_EU=§",
    "ACCESS_TOKENS=§,other",
    'apiKeyWeather: "§"',
    "db_password_admin: §",
    "Secret Access Key [****************ABCD]: §",
    "Enter API key (hidden): §",
    "Unseal Key 1: §",
    '{"primaryKey": "§"}',
    '{"keyString": "§"}',
    '{"secretText": "§"}',
    '{"SecretString": "{\\"user\\":\\"app\\",\\"password\\":\\"§\\"}"}',
    '{\n  "Name": "/app/db",\n  "Type": "SecureString",\n  "Value": "§"\n}',
    '{\n  "creationTime": null,\n  "keyName": "key2",\n  "permissions": "FULL",\n  "value": "§"\n}',
    '{"attributes": {"enabled": true}, "id": "https://x.vault.azure.net/secrets/db/1", "tags": {}, "value": "§"}',
    '{"db": {"sensitive": true, "type": "string", "value": "§"}}',
    "Key        Value\n---        -----\napi_key    §\nttl        1h",
    "token\t§",
    "│ client_secret │ § │",
    "USER   PASSWORD   ROLE\nann    §   admin",
    "| user | api key |\n|---|---|\n| ann | § |",
    "+----+\n| id | password |\n+----+\n| 1 | § |",
    "user,password,role\nann,,guest\nbob,§,admin",
    "KeyName    Permissions    Value\n---------  -------------  -----\nkey1       FULL           §",
    'SECRET_KEY = (\n    "§"\n)',
    "    12→const token =\n    13→  '§';",
    '"clientSecret":\r\n  "§"',
    "API_TOKEN=\\\n§",
]
HUMAN = [
    ("password: §", "green_Heron_42"),
    ("password: §", "Green.Heron.42"),
    ("password: §", "Marigold"),
    ("password: §", "tall-green-heron"),
    ("password = §", "marigold"),
    ("jdbc.password=§", "marigold"),
    ("DB_PASSWORD_REPLICA=§", "marigold"),
    ("the password is §", "Winter_2031!"),
    ('the password is "§"', "marigold"),
    ("password    §", "green_Heron_42"),
    ('{"password": §}', "481516"),
    ("CARD_PIN=§", "4815"),
    ("api_key: §", "4815162342"),
]
LOOK_ALIKES = [
    "PASSWORD_HASH_ALGORITHM=argon2id",
    "PASSWORD_RESET_TIMEOUT=3600",
    "TOKEN_EXPIRES_IN=86400000",
    "API_KEY_HEADER=X-Api-Key-2",
    "SECRET_NAME=prod-db-2",
    f"SSH_PUBLIC_KEY={GENERATED}",
    f'{{"name": "etag", "value": "{GENERATED}"}}',
    '{"input_tokens":4041,"output_tokens":52936123}',
    "(tokens: input=100, output=50)",
    "ldapAuth := &LdapAuthenticator{}",
    "    password=password,",
    "    password = new_password",
    "PASSWORD=os.getenv('X')",
    "password = args.password2",
    "Password    string",
    "API_KEY=\nREGION=eu-west-1",
    "password:\n  type: string",
    "| name | use |\n|---|---|\n| API_KEY | a key |\n| E2E_MODEL_2 | a model |",
    "LED_PIN=13",
    "| the link works | PASS | `./step-02-check.md` |",
    "Auth: **owner** only",
    "const hasSecret = !!process.env.SECRET;",
    "<Text>Token: {token.slice(0, 8)}</Text>",
    "Token: gho_************",
    "passed: 1234",
    "keyboard: model1234x",
    "/api?sessionId=f82fa48e-a8dd-42c8-a49a-7193b101bbf5",
]


@pytest.mark.parametrize(("place", "value"), [(place, GENERATED) for place in PLACES] + HUMAN)
def test_a_secret_goes_whole(place, value):
    filtered = FILTER.text(place.replace("§", value))
    assert value[:4] not in filtered
    assert value[-4:] not in filtered
    assert FILTER.text(filtered) == filtered


def test_the_prefilter_changes_nothing(monkeypatch):
    pytest.importorskip("re2")
    tokens = [f"{marker}{tail}" for marker in VENDOR_MARKERS for tail in (GENERATED * 3, "A1" * 8, "a1" * 16)]
    key = f"-----BEGIN RSA PRIVATE KEY-----\n{GENERATED * 3}\n-----END RSA PRIVATE KEY-----"
    texts = [place.replace("§", value) for place, value in [*((each, GENERATED) for each in PLACES), *HUMAN]]
    texts += [*LOOK_ALIKES, *tokens, key, f"Cookie: sid={GENERATED}", f"пароль: {GENERATED}", f"İ {tokens[0]}"]
    texts += [f"{'Some words. ' * 20}\n{text}" for text in texts]
    monkeypatch.setattr(secrets, "_prefilter", None)
    plainly = [secrets.find_secrets(text) for text in texts]
    secrets.prepare_for_bulk()
    assert secrets._prefilter
    assert [secrets.find_secrets(text) for text in texts] == plainly


@pytest.mark.parametrize("pattern", [NAME, *(pattern for _, _, pattern, _ in secrets._CONTEXTS)])
@settings(max_examples=15, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_the_prefilter_rules_out_nothing_that_a_pattern_finds(pattern, data):
    prefilter = pytest.importorskip("hindbrain_store.privacy.prefilter")
    not_possessive = pattern.replace("}+", "}")  # Hypothesis cannot draw from those.
    text = data.draw(st.from_regex(not_possessive, alphabet=st.sampled_from(sorted({*pattern, *printable, *"é٣"}))))
    assert prefilter.Prefilter((), ()).may_match(pattern, text)


@pytest.mark.parametrize("text", LOOK_ALIKES)
def test_a_look_alike_stays(text):
    assert FILTER.text(text) == text


@pytest.mark.parametrize("rest", [" psql -h db", " ./migrate up", " # for staging", "; ls", " && ls", " USER=ann"])
def test_what_follows_a_variable_in_a_shell_stays(rest):
    assert FILTER.text(f"PGPASSWORD=heron42{rest}") == f"PGPASSWORD=[REDACTED:PASSWORD]{rest}"


def test_fields_are_known_by_their_name_their_parent_or_their_neighbour():
    secret = {"pin": 4815, "password": {"value": "marigold"}, "env": [{"name": "DB_PASSWORD", "value": 481516}]}
    mark = "[REDACTED:PASSWORD]"
    assert FILTER.fields(secret) == {
        "pin": mark,
        "password": {"value": mark},
        "env": [{"name": "DB_PASSWORD", "value": mark}],
    }
    counts = {"max_tokens": 128_000, "password_min_length": 1024, "key": 123_456_789, "secret": True}
    assert FILTER.fields(counts) == counts
