"""Errors, ids, text, time, paths, settings and project identity."""
