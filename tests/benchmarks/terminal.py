"""The real app in a real terminal: its start, its keys, its memory, and what it costs while left alone. Linux only."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import sys
import termios
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tests.benchmarks.common import beside, spread
from tests.benchmarks.history import PROJECTS, Author
from tests.support import BIN, Client, ran

_TITLE = "Marmalade"
_SMALLEST_APP = f"""
from textual.app import App
from textual.widgets import Static
class Smallest(App):
    def compose(self):
        yield Static("{_TITLE}")
Smallest().run()
"""
_APP = [BIN / "hindbrain", "--project", PROJECTS[0]]
_DOWN, _PAGE_DOWN, _HOME, _END = "\x1b[B", "\x1b[6~", "\x1b[H", "\x1b[F"
_IDLE_SECONDS = 5


class Terminal:
    """A program at 140x40, once it has shown the title."""

    def __init__(self, command):
        self._ours, self._theirs = pty.openpty()
        fcntl.ioctl(self._theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 40, 140, 0, 0))
        env = {key: value for key, value in os.environ.items() if key not in ("COLUMNS", "LINES")}
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), self._theirs)
        started, drawn = time.perf_counter(), b""
        self._child = subprocess.Popen(command, env=env | {"TERM": "xterm-256color"}, start_new_session=True, **streams)
        while _TITLE.encode() not in drawn:
            if not (more := self._read(30)):
                self.__exit__()
                raise TimeoutError(drawn[-2000:])
            drawn += more
        self.start_seconds = time.perf_counter() - started

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._child.kill()
        self._child.wait()
        os.close(self._ours)
        os.close(self._theirs)

    def _read(self, seconds):
        return os.read(self._ours, 1 << 16) if select.select([self._ours], [], [], seconds)[0] else b""

    def rest(self, seconds):
        deadline = time.perf_counter() + seconds
        while (left := deadline - time.perf_counter()) > 0:
            self._read(left)

    def press(self, key):
        """Seconds until the frame arrives; None if the key changed nothing."""
        started = time.perf_counter()
        os.write(self._ours, key.encode())
        taken = time.perf_counter() - started if self._read(2) else None
        self.rest(0.12)
        return taken

    @property
    def cpu(self):
        threads = Path(f"/proc/{self._child.pid}/task").glob("*/schedstat")
        return sum(int(path.read_text().split()[0]) for path in threads) / 1e9

    @property
    def megabytes(self):
        return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{self._child.pid}/status").read_text())[1]) / 1024


def _start(command):
    with Terminal(command) as terminal:
        return terminal.start_seconds


def _newest_session(root, events):
    """Returns the client's id of it. The seed is new each time, so that a store used again gets a new session."""
    at = datetime.now(UTC) - timedelta(seconds=2 * events)
    path = Author(seed=time.time_ns()).session(root / "long", PROJECTS[0], events, at, f"{_TITLE} is on the menu")
    Client(root).run("import", path)
    path.unlink()
    return path.stem


def measure(root):
    def start_up():
        return _start(_APP)

    _newest_session(root, 80)
    yield "start to first list", *beside(start_up, lambda: _start([sys.executable, "-c", _SMALLEST_APP]), "smallest", 9)
    session = _newest_session(root, 10_000)
    with Terminal(_APP) as app:
        app.rest(1.5)
        yield "key to paint, moving in the list", spread([app.press(_DOWN) for _ in range(60)]), ""
        app.press(_HOME)
        app.rest(0.5)
        app.press("\r")
        for name, keys in {"moving": [_DOWN], "paging": [_PAGE_DOWN], "end and start": [_END, _HOME]}.items():
            times = [taken for key in keys * (60 // len(keys)) if (taken := app.press(key))]
            yield f"key to paint, 10,000 events, {name}", spread(times), ""
        yield "app's peak memory", f"{app.megabytes:.0f} MB", ""
        for name, writes in {"left alone": False, "a hook writing every second": True}.items():
            before = app.cpu
            for _ in range(_IDLE_SECONDS):
                if writes:
                    Client(root).hook("PostToolUse", session, PROJECTS[0], **ran("ls"))
                app.rest(1)
            yield f"app's CPU, {name}", f"{(app.cpu - before) / _IDLE_SECONDS * 1000:.1f} ms a second", ""
