"""Giving the client our hooks, server and skill, and taking them out so that each file ends as it began."""

import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from hindbrain_hooks.briefing import hooks_to_install
from hindbrain_hooks.handling import EVENTS, PART_VARIABLE, PLAN_TOOL
from hindbrain_hooks.settings_file import JsonPath, SettingsFile
from hindbrain_hooks.skill_file import SkillFile
from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.paths import AtomicFile, absolute, client_folder, private_folder
from hindbrain_store.base.projects import project_of
from hindbrain_store.base.settings import Settings, load_settings
from hindbrain_store.base.text import mapping, string, strings_in

HOOK_PROGRAM = "hindbrain-hook"
SERVER_NAME = "hindbrain"
_ASK = ("permissions", "ask")
_ADDED_RULES = "added rules"
_CONTAINERS = (*(("hooks", event) for event in (*EVENTS, "PreToolUse")), ("hooks",), _ASK, ("permissions",))
# A command that also does something else is its owner's.
_OUR_COMMAND = re.compile(rf"^(?!.*(?:&&|\||; ))(?:.*[\s/\\'\"])?{HOOK_PROGRAM}(?:\.exe)?['\"]?$")
_LATER_PART = re.compile(rf"{PART_VARIABLE}=[2-9]")
_ADVISED_TOOLS = "Bash|Read|Edit|Write|MultiEdit"
_TIMEOUT_SECONDS = 10

# The hook takes whatever it is piped for the client's word, and the library can do all that the commands can.
_OTHER_DOORS = ("Bash(*hindbrain-hook*)", "Bash(*python*hindbrain_*)")
_FIRST_GUARDED = "approve purge reject resolve remember promote pin publish forget restore undo import uninstall"
FIRST_RELEASE_RULES = tuple(f"Bash(hindbrain {command}:*)" for command in _FIRST_GUARDED.split())
"""What an install by the first release has, for `uninstall` to take out."""


class Edits(NamedTuple):
    settings: SettingsFile
    servers: SettingsFile
    skill: SkillFile

    @property
    def changed(self) -> bool:
        return any(file.changed for file in self)

    def diff(self) -> str:
        return "\n".join(file.diff() for file in self if file.changed)


def settings_path(project: str | None) -> Path:
    """A project's local settings, not its shared ones: the command holds a path of this machine."""
    if project is None:
        return Path(client_folder(), "settings.json")
    if not Path(absolute(project)).is_dir():
        raise InvalidInputError(f"{project} is not a folder")
    return Path(absolute(project), ".claude", "settings.local.json")


def servers_path() -> Path:
    """Where the client keeps its MCP servers: inside its folder only if that was moved."""
    return Path(client_folder() if os.environ.get("CLAUDE_CONFIG_DIR") else absolute("~"), ".claude.json")


def install(home: str, project: str | None, guarded: Sequence[str] = (), *, dry_run: bool = False) -> Edits:
    """`guarded` names the commands that the client is to ask about.

    With the plugin enabled, which brings its own hooks, server and skills, only the permission rules are added.
    """
    settings = SettingsFile(settings_path(project))
    servers = SettingsFile(servers_path())
    receipts = _receipts(home)
    by_plugin = plugin_enabled(project)
    has_rules = by_plugin and receipts.get(str(settings.path)) is not None
    if not (any(_our_hooks(settings)) or has_rules):
        receipts[str(settings.path)] = _receipt_for(settings, _CONTAINERS) | {_ADDED_RULES: ""}
    if not _has_any_server(servers):
        receipts[str(servers.path)] = _receipt_for(servers, _server_containers(project))
    _set_hooks(settings, [] if by_plugin else _wanted_hooks(load_settings(home)))
    settings.ensure(_ASK, [])
    _add_rules(settings, ask_rules(guarded), receipts.get(str(settings.path)))
    _set_server(servers, project, None if by_plugin else [find_program("hindbrain"), "mcp"])
    skill = SkillFile(settings.path.parent, wanted=not by_plugin)
    if not dry_run:
        servers.save()  # First, because a running client rewrites it often and it may have to be tried again.
        settings.save()
        _save_receipts(home, receipts)
        skill.save()
    return Edits(settings, servers, skill)


def uninstall(home: str, project: str | None, guarded: Sequence[str] = (), *, dry_run: bool = False) -> Edits:
    settings = SettingsFile(settings_path(project))
    servers = SettingsFile(servers_path())
    receipts = _receipts(home)
    theirs = {file: mapping(receipts.get(str(file.path), {"": "{}\n"})) for file in (settings, servers)}
    _remove_hooks(settings)
    ours = _added_rules(theirs[settings]) if str(settings.path) in receipts else ask_rules(guarded)
    _remove_rules(settings, ours)
    _set_server(servers, project, None)
    for file, containers in ((servers, _server_containers(project)), (settings, _CONTAINERS)):
        ours_alone = _tidy(file, containers, theirs[file])
        if not dry_run:
            file.save(delete=ours_alone and not file.path.is_symlink())
    skill = SkillFile(settings.path.parent, wanted=False)
    if not dry_run:
        skill.save()
    if settings.changed and not dry_run:
        receipts.pop(str(settings.path), None)
        _save_receipts(home, receipts)
        if project:
            with suppress(OSError):  # Goes only if nothing else is in it.
                settings.path.parent.rmdir()
    return Edits(settings, servers, skill)


def mcp_registrations(project: str | None) -> list[list[str]]:
    """The command line of our server for each scope that has one: the user's, then the project's."""
    servers = SettingsFile(servers_path())
    found = (mapping(servers.json.get(_server_path(scope))) for scope in dict.fromkeys((None, project)))
    return [[string(server.get("command")), *strings_in(server.get("args"))] for server in found if server]


def ask_rules(commands: Iterable[str]) -> list[str]:
    """For each command, the prefix that any client understands, and a pattern for a path or a runner before it."""
    rules = []
    for command in commands:
        rules.append(f"Bash(hindbrain {command}:*)")
        rules.append(f"Bash(*hindbrain {command}*)")
    return [*rules, *_OTHER_DOORS]


def missing_rules(project: str | None, guarded: Sequence[str]) -> list[str]:
    """The client joins the rules of all its settings files."""
    present = {rule for layer in _layers(project, "permissions") for rule in strings_in(mapping(layer).get("ask"))}
    return [rule for rule in ask_rules(guarded) if rule not in present]


def plugin_enabled(project: str | None = None) -> bool:
    """For the user, unless that project's settings say otherwise."""
    plugins = {name: on for listed in _layers(project, "enabledPlugins") for name, on in mapping(listed).items()}
    return any(enabled for name, enabled in plugins.items() if name.partition("@")[0] == SERVER_NAME)


def hooks_disabled(project: str | None) -> bool:
    said = _layers(project, "disableAllHooks")
    return bool(said) and said[-1] is True


def _layers(project: str | None, name: str) -> list[object]:
    """What each of the client's settings files says of `name`, the one that wins last."""
    paths = [settings_path(None)]
    if project:
        folder = Path(absolute(project), ".claude")
        paths += [folder / "settings.json", folder / "settings.local.json"]
    values = []
    for path in paths:
        with suppress(InvalidInputError):
            values.append(SettingsFile(path).json.get([name]))
    return [value for value in values if value is not None]


def installed_commands(settings: SettingsFile) -> dict[str, list[str]]:
    """By event. The hooks that only carry further parts of the context, or the brief for a plan, are left out."""
    commands: dict[str, list[str]] = {}
    for path in _our_hooks(settings):
        command = settings.json.get(path)["command"]
        if not _LATER_PART.match(command) and settings.json.get((*path[:3], "matcher")) != PLAN_TOOL:
            commands.setdefault(str(path[1]), []).append(command)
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
    found = shutil.which(name, path=Path(sys.executable).parent) or shutil.which(name)
    if found:
        return absolute(found)
    raise InvalidInputError(f"{name} is neither beside {sys.executable} nor on the PATH; install Hindbrain again")


def _wanted_hooks(settings: Settings) -> list[tuple[str, dict[str, Any]]]:
    """Each event with its group of hooks."""
    command = shlex.quote(find_program(HOOK_PROGRAM))
    hook = {"type": "command", "command": command, "timeout": _TIMEOUT_SECONDS}
    groups: dict[str, dict[str, Any]] = {event: {"hooks": [hook]} for event in EVENTS}
    groups["PostToolUse"] = {"matcher": f"^(?!{PLAN_TOOL}$)", "hooks": [hook | {"async": True}]}
    parts = hooks_to_install(settings)
    if parts > 1:
        numbered = (f"{PART_VARIABLE}={part}/{parts} {command}" for part in range(1, parts + 1))
        groups["SessionStart"] = {"hooks": [hook | {"command": each} for each in numbered]}
    if settings.guard_commands or settings.file_notes:
        groups["PreToolUse"] = {"matcher": _ADVISED_TOOLS, "hooks": [hook]}
    # What an async hook says comes a step late, when work on the plan has begun.
    return [*groups.items(), ("PostToolUse", {"matcher": PLAN_TOOL, "hooks": [hook]})]


def _set_hooks(settings: SettingsFile, wanted: list[tuple[str, dict[str, Any]]]) -> None:
    """Hooks that are right already are left where they are."""
    present = [(path[1], settings.json.get(path)["command"]) for path in _our_hooks(settings)]
    commands = [(event, hook["command"]) for event, group in wanted for hook in group["hooks"]]
    if sorted(present) == sorted(commands):
        return
    _remove_hooks(settings)
    for event, group in wanted:
        settings.ensure(("hooks", event), [])
        settings.json.add(("hooks", event), group)


def _remove_rules(settings: SettingsFile, ours: Sequence[str]) -> None:
    rules = settings.json.get(_ASK)
    if not isinstance(rules, list):
        return
    for index in reversed(range(len(rules))):
        if rules[index] in ours:
            settings.json.remove((*_ASK, index))


def _add_rules(settings: SettingsFile, wanted: Sequence[str], receipt: dict[str, str] | None) -> None:
    present = settings.json.get(_ASK)
    missing = [rule for rule in wanted if rule not in present]
    for rule in missing:
        settings.json.add(_ASK, rule)
    if receipt is not None:
        receipt[_ADDED_RULES] = "\n".join(dict.fromkeys([*_added_rules(receipt), *missing]))


def _added_rules(receipt: dict[str, str]) -> list[str]:
    """A receipt of the first release lists instead those of its rules that were there already."""
    if _ADDED_RULES in receipt:
        return receipt[_ADDED_RULES].splitlines()
    return [rule for rule in FIRST_RELEASE_RULES if rule not in receipt]


def _server_path(project: str | None) -> JsonPath:
    scope = () if project is None else ("projects", Path(project_of(absolute(project))).as_posix())
    return *scope, "mcpServers", SERVER_NAME


def _server_containers(project: str | None) -> list[JsonPath]:
    path = _server_path(project)
    return [path[:length] for length in range(len(path) - 1, 0, -1)]


def _has_any_server(servers: SettingsFile) -> bool:
    scopes = [servers.json.get([]), *mapping(servers.json.get(["projects"])).values()]
    return any(SERVER_NAME in mapping(mapping(scope).get("mcpServers")) for scope in scopes)


def _set_server(servers: SettingsFile, project: str | None, command: list[str] | None) -> None:
    """What its owner has added to our entry, such as `env`, is kept."""
    path = _server_path(project)
    present = servers.json.get(path)
    wanted = None
    if command:
        wanted = mapping(present) | {"type": "stdio", "command": command[0], "args": command[1:]}
    if present == wanted:
        return
    if present is not None:
        servers.json.remove(path)
    if wanted:
        servers.ensure(path[:-1], {})
        servers.json.add(path[:-1], wanted, SERVER_NAME)


def _tidy(file: SettingsFile, containers: Sequence[JsonPath], theirs: dict[str, str]) -> bool:
    """Take away the containers that we made and have now emptied. True if the file itself is one."""
    if not file.changed:
        return False
    for path in containers:
        if file.json.get(path) in ([], {}):
            spelling = theirs.get(_dotted(path))
            if spelling:
                file.json.respell(path, spelling)
            else:
                file.json.remove(path)
    emptied = file.changed and not file.json.get([])
    if emptied and "" in theirs:
        file.json.text = theirs[""]
    return emptied and "" not in theirs


def _dotted(path: JsonPath) -> str:
    return ".".join(map(str, path))


def _our_hooks(settings: SettingsFile) -> Iterator[JsonPath]:
    for event, groups in mapping(settings.json.get(["hooks"])).items():
        for group_index, group in enumerate(_listed(groups)):
            for index, hook in enumerate(_listed(mapping(group).get("hooks"))):
                if _OUR_COMMAND.search(string(mapping(hook).get("command"))):
                    yield "hooks", event, group_index, "hooks", index


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else []


def _remove_hooks(settings: SettingsFile) -> None:
    for path in reversed(list(_our_hooks(settings))):
        alone = len(settings.json.get(path[:-1])) == 1
        settings.json.remove(path[:-2] if alone else path)


def _receipt_for(settings: SettingsFile, containers: Sequence[JsonPath]) -> dict[str, str]:
    """What must stay when we go: containers that were there empty, as they were spelt."""
    receipt = {
        _dotted(path): settings.json.spelling(path) for path in containers if settings.json.get(path) in ([], {})
    }
    if settings.existed and not settings.json.get([]):
        receipt[""] = settings.before
    return receipt


def _receipts(home: str) -> dict[str, dict[str, str]]:
    """By settings file."""
    try:
        return mapping(json.loads(Path(home, "installs.json").read_bytes()))
    except (OSError, ValueError):
        return {}


def _save_receipts(home: str, receipts: dict[str, dict[str, str]]) -> None:
    with AtomicFile(str(Path(private_folder(home), "installs.json"))) as file:
        file.write(json.dumps(receipts).encode())
