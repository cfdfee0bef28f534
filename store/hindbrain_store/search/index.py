"""Bringing the indexes up to date with the queue that the schema's triggers fill."""

import json
from collections import Counter
from contextlib import suppress

from hindbrain_store.capture.record import Note
from hindbrain_store.errors import StoreError
from hindbrain_store.json_values import strings_in
from hindbrain_store.search.words import indexed_form
from hindbrain_store.store import Progress, Store, no_progress

# Tool calls are long and many. Kept apart, they do not skew how rare a word or how long a message looks.
TALK_INDEX, TOOL_INDEX = INDEXES = "talk_index", "tool_index"
_SAID = (Note.ANSWER, Note.COMPACTION, Note.CUSTOM_TITLE, Note.PLAN, Note.RECAP, Note.REFUSAL, Note.TITLE)
WORTH_EMBEDDING = f"kind != 'tool' AND (kind != 'note' OR form IN {_SAID}) AND NOT trashed"
_BATCH = 500
_QUEUED = """SELECT q.record, old_project, old_input, old_text, r.project, t.input, iif(r.trashed, NULL, t.text)
    FROM index_queue q LEFT JOIN records r ON r.key = q.record LEFT JOIN texts t ON t.record = q.record
    ORDER BY q.record LIMIT ?"""


def scope_token(project: int | None) -> str:
    """Indexed with each record, so that FTS5 can skip other projects. The rune keeps it apart from real words."""
    return f"ᚠ{project or 0}"


def backlog(store: Store) -> int:
    return int(store.db.value("SELECT count(*) FROM index_queue"))


def catch_up(store: Store, progress: Progress = no_progress) -> None:
    done, total = 0, backlog(store)
    while done < total and (count := _index_batch(store)):
        done += count
        progress("Indexing", min(done, total), total)


def catch_up_briefly(store: Store) -> bool:
    """Index what hooks have just stored, unless that would keep a search waiting. True if nothing is left."""
    waiting = store.db.value("SELECT count(*) FROM (SELECT 1 FROM index_queue LIMIT ?)", 4 * _BATCH)
    if 0 < waiting < 4 * _BATCH:
        patience, store.db.patience = store.db.patience, 0.1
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

    def write(key: int, project: int | None, arguments: str | None, text: str, step: int) -> None:
        index = TALK_INDEX if arguments is None else TOOL_INDEX
        form, vocabulary = indexed_form(searchable_text(arguments, text))
        command = "delete" if step < 0 else None
        db.run(
            f"INSERT INTO {index} ({index}, rowid, text) VALUES (?, ?, ?)",
            command,
            key,
            f"{form} {scope_token(project)}",
        )
        (words.subtract if step < 0 else words.update)(vocabulary)
        sizes[index, project or 0] += step

    with db.transaction():
        rows = db.rows(_QUEUED, _BATCH)
        if not rows:
            return 0
        for key, *versions in rows:
            for (project, arguments, text), step in ((versions[:3], -1), (versions[3:], 1)):
                if text is not None and versions[:3] != versions[3:]:
                    write(key, project, arguments, text, step)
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
        batch = f"(SELECT record FROM index_queue WHERE record <= {rows[-1][0]})"
        db.run(f"UPDATE chunks SET record = NULL WHERE record IN {batch}")
        db.run(f"DELETE FROM vector_queue WHERE record IN {batch}")
        db.run(f"INSERT INTO vector_queue SELECT key, at FROM records WHERE key IN {batch} AND {WORTH_EMBEDDING}")
        db.run("DELETE FROM index_queue WHERE record <= ?", rows[-1][0])
    return len(rows)
