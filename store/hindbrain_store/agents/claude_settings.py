"""Where Claude Code keeps its own memory, and when it loads what. Hooks use this, so it imports little."""

import json
import os

from hindbrain_store.base.paths import client_folder
from hindbrain_store.base.text import Word, decode, mapping, string

INDEX_FILE = "MEMORY.md"
RULES_FILE = os.path.join("rules", "hindbrain.md")
FROM_FILES = "f.origin IN ('memory-file', 'instruction-file')"
"""An SQL condition on `facts f`: it is an entry of a file that the client may load by itself."""

_MAX_BYTES = 1 << 20


class Loading(Word):
    """When the client loads an entry of a file."""

    AT_START = "at-start"
    ON_DEMAND = "on-demand"
    NEVER = "never"


AT_START = Loading.AT_START
ON_DEMAND = Loading.ON_DEMAND
NEVER = Loading.NEVER


def memory_is_on(*folders: str) -> bool:
    """For a session in `folders`, whose settings override the user's, and each other's, in the order given."""
    if os.environ.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "").lower() in ("1", "true", "yes", "on"):
        return False
    return _settings(folders).get("autoMemoryEnabled") is not False


def moved_memory(*folders: str) -> str | None:
    """The folder that `autoMemoryDirectory` names. The client ignores a relative path."""
    named = os.path.expanduser(string(_settings(folders).get("autoMemoryDirectory")))
    return os.path.normpath(named) if os.path.isabs(named) else None


def _settings(folders: tuple[str, ...]) -> dict[str, object]:
    paths = [os.path.join(client_folder(), "settings.json")]
    for folder in dict.fromkeys(filter(os.path.isabs, folders)):
        paths.append(os.path.join(folder, ".claude", "settings.json"))
        paths.append(os.path.join(folder, ".claude", "settings.local.json"))
    settings: dict[str, object] = {}
    for path in filter(os.path.isfile, paths):
        try:
            with open(path, "rb") as file:
                settings.update(mapping(json.loads(decode(file.read(_MAX_BYTES)))))
        except (OSError, ValueError, RecursionError):
            continue  # The client passes over such a file too.
    return settings
