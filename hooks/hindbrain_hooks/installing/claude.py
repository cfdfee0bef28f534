"""Connecting Claude Code: hooks, the server, permission rules and a skill."""

import shlex
import sys
from collections.abc import Sequence
from importlib.resources import files

from hindbrain_hooks.handling import EVENTS
from hindbrain_hooks.installing import claude_rules as rules
from hindbrain_hooks.installing.claude_setup import (
    plugin_enabled,
    server_path,
    servers_path,
    settings_path,
    takes_arguments,
)
from hindbrain_hooks.installing.commands import HOME_VARIABLE, SERVER_NAME, hook_words, server_entry, usual_home
from hindbrain_hooks.installing.edited_file import Edits
from hindbrain_hooks.installing.hook_groups import (
    TIMEOUT_SECONDS,
    Groups,
    Hook,
    containers,
    groups_for,
    our_hooks,
    set_hooks,
)
from hindbrain_hooks.installing.json_text import JsonPath
from hindbrain_hooks.installing.own_file import MARK, OwnFile
from hindbrain_hooks.installing.receipts import Receipt, Receipts
from hindbrain_hooks.installing.settings_file import SettingsFile
from hindbrain_store.base.settings import load_settings
from hindbrain_store.base.text import mapping

PLAN_MATCHER = "ExitPlanMode"
_ADVISED_TOOLS = "Bash|PowerShell|Read|Edit|Write|MultiEdit"
_CONTAINERS = (*containers((*EVENTS, "PreToolUse")), *rules.CONTAINERS, ("env",))
_HOME_SETTING = ("env", HOME_VARIABLE)
_SKILL = "skills/hindbrain-learn/SKILL.md"


def install(home: str, project: str | None, guarded: Sequence[str], receipts: Receipts) -> Edits:
    """With the plugin enabled, which brings its own hooks, server and skills, only what it cannot bring is added."""
    settings = SettingsFile(settings_path(project))
    servers = SettingsFile(servers_path())
    by_plugin = plugin_enabled(project)
    if not (our_hooks(settings) or (by_plugin and settings.path in receipts)):
        receipts[settings.path] = settings.receipt(_CONTAINERS) | {rules.ADDED[rules.ASK]: ""}
    if not _has_any_server(servers):
        receipts[servers.path] = servers.receipt(_server_containers(project))
    receipt = _receipt(settings, receipts)
    set_hooks(settings, {} if by_plugin else wanted_hooks(home, project))
    rules.add_rules(settings, rules.ASK, rules.ask_rules(guarded), receipt)
    rules.add_rules(settings, rules.ALLOW, rules.allow_rules(by_plugin=by_plugin), receipt)
    _set_home(settings, home if by_plugin and home != usual_home() else None, receipt)
    entry = server_entry(home, servers.json.get(server_path(project))) | {"type": "stdio"}
    servers.put(server_path(project), None if by_plugin else entry)
    skill = files("hindbrain_hooks").joinpath("skills/learn/SKILL.md").read_text(encoding="utf-8")
    text = "" if by_plugin else f"{skill}\n<!-- {MARK} -->\n"
    return Edits(settings, servers, OwnFile(settings.path.parent, _SKILL, text))


def uninstall(project: str | None, guarded: Sequence[str], receipts: Receipts) -> Edits:
    settings = SettingsFile(settings_path(project))
    servers = SettingsFile(servers_path())
    receipt = _receipt(settings, receipts)
    set_hooks(settings, {})
    allowed = [*rules.allow_rules(by_plugin=False), *rules.allow_rules(by_plugin=True)]
    for path, usual in ((rules.ASK, rules.ask_rules(guarded)), (rules.ALLOW, allowed)):
        rules.remove_rules(settings, path, rules.added_rules(receipt, path) if settings.path in receipts else usual)
    _set_home(settings, None, receipt)
    servers.put(server_path(project), None)
    servers.tidy(_server_containers(project), receipts[servers.path])
    settings.tidy(_CONTAINERS, receipt)
    return Edits(settings, servers, OwnFile(settings.path.parent, _SKILL, ""))


def wanted_hooks(home: str, project: str | None) -> Groups:
    # Copilot CLI runs a project's hooks too, through a shell and without their `args`.
    with_args = takes_arguments() and (project is None or sys.platform == "win32")

    def make(words: list[str]) -> Hook:
        command = {"command": words[0], "args": words[1:]} if with_args else {"command": shlex.join(words)}
        return {"type": "command", **command, "timeout": TIMEOUT_SECONDS}

    words = hook_words(home)
    groups = groups_for(home, EVENTS, words, make)
    groups["PostToolUse"] = {"matcher": PLAN_MATCHER, "hooks": [make(words)]}
    settings = load_settings(home)
    if settings.guard_commands or settings.file_notes:
        groups["PreToolUse"] = {"matcher": _ADVISED_TOOLS, "hooks": [make(words)]}
    return groups


def _receipt(settings: SettingsFile, receipts: Receipts) -> Receipt:
    """An install from before tools were allowed left these two containers alone, so they are their owner's."""
    receipt = receipts[settings.path]
    if settings.path in receipts and rules.ADDED[rules.ALLOW] not in receipt:
        receipt |= settings.receipt([rules.ALLOW, _HOME_SETTING[:1]])
    return receipt


def _set_home(settings: SettingsFile, home: str | None, receipt: Receipt) -> None:
    """A plugin's commands are fixed, so its store is named in the client's environment. The owner's own value stays."""
    if settings.json.get(_HOME_SETTING) not in (None, receipt.pop(HOME_VARIABLE, None)):
        return
    settings.put(_HOME_SETTING, home)
    if home:
        receipt[HOME_VARIABLE] = home


def _server_containers(project: str | None) -> list[JsonPath]:
    path = server_path(project)
    return [path[:length] for length in range(len(path) - 1, 0, -1)]


def _has_any_server(servers: SettingsFile) -> bool:
    scopes = [servers.json.get([]), *mapping(servers.json.get(["projects"])).values()]
    return any(SERVER_NAME in mapping(mapping(scope).get("mcpServers")) for scope in scopes)
