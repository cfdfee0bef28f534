"""The states of a fact, and where facts come from."""

PROPOSED, ACTIVE, DISPUTED, SUPERSEDED, REJECTED = STATUSES = "proposed", "active", "disputed", "superseded", "rejected"
REMEMBERED, MEMORY_FILE = "remembered", "memory-file"
