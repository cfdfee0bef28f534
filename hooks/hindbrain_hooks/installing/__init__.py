"""Editing each agent's settings. `hindbrain_hooks.installer` is the way in."""
