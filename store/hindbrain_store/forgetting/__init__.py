"""Choosing what to forget, the trash, purging, and evicting old tool output."""
