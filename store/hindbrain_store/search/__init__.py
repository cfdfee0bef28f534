"""The search index and queries over it."""
