"""Putting our hooks into the client's settings, and taking them out so that the file ends as it began."""

import json
import re
import shlex
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from hindbrain_hooks.json_edit import JsonPath
from hindbrain_hooks.payloads import EVENTS
from hindbrain_hooks.settings_file import SettingsFile
from hindbrain_store.errors import InvalidInputError
from hindbrain_store.places import AtomicFile, absolute, client_folder, private_folder
from hindbrain_store.sources.claude_tools import mapping, string

HOOK_PROGRAM = "hindbrain-hook"
# An agent has a shell, so the client must ask before it decides in a person's place.
ASK_RULES = ("Bash(hindbrain approve:*)", "Bash(hindbrain purge:*)")
_ASK = ("permissions", "ask")
_CONTAINERS = (*(("hooks", event) for event in EVENTS), ("hooks",), _ASK, ("permissions",))
_OUR_COMMAND = re.compile(rf"(?:^|[\s/\\'\"]){HOOK_PROGRAM}(?:\.exe)?['\"]?$")
_TIMEOUT_SECONDS = 10


def settings_path(project: str | None) -> Path:
    """A project's local settings, not its shared ones: the command holds a path of this machine."""
    if project is None:
        return Path(client_folder(), "settings.json")
    if not Path(absolute(project)).is_dir():
        raise InvalidInputError(f"{project} is not a folder")
    return Path(absolute(project), ".claude", "settings.local.json")


def install(home: str, project: str | None, *, dry_run: bool = False) -> SettingsFile:
    settings = SettingsFile(settings_path(project))
    receipt = _receipt_for(settings)
    first_time, command = not any(_our_hooks(settings)), shlex.quote(find_program(HOOK_PROGRAM))
    if installed_commands(settings) != {event: [command] for event in EVENTS}:
        _remove_hooks(settings)
        for event in EVENTS:
            hook = {"type": "command", "command": command, "timeout": _TIMEOUT_SECONDS}
            settings.ensure(("hooks", event), [])
            settings.json.add(("hooks", event), {"hooks": [hook | {"async": True} if event == "PostToolUse" else hook]})
    settings.ensure(_ASK, [])
    for rule in ASK_RULES:
        if rule not in settings.json.get(_ASK):
            settings.json.add(_ASK, rule)
    if not dry_run:
        settings.save()
        if first_time:
            _save_receipts(home, _receipts(home) | {str(settings.path): receipt})
    return settings


def uninstall(home: str, project: str | None, *, dry_run: bool = False) -> SettingsFile:
    settings = SettingsFile(settings_path(project))
    theirs = mapping(_receipts(home).get(str(settings.path), {"": "{}\n"}))
    _remove_hooks(settings)
    for rule in ASK_RULES:
        while rule not in theirs and isinstance(rules := settings.json.get(_ASK), list) and rule in rules:
            settings.json.remove((*_ASK, rules.index(rule)))
    for path in _CONTAINERS if settings.changed else ():
        if settings.json.get(path) in ([], {}):
            if spelling := theirs.get(".".join(path)):
                settings.json.respell(path, spelling)
            else:
                settings.json.remove(path)
    emptied = settings.changed and not settings.json.get([])
    if emptied and "" in theirs:
        settings.json.text = theirs[""]
    if not dry_run:
        settings.save(delete=emptied and "" not in theirs and not settings.path.is_symlink())
        if project and settings.changed:
            with suppress(OSError):  # Goes only if nothing else is in it.
                settings.path.parent.rmdir()
    return settings


def installed_commands(settings: SettingsFile) -> dict[str, list[str]]:
    commands: dict[str, list[str]] = {}
    for path in _our_hooks(settings):
        commands.setdefault(str(path[1]), []).append(settings.json.get(path)["command"])
    return commands


def is_installed(project: str | None) -> bool:
    """For the user, or for that project."""
    for scope in dict.fromkeys((None, project)):
        with suppress(InvalidInputError):
            if any(_our_hooks(SettingsFile(settings_path(scope)))):
                return True
    return False


def find_program(name: str) -> str:
    """The one beside this interpreter, so that hooks and app are of one version."""
    if found := shutil.which(name, path=Path(sys.executable).parent) or shutil.which(name):
        return absolute(found)
    raise InvalidInputError(f"{name} is neither beside {sys.executable} nor on the PATH; install Hindbrain again")


def _our_hooks(settings: SettingsFile) -> Iterator[JsonPath]:
    for event, groups in mapping(settings.json.get(["hooks"])).items():
        for group_index, group in enumerate(groups if isinstance(groups, list) else []):
            hooks = mapping(group).get("hooks")
            for index, hook in enumerate(hooks if isinstance(hooks, list) else []):
                if _OUR_COMMAND.search(string(mapping(hook).get("command"))):
                    yield "hooks", event, group_index, "hooks", index


def _remove_hooks(settings: SettingsFile) -> None:
    for path in reversed(list(_our_hooks(settings))):
        alone = len(settings.json.get(path[:-1])) == 1
        settings.json.remove(path[:-2] if alone else path)


def _receipt_for(settings: SettingsFile) -> dict[str, str]:
    """What must stay when we go: containers that were there empty, as they were spelt, and rules like ours."""
    receipt = {
        ".".join(path): settings.json.spelling(path) for path in _CONTAINERS if settings.json.get(path) in ([], {})
    }
    if settings.existed and not settings.json.get([]):
        receipt[""] = settings.before
    rules = settings.json.get(_ASK)
    return receipt | {rule: rule for rule in ASK_RULES if isinstance(rules, list) and rule in rules}


def _receipts(home: str) -> dict[str, dict[str, str]]:
    """By settings file."""
    try:
        return mapping(json.loads(Path(home, "installs.json").read_bytes()))
    except (OSError, ValueError):
        return {}


def _save_receipts(home: str, receipts: dict[str, dict[str, str]]) -> None:
    with AtomicFile(str(Path(private_folder(home), "installs.json"))) as file:
        file.write(json.dumps(receipts).encode())
