"""Long work, run in a process of its own: in a thread it would starve the app of the interpreter."""

import asyncio
import json
import sys
import time
from collections.abc import Callable, Sequence
from subprocess import DEVNULL, PIPE, Popen
from tempfile import TemporaryFile

from hindbrain_store.base.errors import HindbrainError
from hindbrain_store.base.text import counted
from hindbrain_store.database.store import Store

AUDIT = "audit"
IMPORT = "import"
MAINTAIN = "maintain"
_REPORT_SECONDS = 0.1
_MAINTENANCE_SECONDS = 3600


async def run_job(
    home: str, job: str, paths: Sequence[str], on_progress: Callable[[tuple[str, int, int]], None]
) -> tuple[str, list[str]]:
    """Returns the outcome and the problems. Cancelling ends the process; either job resumes where it stopped."""
    outcome = ""
    problems = [f"The {job} stopped unexpectedly; `hindbrain {job}` will show why."]
    command = [sys.executable, "-P", "-m", __name__, home, job]
    # Not asyncio's own processes: ending one takes the loop, which is closing when the app quits.
    with TemporaryFile() as given:
        given.write(json.dumps(list(paths)).encode())
        given.seek(0)
        process = Popen(command, stdin=given, stdout=PIPE, stderr=DEVNULL)
    with process:
        assert process.stdout
        try:
            while line := await asyncio.to_thread(process.stdout.readline):
                match json.loads(line):
                    case [str(activity), int(done), int(total)]:
                        on_progress((activity, done, total))
                    case [str(outcome), list(problems)]:
                        pass
        finally:
            process.kill()
    return outcome, problems


def _work(home: str, job: str) -> None:
    from hindbrain_store.memory import Memory
    from hindbrain_store.pipeline import maintain, with_derivers
    from hindbrain_tui.wording import import_outcome

    paths = json.load(sys.stdin)
    reported = time.monotonic()

    def progress(activity: str, done: int, total: int) -> None:
        nonlocal reported
        if time.monotonic() - reported > _REPORT_SECONDS:
            reported = time.monotonic()
            print(json.dumps([activity, done, total]), flush=True)

    outcome = ""
    try:
        with with_derivers(Store(home)) as store:
            if job == IMPORT:
                result = Memory(store).import_paths(paths, progress=progress)
                outcome = import_outcome(result)
                problems = result.problems
            elif job == AUDIT:
                found = Memory(store).audit(project=next(iter(paths), None))
                outcome = f"Audited: {counted(len(found), 'proposal')}."
                problems = []
            else:
                problems = maintain(store, progress, _MAINTENANCE_SECONDS)
    except HindbrainError as error:
        problems = [str(error)]
    print(json.dumps([outcome, problems[:10]]))


if __name__ == "__main__":
    _work(*sys.argv[1:])
