"""What the hooks add to each tool call of the real client, with a scripted API that answers after 300 ms."""

import time
from itertools import pairwise
from statistics import median

from tests.client.real_client import BINARY, RealClient
from tests.client.scripted_api import ScriptedApi, call
from tests.support import Client

_DELAY, _CALLS, _ROUNDS = 0.3, 20, 3


class _TimedApi(ScriptedApi):
    def __init__(self):
        super().__init__(_DELAY)
        self.answered = []

    def reply_to(self, messages):
        self.answered.append(time.perf_counter())
        return super().reply_to(messages)


def measure(root):
    if not BINARY.exists():
        yield "delay in the real client", "not measured: `make test-client` installs the client", ""
        return
    gaps = {"install": [], "uninstall": []}
    with _TimedApi() as api:
        client = RealClient(root, api)
        for number in range(_ROUNDS):
            for command, found in gaps.items():
                Client(root).run(command)
                api.answered.clear()
                client.turn(f"{command} round {number}.", *(call("Bash", command=f"echo {n}") for n in range(_CALLS)))
                found += [later - earlier - _DELAY for earlier, later in pairwise(api.answered[1:])]
    hooked, bare = (median(found) * 1000 for found in gaps.values())
    assert Client(root).ask("stats", "--all-projects")["tool_calls"] == _CALLS * _ROUNDS, "The hooks did not run"
    yield "delay added to a tool call", f"{hooked - bare:+.1f} ms", f"a call without hooks {bare:.1f} ms"
