"""Entries, and the message that they make. Sizes are in UTF-8 bytes, which are never fewer than the client's units."""

import time
from contextlib import suppress

from hindbrain_store.base import ids
from hindbrain_store.base.errors import StoreError
from hindbrain_store.base.text import counted
from hindbrain_store.database.store import Store
from hindbrain_store.ledger.told import wrap

CLIENT_CAP = 10_000
"""UTF-16 code units from one hook. Beyond this the client gives the model only a 2,000-character preview."""
HOOK_TOKENS = 2400
MAX_HOOKS = 8
FRAME_BYTES = 520
"""Kept free for the wrapper, the headings and the closing notes."""
MAX_ENTRY_BYTES = CLIENT_CAP - 2 * FRAME_BYTES
FACTS, RECENT, EARLIER = SECTIONS = "Facts", "Recent work", "Earlier work"
OLDER = "Older sessions:\n"
EXCLUDED = "You excluded it."
NO_ROOM = "There is no room for it in the budget."

_NOUNS = {
    ids.FACT: ("fact", ""),
    ids.LESSON: ("lesson", ""),
    ids.EVENT: ("message", ""),
    ids.SUMMARY: ("summary", "summaries"),
}


class Entry:
    """`refusal` is why it is left out, or empty; `order` is its place within its section."""

    def __init__(
        self, record_id: str, section: str, text: str, why: str, *, refusal: str = "", order: tuple[int, ...] = ()
    ) -> None:
        self.id = record_id
        self.section = section
        self.text = text
        self.why = why
        self.refusal = refusal
        self.order = order
        self.size = len(text.encode("utf-8", "replace")) + 1
        self.after: Entry | None = None
        """An entry without which this one would make no sense, or would leave a gap."""
        self.pinned = False
        self.part = 0

    @property
    def included(self) -> bool:
        return not self.refusal

    @property
    def gist(self) -> str:
        """On one line and without our markup, for a list."""
        line = self.text.removeprefix(OLDER).removeprefix("- ").removeprefix("### ")
        return " ".join((line.partition(f" [{self.id}")[0] or line).split())

    @property
    def tokens(self) -> int:
        return (self.size + 2) // 4


class Context:
    """`entries` come in the order in which they are told, then those left out. `parts` has a text for each hook."""

    def __init__(self, entries: list[Entry], notes: list[str]) -> None:
        told = sorted((each for each in entries if each.included), key=lambda e: (SECTIONS.index(e.section), e.order))
        self.entries = [*told, *(entry for entry in entries if not entry.included)]
        self.notes = notes
        bodies: list[list[str]] = [[]]
        room = CLIENT_CAP - FRAME_BYTES
        section = ""
        for entry in told:
            if entry.size > room:
                bodies.append([])
                room = CLIENT_CAP - FRAME_BYTES
                section = ""
            if entry.section != section:
                section = entry.section
                bodies[-1] += ["", f"## {section}"]
            bodies[-1].append(entry.text)
            room = room - entry.size
            entry.part = len(bodies)
        bodies[-1] += ["", *notes] if notes else []
        # Hooks answer in no fixed order.
        label = "Part {} of " + str(len(bodies)) + "." if len(bodies) > 1 else ""
        self.parts = [
            wrap("\n".join([*filter(None, [label.format(number)]), *body]))
            for number, body in enumerate(bodies, 1)
            if body
        ]

    @property
    def text(self) -> str:
        return "\n\n".join(self.parts)


def fit(entries: list[Entry], room: int) -> int:
    """Admit whole entries, in the order given, while they fit. Returns the room used."""
    used = 0
    for entry in entries:
        if entry.refusal in ("", NO_ROOM):
            cut_off = entry.after is not None and entry.after.refusal == NO_ROOM
            entry.refusal = NO_ROOM if cut_off or entry.size > min(room - used, MAX_ENTRY_BYTES) else ""
            used += entry.size * entry.included
    return used


def hooks_for(budget_tokens: int) -> int:
    return max(1, min(MAX_HOOKS, -(-budget_tokens // HOOK_TOKENS)))


def day(at: int) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(max(at, 0) // 1000))


def minute(at: int) -> str:
    return time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(max(at, 0) // 1000))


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
