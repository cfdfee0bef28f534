from datetime import UTC, datetime, timedelta

import pytest

from hindbrain_store.base.errors import HindbrainError
from hindbrain_store.base.exclusions import is_excluded
from hindbrain_store.base.paths import read_faults
from hindbrain_store.base.settings import Settings
from hindbrain_store.database.store import Store
from hindbrain_store.doctor import unread_transcripts
from hindbrain_store.memory import Memory
from tests.support import SHOP, assistant, bash, new_id, ran, said, send, tool, user

ACME = "/home/dev/acme"
EXCLUDE_ACME = f'exclude_projects = ["{ACME}"]'


def configure(client, text):
    client.home.mkdir(exist_ok=True)
    (client.home / "config.toml").write_text(text, encoding="utf-8")


def inside(folder, lines):
    return [line | {"cwd": folder} for line in lines]


@pytest.mark.parametrize(
    ("pattern", "folder"),
    [
        ("$WORK/acme", ACME),
        ("${WORK}/acme/", ACME),
        ("%WORK%/acme", ACME),
        ("/home/dev/acme/**", ACME),
        ("/home/dev/**/acme", ACME),
        ("**/acme", ACME),
        (" /home/dev/shop/../acme", ACME),
        ("c:/clients/Acme", "C:\\Clients\\acme"),
        ("/home/zoe\u0308", "/home/zoë"),
    ],
)
def test_a_pattern_covers_its_folder_and_what_is_below(monkeypatch, pattern, folder):
    monkeypatch.setenv("WORK", "/home/dev")
    settings = Settings({"exclude_projects": [pattern]})
    covered = [is_excluded(settings.exclude_projects, folder + end) for end in ("", "/web", "-other")]
    assert (covered, settings.warnings) == ([True, True, False], [])


def test_a_tilde_and_a_link_lead_to_the_same_folder(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "acme")
    assert is_excluded(Settings({"exclude_projects": "~/link/**"}).exclude_projects, str(tmp_path / "acme"))
    assert is_excluded(Settings({"exclude_projects": "~/acme"}).exclude_projects, str(tmp_path / "link"))


@pytest.mark.parametrize("pattern", ["acme", "./acme", "", "/srv/{a,b}", "/srv/a, /srv/b"])
def test_a_pattern_that_can_match_nothing_gets_a_warning(pattern):
    settings = Settings({"exclude_projects": [pattern]})
    assert "can match no folder" in settings.warnings[0]
    assert not settings.stopped


def test_other_mistakes_do_not_stop_recording():
    values = {"keys": {"exclude_entry": "/"}, "projects": {"/srv/exclusive": {"context_mode": "off"}}, "skip_it": 1}
    assert not Settings(values).stopped


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        (f"[keys]\n{EXCLUDE_ACME}", "keys.exclude_projects"),
        (f'[projects."{SHOP}"]\n{EXCLUDE_ACME}', f"{SHOP}.exclude_projects"),
        (f'[projects."{ACME}"]\nexclude = true', f"{ACME}.exclude"),
        (f'exlcude_projects = ["{ACME}"]', "exlcude_projects"),
        (f'ignored_folders = ["{ACME}"]', "ignored_folders"),
        (f'exclude_projects = ["{ACME}", 7]', "list of strings"),
        (f'[exclude_projects]\npaths = ["{ACME}"]', "list of strings"),
        ('exclude_projects = ["$NOT_SET/acme"]', "NOT_SET"),
        ('exclude_projects = ["~no-such-user/acme"]', "no-such-user"),
        (f"exclude_projects = [“{ACME}”]", "cannot be read"),
    ],
)
def test_an_exclusion_in_doubt_stops_recording_says_why_and_loses_nothing(client, config, cause):
    configure(client, config)
    session = client.transcript(user("hush"))
    assert cause in send(client, "SessionStart", session, source="startup")["systemMessage"]
    send(client, "UserPromptSubmit", session, prompt="hush")
    send(client, "PostToolUse", session, **ran("echo hush"))
    with pytest.raises(HindbrainError, match="not recording"), Store(str(client.home)) as store:
        Memory(store).import_paths()
    assert cause in read_faults(str(client.home))[-1][2]
    assert b"hush" not in client.stored_bytes()
    configure(client, EXCLUDE_ACME)
    with Store(str(client.home)) as store:
        assert Memory(store).import_paths().events == 1


def test_a_link_to_settings_that_are_gone_stops_recording(client, tmp_path):
    client.home.mkdir()
    (client.home / "config.toml").symlink_to(tmp_path / "unmounted")
    assert "not recording" in send(client, "UserPromptSubmit", new_id(), prompt="hush")["systemMessage"]


def test_maintenance_during_a_stop_passes_over_nothing(client, store, memory):
    send(client, "UserPromptSubmit", new_id(), prompt="From now on, always use pnpm in this project.")
    store.settings.stop("a slip")
    memory.maintain()
    store.settings = Settings()
    memory.maintain()
    assert ["pnpm" in fact.text for fact in memory.facts(project=SHOP)] == [True]


def test_a_private_turn_begun_during_a_stop_stays_private(client):
    configure(client, "exclude_projects = 1")
    send(client, "UserPromptSubmit", session := new_id(), prompt="<private> look at this")
    configure(client, "")
    send(client, "Stop", session, last_assistant_message="hush")
    assert b"hush" not in client.stored_bytes()


def test_hooks_record_nothing_more_of_a_session_that_moved_in(client, memory, monkeypatch):
    configure(client, EXCLUDE_ACME)
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", SHOP)
    send(client, "UserPromptSubmit", session := new_id(), prompt="go over there")
    send(client, "PostToolUse", session, f"{ACME}/legal", **ran("cat contract", "hush"))
    send(client, "Stop", session, last_assistant_message="It says hush")
    send(client, "PostCompact", session, compact_summary="hush")
    assert said(memory, session) == [("prompt", "go over there")]


def test_hooks_see_from_its_transcript_that_a_fork_was_there(client):
    configure(client, EXCLUDE_ACME)
    fork = client.transcript(user("go") + inside(ACME, bash("cat contract")))
    send(client, "Stop", fork, last_assistant_message="It said hush")
    assert b"hush" not in client.stored_bytes()


def test_an_import_ends_where_the_session_moved_in_until_the_exclusion_is_lifted(client, store, memory):
    store.settings.exclude_projects = (ACME,)
    session = client.transcript(user("go") + inside(ACME, assistant("hush")) + user("and?") + assistant("still hush"))
    memory.import_paths()
    assert said(memory, session) == [("prompt", "go")]
    assert not unread_transcripts(store)
    store.settings.exclude_projects = ("/srv/other",)
    memory.import_paths()
    assert len(said(memory, session)) == 4


@pytest.mark.parametrize(("of_session", "of_subagent"), [(SHOP, ACME), (ACME, SHOP)])
def test_a_session_and_its_subagents_are_kept_out_together(client, store, memory, of_session, of_subagent):
    store.settings.exclude_projects = (ACME,)
    start = datetime.now(UTC) - timedelta(hours=1)
    session = client.transcript(user("go") + inside(of_session, tool("Agent", {"prompt": "look"}, "hush")), at=start)
    path = client.path(session).with_suffix("") / "subagents" / "agent-a1.jsonl"
    path.parent.mkdir(parents=True)
    lines = client.lines(user("look") + assistant("hush"), session, of_subagent, start + timedelta(seconds=1.5))
    path.write_text("".join(lines))
    memory.import_paths()
    assert said(memory, session)[0] == ("prompt", "go")
    assert b"hush" not in client.stored_bytes()
