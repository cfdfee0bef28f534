"""The owner's Markdown files."""
