"""Which sessions are open in a client now, as their hooks last said.

Each has a small file, which needs no lock and means nothing on another machine.
"""

import os
import time
from contextlib import suppress

from hindbrain_store.base.ids import SESSION, make_id
from hindbrain_store.base.own_files import RUNNING, RUNNING_MARK, files_named
from hindbrain_store.base.paths import open_private, private_folder

WORKING = "working"
WAITING = "waiting"
FAILED = "failed"

_STATE_AFTER = {"UserPromptSubmit": WORKING, "Stop": WAITING, "StopFailure": FAILED}
_ABANDONED_SECONDS = 7 * 86400


def note_presence(home: str, client_id: str, event: str) -> None:
    """Never raises: a session that is not shown as running has lost nothing."""
    path = os.path.join(home, RUNNING, make_id(SESSION, client_id))
    with suppress(OSError):
        if event in _STATE_AFTER:
            private_folder(home, RUNNING)
            with open(path, "w", encoding="utf-8", opener=open_private) as file:
                file.write(_STATE_AFTER[event])
        elif event == "SessionEnd":
            _remove_abandoned(home)
            os.unlink(path)


def presences(home: str) -> dict[str, tuple[str, int]]:
    """By session: its state, and since when. A client that was killed has left its last one."""
    found = {}
    for path in _marks(home):
        with suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
            state = file.read(20)
            since = os.fstat(file.fileno()).st_mtime_ns // 1_000_000
            found[os.path.basename(path)] = (state if state in _STATE_AFTER.values() else WORKING, since)
    return found


def _marks(home: str) -> list[str]:
    return files_named(os.path.join(home, RUNNING), RUNNING_MARK)


def _remove_abandoned(home: str) -> None:
    for path in _marks(home):
        with suppress(OSError):
            if time.time() - os.path.getmtime(path) > _ABANDONED_SECONDS:
                os.unlink(path)
