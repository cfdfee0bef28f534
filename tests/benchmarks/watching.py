"""Running a program while noting when things become true, and the memory of all its processes."""

import os
import subprocess
import tempfile
import time
from contextlib import suppress

import psutil

_STEP_SECONDS = 0.2


class Watched:
    def __init__(self, command, env=None):
        self._output = tempfile.TemporaryFile()  # noqa: SIM115
        self._started = time.perf_counter()
        self._child = subprocess.Popen(command, env=env, stdout=self._output, stderr=subprocess.DEVNULL)
        self.megabytes = 0
        self.reached = {}

    def wait(self, **milestones):
        """Each milestone is a function, which is asked until it says yes."""
        while True:
            ended, status, usage = os.wait4(self._child.pid, os.WNOHANG)
            self.seconds = time.perf_counter() - self._started
            for name, is_reached in milestones.items():
                if name not in self.reached and is_reached():
                    self.reached[name] = self.seconds
            if ended:
                break
            self._note_memory()
            time.sleep(_STEP_SECONDS)
        self._child.returncode = os.waitstatus_to_exitcode(status)
        assert not self._child.returncode, self._child.args
        self.cpu = usage.ru_utime + usage.ru_stime
        with self._output as file:
            file.seek(0)
            self.output = file.read()

    def _note_memory(self):
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(self._child.pid)
            total = sum(each.memory_info().rss for each in [parent, *parent.children(recursive=True)])
            self.megabytes = max(self.megabytes, total / 1e6)

    def __str__(self):
        return f"{self.seconds:.1f} s, {self.cpu:.1f} s of CPU, {self.megabytes:.0f} MB"
