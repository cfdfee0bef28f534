"""Connecting Gemini CLI: hooks and the server in `settings.json`, and a policy file."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from hindbrain_hooks.installing.commands import HOOK_PROGRAM, SERVER_NAME, hook_words, server_entry, shell_line
from hindbrain_hooks.installing.edited_file import Edits
from hindbrain_hooks.installing.hook_groups import TIMEOUT_SECONDS, Hook, containers, groups_for, our_hooks, set_hooks
from hindbrain_hooks.installing.own_file import MARK, OwnFile
from hindbrain_hooks.installing.receipts import Receipts
from hindbrain_hooks.installing.settings_file import SettingsFile
from hindbrain_store.base.paths import absolute
from hindbrain_store.base.text import strings_in

NAME = "gemini"
LABEL = "Gemini CLI"
EVENTS = ("SessionStart", "BeforeAgent", "AfterAgent", "SessionEnd")

_SERVER = ("mcpServers", SERVER_NAME)
_CONTAINERS = (*containers(EVENTS), _SERVER[:1])
_POLICY = "policies/hindbrain.toml"
_POLICY_TEXT = r"""# {mark}

[[rule]]
mcpName = "{server}"
toolName = {reading}
decision = "allow"
priority = 100

[[rule]]
toolName = "run_shell_command"
argsPattern = '{hook}|python.*hindbrain_|hindbrain[.ex\\"\x27]* [ \\"\x27]*(?:{guarded})\b'
decision = "ask_user"
priority = 900
"""


def hooks_path() -> Path:
    return _folder() / "settings.json"


def hooks_file() -> SettingsFile:
    return SettingsFile(hooks_path(), comments=True)


def server() -> object:
    return hooks_file().json.get(_SERVER)


def install(home: str, guarded: Sequence[str], receipts: Receipts) -> Edits:
    def make(words: list[str]) -> Hook:
        return {"name": SERVER_NAME, "type": "command", "command": shell_line(words), "timeout": TIMEOUT_SECONDS * 1000}

    settings = hooks_file()
    if not our_hooks(settings):
        receipts[settings.path] = settings.receipt(_CONTAINERS)
    set_hooks(settings, groups_for(home, EVENTS, hook_words(home, NAME), make))
    settings.put(_SERVER, server_entry(home, settings.json.get(_SERVER)))
    return Edits(settings, settings, OwnFile(_folder(), _POLICY, _policy(guarded)))


def uninstall(receipts: Receipts) -> Edits:
    settings = hooks_file()
    set_hooks(settings, {})
    settings.put(_SERVER, None)
    settings.tidy(_CONTAINERS, receipts[settings.path])
    return Edits(settings, settings, OwnFile(_folder(), _POLICY, ""))


def obstacle() -> tuple[str, str] | None:
    """Why Gemini CLI will not run hooks that are installed, and the remedy."""
    settings = hooks_file().json
    if settings.get(("hooksConfig", "enabled")) is False:
        return "Gemini CLI runs no hooks", "Take `hooksConfig.enabled` out of its settings."
    if SERVER_NAME in strings_in(settings.get(("hooksConfig", "disabled"))):
        return "the hooks are disabled in Gemini CLI", f"Run `/hooks enable {SERVER_NAME}` there."
    return None


def _folder() -> Path:
    return Path(absolute(os.environ.get("GEMINI_CLI_HOME") or "~"), ".gemini")


def _policy(guarded: Sequence[str]) -> str:
    from hindbrain_hooks.mcp_server.definitions import READING_TOOLS  # It loads the library.

    reading = json.dumps(READING_TOOLS)
    return _POLICY_TEXT.format(
        mark=MARK, server=SERVER_NAME, reading=reading, hook=HOOK_PROGRAM, guarded="|".join(guarded)
    )
