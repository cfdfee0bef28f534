"""`install` registers the MCP server, and adds only the hooks that the settings call for."""

import json

import pytest

from hindbrain_hooks import installer
from hindbrain_hooks.installing.claude_setup import mcp_registrations
from tests.support import BIN

SERVER = [str(BIN / "hindbrain"), "mcp"]


def hooks(client):
    return json.loads((client.config / "settings.json").read_text()).get("hooks", {})


@pytest.mark.parametrize("scope", [None, "."])
@pytest.mark.parametrize(
    "before", [None, b"{}", b'{\n  "mcpServers": {},\n  "projects": {}\n}', b'{"mcpServers": {"x": {"command": "y"}}}']
)
def test_the_server_comes_and_goes_without_a_trace(client, before, scope):
    path, home = client.config / ".claude.json", str(client.home)
    client.config.mkdir()
    if before:
        path.write_bytes(before)
    installer.install(home, scope)
    assert not installer.install(home, scope).changed
    assert mcp_registrations(".") == [SERVER]
    assert mcp_registrations(None) == ([] if scope else [SERVER])
    installer.uninstall(home, scope)
    assert (path.read_bytes() if path.exists() else None) == before


@pytest.mark.parametrize("scope", [None, "shop"])
def test_the_skill_comes_and_goes_unless_its_owner_has_taken_it_over(client, scope):
    (client.root / "shop").mkdir()
    home = str(client.home)
    skill = installer.install(home, scope, dry_run=True).own.path
    assert not skill.exists()
    installer.install(home, scope)
    assert "`digest`" in skill.read_text()
    installer.uninstall(home, scope)
    assert not skill.parent.parent.exists() and not (client.root / "shop" / ".claude").exists()
    installer.install(home, scope)
    skill.write_text("My own wording")
    installer.install(home, scope)
    installer.uninstall(home, scope)
    assert skill.read_text() == "My own wording"


def test_a_moved_program_is_mended_and_its_owners_additions_stay(client):
    client.config.mkdir()
    entry = {"command": "/gone/hindbrain", "args": ["mcp"], "env": {"HINDBRAIN_EMBEDDINGS": "off"}}
    (path := client.config / ".claude.json").write_text(json.dumps({"mcpServers": {"hindbrain": entry}}))
    client.run("install")
    assert mcp_registrations(None) == [SERVER]
    assert json.loads(path.read_text())["mcpServers"]["hindbrain"]["env"] == entry["env"] | {
        "HINDBRAIN_HOME": str(client.home)
    }


@pytest.mark.parametrize("setting", ["HINDBRAIN_GUARD_COMMANDS", "HINDBRAIN_FILE_NOTES"])
def test_a_hook_runs_before_tools_only_when_it_has_work(client, monkeypatch, setting):
    installer.install(str(client.home), None)
    assert "PreToolUse" not in hooks(client)
    monkeypatch.setenv(setting, "on")
    installer.install(str(client.home), None)
    assert [group["matcher"] for group in hooks(client)["PreToolUse"]] == ["Bash|PowerShell|Read|Edit|Write|MultiEdit"]
    monkeypatch.delenv(setting)
    installer.install(str(client.home), None)
    assert not hooks(client).get("PreToolUse")
    installer.uninstall(str(client.home), None)
    assert not list(client.config.iterdir())


def test_beside_the_plugin_only_the_rules_are_added(client):
    client.config.mkdir()
    (path := client.config / "settings.json").write_text(before := '{"enabledPlugins": {"hindbrain@hindbrain": true}}')
    assert installer.plugin_enabled()
    assert "only the permission rules" in client.run("install").stdout
    client.run("install")
    assert not hooks(client) and not mcp_registrations(None) and "hindbrain approve" in path.read_text()
    client.run("uninstall")
    assert path.read_text() == before
