"""The one way that the app works in the background.

Each lane is a thread with a Memory of its own, which does its tasks in order. A task's result, or its failure, is
handed back on the app's thread. Work that would starve the app of the interpreter goes on from its lane to a child
process, which runs this module: so nothing here imports Textual.
"""

import json
import os
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from queue import SimpleQueue
from subprocess import DEVNULL, PIPE, Popen
from tempfile import TemporaryFile
from threading import Event, Lock, Thread
from typing import Any, NamedTuple, TypeVar

from hindbrain_store.base.errors import HindbrainError
from hindbrain_store.base.paths import log_fault
from hindbrain_store.base.text import Word, counted
from hindbrain_store.browsing.general import Progress
from hindbrain_store.memory import Memory, maintain_for, open_again
from hindbrain_tui.wording import import_outcome, learning_outcome

T = TypeVar("T")
_REPORT_SECONDS = 0.1
_MAINTENANCE_SECONDS = 3600
_MOST_PROBLEMS = 10


class Lane(Word):
    """Work in one lane never waits for work in another."""

    WORDS = "words"
    MEANING = "meaning"
    PAGES = "pages"
    CODE = "code"
    ACTIONS = "actions"
    WATCH = "watch"
    DISCOVERY = "discovery"
    IMPORT = "import"
    AUDIT = "audit"
    LEARN = "learn"
    MAINTAIN = "maintain"


# Quitting waits for these, which are brief. It does not wait for the others, which may be waiting for a model.
SEARCH_LANES = (Lane.WORDS, Lane.MEANING)


class JobResult(NamedTuple):
    outcome: str
    problems: list[str]


@dataclass
class _Task:
    lane: Lane
    work: Callable[[Memory], Any]
    then: Callable[[Any], object]
    failed: Callable[[str], object]
    done: Event = field(default_factory=Event)
    ending: Callable[[], object] | None = None
    """The call of `then` or of `failed`, until it has been made."""


class Background:
    def __init__(
        self, memory: Memory, post: Callable[[Callable[[], object]], object], show_problem: Callable[[str], object]
    ) -> None:
        """`post` has a function called on the app's thread, from any other."""
        self._memory = memory
        self._home = memory.browser.home
        self._post = post
        self._show_problem = show_problem
        self._queues: dict[Lane, SimpleQueue[_Task | None]] = {}
        self._threads: dict[Lane, Thread] = {}
        self._unfinished: Counter[Lane] = Counter()
        self._children: list[Popen[bytes]] = []
        self._children_lock = Lock()
        self._closed = False

    def busy(self, *lanes: Lane) -> bool:
        return any(self._unfinished[lane] for lane in lanes)

    def run(
        self,
        lane: Lane,
        work: Callable[[Memory], T],
        then: Callable[[T], object],
        failed: Callable[[str], object] | None = None,
        *,
        wait_seconds: float = 0,
    ) -> None:
        """Do `work` in the lane, and give its result to `then`, or why it failed to `failed`, by default the footer.

        If it is done within `wait_seconds`, that has happened by the time this returns.
        """
        if lane not in self._queues:
            self._queues[lane] = SimpleQueue()
            self._threads[lane] = Thread(target=self._serve, args=(self._queues[lane],), daemon=True)
            self._threads[lane].start()
        task = _Task(lane, work, then, failed or self._show_problem)
        self._unfinished[lane] += 1
        self._queues[lane].put(task)
        if wait_seconds and task.done.wait(wait_seconds):
            self._finish(task)

    def run_job(
        self, lane: Lane, paths: Sequence[str], progress: Progress, then: Callable[[JobResult], object]
    ) -> None:
        """Do the lane's job in a child process. Quitting ends it, and each job resumes where it stopped."""
        self.run(
            lane,
            lambda _: self._follow_child(lane, paths, progress),
            then,
            lambda problem: then(JobResult("", [problem])),
        )

    def close(self) -> None:
        with self._children_lock:
            self._closed = True
            for child in self._children:
                child.kill()
                child.wait()
        for lane, tasks in self._queues.items():
            tasks.put(None)
            if lane in SEARCH_LANES:
                self._threads[lane].join()

    def _serve(self, tasks: SimpleQueue[_Task | None]) -> None:
        own = None
        while (task := tasks.get()) and not self._closed:
            try:
                own = own or open_again(self._memory)
                task.ending = partial(task.then, task.work(own))
            except Exception as error:  # Whatever goes wrong, the lane's next task must be done.
                task.ending = partial(task.failed, report_failure(self._home, task.lane, error))
            task.done.set()
            self._hand_back(partial(self._finish, task))
        if own:
            own.close()

    def _hand_back(self, call: Callable[[], object]) -> None:
        with suppress(RuntimeError):  # The app may have closed meanwhile.
            self._post(call)

    def _finish(self, task: _Task) -> None:
        ending = task.ending
        if ending is None or self._closed:
            return
        task.ending = None
        self._unfinished[task.lane] -= 1
        try:
            ending()
        except HindbrainError as error:
            self._show_problem(str(error))

    def _follow_child(self, lane: Lane, paths: Sequence[str], progress: Progress) -> JobResult:
        command = [sys.executable, "-P", "-m", __name__, self._home, lane]
        with self._children_lock, TemporaryFile() as given:
            if self._closed:
                return JobResult("", [])
            given.write(json.dumps(list(paths)).encode())
            given.seek(0)
            child = Popen(command, stdin=given, stdout=PIPE, stderr=DEVNULL)
            self._children.append(child)
        result = JobResult("", [f"The {lane} stopped unexpectedly; `hindbrain {lane}` will show why."])
        with child:
            for line in child.stdout or ():
                match json.loads(line):
                    case [str(activity), int(done), int(total)]:
                        self._hand_back(partial(progress, activity, done, total))
                    case [str(outcome), list(problems)]:
                        result = JobResult(outcome, problems)
        with self._children_lock:
            self._children.remove(child)
        return result


def report_failure(home: str, lane: Lane, error: Exception) -> str:
    """What to tell the person. An error that we did not expect goes in the fault log too."""
    if isinstance(error, HindbrainError):
        return str(error)
    log_fault(home, f"app: {lane}", error)
    return f"Something went wrong ({type(error).__name__}); `hindbrain doctor` shows where."


def _do_job(memory: Memory, lane: Lane, paths: list[str], progress: Progress) -> JobResult:
    if lane == Lane.IMPORT:
        imported = memory.import_paths(paths, progress=progress)
        return JobResult(import_outcome(imported), imported.problems)
    if lane == Lane.AUDIT:
        proposals = memory.audit(project=paths[0] if paths else None)
        return JobResult(f"Audited: {counted(len(proposals), 'proposal')}.", [])
    if lane == Lane.LEARN:
        done = memory.learn(project=paths[0] if paths else None, progress=progress)
        return JobResult(learning_outcome(done), [])
    return JobResult("", maintain_for(memory, _MAINTENANCE_SECONDS, progress))


def _run_as_child(home: str, lane: Lane) -> None:
    """Reads the paths, and writes a line of JSON for each step of progress and one for the result."""
    if hasattr(os, "nice"):
        os.nice(10)  # It may use every core, and the app must not wait for one.
    paths = json.load(sys.stdin)
    reported = time.monotonic()

    def progress(activity: str, done: int, total: int) -> None:
        nonlocal reported
        if time.monotonic() - reported > _REPORT_SECONDS:
            reported = time.monotonic()
            print(json.dumps([activity, done, total]), flush=True)

    try:
        with Memory.open(home) as memory:
            result = _do_job(memory, lane, paths, progress)
    except Exception as error:
        result = JobResult("", [report_failure(home, lane, error)])
    print(json.dumps([result.outcome, result.problems[:_MOST_PROBLEMS]]))


if __name__ == "__main__":
    _run_as_child(sys.argv[1], Lane(sys.argv[2]))
