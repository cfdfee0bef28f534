"""The folders that a repository declares as members of its workspace."""

import json
import os
import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatch
from pathlib import Path

from hindbrain_store.json_values import mapping, strings_in
from hindbrain_store.sources.text_files import Unread, read_text

MAX_MANIFEST_MEGABYTES = 1
_MAX_MEMBERS = 500
_ANY_DEPTH = 3
"""How many folders `**` stands for, at most."""
_NOT_SOURCE = ("node_modules", "target", "dist", "build", "vendor")


def _npm(text: str) -> list[str]:
    declared = mapping(json.loads(text)).get("workspaces")
    return strings_in(declared.get("packages") if isinstance(declared, dict) else declared)


def _pnpm(text: str) -> list[str]:
    import yaml

    try:
        packages = mapping(yaml.load(text, yaml.BaseLoader)).get("packages")
    except yaml.YAMLError as error:
        raise ValueError from error
    return [each for each in packages if isinstance(each, str)] if isinstance(packages, list) else []


def _cargo_or_uv(text: str) -> list[str]:
    if "workspace" not in text:
        return []
    import tomllib

    manifest = tomllib.loads(text)
    uv = mapping(mapping(manifest.get("tool")).get("uv"))
    workspace = mapping(manifest.get("workspace") or uv.get("workspace"))
    return [*strings_in(workspace.get("members")), *(f"!{each}" for each in strings_in(workspace.get("exclude")))]


def _go(text: str) -> list[str]:
    uses = re.findall(r"(?m)^use\s*(\([^)]*\)|.+)", re.sub("//.*", "", text))
    return re.findall(r'[^\s()"]+', " ".join(uses))


def _gradle(text: str) -> list[str]:
    includes = re.findall(r"(?m)^\s*include\b\s*(\([^)]*\)|(?:.*,\s*\n)*.+)", text)
    return [name.replace(":", "/") for name in re.findall(r"""["']:?([\w:.-]+)["']""", " ".join(includes))]


DECLARATIONS: dict[str, Callable[[str], list[str]]] = {
    "package.json": _npm,
    "pnpm-workspace.yaml": _pnpm,
    "lerna.json": lambda text: strings_in(mapping(json.loads(text)).get("packages")),
    "Cargo.toml": _cargo_or_uv,
    "pyproject.toml": _cargo_or_uv,
    "go.work": _go,
    "pom.xml": lambda text: re.findall(r"<module>\s*([^<\s]+)\s*</module>", text),
    "settings.gradle": _gradle,
    "settings.gradle.kts": _gradle,
}
"""How each file gives its members: as glob patterns, of which one that begins with `!` leaves some out."""


def workspace_members(root: Path, unread: Unread) -> list[Path]:
    members: set[Path] = set()
    for name, patterns_in in DECLARATIONS.items():
        if not os.path.isfile(root / name):
            continue
        with unread.guard(root / name):
            patterns = patterns_in(read_text(root / name, MAX_MANIFEST_MEGABYTES))
            left_out = _expand(root, [pattern[1:] for pattern in patterns if pattern.startswith("!")])
            declared = _expand(root, [pattern for pattern in patterns if not pattern.startswith("!")])
            members |= declared - left_out - {root}
            if len(members) > _MAX_MEMBERS:
                unread.note(root / name, f"names over {_MAX_MEMBERS} members, and the rest were not read")
    return sorted(members)[:_MAX_MEMBERS]


def _expand(root: Path, patterns: list[str]) -> set[Path]:
    """Only folders below `root` can match. `Path.glob` would search all of `node_modules` for a `**`."""
    found: set[Path] = set()
    for pattern in patterns:
        folders = {root}
        for part in Path(pattern).parts:
            if part == "**":
                for _ in range(_ANY_DEPTH):
                    folders |= set(_inside(folders, "*"))
            else:
                folders = set(_inside(folders, part))
        found |= folders
    return found


def _inside(folders: set[Path], pattern: str) -> Iterator[Path]:
    for folder in folders:
        _, names, _ = next(os.walk(folder), ("", [], []))
        for name in names:
            if name == pattern or (fnmatch(name, pattern) and name not in _NOT_SOURCE and not name.startswith(".")):
                yield folder / name
