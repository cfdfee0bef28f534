"""Child processes that share out a long job.

They are plain children, and not `multiprocessing`'s, which would run a caller's own script again in each.
"""

import gc
import os
import pickle
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from subprocess import DEVNULL, PIPE, Popen
from typing import Any, Self, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

_MOST_CHILDREN = 4  # More would only wait for the one process that writes.
_BYTES_AHEAD = 24 << 20
_JOBS_AHEAD = 64
_OBJECTS_BETWEEN_COLLECTIONS = 100_000
_LOST = (OSError, EOFError, pickle.PickleError)


class Workers:
    def __init__(self) -> None:
        count = min(os.cpu_count() or 1, _MOST_CHILDREN)
        command = [sys.executable, "-P", "-m", __name__]
        self._children = [Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL) for _ in range(count)]
        self._threads = ThreadPoolExecutor(count)
        self._idle: SimpleQueue[Popen[bytes]] = SimpleQueue()
        for child in self._children:
            self._idle.put(child)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        for child in self._children:
            child.kill()
        self._threads.shutdown(cancel_futures=True)
        for child in self._children:
            with suppress(OSError):
                child.__exit__(None, None, None)

    def in_order(
        self, work: Callable[[Job], Result], jobs: Iterable[tuple[Job, int]]
    ) -> Iterator[tuple[Job, Result | None]]:
        """Each job comes with its size in bytes. Its result is None if a child failed: the caller then does it."""
        begun: deque[tuple[Job, int, Future[Any]]] = deque()
        ahead = 0
        for job, size in jobs:
            begun.append((job, size, self._threads.submit(self._ask, work, job)))
            ahead += size
            while len(begun) > _JOBS_AHEAD or (ahead > _BYTES_AHEAD and len(begun) > 2):
                first, first_size, future = begun.popleft()
                ahead -= first_size
                yield first, future.result()
        while begun:
            first, _, future = begun.popleft()
            yield first, future.result()

    def _ask(self, work: object, job: object) -> Any:
        child = self._idle.get()
        assert child.stdin and child.stdout
        try:
            child.stdin.write(pickle.dumps((work, job)))
            child.stdin.flush()
            return pickle.load(child.stdout)
        except _LOST:
            return None
        finally:
            self._idle.put(child)


def _serve() -> None:
    """Until the parent closes the pipe, or dies."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    with suppress(EOFError):
        while True:
            work, job = pickle.load(sys.stdin.buffer)
            sys.stdout.buffer.write(pickle.dumps(work(job)))
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
