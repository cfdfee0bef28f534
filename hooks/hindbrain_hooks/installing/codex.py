"""Connecting Codex: hooks in `hooks.json`, the server in `config.toml`, and a file of rules."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path

from hindbrain_hooks.installing.commands import HOOK_PROGRAM, SERVER_NAME, hook_words, server_entry, shell_line
from hindbrain_hooks.installing.edited_file import Edits
from hindbrain_hooks.installing.hook_groups import (
    TIMEOUT_SECONDS,
    Groups,
    Hook,
    Installed,
    are_set,
    containers,
    groups_for,
    our_hooks,
    set_hooks,
)
from hindbrain_hooks.installing.own_file import MARK, OwnFile
from hindbrain_hooks.installing.receipts import WHOLE_FILE, Receipts
from hindbrain_hooks.installing.settings_file import SettingsFile
from hindbrain_hooks.installing.toml_file import TomlFile
from hindbrain_store.base.paths import absolute
from hindbrain_store.base.text import counted, mapping

NAME = "codex"
LABEL = "Codex"
EVENTS = ("SessionStart", "UserPromptSubmit", "Stop", "SubagentStop", "PreCompact", "SessionEnd")
TRUST_ADVICE = "Start `codex` and trust them when it asks, or with /hooks."

_SERVER = ("mcp_servers", SERVER_NAME)
_TRUST = ("hooks", "state")
_RULES = "rules/hindbrain.rules"
_LONGEST_AT_END_SECONDS = 3


def hooks_path() -> Path:
    return _folder() / "hooks.json"


def hooks_file() -> SettingsFile:
    return SettingsFile(hooks_path())


def server() -> object:
    return _config().get(_SERVER)


def install(home: str, guarded: Sequence[str], receipts: Receipts) -> Edits:
    hooks = hooks_file()
    config = _config()
    if not our_hooks(hooks):
        receipts[hooks.path] = hooks.receipt(containers(EVENTS))
    if config.get(_SERVER) is None:
        receipts[config.path] = {WHOLE_FILE: ""} if config.existed else {}
    wanted = _wanted_hooks(home)
    if not are_set(hooks, wanted):
        _drop_trust(hooks, config)
    set_hooks(hooks, wanted)
    config.put(_SERVER, server_entry(home, config.get(_SERVER)))
    return Edits(hooks, config, OwnFile(_folder(), _RULES, _rules(guarded)))


def uninstall(receipts: Receipts) -> Edits:
    hooks = hooks_file()
    config = _config()
    _drop_trust(hooks, config)
    set_hooks(hooks, {})
    hooks.tidy(containers(EVENTS), receipts[hooks.path])
    config.put(_SERVER, None)
    config.to_delete = not config.text and WHOLE_FILE not in receipts[config.path]
    return Edits(hooks, config, OwnFile(_folder(), _RULES, ""))


def obstacle() -> tuple[str, str] | None:
    """Why Codex will not run hooks that are installed, and the remedy. Only its owner may trust them."""
    config = _config()
    if config.get(("features", "hooks")) is False:
        return "Codex runs no hooks", f"Take `hooks = false` out of [features] in {config.path}."
    hooks = hooks_file()
    states = [mapping(config.get(_trust_path(hooks, config, each))) for each in our_hooks(hooks)]
    idle = [state for state in states if not state.get("trusted_hash") or state.get("enabled") is False]
    if idle:
        return f"Codex will not run {counted(len(idle), 'hook')} until trusted and enabled", TRUST_ADVICE
    return None


def _folder() -> Path:
    return Path(absolute(os.environ.get("CODEX_HOME") or "~/.codex"))


def _config() -> TomlFile:
    return TomlFile(_folder() / "config.toml")


def _wanted_hooks(home: str) -> Groups:
    def make(words: list[str]) -> Hook:
        return {"type": "command", "command": shell_line(words), "timeout": TIMEOUT_SECONDS}

    groups = groups_for(home, EVENTS, hook_words(home, NAME), make)
    groups["SessionEnd"]["hooks"][0]["timeout"] = _LONGEST_AT_END_SECONDS
    return groups


def _rules(guarded: Sequence[str]) -> str:
    patterns = [["hindbrain", list(guarded)], [HOOK_PROGRAM]] if guarded else [[HOOK_PROGRAM]]
    rules = [f'prefix_rule(pattern = {json.dumps(pattern)}, decision = "prompt")' for pattern in patterns]
    return "\n".join([f"# {MARK}", *rules, ""])


def _trust_path(hooks: SettingsFile, config: TomlFile, hook: Installed) -> tuple[str, ...]:
    """Codex knows a hook by its file and its place there. It may have followed links in the folder's path."""
    _, _, group, _, index = hook.path
    event = re.sub(r"(?<=.)(?=[A-Z])", "_", hook.event).lower()
    named, real = (f"{folder / hooks.path.name}:{event}:{group}:{index}" for folder in (_folder(), _folder().resolve()))
    return (*_TRUST, real if config.get((*_TRUST, real)) else named)


def _drop_trust(hooks: SettingsFile, config: TomlFile) -> None:
    """What Codex has noted of hooks that are about to go. Left behind, it would make their successors seem trusted."""
    for each in our_hooks(hooks):
        config.put(_trust_path(hooks, config, each), None)
    for table in (_TRUST, _TRUST[:1]):
        if config.changed and config.get(table) == {}:
            config.put(table, None)
