"""The installed hook and commands, as processes."""

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import BIN, RECORDED, new_id, ran, send, user

BROKEN = [b"", b"{", b"[]", b"\xff\xfe\x00", b"[" * 100_000, b'{"hook_event_name": "Stop"}', b'{"session_id": 1}']


def test_broken_input_is_logged_and_never_disturbs_the_session(client):
    for data in BROKEN:
        done = client.raw_hook(data)
        assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert "not a JSON object" in client.run("doctor", status=1).stdout


def test_no_hook_changes_the_working_tree_or_leaves_files_open_to_others(client, tmp_path, monkeypatch):
    (project := tmp_path / "app").mkdir()
    monkeypatch.chdir(project)
    payloads = [json.loads(path.read_bytes()) for path in sorted(RECORDED.glob("payloads/*.json"))]
    for payload in {payload["hook_event_name"]: payload for payload in payloads}.values():
        done = client.raw_hook(json.dumps(payload | {"transcript_path": ""}).encode(), CLAUDE_PROJECT_DIR=str(project))
        assert (done.returncode, done.stderr) == (0, b"")
    assert not list(project.iterdir())
    assert {session["project"] for session in client.ask("sessions", "--all-projects")} == {str(project)}
    assert not [path for path in [client.home, *client.home.rglob("*")] if path.stat().st_mode & 0o077]


def test_hooks_that_race_on_a_first_run_lose_nothing(client):
    session = new_id()
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda step: client.hook("PostToolUse", session, **ran(f"make {step}")), range(24)))
    client.run("maintain")
    assert client.ask("stats", "--all-projects")["tool_calls"] == 24


def test_odd_text_is_stored_and_found_in_any_locale(client, monkeypatch):
    for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setenv(name, value)
    client.hook("UserPromptSubmit", new_id(), prompt="zebra Привет 🙂 \x1b[2J \0")
    [hit] = client.ask("search", "zebra", "--all-projects")
    assert "Привет 🙂" in client.ask("show", hit["id"])["text"]
    assert "\x1b" not in client.run("show", hit["id"]).stdout


def modules_loaded(command, data=b""):
    done = subprocess.run(command, input=data, env=os.environ | {"PYTHONVERBOSE": "1"}, capture_output=True, check=True)
    lines = done.stderr.decode().splitlines()
    return {line.split("'")[1].partition(".")[0] for line in lines if line.startswith("import '")}


def test_the_hook_loads_nothing_heavy(client):
    payload = {"hook_event_name": "PostToolUse", "session_id": new_id(), "cwd": "/app", **ran("make")}
    loaded = modules_loaded([BIN / "hindbrain-hook"], json.dumps(payload).encode())
    assert "apsw" in loaded
    assert not loaded & {"textual", "rich", "click", "numpy", "dataclasses", "tomllib", "subprocess"}


@pytest.mark.parametrize("command", ["import", "maintain", "stats", "search zebra", "context", "install", "--help"])
def test_headless_commands_never_load_textual(client, command):
    client.transcript(user("zebra"))
    loaded = modules_loaded([BIN / "hindbrain", *command.split()])
    assert "click" in loaded
    assert "textual" not in loaded


def test_hooks_keep_the_log_short_and_lose_nothing_in_it(client):
    log, sizes = client.home / "memory.db-wal", []
    for number in range(40):
        send(client, "PostToolUse", "one", **ran(f"echo {number}"))
        sizes.append(log.stat().st_size if log.exists() else 0)
    assert 0 < max(sizes) < 1_000_000 and 0 in sizes[5:]
    assert client.ask("stats", "--all-projects")["tool_calls"] == 40
