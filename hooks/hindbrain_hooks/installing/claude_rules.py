"""Claude Code's permission rules: ask before an agent acts as the owner, and let it read memory freely."""

import sys
from collections.abc import Iterable, Sequence

from hindbrain_hooks.installing.commands import SERVER_NAME
from hindbrain_hooks.installing.receipts import Receipt
from hindbrain_hooks.installing.settings_file import SettingsFile

ASK = ("permissions", "ask")
ALLOW = ("permissions", "allow")
CONTAINERS = (ASK, ALLOW, ("permissions",))
ADDED = {ASK: "added rules", ALLOW: "allowed tools"}
"""The keys in a receipt."""

# The hook takes whatever it is piped for the client's word, and the library can do all that the commands can.
_OTHER_DOORS = ("*hindbrain-hook*", "*python*hindbrain_*")
_FIRST_GUARDED = "approve purge reject resolve remember promote pin publish forget restore undo import uninstall"
FIRST_RELEASE_RULES = tuple(f"Bash(hindbrain {command}:*)" for command in _FIRST_GUARDED.split())
"""What an install by the first release has, for `uninstall` to take out."""


def ask_rules(commands: Sequence[str]) -> list[str]:
    """For each command, the prefix that any client understands, and a pattern for a path or a runner before it."""
    programs = ("hindbrain", "hindbrain.exe") if sys.platform == "win32" else ("hindbrain",)
    patterns = [*(f"*{program} {command}*" for command in commands for program in programs), *_OTHER_DOORS]
    prefixes = [f"Bash(hindbrain {command}:*)" for command in commands]
    return [*prefixes, *(f"{tool}({pattern})" for tool in ("Bash", "PowerShell") for pattern in patterns)]


def allow_rules(*, by_plugin: bool) -> list[str]:
    from hindbrain_hooks.mcp_server.definitions import READING_TOOLS  # It loads the library.

    server = f"plugin_{SERVER_NAME}_{SERVER_NAME}" if by_plugin else SERVER_NAME
    return [f"mcp__{server}__{tool}" for tool in READING_TOOLS]


def add_rules(settings: SettingsFile, path: tuple[str, str], wanted: Iterable[str], receipt: Receipt) -> None:
    """The receipt gains those that were not there."""
    settings.ensure(path, [])
    present = settings.json.get(path)
    missing = [rule for rule in wanted if rule not in present]
    for rule in missing:
        settings.json.add(path, rule)
    receipt[ADDED[path]] = "\n".join(dict.fromkeys([*added_rules(receipt, path), *missing]))


def added_rules(receipt: Receipt, path: tuple[str, str]) -> list[str]:
    """A receipt of the first release lists instead those of its rules that were there already."""
    if path == ASK and ADDED[ASK] not in receipt:
        return [rule for rule in FIRST_RELEASE_RULES if rule not in receipt]
    return receipt.get(ADDED[path], "").splitlines()


def remove_rules(settings: SettingsFile, path: tuple[str, str], ours: Sequence[str]) -> None:
    rules = settings.json.get(path)
    if not isinstance(rules, list):
        return
    for index in reversed(range(len(rules))):
        if rules[index] in ours:
            settings.json.remove((*path, index))
