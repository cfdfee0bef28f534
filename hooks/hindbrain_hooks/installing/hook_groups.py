"""Our hooks in a settings file. All three agents list them alike: by event, in groups that may have a matcher."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from hindbrain_hooks.briefing import hooks_to_install
from hindbrain_hooks.installing.commands import HookCommand, read_command
from hindbrain_hooks.installing.json_text import JsonPath
from hindbrain_hooks.installing.settings_file import SettingsFile
from hindbrain_store.base.settings import load_settings
from hindbrain_store.base.text import mapping, string

TIMEOUT_SECONDS = 10

Hook = dict[str, Any]
Groups = dict[str, dict[str, Any]]
"""By event."""


class Installed(NamedTuple):
    event: str
    matcher: str
    hook: Hook
    command: HookCommand
    path: JsonPath


def our_hooks(settings: SettingsFile) -> list[Installed]:
    found = []
    for event, groups in mapping(settings.json.get(["hooks"])).items():
        for group_index, group in enumerate(map(mapping, _listed(groups))):
            for index, hook in enumerate(map(mapping, _listed(group.get("hooks")))):
                command = read_command(hook)
                if command:
                    path = ("hooks", event, group_index, "hooks", index)
                    found.append(Installed(event, string(group.get("matcher")), hook, command, path))
    return found


def recorded_home(settings: SettingsFile) -> str:
    """The store that the hooks name; empty if they leave it to the client's environment."""
    return next((each.command.home for each in our_hooks(settings) if each.command.home), "")


def containers(events: Iterable[str]) -> list[JsonPath]:
    return [*(("hooks", event) for event in events), ("hooks",)]


def groups_for(home: str, events: Iterable[str], words: list[str], make: Callable[[list[str]], Hook]) -> Groups:
    """A hook for each event, and as many for a start as its context needs. `make` turns a command into a hook."""
    groups = {event: {"hooks": [make(words)]} for event in events}
    parts = hooks_to_install(load_settings(home))
    if parts > 1:
        numbered = [make([*words, "--part", f"{part}/{parts}"]) for part in range(1, parts + 1)]
        groups["SessionStart"] = {"hooks": numbered}
    return groups


def are_set(settings: SettingsFile, wanted: Groups) -> bool:
    """Whatever else their owner has changed in them, such as a timeout."""
    present = [_gist(each.event, each.matcher, each.hook) for each in our_hooks(settings)]
    asked = [_gist(event, group.get("matcher", ""), hook) for event, group in wanted.items() for hook in group["hooks"]]
    return sorted(present) == sorted(asked)


def set_hooks(settings: SettingsFile, wanted: Groups) -> None:
    """Hooks that are right already are left where they are."""
    if are_set(settings, wanted):
        return
    for each in reversed(our_hooks(settings)):
        alone = len(settings.json.get(each.path[:-1])) == 1
        settings.json.remove(each.path[:-2] if alone else each.path)
    for event, group in wanted.items():
        settings.ensure(("hooks", event), [])
        settings.json.add(("hooks", event), group)


def _gist(event: str, matcher: str, hook: Hook) -> str:
    return repr((event, matcher, hook["command"], hook.get("args")))


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else []
