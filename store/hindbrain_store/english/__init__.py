"""Words, clauses and cues."""
