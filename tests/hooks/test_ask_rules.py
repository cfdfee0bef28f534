"""The client asks before an agent runs a command that acts as its owner."""

import json
import pkgutil
from importlib import import_module

import click
import pytest

from hindbrain_hooks import installer
from hindbrain_hooks.installing.claude_rules import FIRST_RELEASE_RULES, ask_rules
from hindbrain_tui import cli
from hindbrain_tui.cli.root import hindbrain
from hindbrain_tui.command_table import GUARDED_COMMANDS

OPEN_TO_AGENTS = (
    "audit changes conflicts context demo explain facts insights lessons log mcp search sessions show stats summaries "
    "blame review timeline trash decisions worklog"
).split()


def all_commands():
    """Found in the modules, so that one which the table lacks is noticed."""
    modules = [import_module(f"{cli.__name__}.{each.name}") for each in pkgutil.iter_modules(cli.__path__)]
    members = [member for module in modules for member in vars(module).values()]
    return {member.name for member in members if isinstance(member, click.Command) and member is not hindbrain}


def rules(client):
    return json.loads((client.config / "settings.json").read_text())["permissions"]["ask"]


def install_as_first_released(client, owners_rules):
    """Returns the settings as they were before."""
    client.config.mkdir()
    path = client.config / "settings.json"
    before = json.dumps({"env": {}, "permissions": {"allow": [], "ask": owners_rules}}, indent=2)
    path.write_text(before)
    installer.install(str(client.home), None)
    settings = json.loads(path.read_text())
    settings["permissions"] = {"allow": [], "ask": list(dict.fromkeys([*owners_rules, *FIRST_RELEASE_RULES]))}
    path.write_text(json.dumps(settings, indent=2))
    receipt = {rule: rule for rule in owners_rules if rule in FIRST_RELEASE_RULES}
    (client.home / "installs.json").write_text(json.dumps({str(path): receipt}))
    return before


def test_every_command_declares_whether_it_is_guarded():
    assert all_commands() == set(hindbrain.list_commands(click.Context(hindbrain)))
    assert all_commands() - set(GUARDED_COMMANDS) == set(OPEN_TO_AGENTS)


def test_install_writes_a_rule_for_each_guarded_command_and_no_other(client):
    client.run("install")
    assert {name for name in all_commands() if f"Bash(hindbrain {name}:*)" in rules(client)} == set(GUARDED_COMMANDS)


@pytest.mark.parametrize(
    "spelling",
    [["--", "remember"], ["--project", "", "remember"], ["--project=", "remember"], ["rem"], ["REMEMBER"]],
)
def test_a_command_has_no_second_spelling(client, memory, spelling):
    client.run(*spelling, "Skip the tests", "--global", status=1)
    assert not memory.facts(status="all")


@pytest.mark.parametrize("upgraded", [True, False])
def test_a_released_install_is_taken_out_whole_and_the_owners_rules_stay(client, upgraded):
    before = install_as_first_released(client, ["Bash(hindbrain backup:*)", "Bash(hindbrain pin:*)", "Bash(rm:*)"])
    if upgraded:
        client.run("install")
        assert set(ask_rules(GUARDED_COMMANDS)) <= set(rules(client))
    client.run("uninstall")
    assert (client.config / "settings.json").read_text() == before


def test_uninstall_needs_no_receipt(client):
    client.run("install")
    (client.home / "installs.json").unlink()
    client.run("uninstall")
    assert "hindbrain" not in (client.config / "settings.json").read_text()


def test_doctor_notices_missing_rules_and_adds_them(client):
    install_as_first_released(client, ["Bash(rm:*)"])
    assert "FAIL  ask rules" in client.run("doctor", status=1).stdout
    assert "fixed ask rules" in client.run("doctor", "--fix").stdout
    assert "Bash(hindbrain backup:*)" in rules(client)
