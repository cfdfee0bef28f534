"""The commands that an agent is given to start our hook and our server: writing them, and knowing them again."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from hindbrain_hooks.handling import PART_VARIABLE
from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.paths import absolute
from hindbrain_store.base.text import mapping, string, strings_in

HOOK_PROGRAM = "hindbrain-hook"
SERVER_NAME = "hindbrain"
HOME_VARIABLE = "HINDBRAIN_HOME"
_OPTIONS = ("--agent", "--home", "--part")
_OUR_PROGRAM = re.compile(rf"(?:.*[/\\])?{HOOK_PROGRAM}(?:\.exe)?")
_OPERATORS = ("&", "&&", "|", "||", ";")
_PLAIN_WORD = re.compile(r"[\w./:~-]+")


class HookCommand(NamedTuple):
    program: str
    home: str
    """The store that it names, if any."""
    part: str


def find_program(name: str) -> str:
    """The one beside this interpreter, so that hooks and app are of one version."""
    found = shutil.which(name, path=Path(sys.executable).parent) or shutil.which(name)
    if found:
        return absolute(found)
    raise InvalidInputError(f"{name} is neither beside {sys.executable} nor on the PATH; install Hindbrain again")


def usual_home() -> str:
    """Where the store is for a client that has none of the shell's variables, as when an editor starts it."""
    return absolute("~/.local/share/hindbrain")


def hook_words(home: str, agent: str = "") -> list[str]:
    words = [find_program(HOOK_PROGRAM)]
    if agent:
        words += ["--agent", agent]
    if home != usual_home():
        words += ["--home", home]
    return words


def shell_line(words: list[str]) -> str:
    """On Windows, plain words suit every shell; any others are quoted for PowerShell."""
    if sys.platform != "win32":
        return shlex.join(words)
    words = [word.replace("\\", "/") for word in words]
    if all(map(_PLAIN_WORD.fullmatch, words)):
        return " ".join(words)
    return "& " + " ".join("'" + word.replace("'", "''") + "'" for word in words)


def read_command(hook: Mapping[str, object]) -> HookCommand | None:
    """None unless the hook is ours. A command that also does something else is its owner's."""
    command = string(hook.get("command"))
    words = [command, *strings_in(hook["args"])] if "args" in hook else _split(command.removeprefix("& "))
    place = next((place for place, word in enumerate(words) if _OUR_PROGRAM.fullmatch(word)), None)
    if place is None or any(word in _OPERATORS for word in words):
        return None
    rest = words[place + 1 :]
    if len(rest) % 2 or any(name not in _OPTIONS for name in rest[::2]):
        return None
    options = dict(zip(rest[::2], rest[1::2], strict=True))
    variables = dict(word.split("=", 1) for word in words[:place] if "=" in word)
    home = options.get("--home") or os.path.expandvars(variables.get(HOME_VARIABLE, ""))
    return HookCommand(words[place], home and absolute(home), options.get("--part") or variables.get(PART_VARIABLE, ""))


def _split(line: str) -> list[str]:
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        return list(lexer)
    except ValueError:
        return []


def server_entry(home: str, present: object) -> dict[str, Any]:
    """What its owner has added to the entry that is `present` is kept."""
    entry = mapping(present) | {"command": find_program("hindbrain"), "args": ["mcp"]}
    variables = dict(mapping(entry.pop("env", None)))
    variables.pop(HOME_VARIABLE, None)
    if home != usual_home():
        variables[HOME_VARIABLE] = home
    if variables:
        entry["env"] = variables
    return entry
