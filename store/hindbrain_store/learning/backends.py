"""The two ways to reach a model: the `claude` command, and an OpenAI-compatible endpoint."""

import json
import os
import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from hindbrain_store.base.errors import HindbrainError
from hindbrain_store.base.settings import Settings
from hindbrain_store.base.text import mapping, string

_MAX_REPLY_BYTES = 2_000_000
# No tools, hooks, servers, memory or transcript: the call must not be recorded, nor start more work.
_ISOLATION = (
    *("--safe-mode", "--no-session-persistence", "--strict-mcp-config"),
    *("--tools", "", "--settings", '{"disableAllHooks":true}'),
)


class Request(NamedTuple):
    instructions: str
    material: str
    max_tokens: int
    schema: dict[str, Any] | None = None


class Reply(NamedTuple):
    text: str
    tokens: int
    """Read and written; 0 if the back end did not say."""
    cut_short: bool = False


def ask_claude(settings: Settings, request: Request) -> Reply:
    command = [os.path.expanduser(settings.model_command), "-p", *_ISOLATION, "--output-format", "json"]
    command += ["--system-prompt", request.instructions, "--model", settings.model_name or "haiku"]
    command += ["--json-schema", json.dumps(request.schema)] if request.schema else []
    output = _run(command, request.material, settings.model_timeout_seconds)
    result = _object(output)
    if not result:
        raise UnavailableError(f"`{settings.model_command}` gave no JSON; it may be too old for --safe-mode")
    text = string(result.get("result"))
    if result.get("is_error"):
        if re.search(r"(?i)log ?in|logged|api key|authenticat", text):
            raise UnavailableError("Claude Code is logged out; run `claude` and log in")
        if re.search(r"(?i)(?:rate|usage|your).limit|overloaded", text):
            raise _refusal(429)
        status = result.get("api_error_status") or "".join(re.findall(r"API Error: (\d{3})", text)[:1])
        raise _refusal(int(status)) if str(status).isdecimal() else UnavailableError("Claude Code reported an error")
    if "structured_output" in result:
        text = json.dumps(result["structured_output"])
    counts = mapping(result.get("usage"))
    return Reply(text, sum(count for name, count in counts.items() if name.endswith("tokens") and type(count) is int))


def _run(command: list[str], material: str, seconds: int) -> bytes:
    with tempfile.TemporaryDirectory(prefix="hindbrain-") as folder:
        try:
            process = subprocess.Popen(
                command,
                cwd=folder,
                env=os.environ | {"HINDBRAIN_BACKGROUND": "off"},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        except OSError as error:
            raise UnavailableError(f"`{command[0]}` cannot be run ({error.strerror}); check model_command") from None
        with process:
            try:
                return process.communicate(material.encode(), seconds)[0]
            except subprocess.TimeoutExpired:
                raise TimedOutError(f"The model did not answer within {seconds} s") from None
            finally:
                if process.returncode is None:
                    with suppress(ProcessLookupError):
                        os.killpg(process.pid, signal.SIGKILL) if hasattr(os, "killpg") else process.kill()


def ask_endpoint(settings: Settings, request: Request) -> Reply:
    messages = [{"role": "system", "content": request.instructions}, {"role": "user", "content": request.material}]
    body = {"model": settings.model_name, "messages": messages, "max_tokens": request.max_tokens, "temperature": 0}
    if request.schema:
        body["response_format"] = {"type": "json_schema", "json_schema": {"name": "answer", "schema": request.schema}}
    result = _object(_post(settings, json.dumps(body).encode()))
    choices = result.get("choices")
    choice = mapping(choices[0]) if isinstance(choices, list) and choices else {}
    if not isinstance(text := mapping(choice.get("message")).get("content"), str):
        raise BadReplyError("The model's reply was malformed")
    tokens = mapping(result.get("usage")).get("total_tokens")
    answer = text.rpartition("</think>")[2]
    return Reply(answer, tokens if type(tokens) is int and tokens > 0 else 0, choice.get("finish_reason") == "length")


def _post(settings: Settings, body: bytes) -> bytes:
    import http.client
    import urllib.error
    import urllib.parse
    import urllib.request

    url = settings.model_url.rstrip("/").removesuffix("/chat/completions")
    seconds = settings.model_timeout_seconds
    if not re.match(r"https?://[^/\s]", url):
        raise UnavailableError("Set model_url to the endpoint's address, such as http://localhost:11434/v1")
    headers = {"Content-Type": "application/json"}
    variable = settings.model_key_variable
    if variable:
        key = os.environ.get(variable, "").strip()
        if not key:
            raise UnavailableError("The environment variable that model_key_variable names is not set")
        headers["Authorization"] = f"Bearer {key}"
    deadline = time.monotonic() + seconds
    data = b""
    try:
        # It follows no redirect, and takes no proxy to this machine: the text goes only where the user said.
        opener = urllib.request.OpenerDirector()
        if urllib.parse.urlsplit(url).hostname not in ("localhost", "127.0.0.1", "::1"):
            opener.add_handler(urllib.request.ProxyHandler())
        opener.add_handler(urllib.request.HTTPHandler())
        opener.add_handler(urllib.request.HTTPSHandler())
        with opener.open(urllib.request.Request(f"{url}/chat/completions", body, headers), timeout=seconds) as response:
            if response.status != 200:
                raise _refusal(response.status)
            while len(data) < _MAX_REPLY_BYTES and (piece := response.read1(65536)):
                data += piece
                if time.monotonic() > deadline:
                    raise TimeoutError
    except TimeoutError:
        raise TimedOutError(f"The model did not answer within {seconds} s") from None
    except (OSError, ValueError, http.client.HTTPException):
        raise UnavailableError(
            "The model's endpoint cannot be reached; check model_url and that it is running"
        ) from None
    return data


def _refusal(status: int) -> Exception:
    if status in (400, 413, 422, 500):  # What servers answer to a prompt that is too long for the model.
        return BadReplyError(f"The model refused the request (HTTP {status})")
    hints = {401: "the key was refused", 403: "the key was refused", 404: "check model_url and model_name"}
    hint = "it is rate limited" if status in (429, 529) else hints.get(status, "try again later")
    return UnavailableError(f"The model answered HTTP {status}: {hint}")


def _object(data: bytes) -> dict[str, Any]:
    try:
        return mapping(json.loads(data))
    except (ValueError, RecursionError):
        return {}


BACKENDS: dict[str, Callable[[Settings, Request], Reply]] = {"claude": ask_claude, "openai": ask_endpoint}


class ModelError(HindbrainError):
    """The model gave no usable answer."""


class UnavailableError(ModelError):
    """No request would be answered just now, so the work waits."""


class CapReachedError(UnavailableError):
    """The request would take the day's tokens over the cap."""


class BadReplyError(ModelError):
    """This request failed; a shorter one might not."""


class TimedOutError(BadReplyError):
    """No answer came in time."""
