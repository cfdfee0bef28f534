"""Logging what a hook gives a session, and saying so to its user in a line."""

from contextlib import suppress

from hindbrain_store import ids
from hindbrain_store.context.entries import Entry
from hindbrain_store.errors import StoreError
from hindbrain_store.store import Store
from hindbrain_store.text import counted

_NOUNS = {
    ids.FACT: ("fact", ""),
    ids.LESSON: ("lesson", ""),
    ids.EVENT: ("message", ""),
    ids.SUMMARY: ("summary", "summaries"),
}


def log_told(
    store: Store, session_id: str, event: str, entries: list[Entry], *, part: int = 1, compacted: bool = False
) -> None:
    """After a compaction each hook writes off only its own earlier part, as they run side by side.

    A store that cannot be written loses the log, and the session still gets its text.
    """
    if not (entries or compacted):
        return
    now = store.now()
    with suppress(StoreError), store.db.transaction():
        if compacted:
            store.db.run("UPDATE told SET compacted = 1 WHERE session_id = ? AND part = ?", session_id, part)
        store.db.connection.executemany(
            "INSERT INTO told (session_id, record_id, event, at, tokens, part, why) VALUES (?, ?, ?, ?, ?, ?, ?)",
            [(session_id, entry.id, event, now, entry.tokens, part, entry.why) for entry in entries],
        )


def tally(entries: list[Entry]) -> str:
    """For example "3 facts, 8 messages from 2 sessions (about 410 tokens)"."""
    kinds = [entry.id[0] for entry in entries]
    told = ", ".join(counted(kinds.count(kind), *nouns) for kind, nouns in _NOUNS.items() if kind in kinds)
    sessions = counted(kinds.count(ids.SESSION), "session") if ids.SESSION in kinds else ""
    joint = " from " if ids.EVENT in kinds or ids.SUMMARY in kinds else ", "
    return f"{joint.join(filter(None, (told, sessions)))} (about {sum(entry.tokens for entry in entries):,} tokens)"
