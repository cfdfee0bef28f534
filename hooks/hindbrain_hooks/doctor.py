"""Checking that capture works, with the remedy for what does not."""

import shlex
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from hindbrain_hooks.installer import installed_commands, settings_path
from hindbrain_hooks.payloads import EVENTS
from hindbrain_hooks.settings_file import SettingsFile
from hindbrain_store.errors import HindbrainError
from hindbrain_store.faults import FILE_NAME, read_faults
from hindbrain_store.health import damage, health
from hindbrain_store.settings import load_settings
from hindbrain_store.store import Store
from hindbrain_store.text import counted
from hindbrain_store.times import iso


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str
    remedy: str = ""


def examine(home: str, project: str) -> list[Check]:
    return [_settings(home), _hooks(project), *_store(home)]


def _settings(home: str) -> Check:
    try:
        problems = load_settings(home).warnings
    except HindbrainError as error:
        problems = [str(error)]
    return Check("settings", not problems, "; ".join(problems) or "read", "Correct it." if problems else "")


def _hooks(project: str) -> Check:
    commands: dict[str, list[str]] = {}
    try:
        for scope in (None, project) if Path(project).is_dir() else (None,):
            commands |= installed_commands(SettingsFile(settings_path(scope)))
    except HindbrainError as error:
        return Check("hooks", False, str(error), "Correct the file, then run `hindbrain install`.")
    gone = {command for each in commands.values() for command in each if not shutil.which(shlex.split(command)[-1])}
    if missing := [event for event in EVENTS if event not in commands]:
        problem = f"missing for {', '.join(missing)}" if commands else "not installed"
    elif gone:
        problem = f"{min(gone)} is no longer there"
    else:
        return Check("hooks", True, "installed")
    return Check("hooks", False, problem, "Run `hindbrain install`.")


def _store(home: str) -> Iterator[Check]:
    try:
        with Store(home, settings=load_settings(home, forgiving=True)) as store:
            state, broken = health(store), damage(store)
    except HindbrainError as error:
        yield Check("database", False, str(error))
        for at, where, message in read_faults(home)[-1:]:
            yield Check("faults", False, f"{at} {where}: {message}", f"See {Path(home, FILE_NAME)}.")
        return
    yield Check(
        "database", not broken, broken or "sound", "Move it aside and run `hindbrain import`." if broken else ""
    )
    yield Check("capture", True, f"last at {iso(state.last_capture)}" if state.last_capture else "no hook has run yet")
    waiting = f"{counted(state.spooled, 'event')} waiting"
    yield Check("spool", not state.spooled, waiting, "Run `hindbrain maintain`." if state.spooled else "")
    latest = "".join(f"; the latest: {fault}" for fault in state.faults[:1])
    remedy = f"See {Path(home, FILE_NAME)}." if state.failing else ""
    yield Check("faults", not state.failing, f"{len(state.faults)} in the last day{latest}", remedy)
