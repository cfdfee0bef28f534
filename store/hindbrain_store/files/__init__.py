"""Editing a person's Markdown files: byte for byte, all or nothing, and reversibly."""
