"""What `doctor` finds, and what it mends."""

import json
import os
import random
import time

import pytest

from hindbrain_hooks import doctor, installer
from hindbrain_hooks.installing.claude_setup import servers_path
from hindbrain_hooks.installing.commands import find_program
from hindbrain_store.database.store import Store, no_progress
from hindbrain_store.memory import Memory
from hindbrain_store.transfer import recovery
from hindbrain_tui.command_table import GUARDED_COMMANDS
from tests.support import BIN, SHOP, bash, new_id, ran, send, user


@pytest.fixture(autouse=True)
def installed(client):
    installer.install(str(client.home), None, GUARDED_COMMANDS)


def wrong(client):
    return {each.name: each for each in doctor.examine(str(client.home), str(client.root)) if not each.ok}


def fix(client):
    mended, checks = doctor.repair(str(client.home), str(client.root), no_progress)
    assert [each for each in checks if not each.ok] == []
    return mended


def test_the_command_reports_as_json_and_by_its_status(client):
    assert {each["name"] for each in client.ask("doctor") if each["ok"]} >= {"hooks", "database", "indexes", "spool"}
    client.home.chmod(0o755)
    assert "doctor --fix" in client.run("doctor", status=1).stdout
    assert [each["name"] for each in client.ask("doctor", "--fix") if each["fixed"]] == ["access"]
    assert client.home.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize(
    "script", [None, "#!/gone/bin/python\n", "#!/bin/sh\n'''exec' \"/gone/my env/python\" \"$0\"\n"]
)
def test_a_moved_program_or_interpreter(client, script):
    program, settings = client.root / "hindbrain-hook", client.config / "settings.json"
    if script:
        program.write_text(script)
        program.chmod(0o755)
    settings.write_text(settings.read_text().replace(find_program("hindbrain-hook"), str(program)))
    assert "no longer there" in wrong(client)["hooks"].detail
    assert fix(client) == ["hooks"]


def test_a_double_install(client):
    settings = json.loads((path := client.config / "settings.json").read_text())
    settings["hooks"]["Stop"] *= 2
    path.write_text(json.dumps(settings))
    assert "twice for Stop" in wrong(client)["hooks"].detail
    assert fix(client) == ["hooks"]
    installer.install(str(client.home), str(client.root))
    assert "uninstall --project" in wrong(client)["hooks"].remedy


def test_the_plugin_beside_an_install(client, monkeypatch):
    monkeypatch.setenv("PATH", f"{BIN}:/usr/bin:/bin")
    settings = json.loads((path := client.config / "settings.json").read_text())
    path.write_text(json.dumps(settings | {"enabledPlugins": {"hindbrain@market": True}}))
    assert [each.detail.split()[1] for each in wrong(client).values()] == ["twice:", "twice:"]
    assert fix(client) == ["hooks"]
    assert json.loads(path.read_text())["env"] == {"HINDBRAIN_HOME": str(client.home)}
    monkeypatch.setenv("PATH", str(client.root))
    assert "hindbrain-hook is not on the PATH" in wrong(client)["hooks"].detail


def test_a_server_that_has_moved_or_is_missing(client):
    path = servers_path()
    path.write_text(path.read_text().replace(find_program("hindbrain"), "/gone/hindbrain"))
    assert fix(client) == ["mcp"]
    path.write_text("{}")
    assert wrong(client)["mcp"].detail == "not registered"


def test_optional_hooks_are_no_double_install(client):
    (client.home / "config.toml").write_text("guard_commands = true\nfile_notes = true")
    installer.install(str(client.home), None)
    assert not wrong(client)


def test_hooks_that_do_not_run(client):
    os.utime(client.config / "settings.json", (0, time.time() - 3 * 86400))
    client.transcript(user("unheard"))
    assert "the client has run since" in wrong(client)["capture"].detail
    send(client, "UserPromptSubmit", new_id(), prompt="heard")
    assert not wrong(client)


def test_the_spool_a_fault_and_a_short_index(client, store, memory):
    client.transcript(user("zebra"))
    memory.import_paths()
    store.db.run("INSERT INTO talk_index (talk_index) VALUES ('delete-all')")
    with store.db.transaction():
        send(client, "UserPromptSubmit", new_id(), prompt="waiting")
    client.raw_hook(b"{")
    assert wrong(client).keys() == {"indexes", "spool", "faults"}
    fix(client)
    assert memory.search("zebra") and memory.search("waiting")


def test_a_misspelt_setting_and_a_missing_model(client, monkeypatch):
    (client.home / "config.toml").write_text("embedings = false\nembedding_model = './nowhere'")
    monkeypatch.delenv("HINDBRAIN_EMBEDDINGS")
    send(client, "UserPromptSubmit", new_id(), prompt="still recorded")
    found = wrong(client)
    assert found.keys() == {"settings", "model"} and "did you mean embeddings" in found["settings"].detail


def history(client):
    """Some of it is in the transcripts, some in a backup, and the latest only in the database."""
    with Memory.open(client.home) as memory:
        session = client.transcript(
            user("forget me") + [line for n in range(200) for line in bash(f"make {n}", "x " * 300)]
        )
        memory.import_paths()
        memory.forget([memory.events(session)[0].id])
        memory.remember("Backed up", project=SHOP)
        memory.backup()
        memory.remember("Only in the database", project=SHOP)
    return client.home / "memory.db"


@pytest.mark.parametrize("harm", ["header", "cut", "pages 1", "pages 2", "pages 3"])
def test_a_damaged_database_is_set_aside_and_rebuilt(client, harm):
    data = bytearray((path := history(client)).read_bytes())
    if harm == "cut":
        del data[len(data) * 3 // 4 :]
    for page in {"header": [0], "cut": []}.get(harm, random.Random(harm).sample(range(1, len(data) // 4096), 12)):
        data[page * 4096 : (page + 1) * 4096] = random.Random(page).randbytes(4096)
    path.write_bytes(data)
    assert "sets the file aside" in wrong(client)["database"].remedy
    if harm == "header":
        client.hook("PostToolUse", new_id(), **ran("made while damaged"))
    assert fix(client)[0] == "database"
    [kept] = client.home.glob("damaged/*/memory.db")
    assert kept.read_bytes() == data
    with Memory.open(client.home) as memory:
        assert (memory.stats().tool_calls, memory.stats().prompts) == (200 + (harm == "header"), 0)
        assert "Backed up" in [fact.text for fact in memory.facts()]


def test_what_can_still_be_read_is_kept_and_an_interrupted_rebuild_resumes(client, monkeypatch):
    path = history(client)
    with Store(str(client.home)) as store:
        page = store.db.value("SELECT rootpage FROM sqlite_master WHERE name = 'records_by_time'")
    with path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    with monkeypatch.context() as patched, pytest.raises(ZeroDivisionError):
        patched.setattr(recovery, "merge_lines", lambda *_: 1 / 0)
        fix(client)
    assert "interrupted" in wrong(client)["database"].detail
    fix(client)
    assert "Only in the database" in [fact["text"] for fact in client.ask("facts", "--project", SHOP)]


def test_with_nothing_readable_and_no_backup_the_transcripts_are_read_again(client):
    client.transcript(user("zebra"))
    (client.home / "memory.db").write_bytes(b"junk" * 5000)
    assert "doctor --fix" in client.run("stats", status=1).stderr
    fix(client)
    assert client.ask("stats", "--all-projects")["prompts"] == 1


def test_backups_are_few_private_and_never_overwrite(client, memory, monkeypatch):
    memory.remember("Backed up", project=SHOP)
    made = [memory.backup() for _ in range(5)]
    assert sorted(map(str, (client.home / "backups").iterdir())) == made[-3:]
    assert not wrong(client)
    assert "exists already" in client.run("backup", made[-1], status=1).stderr
    monkeypatch.setenv("HINDBRAIN_HOME", str(client.root / "other"))
    assert client.ask("backup", "--merge", made[-1])["facts"] == 1


@pytest.mark.parametrize("lost", [16, 4096])
def test_a_lost_first_page_loses_nothing(client, lost):
    with history(client).open("r+b") as file:
        file.write(bytes(lost))
    assert "Rebuilt with 1 session and 2 facts. The old file is in" in client.run("doctor", "--fix").stdout


def test_an_emptied_database_is_noticed_and_its_backup_is_kept(client):
    history(client).write_bytes(b"")
    [backup] = (client.home / "backups").iterdir()
    assert str(backup) in wrong(client)["backups"].remedy
    for _ in range(3):
        client.run("backup")
    assert client.ask("backup", "--merge", backup)["facts"] == 1
    assert "backups" not in wrong(client)
