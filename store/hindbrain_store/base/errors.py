"""Failures that a caller can act on. Each message is one line, written for the user."""


class HindbrainError(Exception):
    """Base of every error that Hindbrain raises on purpose."""


class InvalidInputError(HindbrainError):
    """An argument, file or setting cannot be used."""


class NotFoundError(HindbrainError):
    """No record has that id."""


class OutOfDateError(HindbrainError):
    """The target has changed since the proposal or action was recorded."""


class StoreError(HindbrainError):
    """The database is locked, damaged, unwritable or from a newer version."""


class StoreBusyError(StoreError):
    """Another program held the write lock for too long."""
