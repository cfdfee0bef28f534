"""Reaching a model through an OpenAI-compatible endpoint. Such servers differ in what they take and how they fail."""

import http.client
import json
import math
import os
import re
import time
import urllib.parse
import urllib.request
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

from hindbrain_store.base.settings import Settings
from hindbrain_store.base.text import count, decode, mapping, mappings, string
from hindbrain_store.learning.calls import (
    REFUSED_REQUEST,
    ModelError,
    Reply,
    Request,
    RetryLaterError,
    TimedOutError,
    UnansweredError,
    UnavailableError,
    json_object,
    status_error,
)

_MAX_REPLY_BYTES = 2_000_000
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_LONGEST_WAIT_SECONDS = 86_400
_TOO_LONG = re.compile(r"(?i)context.(?:length|size|window)|(?:prompt|input) is too long")
_WIDEN = "give it a context window of 32,768 tokens (for Ollama, set OLLAMA_CONTEXT_LENGTH)"
_SMALLEST_WINDOW = 1024
_USUAL_WINDOWS = (2048, 4096, 8192, 16_384)
_MOST_CHARACTERS_A_TOKEN = 6.5


class _Response(NamedTuple):
    status: int
    data: bytes
    retry_after: str


def ask_endpoint(settings: Settings, request: Request) -> Reply:
    body = _body(settings, request)
    try:
        response = _post(settings, body)
        while response.status in REFUSED_REQUEST and _give_way(body, decode(response.data)):
            response = _post(settings, body)
    except TimeoutError:
        raise TimedOutError(settings.model_timeout_seconds, request) from None
    if response.status != http.client.OK:
        raise _failure(response)
    result = json_object(response.data)
    choices = mappings(result.get("choices"))
    choice = choices[0] if choices else {}
    # A gateway sends its 200 before the model behind it has failed.
    if result.get("error") or choice.get("error") or choice.get("finish_reason") == "error":
        code = count(mapping(result.get("error") or choice.get("error")).get("code"))
        if code >= http.client.BAD_REQUEST:
            raise _failure(response._replace(status=code))
        raise UnavailableError("The model's endpoint reported an error; try again later")
    if "message" not in choice:
        raise UnavailableError("The model's endpoint gave no chat completion; check model_url")
    usage = mapping(result.get("usage"))
    _refuse_if_partly_read(request, usage)
    return _reply(choice, usage)


def _body(settings: Settings, request: Request) -> dict[str, Any]:
    body: dict[str, Any] = {
        "model": settings.model_name,
        "messages": [
            {"role": "system", "content": request.instructions},
            {"role": "user", "content": request.material},
        ],
        "max_tokens": request.max_tokens,
        "temperature": 0,
    }
    if request.schema:
        body["response_format"] = {"type": "json_schema", "json_schema": {"name": "answer", "schema": request.schema}}
    return body


def _give_way(body: dict[str, Any], complaint: str) -> bool:
    """Do without a parameter that the server names in its refusal. False if it names none that is left."""
    if _TOO_LONG.search(complaint):
        return False
    if "max_tokens" in body and "max_tokens" in complaint:
        body["max_completion_tokens"] = body.pop("max_tokens")
    elif "temperature" in body and "temperature" in complaint:
        del body["temperature"]
    elif "response_format" in body and re.search(r"(?i)response.?format|schema", complaint):
        del body["response_format"]  # The instructions give the form too.
    else:
        return False
    return True


def _reply(choice: dict[str, Any], usage: dict[str, Any]) -> Reply:
    message = mapping(choice.get("message"))
    content = string(message.get("content"))
    after_thinking = content.rpartition("</think>")[2]
    answer = after_thinking.partition("<think>")[0]  # Thinking that was cut short is never closed.
    signs_of_thought = (
        answer != content,
        not answer.strip(),
        message.get("reasoning"),
        message.get("reasoning_content"),
        mapping(usage.get("completion_tokens_details")).get("reasoning_tokens"),
    )
    return Reply(
        answer,
        tokens=count(usage.get("total_tokens")),
        cut_short=choice.get("finish_reason") == "length",
        thought=any(signs_of_thought),
    )


def _refuse_if_partly_read(request: Request, usage: dict[str, Any]) -> None:
    """Ollama drops what does not fit its window and answers the rest. Only its count of tokens gives that away."""
    read = count(usage.get("prompt_tokens"))
    if read < _SMALLEST_WINDOW:
        return
    characters = len(request.instructions) + len(request.material)
    is_far_too_few = characters / read > _MOST_CHARACTERS_A_TOKEN
    fills_a_window = read in _USUAL_WINDOWS and read < request.tokens
    if is_far_too_few or fills_a_window:
        message = f"The model read only {read:,} of about {request.tokens:,} tokens; {_WIDEN}"
        raise UnansweredError(message, tokens=count(usage.get("total_tokens")))


def _failure(response: _Response) -> ModelError:
    if _TOO_LONG.search(decode(response.data)):
        return UnansweredError(f"The request is too long for the model; {_WIDEN}")
    error = status_error(response.status)
    seconds = _seconds_to_wait(response.retry_after)
    if seconds is None or not isinstance(error, UnavailableError):
        return error
    return RetryLaterError(str(error), min(seconds, _LONGEST_WAIT_SECONDS))


def _seconds_to_wait(retry_after: str) -> int | None:
    """The header is a number of seconds or a date."""
    if re.fullmatch(r"\d{1,12}(?:\.\d+)?", retry_after):
        return math.ceil(float(retry_after))
    try:
        until = parsedate_to_datetime(retry_after).timestamp()
    except (ValueError, OverflowError):
        return None
    return max(0, math.ceil(until - time.time()))


def _post(settings: Settings, body: dict[str, Any]) -> _Response:
    url = settings.model_url.rstrip("/").removesuffix("/chat/completions")
    if not re.match(r"https?://[^/\s]", url):
        raise UnavailableError("Set model_url to the endpoint's address, such as http://localhost:11434/v1")
    seconds = settings.model_timeout_seconds
    deadline = time.monotonic() + seconds
    data = b""
    try:
        request = urllib.request.Request(f"{url}/chat/completions", json.dumps(body).encode(), _headers(settings))
        with _opener(url).open(request, timeout=seconds) as response:
            while len(data) < _MAX_REPLY_BYTES:
                piece = response.read1(65_536)
                if not piece:
                    break
                data += piece
                if time.monotonic() > deadline:
                    raise TimeoutError
            return _Response(response.status, data, response.headers.get("Retry-After", "").strip())
    except TimeoutError:
        raise
    except (OSError, ValueError, http.client.HTTPException):
        message = "The model's endpoint cannot be reached; check model_url and that it is running"
        raise UnavailableError(message) from None


def _headers(settings: Settings) -> dict[str, str]:
    headers = {"Content-Type": "application/json"}
    if settings.model_key_variable:
        key = os.environ.get(settings.model_key_variable, "").strip()
        if not key:
            raise UnavailableError("The environment variable that model_key_variable names is not set")
        headers["Authorization"] = f"Bearer {key}"
    return headers


def _opener(url: str) -> urllib.request.OpenerDirector:
    """It follows no redirect, and takes no proxy to this machine: the text goes only where the owner said."""
    opener = urllib.request.OpenerDirector()
    if urllib.parse.urlsplit(url).hostname not in _THIS_MACHINE:
        opener.add_handler(urllib.request.ProxyHandler())
    opener.add_handler(urllib.request.HTTPHandler())
    opener.add_handler(urllib.request.HTTPSHandler())
    return opener
