"""Which session /clear has just ended. The client does not tell its successor, so SessionEnd leaves a note.

It is a file, so that it works while the database is locked.
"""

import os
import time

from hindbrain_store.ids import fingerprint
from hindbrain_store.places import open_private, private_folder

FRESH_SECONDS = 60
_FOLDER = "handoff"


def hand_over(home: str, folder: str, session_id: str) -> None:
    private_folder(home, _FOLDER)
    with open(_path(home, folder), "w", encoding="utf-8", opener=open_private) as file:
        file.write(session_id)


def just_left(home: str, folder: str) -> str:
    """Empty if there is no fresh note. It is not removed, because each hook of a start reads it."""
    try:
        with open(_path(home, folder), encoding="utf-8", errors="replace") as file:
            return file.read(1000) if abs(time.time() - os.fstat(file.fileno()).st_mtime) < FRESH_SECONDS else ""
    except OSError:
        return ""


def _path(home: str, folder: str) -> str:
    return os.path.join(home, _FOLDER, f"{fingerprint(folder):x}")
