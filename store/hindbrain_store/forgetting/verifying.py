"""Searching the store after a purge, for its receipt."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from hindbrain_store.base import own_files
from hindbrain_store.database.connection import FILE_NAME
from hindbrain_store.database.store import Store
from hindbrain_store.database.tables import TABLES, Holds
from hindbrain_store.english.words import indexed_form, words_in
from hindbrain_store.forgetting.phrases import Phrase, column_text
from hindbrain_store.forgetting.traces import projects_holding
from hindbrain_store.search.index import searchable_text

_MIN_WORD = 8
_WORDS_CHECKED = 24
_RECORDS_SAMPLED = 2000
_CHUNK_BYTES = 8 * 1024 * 1024
_OVERLAP_BYTES = 4096
# Closing another handle on one of these would drop this process's locks on it.
_LOCKED = (FILE_NAME, f"{FILE_NAME}-wal", f"{FILE_NAME}-shm", "maintain.lock")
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
    UNION ALL SELECT 1 FROM waiting_phrases WHERE instr(text, ?1)
    UNION ALL SELECT 1 FROM journal_details WHERE instr(lower(reason), ?1) LIMIT 1"""
# Read from the schema, so that no column is missed. `texts` is searched by record.
_TEXT_COLUMNS = """SELECT t.name, c.name FROM pragma_table_list t, pragma_table_info(t.name) c
    WHERE t.schema = 'main' AND t.type = 'table' AND c.type IN ('TEXT', '')
    AND t.name NOT IN ('texts', 'migrations') AND t.name NOT LIKE 'sqlite%' AND t.name NOT LIKE 'vectors%'"""


def vanishing_words(texts: Iterable[tuple[str | None, str]]) -> set[str]:
    """Long words of the texts that are about to go, to be looked for afterwards."""
    sample = list(islice(texts, _RECORDS_SAMPLED))
    return {
        word
        for text in sample
        for word in indexed_form(searchable_text(*text))[1]
        if len(word) >= _MIN_WORD and word.isascii()
    }


def branches_naming(store: Store, words: set[str]) -> list[str]:
    branches = store.db.column("SELECT DISTINCT branch FROM sessions WHERE branch NOT NULL")
    return [branch for branch in branches if not words.isdisjoint(words_in(branch))]


def a_word_remains(store: Store, words: set[str]) -> bool:
    """Whether the store's files have one that no other record accounts for."""
    return any(not store.db.value(_STILL_SAID, word) for word in _found_in_files(store, _gone(store, words)))


def still_holding(store: Store, phrase: Phrase) -> list[str]:
    """Each place in the store that has the phrase: any column of any table, and then the bytes of its files."""
    places = projects_holding(store, phrase, "1")
    if places:
        return places
    for table, column in store.db.rows(_TEXT_COLUMNS):
        values = store.db.stream(f'SELECT DISTINCT "{column}" FROM "{table}" WHERE typeof("{column}") = \'text\'')
        if any(phrase.is_in(column_text(value, keys=False)) for (value,) in values):
            places.append(_name_of_place(table, column))
    # A short one turns up by chance among the numbers, and our own names are in every store.
    if places or len(phrase.text.encode()) < _MIN_WORD or _is_a_name_of_ours(store, phrase):
        return list(dict.fromkeys(places))
    return ["the bytes of the store's files"] if _found_in_files(store, [phrase.text]) else []


def _name_of_place(table: str, column: str) -> str:
    if table in TABLES and column in TABLES[table].holding(Holds.PATH):
        return "the path of a project or a file"
    return f"{table}.{column}"


def is_in_copies(store: Store, phrase: Phrase) -> bool:
    """In a backup, a log or an unreadable spool file."""
    wanted = phrase.text.encode()
    if any(wanted in chunk for path in own_files.database_copies(store.home) for chunk in _chunks(path)):
        return True
    leftovers = own_files.leftovers(store.home)
    return any(phrase.is_in(chunk.decode(errors="replace")) for path in leftovers for chunk in _chunks(path))


def owners_copies(home: str) -> list[str]:
    """Copies of the database in our folders, under names that we did not give."""
    ours = own_files.own_files(home)
    locked = [path for path in ours if os.path.basename(path) in _LOCKED]
    near = own_files.files_named(home, r"memory\.db.+")
    near += own_files.files_named(os.path.join(home, own_files.BACKUPS), ".*")
    found = []
    for path in near:
        with suppress(OSError):
            if path in ours or any(os.path.samefile(path, each) for each in locked):
                continue
            head = next(_chunks(path), b"")
            if head.startswith(b"sqlite format 3") and b"journal_details" in head:
                found.append(path)
    return found


def _is_a_name_of_ours(store: Store, phrase: Phrase) -> bool:
    return bool(
        store.db.value(
            "SELECT 1 FROM sqlite_schema WHERE instr(lower(sql), ?1)"
            " UNION ALL SELECT 1 FROM texts, json_each(meta) WHERE instr(key, ?1) LIMIT 1",
            phrase.text,
        )
    )


def _gone(store: Store, words: set[str]) -> list[str]:
    """The longest of `words` that no live record has."""
    kept = "\n".join(name for name in store.db.column(_KEPT_NAMES) if name).lower()
    gone = (
        word
        for word in sorted(words, key=lambda word: (-len(word), word))
        if word not in kept and not store.db.value("SELECT 1 FROM words WHERE word = ?", word)
    )
    return list(islice(gone, _WORDS_CHECKED))


def _found_in_files(store: Store, words: list[str]) -> set[str]:
    if not words:
        return set()
    return {word for chunk in _contents(store) for word in words if word.encode() in chunk}


def _contents(store: Store) -> Iterator[bytes]:
    size = os.path.getsize(store.db.path)
    for offset in range(0, size, _CHUNK_BYTES):
        amount = min(_CHUNK_BYTES + _OVERLAP_BYTES, size - offset)
        yield store.db.connection.read("main", 0, offset, amount)[1].lower()
    passed_over = {os.path.join(store.home, name) for name in (*_LOCKED, "config.cache", "installs.json")}
    for path in own_files.own_files(store.home):
        if path not in passed_over:
            yield from _chunks(path)


def _chunks(path: str) -> Iterator[bytes]:
    """In lower case, and overlapping."""
    with suppress(OSError), open(path, "rb") as file:
        tail = b""
        while chunk := file.read(_CHUNK_BYTES):
            yield (tail + chunk).lower()
            tail = chunk[-_OVERLAP_BYTES:]
