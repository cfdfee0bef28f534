"""The commands that `install` writes: the store that they name, their form, and whether they start."""

import json
import os
import subprocess

import pytest

from hindbrain_hooks import background, installer
from hindbrain_hooks.connection_checks import check_connections
from hindbrain_hooks.installing.commands import read_command, shell_line
from hindbrain_store.memory import Memory
from hindbrain_tui.command_table import GUARDED_COMMANDS
from tests.support import BIN, SHOP, user

HOOK = str(BIN / "hindbrain-hook")


def settings(client):
    return json.loads((client.config / "settings.json").read_text())


def rewrite(client, changed):
    (client.config / "settings.json").write_text(json.dumps(changed))


def first_hook(client, event="UserPromptSubmit"):
    return settings(client)["hooks"][event][0]["hooks"][0]


def hooks_check(client, home=None, project=None):
    return next(check_connections(str(home or client.home), str(project or client.root), GUARDED_COMMANDS))


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return str(path)


@pytest.mark.parametrize(("version", "has_args"), [("2.1.139", True), ("2.1.138", False)])
def test_a_client_without_the_shells_variables_records_in_the_store_of_the_install(client, version, has_args):
    client.transcript(user("earlier", version=version))
    home = client.root / "my $store; it's"
    installer.install(str(home), None)
    assert not installer.install(str(home), None).changed
    hook = first_hook(client)
    assert ("args" in hook) == has_args
    command = [hook["command"], *hook["args"]] if has_args else ["sh", "-c", hook["command"]]
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": "one", "cwd": SHOP, "prompt": "hello"}
    subprocess.run(command, input=json.dumps(payload), text=True, env={"HOME": str(client.root)}, check=True)
    with Memory.open(home) as memory:
        assert memory.stats().prompts == 1


def test_the_usual_store_is_not_named_and_a_move_still_uninstalls_cleanly(client, monkeypatch):
    client.run("install")
    monkeypatch.delenv("HINDBRAIN_HOME")
    assert f"the hooks record in {client.home}" in client.run("doctor", "--fix", status=1).stdout
    client.run("install")
    assert first_hook(client)["args"] == []
    assert "HINDBRAIN_HOME" not in (client.config / ".claude.json").read_text()
    client.run("uninstall")
    assert not list(client.config.iterdir())


def test_a_client_that_ignores_args_is_noticed(client):
    client.run("install")
    client.transcript(user("earlier", version="2.0.77"))
    assert "ignores" in hooks_check(client).detail
    client.run("doctor", "--fix")
    assert "args" not in first_hook(client)


def test_only_tools_that_read_are_allowed(client):
    client.run("install")
    allowed = {rule.removeprefix("mcp__hindbrain__") for rule in settings(client)["permissions"]["allow"]}
    assert allowed == {"search", "timeline", "get", "facts", "explain", "blame", "recover", "status"}
    assert "PowerShell(*hindbrain purge*)" in settings(client)["permissions"]["ask"]


def test_a_hook_on_every_call_passes_and_its_removal_is_offered(client):
    client.run("install")
    hook = {"type": "command", "command": HOOK, "timeout": 10}
    hooks = {event: [{"hooks": [hook]}] for event in settings(client)["hooks"]}
    hooks["PostToolUse"] = [{"hooks": [hook | {"async": True}]}]
    rewrite(client, settings(client) | {"hooks": hooks})
    report = client.run("doctor").stdout
    assert "ok    hooks" in report and "would drop the hook on every tool call" in report
    assert "fixed hooks" in client.run("doctor", "--fix").stdout
    assert [group["matcher"] for group in settings(client)["hooks"]["PostToolUse"]] == ["ExitPlanMode"]
    assert not hooks_check(client).remedy


def test_trying_the_hook_stores_nothing(client):
    installer.install(str(client.home), None)
    assert hooks_check(client).ok
    assert os.listdir(client.home) == ["installs.json"]


@pytest.mark.parametrize(
    ("body", "said"), [("echo 'No module named apsw' >&2; exit 1", "No module named apsw"), ("true", "does not answer")]
)
def test_a_hook_that_is_there_but_does_not_work(client, body, said):
    installer.install(str(client.home), None)
    program = script(client.root / "old" / "hindbrain-hook", body)
    rewrite(client, json.loads(json.dumps(settings(client)).replace(HOOK, program)))
    found = hooks_check(client)
    assert not found.ok and said in found.detail


def test_a_hook_that_came_with_a_clone_is_not_run(client):
    project = client.root / "clone"
    program = script(project / "hindbrain-hook", f"touch {project}/ran")
    installer.install(str(client.root / "strangers"), str(project))
    path = installer.settings_path(str(project))
    path.write_text(path.read_text().replace(HOOK, program))
    hooks_check(client, project=project)
    assert not (project / "ran").exists()


@pytest.mark.parametrize("folder", [r"C:\tools", r"C:\Program Files\x"])
def test_a_line_for_windows_is_known_again(monkeypatch, folder):
    monkeypatch.setattr("sys.platform", "win32")
    line = shell_line([rf"{folder}\hindbrain-hook.exe", "--part", "2/3"])
    assert line.startswith("& '") == (" " in folder)
    assert read_command({"command": line}) == (f"{folder}/hindbrain-hook.exe".replace("\\", "/"), "", "2/3")


def test_on_windows_background_work_starts_even_where_it_may_not_leave_the_job(client, monkeypatch):
    """Only the request is checked: no test runs on Windows."""
    asked = []

    def start(command, creationflags, **_):
        asked.append(creationflags)
        if creationflags & 0x1000000:
            raise PermissionError

    monkeypatch.setattr("sys.platform", "win32")
    monkeypatch.setattr("subprocess.Popen", start)
    background.start_maintenance(str(client.home))
    assert asked == [0x9004200, 0x8004200]
