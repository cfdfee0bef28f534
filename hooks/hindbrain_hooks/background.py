"""A detached run of `maintain` with a time limit, started after a turn."""

import os
import sys
import time
from contextlib import suppress

from hindbrain_store.base.paths import log_fault, open_private
from hindbrain_store.database.connection import maintenance_lock

_SECONDS = 60
_HARD_LIMIT_SECONDS = 180
_TRANSCRIPT_LAG_SECONDS = 1
_SECONDS_BETWEEN_RUNS = 300
_STARTED = "maintain.started"
_AFTER_TURN = "--after-turn"
# `subprocess` has these only on Windows.
_CREATE_NEW_PROCESS_GROUP = 0x200
_BELOW_NORMAL_PRIORITY_CLASS = 0x4000
_CREATE_BREAKAWAY_FROM_JOB = 0x1000000
_CREATE_NO_WINDOW = 0x8000000


def has_run_lately(home: str) -> bool:
    return _started_within(home, _SECONDS_BETWEEN_RUNS)


def start_maintenance(home: str, *, after_turn: bool = False) -> None:
    with maintenance_lock(home) as free:
        if not free or _just_started(home):
            return
    # -P keeps the project's own folder, which is the working one, off the import path.
    command = [sys.executable, "-P", "-m", __name__, home]
    if after_turn:
        command.append(_AFTER_TURN)
    if sys.platform == "win32":
        _detach_on_windows(command, home)
        return
    try:
        quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in (0, 1, 2)]
        os.posix_spawn(sys.executable, command, os.environ, file_actions=quiet, setsid=True)
    except (AttributeError, NotImplementedError):
        from subprocess import DEVNULL, Popen

        Popen(command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True)


def _detach_on_windows(command: list[str], home: str) -> None:
    """Out of the client's console and job, which end with it, and out of the project's folder, which it would lock."""
    from subprocess import DEVNULL, Popen

    def start(flags: int) -> None:
        Popen(command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL, cwd=home, creationflags=flags)

    apart = _CREATE_NO_WINDOW | _CREATE_NEW_PROCESS_GROUP | _BELOW_NORMAL_PRIORITY_CLASS
    try:
        start(apart | _CREATE_BREAKAWAY_FROM_JOB)
    except PermissionError:  # The job lets no process leave.
        start(apart)


def _just_started(home: str) -> bool:
    """A run takes the lock only after waiting for the transcript; turns that end meanwhile need no run of their own."""
    if _started_within(home, _TRANSCRIPT_LAG_SECONDS / 2):
        return True
    path = os.path.join(home, _STARTED)
    with open(path, "w", opener=open_private):
        os.utime(path)
    return False


def _started_within(home: str, seconds: float) -> bool:
    with suppress(OSError):
        return 0 <= time.time() - os.path.getmtime(os.path.join(home, _STARTED)) < seconds
    return False


def _run(home: str, *, after_turn: bool) -> None:
    import faulthandler

    from hindbrain_store.memory import maintain_for, open_forgiving

    faulthandler.dump_traceback_later(_HARD_LIMIT_SECONDS, exit=True)
    if hasattr(os, "nice"):
        os.nice(10)
    time.sleep(_TRANSCRIPT_LAG_SECONDS)
    try:
        with open_forgiving(home) as memory:
            maintain_for(memory, _SECONDS, after_turn=after_turn)
    except Exception as error:
        log_fault(home, "maintain", error)


if __name__ == "__main__":
    _run(sys.argv[1], after_turn=_AFTER_TURN in sys.argv[2:])
