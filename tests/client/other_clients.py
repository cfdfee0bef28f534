"""The project's own copies of Codex and Gemini CLI, in a temporary home, talking to scripted models on loopback.

Neither is given HINDBRAIN_HOME, so they reach the store only by what `install` has written.
"""

import json
import shutil
import subprocess
from pathlib import Path

from hindbrain_store.base.text import strings_in
from tests.client.scripted_api import Handler
from tests.conftest import REPOSITORY
from tests.support import BIN, new_id

_PROGRAMS = REPOSITORY / ".client" / "node_modules" / ".bin"


class _Model(Handler):
    def _next_reply(self, body):
        self.server.requests.append(body)
        return self.server.replies.pop(0) if self.server.replies else "OK."

    def _stream(self, *events):
        self._send(200, "".join(f"data: {json.dumps(event)}\n\n" for event in events), "text/event-stream")


class _OtherClient:
    def __init__(self, home, api):
        self.api, self.home, self.project = api, home, home / "shop"
        self.project.mkdir(exist_ok=True)
        self.env = {
            "PATH": f"{BIN}:{Path(shutil.which('node')).parent}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "HOME": str(home),
            "HINDBRAIN_BACKGROUND": "off",
            "HINDBRAIN_EMBEDDINGS": "off",
        }

    def _turn(self, arguments, replies):
        """One run without a terminal, in which the model gives `replies` in order. Returns its requests as texts."""
        self.api.replies, first = list(replies), len(self.api.requests)
        command = [self.BINARY, *arguments]
        self.done = subprocess.run(
            command, cwd=self.project, env=self.env, input="", capture_output=True, text=True, timeout=150
        )
        assert self.done.returncode == 0, self.done.stdout + self.done.stderr
        return ["\n".join(strings_in(request[self.CONVERSATION])) for request in self.api.requests[first:]]


class Codex(_OtherClient):
    BINARY = _PROGRAMS / "codex"
    CONVERSATION = "input"

    class Model(_Model):
        def do_POST(self):
            item = self._next_reply(self._body())
            if isinstance(item, str):
                item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": item}]}
            response = {"id": f"resp_{new_id()}"}
            self._stream(
                {"type": "response.created", "response": response},
                {"type": "response.output_item.done", "item": item},
                {"type": "response.completed", "response": response},
            )

    def __init__(self, home, api):
        super().__init__(home, api)
        self.config = home / ".codex" / "config.toml"
        self.config.parent.mkdir()
        self.config.write_text(f"""# Nothing here may reach beyond this machine.
model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
mcp_optional_startup_grace_ms = 60000  # A scripted model calls a tool before any server is up.
analytics.enabled = false
feedback.enabled = false
features = {{plugins = false, apps = false, daemon_auto_start = false}}

[model_providers.mock]
name = "mock"
base_url = "{api.url}/v1"
wire_api = "responses"

[projects."{self.project}"]
trust_level = "trusted"
""")

    @staticmethod
    def call(name, **arguments):
        return {"type": "function_call", "call_id": new_id(), "name": name, "arguments": json.dumps(arguments)}

    def shell(self, command):
        return self.call("exec_command", cmd=command)

    def write(self, name, line):
        patch = f"*** Begin Patch\n*** Add File: {name}\n+{line}\n*** End Patch"
        return {"type": "custom_tool_call", "call_id": new_id(), "name": "apply_patch", "input": patch}

    def search(self, query):
        return self.call("search", query=query) | {"namespace": "mcp__hindbrain"}

    def turn(self, prompt, *replies, arguments=()):
        options = ["--skip-git-repo-check", "--sandbox", "danger-full-access"]
        return self._turn(["exec", *options, *arguments, prompt], replies)

    def trust_hooks(self):
        """By the requests that its own dialog makes."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        with subprocess.Popen([self.BINARY, "app-server"], cwd=self.project, env=self.env, **pipes) as server:

            def ask(method, **params):
                print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True)
                return next(line for line in map(json.loads, server.stdout) if line.get("id") == method)["result"]

            ask("initialize", clientInfo={"name": "test", "version": "1"})
            [found] = ask("hooks/list", cwds=[str(self.project)])["data"]
            assert found["errors"] == found["warnings"] == []
            trust = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in found["hooks"]}
            ask("config/batchWrite", edits=[{"keyPath": "hooks.state", "value": trust, "mergeStrategy": "upsert"}])


class Gemini(_OtherClient):
    BINARY = _PROGRAMS / "gemini"
    CONVERSATION = "contents"

    class Model(_Model):
        def do_POST(self):
            body = self._body()
            part = self._next_reply(body) if "stream" in self.path else "{}"
            parts = [{"text": part}] if isinstance(part, str) else part
            answer = {"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}]}
            if "stream" in self.path:
                return self._stream(answer)
            return self._send(200, json.dumps(answer | {"totalTokens": 10}))

    def __init__(self, home, api):
        super().__init__(home, api)
        self.env |= {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": api.url, "GEMINI_CLI_NO_RELAUNCH": "true"}
        self.config = home / ".gemini" / "settings.json"
        self.config.parent.mkdir()
        self.config.write_text("""{
  "security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": false}},
  // Nothing here may reach beyond this machine.
  "privacy": {"usageStatisticsEnabled": false},
  "telemetry": {"enabled": false},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false} // Nor this.
}
""")

    @staticmethod
    def call(name, **arguments):
        return [{"functionCall": {"name": name, "args": arguments}}]

    def shell(self, command):
        return self.call("run_shell_command", command=command)

    def search(self, query):
        return self.call("mcp_hindbrain_search", query=query)

    def turn(self, prompt, *replies, arguments=("--yolo",)):
        return self._turn(["--model", "gemini-2.5-pro", *arguments, "--prompt", prompt], replies)
