"""Keeping the store to its size by evicting old tool output. It is not forgetting: what was derived stays."""
