"""What starts a process each time: the hooks, a command, and a `maintain` with nothing to do."""

import ctypes
import os
import resource
import subprocess
import sys
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from statistics import mean, median

from tests.benchmarks.building import usage_of
from tests.benchmarks.common import beside, seconds
from tests.benchmarks.history import PROJECTS, Author
from tests.support import Client, assistant, bash, new_id, user

_BARE = partial(seconds, subprocess.run, [sys.executable, "-I", "-S", "-c", "pass"])
_EVENTS_IN_50_MB = 13_000
_TURNS, _CALLS = 12, 30
_SET_CHILD_SUBREAPER = 36


def commands(root):
    search = partial(seconds, Client(root).run, "search", "--words", "--project", PROJECTS[0], "socket timeout")
    yield "cold `search --words`", *beside(search, _BARE, "bare interpreter", 21)
    usage_of("maintain")
    start, idle = (min(usage_of(*command).cpu for _ in range(3)) for command in (["maintain", "--help"], ["maintain"]))
    yield "`maintain` with nothing to do", f"{idle * 1000:.0f} ms of CPU", f"its --help {start * 1000:.0f} ms"


def hooks(root):
    client, author, project = Client(root), Author(seed=2), PROJECTS[0]
    usage_of("maintain")  # It indexes the work that a first prompt is ranked against.

    def first_prompt():
        session = new_id()
        taken = seconds(client.hook, "UserPromptSubmit", session, project, prompt=author.prose(300), prompt_id=new_id())
        client.hook("SessionEnd", session, project)
        return taken

    def follow_up():
        return {"prompt": "and the same in the tests, please", "prompt_id": new_id()}

    yield "UserPromptSubmit hook, ranking", *beside(first_prompt, _BARE, "bare interpreter", 31)
    for size, events in {"": 80, ", 50 MB transcript": _EVENTS_IN_50_MB}.items():
        path = author.session(client.config / "projects", project, events, datetime.now(UTC))
        payloads = {
            "UserPromptSubmit": follow_up,
            "Stop": lambda: {"last_assistant_message": author.prose(300), "prompt_id": new_id()},
            "SessionStart": lambda: {"source": "resume"},
        }
        for event, fields in payloads.items():

            def send(event=event, fields=fields, session=path.stem):
                return seconds(client.hook, event, session, project, **fields())

            yield f"{event} hook{size}", *beside(send, _BARE, "bare interpreter", 31)
        client.hook("SessionEnd", path.stem, project)
        path.unlink()


def turns(root):
    """The CPU of every process that a turn starts, the detached ones too."""
    client, author, session, project = Client(root), Author(seed=3), new_id(), PROJECTS[0]
    for _ in range(20):
        author.session(client.config / "projects", project, 200, datetime.now(UTC))
    usage_of("import")
    usage_of("maintain")
    os.environ["HINDBRAIN_BACKGROUND"] = "on"
    ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)

    def spent():
        with suppress(ChildProcessError):
            while True:
                os.wait()
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    times = []
    for _ in range(_TURNS):
        before, prompt, reply, turn = spent(), author.prose(200), author.prose(400), new_id()
        client.hook("UserPromptSubmit", session, project, prompt=prompt, prompt_id=turn)
        calls = [line for _ in range(_CALLS) for line in bash(f"cat {author.name()}.py", author.code(1500))]
        client.transcript([*user(prompt, promptId=turn), *calls, *assistant(reply)], project, session=session)
        client.hook("Stop", session, project, last_assistant_message=reply, prompt_id=turn)
        times.append(spent() - before)
    before = spent()
    client.hook("SessionEnd", session, project)
    ending = spent() - before
    _BARE()
    bare = spent() - before - ending
    figure = f"median {median(times):.2f} s, mean {mean(times):.2f} s"
    yield f"CPU of a turn of {_CALLS} calls", figure, f"bare interpreter {bare * 1000:.0f} ms"
    yield "CPU of the session's end", f"{ending:.2f} s", ""
