"""What a back end is asked, what it answers, and the ways in which that fails.

A failure's message is always in our own words: it is logged, and a server's may repeat the key or the request.
"""

import json
from typing import Any, NamedTuple

from hindbrain_store.base.errors import HindbrainError
from hindbrain_store.base.text import estimate_tokens, mapping

_ADVICE = {
    401: "the key was refused",
    403: "the key was refused",
    404: "check model_url and model_name",
    429: "it is rate limited",
    529: "it is overloaded",
}
REFUSED_REQUEST = (400, 413, 422)


class Request(NamedTuple):
    instructions: str
    material: str
    max_tokens: int
    schema: dict[str, Any] | None = None

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.instructions + self.material)


class Reply(NamedTuple):
    text: str
    tokens: int
    """Read and written; 0 if the back end did not say."""
    cut_short: bool = False
    thought: bool = False
    """Some of the allowance went on thinking."""


class ModelError(HindbrainError):
    """The model gave no usable answer."""

    def __init__(self, message: str, *, tokens: int = 0) -> None:
        super().__init__(message)
        self.tokens = tokens
        """What the call is known to have cost all the same."""


class UnavailableError(ModelError):
    """No request would be answered just now, so the work waits."""


class CapReachedError(UnavailableError):
    """The request would take the day's tokens over the cap."""


class RetryLaterError(UnavailableError):
    """The server has said how long to wait."""

    def __init__(self, message: str, seconds: int) -> None:
        super().__init__(message)
        self.seconds = seconds


class UnansweredError(ModelError):
    """This request got no answer, though another might. Its work is still to do."""


class TimedOutError(UnansweredError):
    def __init__(self, seconds: int, request: Request) -> None:
        message = f"The model did not answer within {seconds} s; model_timeout_seconds can give it longer"
        super().__init__(message, tokens=request.tokens)


class BadReplyError(ModelError):
    """The model answered, and the answer failed a check."""


def status_error(status: int) -> ModelError:
    if status in REFUSED_REQUEST:
        return UnansweredError(f"The model refused the request (HTTP {status}); check model_name")
    advice = _ADVICE.get(status, "try again later")
    return UnavailableError(f"The model answered HTTP {status}: {advice}")


def json_object(data: bytes) -> dict[str, Any]:
    """Empty, if it is anything else."""
    try:
        return mapping(json.loads(data))
    except (ValueError, RecursionError):
        return {}
