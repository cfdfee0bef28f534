"""Bringing the word indexes up to date with the work that the schema's triggers leave pending."""

import json
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from hindbrain_store.base.errors import StoreError
from hindbrain_store.base.text import strings_in
from hindbrain_store.database.pending import Work, count_pending, pending_items
from hindbrain_store.database.store import Progress, Store, no_progress
from hindbrain_store.english.words import indexed_form
from hindbrain_store.kinds import Note

# Tool calls are long and many. Kept apart, they do not skew how rare a word or how long a message looks.
TALK_INDEX = "talk_index"
TOOL_INDEX = "tool_index"
INDEXES = (TALK_INDEX, TOOL_INDEX)
_SAID = (Note.ANSWER, Note.COMPACTION, Note.CUSTOM_TITLE, Note.PLAN, Note.RECAP, Note.REFUSAL, Note.TITLE)
WORTH_EMBEDDING = f"kind != 'tool' AND (kind != 'note' OR form IN {_SAID}) AND NOT trashed"
QUEUE_VECTORS = f"INSERT INTO pending (work, item, at) SELECT 'vectors', key, at FROM records WHERE {WORTH_EMBEDDING}"
_BATCH = 500
_BRIEF_BACKLOG = 4 * _BATCH
_QUEUED = """SELECT item, old_project, old_input, old_text, r.project, t.input, iif(r.trashed, NULL, t.text)
    FROM pending LEFT JOIN records r ON r.key = item LEFT JOIN texts t ON t.record = item
    WHERE work = 'index' ORDER BY item LIMIT ?"""


class _Version(NamedTuple):
    """A record as the index has it, or is to have it. Without a text it is not in the index."""

    project: int | None
    arguments: str | None
    text: str | None


def scope_token(project: int | None) -> str:
    """Indexed with each record, so that FTS5 can skip other projects. The rune keeps it apart from real words."""
    return f"ᚠ{project or 0}"


def backlog(store: Store) -> int:
    return count_pending(store.db, Work.INDEX)


def catch_up(store: Store, progress: Progress = no_progress) -> None:
    done = 0
    total = backlog(store)
    while done < total:
        count = _index_batch(store)
        if not count:
            break
        done += count
        progress("Indexing", min(done, total), total)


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


def _index_batch(store: Store) -> int:
    db = store.db
    words: Counter[str] = Counter()
    sizes: Counter[tuple[str, int]] = Counter()

    def write(key: int, version: _Version, *, remove: bool) -> None:
        if version.text is None:
            return
        index = TALK_INDEX if version.arguments is None else TOOL_INDEX
        indexed, vocabulary = indexed_form(searchable_text(version.arguments, version.text))
        db.run(
            f"INSERT INTO {index} ({index}, rowid, text) VALUES (?, ?, ?)",
            "delete" if remove else None,
            key,
            f"{indexed} {scope_token(version.project)}",
        )
        if remove:
            words.subtract(vocabulary)
        else:
            words.update(vocabulary)
        sizes[index, version.project or 0] += -1 if remove else 1

    with db.transaction():
        rows = db.rows(_QUEUED, _BATCH)
        if not rows:
            return 0
        for key, old_project, old_arguments, old_text, project, arguments, text in rows:
            old = _Version(old_project, old_arguments, old_text)
            new = _Version(project, arguments, text)
            if old != new:
                write(key, old, remove=True)
                write(key, new, remove=False)
        _add_counts(store, words, sizes)
        _hand_on_to_vectors(store, last_key=rows[-1][0])
    return len(rows)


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


def _hand_on_to_vectors(store: Store, last_key: int) -> None:
    """The pending records up to `last_key` are indexed, and any vectors that they had are out of date."""
    batch = "(SELECT item FROM pending WHERE work = 'index' AND item <= ?)"
    store.db.run(f"UPDATE chunks SET record = NULL WHERE record IN {batch}", last_key)
    store.db.run(f"DELETE FROM pending WHERE work = 'vectors' AND item IN {batch}", last_key)
    store.db.run(f"{QUEUE_VECTORS} AND key IN {batch}", last_key)
    store.db.run("DELETE FROM pending WHERE work = 'index' AND item <= ?", last_key)
