"""Checking that the client is connected and that the store is well, and repairing what safely can be."""

import os
import shlex
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from hindbrain_hooks import installer
from hindbrain_hooks.handling import EVENTS
from hindbrain_hooks.settings_file import SettingsFile
from hindbrain_store.base.errors import HindbrainError
from hindbrain_store.base.settings import load_settings
from hindbrain_store.base.text import counted
from hindbrain_store.base.times import iso
from hindbrain_store.memory import check_store, open_with
from hindbrain_store.models import FIX, Check, check

Progress = Callable[[str, int, int], None]

_SILENCE_SECONDS = 24 * 3600


def examine(home: str, project: str, guarded: Sequence[str] = ()) -> list[Check]:
    """`guarded` names the commands that the client should ask about."""
    return [
        _hooks(home, project, guarded),
        _server(home, project, guarded),
        *_rules(home, project, guarded),
        *_capture(home),
        *check_store(home),
    ]


def repair(home: str, project: str, progress: Progress, guarded: Sequence[str] = ()) -> tuple[list[str], list[Check]]:
    """Returns the names of the checks that were repaired, and how things are now."""
    tried: dict[str, object] = {}
    # One at a time: a repair may put several right, or bring a hidden fault to light.
    while True:
        checks = examine(home, project, guarded)
        due = [(each.name, each.repair) for each in checks if each.repair and each.name not in tried]
        if not due:
            break
        name, run = due[0]
        tried[name] = run(progress)
    failing = {each.name for each in checks if not each.ok}
    repaired = [name for name in tried if name not in failing]
    return repaired, [_with_outcome(each, tried.get(each.name)) for each in checks]


def _with_outcome(result: Check, outcome: object) -> Check:
    """What a successful repair had to say takes the place of the check's detail."""
    if result.ok and isinstance(outcome, str):
        return replace(result, detail=outcome)
    return result


def _hooks(home: str, project: str, guarded: Sequence[str]) -> Check:
    try:
        scopes = (None, project) if os.path.isdir(project) else (None,)
        found = {scope: installer.installed_commands(SettingsFile(installer.settings_path(scope))) for scope in scopes}
    except HindbrainError as error:
        return Check("hooks", False, str(error), "Correct the file, then run `hindbrain install`.")
    if installer.hooks_disabled(scopes[-1]):
        return Check("hooks", False, "the client runs no hooks", "Take `disableAllHooks` out of its settings.")
    installed = {scope: commands for scope, commands in found.items() if commands}
    if installer.plugin_enabled(scopes[-1]):
        detail = "installed twice: by the plugin and in the settings" if installed else "installed by the plugin"
        return check(
            "hooks", installed, detail, FIX, lambda _: [installer.install(home, scope, guarded) for scope in installed]
        )
    if not installed:
        return Check("hooks", False, "not installed", "Run `hindbrain install`.")
    if len(installed) > 1:
        remedy = f"Run `hindbrain uninstall --project {shlex.quote(project)}`."
        return Check("hooks", False, "installed twice: for the user and for this project", remedy)
    [(scope, commands)] = installed.items()
    faults = [_broken(_program_of(command)) for each in commands.values() for command in each]
    problems = [
        *(fault for fault in faults if fault),
        *(f"missing for {event}" for event in EVENTS if event not in commands),
        *(f"installed twice for {event}" for event, each in commands.items() if len(each) > 1),
    ]
    detail = problems[0] if problems else f"installed in {installer.settings_path(scope)}"
    return check("hooks", problems, detail, FIX, lambda _: installer.install(home, scope, guarded))


def _server(home: str, project: str, guarded: Sequence[str]) -> Check:
    folder = project if os.path.isdir(project) else None
    try:
        users = installer.mcp_registrations(None)
        servers = installer.mcp_registrations(folder)
    except HindbrainError as error:
        return Check("mcp", False, str(error), "Correct the file, then run `hindbrain install`.")
    scope = None if users or installer.is_installed(None) else folder

    def install(progress: Progress) -> None:
        installer.install(home, scope, guarded)

    if installer.plugin_enabled(folder):
        detail = "registered twice: by the plugin and by `install`" if servers else "registered by the plugin"
        return check("mcp", servers, detail, FIX, install)
    if len(servers) > 1:
        remedy = f"Run `hindbrain uninstall --project {shlex.quote(project)}`."
        return Check("mcp", False, "registered twice: for the user and for this project", remedy)
    if not servers:
        return Check("mcp", False, "not registered", "Run `hindbrain install`.")
    problem = _broken(servers[0][0])
    return check("mcp", problem, problem or "registered", FIX, install)


def _rules(home: str, project: str, guarded: Sequence[str]) -> Iterator[Check]:
    folder = project if os.path.isdir(project) else None
    if not (installer.is_installed(folder) or installer.plugin_enabled(folder)):
        return  # The check of the hooks says so.
    scope = None if installer.is_installed(None) or installer.plugin_enabled(None) else folder
    missing = installer.missing_rules(folder, guarded)
    detail = "the client asks before an agent acts in your name"
    if missing:
        detail = f"an agent could act in your name: {counted(len(missing), 'ask rule')} missing, such as {missing[0]}"
    yield check("ask rules", missing, detail, FIX, lambda _: installer.install(home, scope, guarded))


def _program_of(command: str) -> str:
    with suppress(ValueError):
        return shlex.split(command)[-1]
    return command


def _broken(named: str) -> str:
    """Why the program cannot start; empty if it can."""
    program = shutil.which(named)
    if not program:
        return f"{named} is no longer there"
    with suppress(OSError, ValueError, IndexError), open(program, "rb") as script:
        first = os.fsdecode(script.readline(4096))
        second = os.fsdecode(script.readline(4096))
        # Where the interpreter's path is long or has spaces, installers start it from a second line, through sh.
        words = shlex.split(second)[1:] if second.startswith("'''exec'") else first[2:].split()
        if first.startswith("#!") and os.path.isabs(words[0]) and not os.path.exists(words[0]):
            return f"{named} needs {words[0]}, which is no longer there"
    return ""


def _capture(home: str) -> Iterator[Check]:
    """Hooks that are installed and do not run leave no fault behind; only the client's transcripts show it."""
    try:
        settings = load_settings(home, forgiving=True)
        if settings.stopped:  # The settings check says why.
            return
        with open_with(home, settings) as memory:
            last = memory.for_agent.last_capture()
            last_sign = max(last.timestamp() if last else 0, _installed_at())
            missed = installer.is_installed(None) and memory.for_agent.has_worked_since(last_sign + _SILENCE_SECONDS)
    except Exception:  # The database check says what is wrong with it.
        return
    detail = f"last at {iso(last)}" if last else "no hook has run yet"
    if missed:
        detail += ", though the client has run since"
    remedy = "A managed policy may be stopping hooks. `hindbrain import` brings in what was missed."
    yield check("capture", missed, detail, remedy)


def _installed_at() -> float:
    try:
        return installer.settings_path(None).stat().st_mtime
    except OSError:
        return 0
