"""How a call can go wrong. Messages are stored and logged, so none quotes what the model read or wrote."""

from hindbrain_store.errors import HindbrainError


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
