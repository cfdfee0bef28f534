"""What starts a process each time: the hooks, a command, and a `maintain` with nothing to do."""

import subprocess
import sys
from datetime import UTC, datetime
from functools import partial

from tests.benchmarks.building import usage_of
from tests.benchmarks.common import beside, seconds
from tests.benchmarks.history import PROJECTS, Author
from tests.support import Client, new_id, ran

_BARE = partial(seconds, subprocess.run, [sys.executable, "-I", "-S", "-c", "pass"])
_EVENTS_IN_50_MB = 13_000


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
            "PostToolUse": lambda: ran("cat module.py", author.code(1500)),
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
