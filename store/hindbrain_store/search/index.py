"""Bringing the word indexes up to date with the work that the schema's triggers leave pending."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from hindbrain_store.base.errors import StoreError
from hindbrain_store.base.text import strings_in
from hindbrain_store.database.pending import Work, count_pending, pending_items
from hindbrain_store.database.store import Progress, Store, as_list, no_progress
from hindbrain_store.english.words import indexed_form
from hindbrain_store.kinds import Note

if TYPE_CHECKING:
    from hindbrain_store.base.workers import Workers

Row = tuple[Any, ...]

# Tool calls are long and many. Kept apart, they do not skew how rare a word or how long a message looks.
TALK_INDEX = "talk_index"
TOOL_INDEX = "tool_index"
INDEXES = (TALK_INDEX, TOOL_INDEX)
_SAID = (Note.ANSWER, Note.COMPACTION, Note.CUSTOM_TITLE, Note.PLAN, Note.RECAP, Note.REFUSAL, Note.TITLE)
WORTH_EMBEDDING = f"kind != 'tool' AND (kind != 'note' OR form IN {_SAID}) AND NOT trashed"
QUEUE_VECTORS = f"INSERT INTO pending (work, item, at) SELECT 'vectors', key, at FROM records WHERE {WORTH_EMBEDDING}"
_BATCH = 1000
_BATCH_BYTES = 1 << 20
_BRIEF_BACKLOG = 2000
_KEYS = "(SELECT value FROM json_each(?))"
_NEWEST = """SELECT item, ifnull(octet_length(text), 0) + ifnull(octet_length(input), 0) FROM pending
    LEFT JOIN texts ON record = item WHERE work = 'index' AND item < ? ORDER BY item DESC LIMIT ?"""
_WAITING_TALK = f"""SELECT r.key FROM sessions s CROSS JOIN records r ON r.session = s.key
    CROSS JOIN pending ON work = 'index' AND item = r.key WHERE s.id IN {_KEYS}
    AND kind != 'tool' AND form != '{Note.THINKING}' ORDER BY r.key"""
_QUEUED = f"""SELECT item, old_project, old_input, old_text, r.project, t.input, iif(r.trashed, NULL, t.text)
    FROM pending LEFT JOIN records r ON r.key = item LEFT JOIN texts t ON t.record = item
    WHERE work = 'index' AND item IN {_KEYS} ORDER BY item"""


class _Version(NamedTuple):
    """A record as the index has it, or is to have it. Without a text it is not in the index."""

    project: int | None
    arguments: str | None
    text: str | None


class _Prepared(NamedTuple):
    """What a batch changes in the indexes, worked out before the database is locked."""

    entries: list[tuple[str, str | None, int, str]]
    words: Counter[str]
    sizes: Counter[tuple[str, int]]

    def add(self, key: int, version: _Version, *, remove: bool) -> None:
        if version.text is None:
            return
        index = TALK_INDEX if version.arguments is None else TOOL_INDEX
        indexed, vocabulary = indexed_form(searchable_text(version.arguments, version.text))
        self.entries.append((index, "delete" if remove else None, key, f"{indexed} {scope_token(version.project)}"))
        if remove:
            self.words.subtract(vocabulary)
        else:
            self.words.update(vocabulary)
        self.sizes[index, version.project or 0] += -1 if remove else 1


def scope_token(project: int | None) -> str:
    """Indexed with each record, so that FTS5 can skip other projects. The rune keeps it apart from real words."""
    return f"ᚠ{project or 0}"


def backlog(store: Store) -> int:
    return count_pending(store.db, Work.INDEX)


def catch_up(store: Store, progress: Progress = no_progress, workers: "Workers | None" = None) -> None:
    done = 0
    total = backlog(store)
    batches = _waiting_batches(store)
    for rows, prepared in workers.in_order(_prepare, batches) if workers else ((rows, None) for rows, _ in batches):
        _write(store, rows, prepared)
        done += len(rows)
        progress("Indexing", min(done, total), total)


def index_talk(store: Store, session_ids: Iterable[str]) -> None:
    """All of these sessions but their tool calls and thinking, which are most of the work and can wait."""
    keys = store.db.column(_WAITING_TALK, as_list(session_ids))
    for start in range(0, len(keys), _BATCH):
        _write(store, store.db.rows(_QUEUED, as_list(keys[start : start + _BATCH])), None)


def catch_up_briefly(store: Store) -> bool:
    """Index what hooks have just stored, unless that would keep a search waiting. True if nothing is left."""
    waiting = len(pending_items(store.db, Work.INDEX, _BRIEF_BACKLOG))
    if 0 < waiting < _BRIEF_BACKLOG:
        patience = store.db.patience
        store.db.patience = 0.1
        with suppress(StoreError):
            catch_up(store)
            waiting = 0
        store.db.patience = patience
    return not waiting


def searchable_text(arguments: str | None, text: str) -> str:
    return text if arguments is None else "\n".join([*strings_in(json.loads(arguments)), text])


def _waiting_batches(store: Store) -> Iterator[tuple[list[Row], int]]:
    """The pending rows, newest first, and the size of each batch's text."""
    below = 1 << 62
    while True:
        keys = []
        size = 0
        for key, length in store.db.rows(_NEWEST, below, _BATCH):
            keys.append(key)
            size += length
            if size > _BATCH_BYTES:
                break
        if not keys:
            return
        below = keys[-1]
        yield store.db.rows(_QUEUED, as_list(keys)), size


def _prepare(rows: list[Row]) -> _Prepared:
    prepared = _Prepared([], Counter(), Counter())
    for key, old_project, old_arguments, old_text, project, arguments, text in rows:
        old = _Version(old_project, old_arguments, old_text)
        new = _Version(project, arguments, text)
        if old != new:
            prepared.add(key, old, remove=True)
            prepared.add(key, new, remove=False)
    return prepared


def _write(store: Store, rows: list[Row], prepared: _Prepared | None) -> None:
    db = store.db
    keys = as_list([row[0] for row in rows])
    prepared = prepared or _prepare(rows)
    with db.transaction():
        now = db.rows(_QUEUED, keys)
        if now != rows:  # Another process has changed or indexed some meanwhile.
            prepared = _prepare(now)
        for index, command, key, text in prepared.entries:
            db.run(f"INSERT INTO {index} ({index}, rowid, text) VALUES (?, ?, ?)", command, key, text)
        _add_counts(store, prepared.words, prepared.sizes)
        _hand_on_to_vectors(store, as_list([row[0] for row in now]))


def _add_counts(store: Store, words: Counter[str], sizes: Counter[tuple[str, int]]) -> None:
    db = store.db
    db.run(
        "INSERT INTO words SELECT key, value FROM json_each(?) WHERE true ORDER BY key"
        " ON CONFLICT DO UPDATE SET records = records + excluded.records",
        json.dumps(words),
    )
    lowered = [(word,) for word, step in words.items() if step <= 0]
    db.connection.executemany("DELETE FROM words WHERE word = ? AND records <= 0", lowered)
    for (index, project), step in sizes.items():
        db.run(
            "INSERT INTO index_sizes VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET records = records + ?3",
            index,
            project,
            step,
        )


def _hand_on_to_vectors(store: Store, keys: str) -> None:
    """These records are indexed, and any vectors that they had are out of date."""
    store.db.run(f"UPDATE chunks SET record = NULL WHERE record IN {_KEYS}", keys)
    store.db.run(f"DELETE FROM pending WHERE work IN ('vectors', 'later vectors') AND item IN {_KEYS}", keys)
    store.db.run(f"{QUEUE_VECTORS} AND key IN {_KEYS}", keys)
    store.db.run(f"DELETE FROM pending WHERE work = 'index' AND item IN {_KEYS}", keys)
