"""What the hooks add to each tool call of the real client, with a scripted API that answers after 300 ms."""

import time
from itertools import pairwise, product
from statistics import median

from tests.client.real_client import BINARY, RealClient
from tests.client.scripted_api import ScriptedApi, call
from tests.support import BIN, Client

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
    Client(root).run("install")
    settings = root / ".claude" / "settings.json"
    ours = settings.read_text()
    setups = {"none": "{}", "empty": ours.replace(str(BIN / "hindbrain-hook"), "true"), "ours": ours}
    gaps = {name: [] for name in setups}
    with _TimedApi() as api:
        client = RealClient(root, api)
        for number, name in product(range(_ROUNDS), setups):
            settings.write_text(setups[name])
            api.answered.clear()
            client.turn(f"{name} round {number}.", *(call("Bash", command=f"echo {n}") for n in range(_CALLS)))
            gaps[name] += [later - earlier - _DELAY for earlier, later in pairwise(api.answered[1:])]
    assert Client(root).ask("stats", "--all-projects")["tool_calls"] == _CALLS * _ROUNDS, "The hooks did not run"
    bare, empty, hooked = (median(found) * 1000 for found in gaps.values())
    baselines = f"no hooks {bare:.1f} ms; a hook that runs `true` {empty - bare:+.1f} ms"
    yield "delay added to a tool call", f"{hooked - bare:+.1f} ms", baselines
