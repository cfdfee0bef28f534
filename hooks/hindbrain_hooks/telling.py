"""The former home of `at_start`."""

from hindbrain_hooks.briefing import at_start

__all__ = ["at_start"]
