"""The states of a fact, where facts come from, and who can have said them."""

PROPOSED, ACTIVE, DISPUTED, SUPERSEDED, REJECTED = STATUSES = "proposed", "active", "disputed", "superseded", "rejected"
STANDING = PROPOSED, ACTIVE, DISPUTED

REMEMBERED, FROM_AGENT, MEMORY_FILE, INSTRUCTION_FILE = "remembered", "agent", "memory-file", "instruction-file"
REPOSITORY, EXTRACTED, DISTILLED, IMPORTED = "repository", "extracted", "distilled", "imported"
FILE_ORIGINS = MEMORY_FILE, INSTRUCTION_FILE
"""The client loads these files by itself."""

STACK, DECISION, CONVENTION, PREFERENCE, NOTE = "stack", "decision", "convention", "preference", "note"

USER, ASSISTANT, FILE, TOOL = "user", "assistant", "file", "tool"
STATED, INFERRED, RETRACTED = "stated", "inferred", "retracted"

OPEN, SETTLED, LAPSED = "open", "settled", "lapsed"

BELIEVED = 0.7
"""A statement with less confidence than this waits for review."""
UNSURE = 0.5
"""The most confidence that words can have which may not be the owner's."""
