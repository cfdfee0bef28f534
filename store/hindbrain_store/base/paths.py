"""Where things are on disk, how files are written, and the log of faults."""

import os
import stat
import time
from contextlib import suppress

from hindbrain_store.base.errors import HindbrainError

PRIVATE_FILE = 0o600
PRIVATE_FOLDER = 0o700
SHARED_FILE = 0o644

FAULT_LOG = "faults.log"
_MAX_LOG_BYTES = 256_000


def default_home() -> str:
    home = os.environ.get("HINDBRAIN_HOME")
    if home:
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
        self._path = path
        self._mode = mode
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


def replace_user_file(path: str | os.PathLike[str], data: bytes, new_mode: int = SHARED_FILE) -> None:
    """Atomically, keeping the file's permissions. A link, often into a dotfiles repository, stays a link."""
    target = os.path.realpath(path)
    os.makedirs(os.path.dirname(target), exist_ok=True)
    try:
        mode = stat.S_IMODE(os.stat(target).st_mode)
    except FileNotFoundError:
        mode = new_mode
    with AtomicFile(target, mode) as file:
        file.write(data)


def log_fault(home: str, where: str, error: BaseException) -> None:
    """Never raises. Only our own messages are kept: another's may quote text that was not yet filtered."""
    detail = str(error) if isinstance(error, HindbrainError) else _located(error)
    with suppress(OSError):
        path = os.path.join(private_folder(home), FAULT_LOG)
        if os.path.exists(path) and os.path.getsize(path) > _MAX_LOG_BYTES:
            os.replace(path, path + ".old")
        seconds, millis = divmod(time.time_ns() // 1_000_000, 1000)
        when = f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(seconds))}.{millis:03}Z"
        append_line(path, f"{when}\t{where}\t{' '.join(detail.split())}")


def read_faults(home: str) -> list[list[str]]:
    """Time, place and message of each fault, oldest first."""
    try:
        with open(os.path.join(home, FAULT_LOG), encoding="utf-8", errors="replace") as file:
            faults = [line.rstrip("\n").split("\t", 2) for line in file]
    except OSError:
        return []
    return [fields for fields in faults if len(fields) == 3]


def _located(error: BaseException) -> str:
    trace = error.__traceback__
    place = ""
    while trace:
        place = f" at {os.path.basename(trace.tb_frame.f_code.co_filename)}:{trace.tb_lineno}"
        trace = trace.tb_next
    cause = f" ({error.strerror})" if isinstance(error, OSError) else ""
    return f"{type(error).__name__}{cause}{place}"
