"""The lines of an export: for each type, the table it comes from and the fields it has. See docs/formats.md."""

FORMAT, VERSION = "hindbrain-export", 1

SESSION_FIELDS = ("id", "session_id", "agent", "folder", "branch", "model", "forked_from", "started_at", "updated_at")
RECORD_FIELDS = tuple(
    "id alias kind form thread source_id at position standing outcome relevance branch turn digest".split()
)
FACT_FIELDS = ("subject", "predicate", "object", "status", "origin", "recorded_at", "valid_to", "superseded_by")
EVIDENCE_FIELDS = ("at", "quote", "event_id", "file", "line")
SUMMARY_FIELDS = ("depth", "source_tokens", "sources")
USAGE_FIELDS = ("id", "at", "model", "input", "output", "cache_read", "cache_write")
PROPOSAL_FIELDS = ("id", "action", "finding", "targets", "kept", "reason", "state", "created_at")
TOMBSTONE_FIELDS = ("id", "state", "at")

JSON_FIELDS = frozenset({"meta", "input", "sources", "targets"})
TIME_FIELDS = frozenset({"at", "started_at", "updated_at", "recorded_at", "valid_to", "created_at"})
HASH_FIELDS = frozenset({"turn", "digest"})
"""Written as hexadecimal strings: they have more digits than many JSON readers keep."""
