"""Where Claude Code keeps its settings, and what they say as they are."""

import os
import re
from contextlib import suppress
from pathlib import Path

from hindbrain_hooks.installing.commands import SERVER_NAME
from hindbrain_hooks.installing.json_text import JsonPath
from hindbrain_hooks.installing.settings_file import SettingsFile
from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.paths import absolute, client_folder
from hindbrain_store.base.projects import project_of
from hindbrain_store.base.text import mapping, string, strings_in

_FIRST_WITH_ARGS = (2, 1, 139)
_VERSION = re.compile(rb'"version": ?"(\d+)\.(\d+)\.(\d+)"')
_TAIL_BYTES = 1 << 18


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


def server_path(project: str | None) -> JsonPath:
    scope = () if project is None else ("projects", Path(project_of(absolute(project))).as_posix())
    return *scope, "mcpServers", SERVER_NAME


def mcp_registrations(project: str | None) -> list[list[str]]:
    """The command line of our server for each scope that has one: the user's, then the project's."""
    servers = SettingsFile(servers_path())
    found = (mapping(servers.json.get(server_path(scope))) for scope in dict.fromkeys((None, project)))
    return [[string(server.get("command")), *strings_in(server.get("args"))] for server in found if server]


def rules_in_force(project: str | None, kind: str) -> set[str]:
    """The client joins the rules of all its settings files."""
    return {rule for layer in _layers(project, "permissions") for rule in strings_in(mapping(layer).get(kind))}


def variable(project: str | None, name: str) -> str:
    """As the settings give it to all that the client starts."""
    given = {key: value for layer in _layers(project, "env") for key, value in mapping(layer).items()}
    return string(given.get(name))


def plugin_enabled(project: str | None = None) -> bool:
    """For the user, unless that project's settings say otherwise."""
    plugins = {name: on for listed in _layers(project, "enabledPlugins") for name, on in mapping(listed).items()}
    return any(enabled for name, enabled in plugins.items() if name.partition("@")[0] == SERVER_NAME)


def hooks_disabled(project: str | None) -> bool:
    said = _layers(project, "disableAllHooks")
    return bool(said) and said[-1] is True


def takes_arguments() -> bool:
    """Whether the client knows a hook's `args`. Its latest transcript says which version it is, without running it."""
    transcripts = Path(client_folder()).glob("projects/*/*.jsonl")
    with suppress(OSError, ValueError), max(transcripts, key=os.path.getmtime).open("rb") as file:
        file.seek(max(0, os.fstat(file.fileno()).st_size - _TAIL_BYTES))
        versions = [tuple(map(int, found)) for found in _VERSION.findall(file.read(_TAIL_BYTES))]
        return max(versions) >= _FIRST_WITH_ARGS
    return True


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
