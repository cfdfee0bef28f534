"""The former home of `STILL_PENDING`."""

from hindbrain_store.review.inbox import STILL_PENDING

__all__ = ["STILL_PENDING"]
