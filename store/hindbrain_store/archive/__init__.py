"""The export format, written and read."""
