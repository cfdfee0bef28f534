"""Folders that are kept out of memory: reading their patterns, matching them, and sessions that move into them."""

import os
import sys
from contextlib import suppress

from hindbrain_store.base.errors import HindbrainError, InvalidInputError
from hindbrain_store.base.ids import fingerprint
from hindbrain_store.base.paths import append_line, private_folder
from hindbrain_store.base.projects import UNLINKED, git_folder, is_windows_path

KEY = "exclude_projects"
_VARIABLE = r"\$\{([^}]*)\}|\$([A-Za-z_]\w*)|%([A-Za-z_]\w*)%"
_WORDS_FOR_IT = ("exclu", "ignore", "skip", "deny", "block", "blacklist", "private", "record")
_MARKS_FOLDER = "excluded"


class RecordingStoppedError(HindbrainError):
    """The settings do not say for sure what is excluded. Unlike a fault in one input, it ends a whole import."""


class Unknown(tuple[str, ...]):
    """In place of the patterns while the settings leave them in doubt.

    Matching against it raises. "Everything is excluded" would make callers pass over, for good, what is already stored.
    """

    reason = ""


def unknown_because(reason: str) -> Unknown:
    patterns = Unknown(["*"])
    patterns.reason = reason
    return patterns


def require_known(patterns: tuple[str, ...]) -> None:
    if isinstance(patterns, Unknown):
        raise RecordingStoppedError(patterns.reason)


def expanded(pattern: str) -> str:
    """With `~` and variables filled in. Raises if one has no value."""
    pattern = pattern.strip()
    if ("$" in pattern or "%" in pattern) and not os.path.exists(os.path.expanduser(pattern)):
        import re

        pattern = re.sub(_VARIABLE, lambda found: _value_of(found[1] or found[2] or found[3] or ""), pattern)
    if pattern.startswith("~\\"):
        pattern = pattern.replace("\\", "/")
    pattern = os.path.expanduser(pattern)
    if pattern.startswith("~"):
        raise InvalidInputError(f"{KEY} has {pattern!r}, whose home folder is not known")
    return pattern


def _value_of(variable: str) -> str:
    value = os.environ.get(variable)
    if not value:
        raise InvalidInputError(f"{KEY} uses the variable {variable}, which is not set")
    return value


def why_it_matches_nothing(pattern: str) -> str:
    """Empty if the expanded pattern can match a folder."""
    if not (pattern.startswith(("/", "*", UNLINKED)) or is_windows_path(pattern)):
        return "give a full path, or begin it with ~/ or **/"
    if "," in pattern and ("{" in pattern or ",/" in pattern.replace(" ", "")) and not os.path.exists(pattern):
        return "give each folder as a string of its own"
    return ""


def misplaced_key(value: object, settings: tuple[str, ...], path: tuple[str, ...] = ()) -> str:
    """The dotted name of a key that seems meant as an exclusion and would not act as one, or ''."""
    if isinstance(value, list):
        for item in value:
            found = misplaced_key(item, settings, path)
            if found:
                return found
    if not isinstance(value, dict):
        return ""
    for name, inner in value.items():
        if name == KEY:
            if path:
                return ".".join([*path, name])
        elif name not in settings and _seems_meant(name, inner, "".join(path[:1])):
            return ".".join([*path, name])
        found = misplaced_key(inner, settings, (*path, name))
        if found:
            return found
    return ""


def _seems_meant(name: str, value: object, table: str) -> bool:
    name = name.lower()
    if "/" in name or "\\" in name:  # A folder, under [projects].
        return False
    if "exclu" in name and table != "keys":  # The app has an action with that word in its name.
        return True
    if any(word in name for word in _WORDS_FOR_IT) and (table == "projects" or _names_a_folder(value)):
        return True
    if "xcl" not in name and "pro" not in name:
        return False
    from difflib import SequenceMatcher

    return SequenceMatcher(None, name, KEY).ratio() >= 0.75


def _names_a_folder(value: object) -> bool:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return any(map(_names_a_folder, value))
    return isinstance(value, str) and len(value) > 1 and (value[0] in "/~$%*" or is_windows_path(value))


def is_excluded(patterns: tuple[str, ...], *folders: str) -> bool:
    """Whether any of `folders` is, or lies under, a folder or glob in `patterns`. Raises if those are in doubt."""
    return bool(matching(patterns, *folders))


def matching(patterns: tuple[str, ...], *folders: str) -> list[str]:
    require_known(patterns)
    if not patterns:
        return []
    places = {_plain(spelling) for folder in folders if folder for spelling in (folder, _real(folder))}
    return [
        pattern
        for pattern in patterns
        if pattern and any(_covers(root, place) for root in _roots(pattern) for place in places)
    ]


def _roots(pattern: str) -> set[str]:
    """Every way to write what the pattern names."""
    root = os.path.expanduser(pattern).replace("\\", "/").rstrip("/")
    while root.endswith(("/**", "/**/*")):
        root = root.rpartition("/**")[0]
    roots = {root, root.replace("/**/", "/")}
    roots |= {_real(each) for each in roots}
    # A worktree knows only the git folder of its repository, when that is kept apart from the checkout.
    repository = git_folder(root) if os.path.isabs(root) else None
    if repository:
        roots.add(repository)
    # A source that gives only a folder's name may be any folder of that name.
    name = root.rpartition("/")[2]
    if name != "*":
        roots.add(UNLINKED + name)
    return {_plain(each) for each in roots}


def _covers(root: str, place: str) -> bool:
    if (place + "/").startswith(root + "/"):
        return True
    if not any(sign in root for sign in "*?["):
        return False
    from fnmatch import fnmatchcase

    if is_windows_path(place):
        root = root.lower()
    return fnmatchcase(place, root) or fnmatchcase(place, root + "/*")


def _real(path: str) -> str:
    with suppress(ValueError):  # The locale cannot spell it.
        if os.path.isabs(path):
            return os.path.realpath(path)
    return path


def _plain(path: str) -> str:
    if is_windows_path(path) or sys.platform in ("darwin", "win32"):
        path = path.lower()
    if not path.isascii():
        from unicodedata import normalize

        path = normalize("NFC", path)
    return path.replace("\\", "/").rstrip("/")


class Visits:
    """When a session first was in an excluded folder. All that it says or does afterwards could retell what it saw.

    Kept in a file, as times and hashes of patterns. A visit stops counting when its pattern leaves the settings.
    """

    def __init__(self, home: str, session_id: str, patterns: tuple[str, ...]) -> None:
        require_known(patterns)
        self._home = home
        self._patterns = patterns
        self._name = f"{fingerprint(session_id):x}"
        self._allowed: set[str] = set()
        self.first_at: int | None = None
        if patterns:
            self.first_at = min(self._saved_times(), default=None)

    def note(self, at: int, *folders: str) -> None:
        """The session was in `folders` at that time."""
        if self.bar(at) or self._allowed.issuperset(folders):
            return
        matched = matching(self._patterns, *folders)
        if not matched:
            self._allowed.update(folders)
            return
        self.first_at = at
        path = os.path.join(private_folder(self._home, _MARKS_FOLDER), self._name)
        for pattern in matched:
            append_line(path, f"{at} {fingerprint(pattern)}")

    def bar(self, at: int) -> bool:
        """Whether what happened at that time must be left out."""
        return self.first_at is not None and at >= self.first_at

    def _saved_times(self) -> list[int]:
        try:
            with open(os.path.join(self._home, _MARKS_FOLDER, self._name), encoding="ascii", errors="replace") as file:
                marks = [line.strip().partition(" ") for line in file]
        except (FileNotFoundError, NotADirectoryError):
            return []
        in_force = {str(fingerprint(pattern)) for pattern in self._patterns}
        return [int(at) for at, _, pattern in marks if pattern in in_force and at.isdecimal()]
