"""How an event is recognised when it is seen again."""

from hindbrain_store.capture.record import Note, Record, Sighting
from hindbrain_store.capture.tools import AGENT_TOOLS, subject_of
from hindbrain_store.ids import EVENT, fingerprint, make_id
from hindbrain_store.kinds import Kind


def id_of(record: Record, session_id: str, digest: int) -> str:
    """A hook's prompt, reply or note has no id at its source, so it is known by its place and content."""
    if record.standing == Sighting.PROVISIONAL and record.kind != Kind.TOOL:
        return make_id(EVENT, session_id, record.thread, record.turn or record.at, record.form, digest, record.key)
    return make_id(EVENT, record.key)


def content_digest(record: Record) -> int:
    """Equal for a hook's and a transcript's account of one event, and for a subagent's brief and its call."""
    if record.kind == Kind.TOOL:
        arguments = record.input or {}
        if record.form not in AGENT_TOOLS:
            return fingerprint(record.form, subject_of(arguments), arguments.get("offset"))
        return fingerprint(False, *str(arguments.get("prompt", "")).split())
    if record.form == Note.COMPACTION:
        return fingerprint(Note.COMPACTION)  # The two roads word it differently.
    return fingerprint(record.kind == Kind.REPLY, *record.text.split())
