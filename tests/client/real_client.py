"""The project's own copy of Claude Code, in a temporary home, with a dummy key, talking to a scripted API."""

import json
import os
import pty
import re
import select
import shutil
import signal
import subprocess
import termios
import time
from pathlib import Path

from hindbrain_store.base.text import strings_in
from tests.conftest import REPOSITORY

_DEFAULT = Path(__file__).parents[2] / ".client" / "node_modules" / ".bin" / "claude"
BINARY = Path(os.environ.get("HINDBRAIN_TEST_CLIENT") or _DEFAULT)


class RealClient:
    def __init__(self, home, api):
        self.api, self.binary, self.project = api, BINARY, home / "shop"
        self.project.mkdir(exist_ok=True)
        (home / "tmp").mkdir()
        self.env = {
            "PATH": "/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "HOME": str(home),
            "TMPDIR": str(home / "tmp"),
            "CLAUDE_CODE_TMPDIR": str(home / "tmp"),
            "CLAUDE_CONFIG_DIR": str(home / ".claude"),
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "ANTHROPIC_BASE_URL": api.url,
            "ANTHROPIC_API_KEY": "dummy",
            "HINDBRAIN_HOME": str(home / "store"),
            "HINDBRAIN_BACKGROUND": "off",
            "HINDBRAIN_EMBEDDINGS": "off",
        }

    def run(self, *arguments, stdin=""):
        command = [self.binary, *map(str, arguments)]
        done = subprocess.run(
            command, cwd=self.project, env=self.env, input=stdin, capture_output=True, text=True, timeout=120
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def turn(self, prompt, *replies, arguments=(), allow="Bash,Read,Edit,Write"):
        """One run in print mode. Returns the requests that the model got; keep prompts distinct."""
        self.api.script[prompt], first = replies, len(self.api.requests)
        self.run("-p", "--allowedTools", allow, *arguments, stdin=prompt)
        return self.api.requests[first:]

    def terminal(self, *arguments, **settings):
        """An interactive session, past the questions of a first run."""
        path = Path(self.env["CLAUDE_CONFIG_DIR"], ".claude.json")
        state = json.loads(path.read_text()) if path.exists() else {}
        state["hasCompletedOnboarding"] = True
        state["customApiKeyResponses"] = {"approved": [self.env["ANTHROPIC_API_KEY"]]}
        state["projects"] = {str(self.project): {"hasTrustDialogAccepted": True}}
        path.write_text(json.dumps(state))
        return Terminal([self.binary, *arguments, "--settings", json.dumps(settings)], self.project, self.env)


class Terminal:
    def __init__(self, command, folder, env):
        self._ours, self._theirs = pty.openpty()
        termios.tcsetwinsize(self._theirs, (45, 140))
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), self._theirs)
        env = env | {"TERM": "xterm-256color"}
        self._child = subprocess.Popen(command, cwd=folder, env=env, start_new_session=True, **streams)
        self._drawn = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.killpg(self._child.pid, signal.SIGKILL)
        self._child.wait()
        os.close(self._ours)
        os.close(self._theirs)

    def wait_for(self, text):
        """Spaces are ignored, since the client draws them by moving the cursor."""
        deadline = time.monotonic() + 120
        while text.replace(" ", "") not in self._letters():
            assert time.monotonic() < deadline, self._letters()[-2000:]
            self._read(0.1)

    def send(self, *keys):
        """With a pause before each: the client takes a burst for a paste, and ignores a key as a dialog opens."""
        for each in keys:
            pause_ends = time.monotonic() + 1
            while time.monotonic() < pause_ends:
                self._read(0.1)
            os.write(self._ours, each.encode())

    def _read(self, seconds):
        if select.select([self._ours], [], [], seconds)[0]:
            self._drawn += os.read(self._ours, 65536)

    def _letters(self):
        return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]|\s", "", self._drawn.decode(errors="replace"))


def add_plugin(real_client, folder):
    """From a copy of the plugin's files, since the client would copy a virtual environment along with them."""
    for name in (".claude-plugin", "hooks/plugin", "hooks/hindbrain_hooks/skills"):
        shutil.copytree(REPOSITORY / name, folder / name)
    real_client.run("plugin", "marketplace", "add", folder)
    real_client.run("plugin", "install", "hindbrain@hindbrain")


def told(request):
    """All the text of a request's conversation."""
    return "\n".join(strings_in(request["messages"]))


def tool_results(request):
    blocks = [block for message in request["messages"] for block in message["content"] if isinstance(block, dict)]
    return ["\n".join(strings_in(block["content"])) for block in blocks if block["type"] == "tool_result"]
