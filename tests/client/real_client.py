"""The project's own copy of Claude Code, in a temporary home, with a dummy key, talking to a scripted API."""

import os
import subprocess
from pathlib import Path

from hindbrain_store.base.text import strings_in

_DEFAULT = Path(__file__).parents[2] / ".client" / "node_modules" / ".bin" / "claude"
BINARY = Path(os.environ.get("HINDBRAIN_TEST_CLIENT") or _DEFAULT)


class RealClient:
    def __init__(self, home, api):
        self.api, self.binary, self.project = api, BINARY, home / "shop"
        self.project.mkdir()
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


def told(request):
    """All the text of a request's conversation."""
    return "\n".join(strings_in(request["messages"]))


def tool_results(request):
    blocks = [block for message in request["messages"] for block in message["content"] if isinstance(block, dict)]
    return ["\n".join(strings_in(block["content"])) for block in blocks if block["type"] == "tool_result"]
