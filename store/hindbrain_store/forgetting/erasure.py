"""Getting deleted text out of the store's files, and checking that it is out."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from hindbrain_store.database.connection import FILE_NAME
from hindbrain_store.search.index import catch_up, searchable_text
from hindbrain_store.search.vectors import drop_stale_vectors
from hindbrain_store.search.words import indexed_form, words_in
from hindbrain_store.store import Progress, Store, no_progress

_PENDING = "erasure_pending"
_MIN_WORD, _WORDS_CHECKED, _RECORDS_SAMPLED = 8, 24, 2000
_CHUNK_BYTES = 8 * 1024 * 1024
# Names that the store keeps for other reasons, in which a word may rightly remain.
_KEPT_NAMES = """SELECT sql FROM sqlite_schema UNION ALL SELECT path || ifnull(state, '') FROM sources
    UNION ALL SELECT path FROM projects UNION ALL SELECT DISTINCT action || actor FROM journal
    UNION ALL SELECT folder || ifnull(branch, '') || ifnull(model, '') FROM sessions
    UNION ALL SELECT DISTINCT form || standing || ifnull(branch, '') FROM records
    UNION ALL SELECT name FROM properties"""
# A live record may have it inside a longer word, or in a quote, where the vocabulary does not look.
_STILL_SAID = """SELECT 1 FROM texts WHERE instr(lower(text || ifnull(input, '') || ifnull(meta, '')), ?1)
    UNION ALL SELECT 1 FROM evidence WHERE instr(lower(quote || ifnull(file, '')), ?1)
    UNION ALL SELECT 1 FROM proposals WHERE instr(lower(reason), ?1)
    UNION ALL SELECT 1 FROM journal_details WHERE instr(lower(reason), ?1) LIMIT 1"""


def vanishing_words(texts: Iterable[tuple[str | None, str]]) -> set[str]:
    """Long words of the texts that are about to go, to be looked for afterwards."""
    sample = [text for _, text in zip(range(_RECORDS_SAMPLED), texts, strict=False)]
    return {
        word
        for text in sample
        for word in indexed_form(searchable_text(*text))[1]
        if len(word) >= _MIN_WORD and word.isascii()
    }


def erase_remains(store: Store, words: set[str]) -> tuple[bool, bool, list[str]]:
    """Returns whether erasure was verified, whether it is pending, and what else to tell the person."""
    store.set_property(_PENDING, 1)
    notes = _drop_copies(store)
    if not finish_erasure(store):
        return False, True, notes
    branches = store.db.column("SELECT DISTINCT branch FROM sessions WHERE branch NOT NULL")
    named = [branch for branch in branches if not words.isdisjoint(words_in(branch))]
    notes += [f"The branch name {branch} has a word of it, and goes only with its sessions." for branch in named[:5]]
    found = _found_in_files(store, _gone(store, words))
    for word in found:
        if not store.db.value(_STILL_SAID, word):
            return (
                False,
                False,
                [*notes, "A word of the erased text is still in the store; search for it, trash included."],
            )
    return True, False, notes


def finish_erasure(store: Store, progress: Progress = no_progress) -> bool:
    """Take deleted text out of the indexes and the write-ahead log. False while a reader holds the log."""
    if not store.property(_PENDING):
        return True
    catch_up(store, progress)
    drop_stale_vectors(store)
    patience, store.db.patience = store.db.patience, 1
    busy = store.db.value("PRAGMA wal_checkpoint(TRUNCATE)")
    store.db.patience = patience
    if not busy:
        store.set_property(_PENDING, None)
    return not busy


def _drop_copies(store: Store) -> list[str]:
    """Backups, damaged databases set aside, unreadable spool files and logs."""
    copies = [
        path
        for path in _other_files(store)
        if ".db" in path.name or path.suffix == ".unreadable" or ".log" in path.name
    ]
    for path in copies:
        path.unlink(missing_ok=True)
    had_backups = any(".db" in path.name for path in copies)
    return [
        "The backups in the store's folder held it too, and were deleted; `hindbrain backup` makes a new one."
    ] * had_backups


def _other_files(store: Store) -> list[Path]:
    own = {Path(store.home, FILE_NAME + ending) for ending in ("", "-wal", "-shm")} | {
        Path(store.home, "maintain.lock")
    }
    ours = ("backups", "damaged", "spool", "applying")
    near = [path for name in ours for path in Path(store.home, name).rglob("*")]
    return [
        path
        for path in (*near, *Path(store.home).glob(f"{FILE_NAME}*"), *Path(store.home).glob("faults.log*"))
        if path.is_file() and path not in own
    ]


def _gone(store: Store, words: set[str]) -> list[str]:
    """The longest of `words` that no live record has."""
    kept = "\n".join(filter(None, store.db.column(_KEPT_NAMES))).lower()
    gone = (
        word
        for word in sorted(words, key=lambda word: (-len(word), word))
        if word not in kept and not store.db.value("SELECT 1 FROM words WHERE word = ?", word)
    )
    return [word for _, word in zip(range(_WORDS_CHECKED), gone, strict=False)]


def _found_in_files(store: Store, words: list[str]) -> set[str]:
    return {word for chunk in (_contents(store) if words else ()) for word in words if word.encode() in chunk}


def _contents(store: Store) -> Iterator[bytes]:
    # Through SQLite's own handle: closing another on this file would drop the process's locks.
    size = os.path.getsize(store.db.path)
    for offset in range(0, size, _CHUNK_BYTES):
        yield store.db.connection.read("main", 0, offset, min(_CHUNK_BYTES + 64, size - offset))[1].lower()
    yield from (path.read_bytes().lower() for path in _other_files(store))
