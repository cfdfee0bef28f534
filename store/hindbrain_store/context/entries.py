"""The entries of a context, how they are packed into one message for each hook, and the log of what was told.

Sizes are in UTF-8 bytes, which are never fewer than the client's units.
"""

import time
from contextlib import suppress

from hindbrain_store.base import ids
from hindbrain_store.base.errors import StoreError
from hindbrain_store.base.text import counted
from hindbrain_store.database.store import Store
from hindbrain_store.ledger.told import note_compaction, note_told, wrap

CLIENT_CAP = 10_000
"""UTF-16 code units from one hook. Beyond this the client gives the model only a 2,000-character preview."""
HOOK_TOKENS = 2400
MAX_HOOKS = 8
FRAME_BYTES = 520
"""Kept free for the wrapper, the headings and the closing notes."""
MAX_ENTRY_BYTES = CLIENT_CAP - 2 * FRAME_BYTES
_PART_BYTES = CLIENT_CAP - FRAME_BYTES

# The headings of the sections, in order.
FACTS = "Facts"
FAILURES = "Failures that recur"
RECENT = "Recent work"
EARLIER = "Earlier work"
RELATED = "Related work"
SECTIONS = (FACTS, FAILURES, RECENT, EARLIER, RELATED)

EXCLUDED = "You excluded it."
STALE = "It names something that is gone from the checkout."
TOLD_ALREADY = "This session has been told it already."
NO_ROOM = "There is no room for it in the budget."
LOADED = "Claude Code loads it from its own files."
PROPOSED = "It is proposed, and waits for your review."
DISPUTED = "Another fact contradicts it."
TENTATIVE_FIX = "It is a tentative fix, told only when its error comes."
FEW_WORDS = "It shares too few words with the prompt."
OTHERS_CLOSER = "Other facts are closer."

_FILE_LABELS = ("Changed", "Read")
_NOUNS = {
    ids.FACT: ("fact", ""),
    ids.LESSON: ("lesson", ""),
    ids.EVENT: ("message", ""),
    ids.SUMMARY: ("summary", "summaries"),
}


class Entry:
    """One record as a session would be told it.

    `refusal` is why it is left out, or empty; `order` is its place within its section.
    """

    def __init__(
        self, record_id: str, section: str, text: str, why: str, *, refusal: str = "", order: tuple[int, ...] = ()
    ) -> None:
        self.id = record_id
        self.section = section
        self.text = text
        self.why = why
        self.refusal = refusal
        self.order = order
        self.after: Entry | None = None
        """An entry without which this one would make no sense, or would leave a gap."""
        self.pinned = False
        self.part = 0

    @property
    def size(self) -> int:
        return len(self.text.encode("utf-8", "replace")) + 1

    @property
    def files(self) -> list[str]:
        """Those that a session's heading lists under it."""
        if self.id[0] != ids.SESSION:
            return []
        lines = (line.partition(": ") for line in self.text.split("\n")[1:])
        names = [name for label, _, listed in lines if label in _FILE_LABELS for name in listed.split(" · ")]
        present = (name for name in names if not name.endswith((" more", " (gone)")))
        return [name.removesuffix(" (changed since)") for name in present]

    @property
    def included(self) -> bool:
        return not self.refusal

    @property
    def gist(self) -> str:
        """On one line and without our markup, for a list."""
        line = self.text.removeprefix("- ").removeprefix("### ")
        before_id = line.partition(f" [{self.id}")[0]
        return " ".join((before_id or line).split())

    @property
    def tokens(self) -> int:
        return (self.size + 2) // 4


class Context:
    """`entries` come in the order in which they are told, then those left out. `parts` has a text for each hook."""

    def __init__(self, entries: list[Entry], notes: list[str]) -> None:
        told = sorted((entry for entry in entries if entry.included), key=_place)
        self.entries = [*told, *(entry for entry in entries if not entry.included)]
        self.notes = notes
        bodies = _pack(told)
        if notes:
            bodies[-1] += ["", *notes]
        if len(bodies) > 1:  # Hooks answer in no fixed order.
            for number, body in enumerate(bodies, 1):
                body.insert(0, f"Part {number} of {len(bodies)}.")
        self.parts = [wrap("\n".join(body)) for body in bodies if body]

    @property
    def text(self) -> str:
        return "\n\n".join(self.parts)


def _place(entry: Entry) -> tuple[int, tuple[int, ...]]:
    return SECTIONS.index(entry.section), entry.order


def _pack(entries: list[Entry]) -> list[list[str]]:
    """The lines of each part. Each entry is marked with the part that it falls in."""
    bodies: list[list[str]] = [[]]
    room = _PART_BYTES
    section = ""
    for entry in entries:
        if entry.size > room:
            bodies.append([])
            room = _PART_BYTES
            section = ""
        if entry.section != section:
            section = entry.section
            bodies[-1] += ["", f"## {section}"]
        bodies[-1].append(entry.text)
        room -= entry.size
        entry.part = len(bodies)
    return bodies


def fit(entries: list[Entry], room: int) -> int:
    """Admit whole entries, in the order given, while they fit. Returns the room used."""
    used = 0
    for entry in entries:
        if entry.refusal not in ("", NO_ROOM):
            continue
        cut_off = entry.after is not None and entry.after.refusal == NO_ROOM
        if cut_off or entry.size > min(room - used, MAX_ENTRY_BYTES):
            entry.refusal = NO_ROOM
        else:
            entry.refusal = ""
            used += entry.size
    return used


def hooks_for(budget_tokens: int) -> int:
    needed = (budget_tokens + HOOK_TOKENS - 1) // HOOK_TOKENS
    return max(1, min(MAX_HOOKS, needed))


def day(at: int) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(max(at, 0) // 1000))


def minute(at: int) -> str:
    return time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(max(at, 0) // 1000))


def log_told(
    store: Store, session_id: str, event: str, entries: list[Entry], *, part: int = 1, compacted: bool = False
) -> None:
    """A store that cannot be written loses the log, and the session still gets its text."""
    if not (entries or compacted):
        return
    with suppress(StoreError), store.db.transaction():
        if compacted:
            note_compaction(store, session_id, part)
        note_entries(store, session_id, event, entries, part)


def note_entries(store: Store, session_id: str, event: str, entries: list[Entry], part: int = 1) -> int:
    """Returns the time noted."""
    costs = [(entry.id, entry.tokens) for entry in entries]
    reasons = {entry.id: entry.why for entry in entries}
    files = {entry.id: [file_hash(path) for path in entry.files] for entry in entries}
    return note_told(store, session_id, event, costs, part=part, reasons=reasons, files=files)


def file_hash(path: str) -> int:
    """Of its end, as a long path is told cut. Short enough to say nothing of a path that has since been purged."""
    return ids.fingerprint(path[-100:]) % 1_000_000


def tally(entries: list[Entry]) -> str:
    """For example "3 facts, 8 messages from 2 sessions (about 410 tokens)"."""
    kinds = [entry.id[0] for entry in entries]
    told = ", ".join(counted(kinds.count(kind), *nouns) for kind, nouns in _NOUNS.items() if kind in kinds)
    if ids.SESSION in kinds:
        if ids.EVENT in kinds or ids.SUMMARY in kinds:
            told += " from "
        elif told:
            told += ", "
        told += counted(kinds.count(ids.SESSION), "session")
    return f"{told} (about {sum(entry.tokens for entry in entries):,} tokens)"
