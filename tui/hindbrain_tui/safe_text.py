"""Stored text on its way to a terminal."""

from hindbrain_store.base.text import printable

__all__ = ["printable"]
