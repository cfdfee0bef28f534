"""Where things are on disk, and how our own files are written."""

import os
from contextlib import suppress

PRIVATE_FILE = 0o600
PRIVATE_FOLDER = 0o700


def default_home() -> str:
    if home := os.environ.get("HINDBRAIN_HOME"):
        return absolute(home)
    return os.path.join(absolute(os.environ.get("XDG_DATA_HOME") or "~/.local/share"), "hindbrain")


def client_folder() -> str:
    return absolute(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude")


def absolute(path: str | os.PathLike[str]) -> str:
    return os.path.abspath(os.path.expanduser(path))


def private_folder(home: str, *names: str) -> str:
    """The folder `names` inside the store's home, made on demand and for its owner only."""
    os.makedirs(home, PRIVATE_FOLDER, exist_ok=True)
    folder = os.path.join(home, *names)
    os.makedirs(folder, PRIVATE_FOLDER, exist_ok=True)
    return folder


def open_private(path: str, flags: int) -> int:
    """An `opener` for `open` that creates files for their owner only."""
    return os.open(path, flags, PRIVATE_FILE)


def append_line(path: str, line: str) -> None:
    with open(path, "a", encoding="utf-8", errors="replace", opener=open_private) as file:
        file.write(line + "\n")


class AtomicFile:
    """A binary file that takes the place of `path` only once it is whole."""

    def __init__(self, path: str, mode: int = PRIVATE_FILE) -> None:
        self._path, self._mode = path, mode
        self._draft = f"{path}.{os.urandom(4).hex()}.tmp"

    def __enter__(self) -> "AtomicFile":
        self._file = open(self._draft, "xb", opener=open_private)
        return self

    def write(self, data: bytes) -> None:
        self._file.write(data)

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            with self._file:
                self._file.flush()
                os.fsync(self._file.fileno())
            if failure is None:
                os.chmod(self._draft, self._mode)
                os.replace(self._draft, self._path)
        finally:
            with suppress(FileNotFoundError):
                os.unlink(self._draft)
