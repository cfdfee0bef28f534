"""Reaching a model through the `claude` command, and so through the owner's own login."""

import json
import os
import re
import signal
import subprocess
import tempfile
from contextlib import suppress
from typing import Any

from hindbrain_store.base.settings import Settings
from hindbrain_store.base.text import count, mapping, string
from hindbrain_store.learning.calls import (
    ModelError,
    Reply,
    Request,
    TimedOutError,
    UnavailableError,
    json_object,
    status_error,
)

USUAL_MODEL = "haiku"

# No tools, hooks, servers, memory or transcript: the call must not be recorded, nor start more work.
_ISOLATION = (
    "--safe-mode",
    "--no-session-persistence",
    "--strict-mcp-config",
    *("--tools", ""),
    *("--settings", '{"disableAllHooks":true}'),
)
_ENVIRONMENT = {
    "HINDBRAIN_BACKGROUND": "off",
    # Left to itself, the client retries a rate limit for minutes, which would be reported as a timeout.
    "CLAUDE_CODE_MAX_RETRIES": "1",
}
_LOGGED_OUT = re.compile(r"(?i)log ?in|logged|api key|authenticat")
_LIMITED = re.compile(r"(?i)(?:rate|usage|your).limit")


def ask_claude(settings: Settings, request: Request) -> Reply:
    command = [os.path.expanduser(settings.model_command), "-p", *_ISOLATION]
    command += ["--output-format", "json"]
    command += ["--system-prompt", request.instructions]
    command += ["--model", settings.model_name or USUAL_MODEL]
    if request.schema:
        command += ["--json-schema", json.dumps(request.schema)]
    result = json_object(_run(command, request, settings.model_timeout_seconds))
    if not result:
        raise UnavailableError(f"`{settings.model_command}` gave no JSON; it may be too old for --safe-mode")
    usage = mapping(result.get("usage"))
    tokens = sum(count(value) for name, value in usage.items() if name.endswith("tokens"))
    if result.get("is_error"):
        error = _reported_error(result)
        error.tokens = tokens
        raise error
    if result.get("structured_output"):
        return Reply(json.dumps(result["structured_output"]), tokens)
    return Reply(string(result.get("result")), tokens)


def _reported_error(result: dict[str, Any]) -> ModelError:
    text = string(result.get("result"))
    if _LIMITED.search(text):
        return status_error(429)
    if _LOGGED_OUT.search(text):
        return UnavailableError("Claude Code is logged out; run `claude` and log in")
    status = count(result.get("api_error_status"))
    if status:
        return status_error(status)
    named = re.search(r"API Error: (\d{3})", text)
    if named:
        return status_error(int(named[1]))
    return UnavailableError("Claude Code reported an error; see whether `claude -p hello` works")


def _run(command: list[str], request: Request, seconds: int) -> bytes:
    with tempfile.TemporaryDirectory(prefix="hindbrain-") as folder:
        try:
            process = subprocess.Popen(
                command,
                cwd=folder,
                env=os.environ | _ENVIRONMENT,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        except OSError as error:
            raise UnavailableError(f"`{command[0]}` cannot be run ({error.strerror}); check model_command") from None
        with process:
            try:
                output, _ = process.communicate(request.material.encode(), seconds)
            except subprocess.TimeoutExpired:
                raise TimedOutError(seconds, request) from None
            finally:
                _end(process)
    return output


def _end(process: subprocess.Popen[bytes]) -> None:
    """With whatever it has started, if it is still running."""
    if process.returncode is not None:
        return
    with suppress(ProcessLookupError):
        if hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL)
        else:
            process.kill()
