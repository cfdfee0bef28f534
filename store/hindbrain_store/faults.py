"""Where unattended processes leave word of what went wrong."""

import os
import time
from contextlib import suppress

from hindbrain_store.errors import HindbrainError
from hindbrain_store.places import append_line, private_folder

FILE_NAME = "faults.log"
_MAX_BYTES = 256_000


def log_fault(home: str, where: str, error: BaseException) -> None:
    """Never raises. Only our own messages are kept: another's may quote text that was not yet filtered."""
    detail = str(error) if isinstance(error, HindbrainError) else _located(error)
    with suppress(OSError):
        path = os.path.join(private_folder(home), FILE_NAME)
        if os.path.exists(path) and os.path.getsize(path) > _MAX_BYTES:
            os.replace(path, path + ".old")
        seconds, millis = divmod(time.time_ns() // 1_000_000, 1000)
        when = f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(seconds))}.{millis:03}Z"
        append_line(path, f"{when}\t{where}\t{' '.join(detail.split())}")


def read_faults(home: str) -> list[list[str]]:
    """Time, place and message of each fault, oldest first."""
    try:
        with open(os.path.join(home, FILE_NAME), encoding="utf-8", errors="replace") as file:
            return [fields for line in file if len(fields := line.rstrip("\n").split("\t", 2)) == 3]
    except OSError:
        return []


def _located(error: BaseException) -> str:
    trace, place = error.__traceback__, ""
    while trace:
        place = f" at {os.path.basename(trace.tb_frame.f_code.co_filename)}:{trace.tb_lineno}"
        trace = trace.tb_next
    cause = f" ({error.strerror})" if isinstance(error, OSError) else ""
    return f"{type(error).__name__}{cause}{place}"
