"""`install`, `uninstall` and `doctor` for Codex and Gemini CLI."""

import json
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hindbrain_hooks import installer
from hindbrain_hooks.connection_checks import check_connections
from hindbrain_hooks.installing import codex, gemini
from hindbrain_tui.command_table import GUARDED_COMMANDS
from tests.support import BIN

CONFIGS = {
    "no file": None,
    "no bytes": "",
    "comments": '# Mine.\nmodel = "gpt"  # the usual\n\n[mcp_servers.docs]\ncommand = "docs"\n\n# Last words.\n',
    "no last newline": 'model = "gpt"',
    "blank lines at the end": "[features]\napps = false\n\n\n",
    "windows": '# Mine.\r\n[mcp_servers.docs]\r\ncommand = "docs"\r\n',
    "servers apart": '[mcp_servers.a]\ncommand = "a"\n[tui]\nx = 1\n[mcp_servers.b]\ncommand = "b"\n',
    "an empty table of servers": "[mcp_servers]\n",
    "dotted": 'mcp_servers.docs.command = "docs"\n',
    "inline": 'mcp_servers = {docs = {command = "docs"}}\n',
}
SETTINGS = {
    "no file": None,
    "plain": '{\n  "ui": {"theme": "x"}\n}\n',
    "comments": '// Mine.\n{\n  /* a, "b" } */\n  "url": "http://x//y" // the last\n  // and after it\n}\n',
    "only comments inside": "{\n  // nothing yet\n}\n",
    "in containers": '{\n  "hooks": {\n    "AfterAgent": [ // soon\n    ]\n  },\n  "mcpServers": { /* none */ }\n}',
    "their hooks": '{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "x"}]} /* mine */]}}',
}


def files(root):
    found = [path for name in (".codex", ".gemini") for path in (root / name, *(root / name).rglob("*"))]
    return {path: path.is_dir() or path.read_bytes() for path in found if path.exists()}


def write(path, text):
    if text is not None:
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode())
    return path


def install(client, agent, **options):
    return installer.install(str(client.home), None, GUARDED_COMMANDS, agent=agent, **options)


def round_trip(client, agent):
    before = files(client.root)
    assert "hindbrain-hook" in install(client, agent, dry_run=True).diff()
    assert files(client.root) == before
    install(client, agent)
    assert installer.OTHER_AGENTS[agent].server()["env"] == {"HINDBRAIN_HOME": str(client.home)}
    assert not install(client, agent).changed
    installer.uninstall(str(client.home), None, agent=agent)
    assert files(client.root) == before


def checks(client):
    return {each.name: each for each in check_connections(str(client.home), str(client.root), GUARDED_COMMANDS)}


def trust(config):
    """As Codex notes it."""
    events = ("session_start", "user_prompt_submit", "stop", "subagent_stop", "pre_compact", "session_end")
    tables = [f'\n[hooks.state."{codex.hooks_path()}:{event}:0:0"]\ntrusted_hash = "sha256:1"\n' for event in events]
    config.write_text(config.read_text() + "\n[hooks.state]\n" + "".join(tables))


@pytest.mark.parametrize("before", CONFIGS.values(), ids=CONFIGS)
def test_codexs_files_end_as_they_began(client, before):
    write(client.root / ".codex" / "config.toml", before)
    round_trip(client, "codex")


@pytest.mark.parametrize("before", SETTINGS.values(), ids=SETTINGS)
def test_geminis_files_end_as_they_began(client, before):
    write(gemini.hooks_path(), before)
    round_trip(client, "gemini")


@settings(max_examples=40)
@given(st.lists(st.sampled_from(["", " ", "\n", "/* , */", " // }\n", "\r\n\t"]), min_size=13, max_size=13))
def test_comments_anywhere_in_geminis_settings_stay(client, gaps):
    tokens = ["{", '"hooks"', ":", "{", '"AfterAgent": [', "]", "}", ",", '"mcpServers": {', '"a": {}', "}", "}", ""]
    write(gemini.hooks_path(), "".join(gap + token for gap, token in zip(gaps, tokens, strict=True)))
    round_trip(client, "gemini")


def test_what_was_written_after_ours_stays_and_codexs_trust_in_ours_goes(client):
    config = write(client.root / ".codex" / "config.toml", CONFIGS["comments"])
    install(client, "codex")
    later = '\n# For work.\n[profiles.work]\nmodel = "big"\n'
    config.write_text(config.read_text() + '\n[mcp_servers.hindbrain.tools.forget]\napproval_mode = "prompt"\n' + later)
    trust(config)
    installer.uninstall(str(client.home), None, agent="codex")
    assert config.read_text() == CONFIGS["comments"] + later


def test_a_moved_server_is_mended_and_its_owners_additions_stay(client):
    before = '[mcp_servers.hindbrain]\ncommand = "/gone"\ntool_timeout_sec = 9\n[mcp_servers.hindbrain.env]\nA = "b"\n'
    config = write(client.root / ".codex" / "config.toml", before + "\n# Mine.\n[tui]\nx = 1\n")
    install(client, "codex")
    server = tomllib.loads(config.read_text())["mcp_servers"]["hindbrain"]
    assert (server["command"], server["tool_timeout_sec"], server["env"]["A"]) == (str(BIN / "hindbrain"), 9, "b")
    assert "# Mine.\n[tui]" in config.read_text()


@pytest.mark.parametrize(
    ("agent", "name", "text"),
    [
        ("codex", ".codex/config.toml", "model = "),
        ("codex", ".codex/config.toml", "mcp_servers = 1"),
        ("codex", ".codex/hooks.json", '{"hooks": []}'),
        ("gemini", ".gemini/settings.json", '{"a": 1, /* open'),
        ("gemini", ".gemini/settings.json", '{"mcpServers": []}'),
    ],
)
def test_a_file_that_cannot_be_edited_is_named_and_nothing_is_written(client, agent, name, text):
    path = write(client.root / name, text)
    before = files(client.root)
    [line] = client.run("install", "--agent", agent, status=1).stderr.splitlines()
    assert str(path) in line and "left alone" in line
    assert files(client.root) == before


def test_other_agents_have_no_install_for_one_project(client):
    assert "leave out --project" in client.run("install", "--agent", "gemini", "--project", ".", status=1).stderr


def test_the_owner_is_told_to_trust_codexs_hooks_and_again_when_they_change(client):
    assert "trust them" in client.run("install", "--agent", "codex").stderr
    assert "/hooks" in checks(client)["codex"].remedy
    trust(client.root / ".codex" / "config.toml")
    assert {name: each.ok for name, each in checks(client).items()} == {"codex": True}
    (client.home / "config.toml").write_text("context_budget_tokens = 7000\n")
    assert "trust them" in client.run("install", "--agent", "codex").stderr


def test_doctor_mends_geminis_hooks_and_names_what_stops_them(client):
    install(client, "gemini")
    path = gemini.hooks_path()
    path.write_text(path.read_text().replace(str(BIN / "hindbrain-hook"), "/gone/hindbrain-hook"))
    assert "no longer there" in checks(client)["gemini"].detail
    assert "fixed gemini" in client.run("doctor", "--fix").stdout
    path.write_text(json.dumps(json.loads(path.read_text()) | {"hooksConfig": {"disabled": ["hindbrain"]}}))
    assert "/hooks enable" in checks(client)["gemini"].remedy
    path.write_text("{")
    assert "not valid JSON" in checks(client)["gemini"].detail
