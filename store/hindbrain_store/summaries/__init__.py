"""A tree of summaries over each project's sessions."""
