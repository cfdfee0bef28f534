"""Edits and commits, and the reasons that were given for them."""
