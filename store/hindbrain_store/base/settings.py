"""`config.toml` and its `HINDBRAIN_<KEY>` overrides."""

import json
import os
from contextlib import suppress

from hindbrain_store.base import exclusions
from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.paths import AtomicFile
from hindbrain_store.base.text import decode

_SWITCH_WORDS = dict.fromkeys(("on", "true", "yes", "1"), True) | dict.fromkeys(("off", "false", "no", "0"), False)
_CHOICES = {"context_mode": ("full", "summary", "off")}
_PER_PROJECT = ("context_mode", "context_window_hours", "context_budget_tokens", "recall_on_prompt")
_EXPECTED = {bool: "true or false", str: "a string", int: "a whole number", tuple: "a list of strings", dict: "a table"}


class Settings:
    redact_secrets: bool = True
    exclude_projects: tuple[str, ...] = ()
    background: bool = True
    embeddings: bool = True
    embedding_model: str = "Xenova/all-MiniLM-L6-v2"
    single_valued_predicates: tuple[str, ...] = ()
    multi_valued_predicates: tuple[str, ...] = ()
    context_mode: str = "full"
    context_window_hours: int = 24
    context_budget_tokens: int = 2400
    recall_on_prompt: bool = True
    projects: dict[str, object] = {}  # noqa: RUF012
    guard_commands: bool = False
    file_notes: bool = False
    keep_sessions: int = 20
    evict_old_tool_output: bool = False
    max_store_mb: int = 10_000
    model_backend: str = "off"
    model_name: str = ""
    model_url: str = ""
    model_key_variable: str = ""
    model_command: str = "claude"
    model_daily_tokens: int = 200_000
    model_timeout_seconds: int = 120
    believe_learnt: bool = False
    theme: str = "hindbrain-dark"
    keys: dict[str, object] = {}  # noqa: RUF012

    def __init__(self, values: dict[str, object] | None = None) -> None:
        self.warnings: list[str] = []
        self.stopped = ""  # Why nothing may be recorded, if the exclusions are in doubt.
        for key, value in (values or {}).items():
            self._set(key, value, "config.toml")
        self._by_project = {folder: self._read_project(folder, table) for folder, table in self.projects.items()}
        for key in KEYS:
            text = os.environ.get(f"HINDBRAIN_{key.upper()}")
            if text:
                listed = isinstance(getattr(self, key), tuple)
                self._set(key, text.split(os.pathsep) if listed else text, f"HINDBRAIN_{key.upper()}")
        try:
            self._check_exclusions(values or {})
        except InvalidInputError as error:
            self.stop(str(error))

    def stop(self, cause: str) -> None:
        self.stopped = (
            f"Hindbrain is not recording, because it cannot tell what you exclude: {cause}."
            " Correct that, then run `hindbrain import` to bring in what was missed."
        )
        self.warnings.append(self.stopped)
        self.exclude_projects = exclusions.unknown_because(self.stopped)

    def _check_exclusions(self, values: dict[str, object]) -> None:
        name = exclusions.misplaced_key(values, KEYS)
        if name:
            raise InvalidInputError(f"config.toml has {name}; write it as exclude_projects, above any [table]")
        given = values.get(exclusions.KEY, [])
        if not all(isinstance(item, str) for item in (given if isinstance(given, list) else [given])):
            raise InvalidInputError("exclude_projects in config.toml should be a list of strings")
        self.exclude_projects = tuple(map(exclusions.expanded, self.exclude_projects))
        for pattern in self.exclude_projects:
            advice = exclusions.why_it_matches_nothing(pattern)
            if advice:
                self.warnings.append(f"exclude_projects: {pattern!r} can match no folder; {advice}")

    def for_project(self, project: str) -> "Settings":
        """With the `[projects."FOLDER"]` tables that hold `project` applied, the nearest last."""
        own = Settings.__new__(Settings)
        vars(own).update(vars(self))
        tables = {_resolved(folder): table for folder, table in self._by_project.items()}
        for folder in sorted(tables, key=len):
            if (_resolved(project) + os.sep).startswith(folder.rstrip(os.sep) + os.sep):
                vars(own).update(tables[folder])
        return own

    def _read_project(self, folder: str, table: object) -> dict[str, object]:
        place = f'config.toml, [projects."{folder}"]'
        checked = Settings.__new__(Settings)
        checked.warnings = self.warnings
        if not isinstance(table, dict) or not os.path.isabs(os.path.expanduser(folder)):
            self.warnings.append(f"{place}: this should be a table under a full path, so it is ignored")
            return {}
        for key, value in table.items():
            if key in _PER_PROJECT:
                checked._set(key, value, place)
            else:
                self.warnings.append(f"{place}: a project can set only {', '.join(_PER_PROJECT)}, not {key!r}")
        # The environment has the last word, as it has over the rest of the file.
        kept = [key for key in _PER_PROJECT if key in vars(checked) and not os.environ.get(f"HINDBRAIN_{key.upper()}")]
        return {key: getattr(checked, key) for key in kept}

    def _set(self, key: str, value: object, place: str) -> None:
        if key not in KEYS:
            from difflib import get_close_matches

            near = get_close_matches(key.lower(), KEYS, 1)
            hint = f"; did you mean {near[0]}?" if near else ""
            self.warnings.append(f"{place}: there is no setting {key!r}{hint}")
            return
        wanted = type(getattr(Settings, key))
        if wanted is bool:
            value = _SWITCH_WORDS.get(str(value).strip().lower())
        elif wanted is int:
            value = int(str(value)) if str(value).isdecimal() else None
        elif wanted is tuple and isinstance(value, str):
            value = (value,)
        elif isinstance(value, list) and all(isinstance(item, str) for item in value):
            value = tuple(value)
        if key in _CHOICES and value not in _CHOICES[key]:
            self.warnings.append(f"{place}: {key} should be one of {', '.join(_CHOICES[key])}, so it is ignored")
        elif isinstance(value, wanted):
            setattr(self, key, value)
        elif key != exclusions.KEY:  # That one is not ignored: it stops recording.
            self.warnings.append(f"{place}: {key} should be {_EXPECTED[wanted]}, so it is ignored")


KEYS = tuple(Settings.__annotations__)


def load_settings(home: str, *, forgiving: bool = False) -> Settings:
    """Read through a cache, because importing tomllib would add a third to a hook's time.

    With `forgiving`, a file that does not parse gives the last good values, with recording stopped.
    """
    path = os.path.join(home, "config.toml")
    cache = os.path.join(home, "config.cache")
    if not os.path.lexists(path):
        return Settings()
    stamp = []  # A link to a file that is gone has none, and fails to be read below.
    with suppress(OSError):
        status = os.stat(path)
        stamp = [status.st_mtime_ns, status.st_ctime_ns, status.st_size]
    cached_stamp = None
    values = {}
    with suppress(OSError, ValueError, TypeError), open(cache, "rb") as file:
        cached_stamp, values = json.load(file)
    if cached_stamp != stamp:
        try:
            values = _parse(path)
        except InvalidInputError as error:
            settings = Settings(values)
            settings.stop(str(error))
            if forgiving:
                return settings
            raise InvalidInputError(settings.stopped) from None
        with suppress(OSError), AtomicFile(cache) as draft:
            draft.write(json.dumps([stamp, values], default=str).encode())
    return Settings(values)


def _resolved(folder: str) -> str:
    """As written, if it is no path or the locale cannot spell it."""
    with suppress(ValueError):
        folder = os.path.expanduser(folder)
        if os.path.isabs(folder):
            return os.path.realpath(folder)
    return folder


def _parse(path: str) -> dict[str, object]:
    import tomllib

    try:
        with open(path, "rb") as file:
            return tomllib.loads("\n".join(decode(file.read()).splitlines()))
    except (OSError, ValueError, RecursionError) as error:
        raise InvalidInputError(f"{path} cannot be read: {error}") from None
