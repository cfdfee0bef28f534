"""The kinds of thing that have an id."""

from __future__ import annotations

from hindbrain_store.text import Word

TYPE_CHECKING = False
if TYPE_CHECKING:
    pass


class Kind(Word):
    PROMPT = "prompt"
    REPLY = "reply"
    TOOL = "tool"
    NOTE = "note"
    FACT = "fact"
    SUMMARY = "summary"
    LESSON = "lesson"
    SESSION = "session"
    PROPOSAL = "proposal"
    CONFLICT = "conflict"
    JOURNAL = "journal"


EVENT_KINDS = (Kind.PROMPT, Kind.REPLY, Kind.TOOL, Kind.NOTE)
