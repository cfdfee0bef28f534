"""Bringing the full-text indexes up to date with the queue that the schema's triggers fill."""

import json

from hindbrain_store.search.words import indexed_form
from hindbrain_store.store import Progress, Store, no_progress
from hindbrain_store.text import strings_in

TALK_INDEX, TOOL_INDEX = "talk_index", "tool_index"
_BATCH = 400
_QUEUED = """SELECT q.record, old_input, old_text, t.input, iif(r.trashed, NULL, t.text) FROM index_queue q
    LEFT JOIN records r ON r.key = q.record LEFT JOIN texts t ON t.record = q.record ORDER BY q.record LIMIT ?"""


def backlog(store: Store) -> int:
    return int(store.db.value("SELECT count(*) FROM index_queue"))


def catch_up(store: Store, progress: Progress = no_progress) -> None:
    done, total = 0, backlog(store)
    while done < total and (count := index_batch(store)):
        done += count
        progress("Indexing", min(done, total), total)


def index_batch(store: Store) -> int:
    db = store.db
    with db.transaction():
        rows = db.rows(_QUEUED, _BATCH)
        for key, old_input, old_text, arguments, text in rows:
            if (old_input, old_text) == (arguments, text):
                continue
            if old_text is not None:
                index, before = _index_of(old_input), indexed_form(searchable_text(old_input, old_text))
                db.run(f"INSERT INTO {index} ({index}, rowid, text) VALUES ('delete', ?, ?)", key, before)
            if text is not None:
                after = indexed_form(searchable_text(arguments, text))
                db.run(f"INSERT INTO {_index_of(arguments)} (rowid, text) VALUES (?, ?)", key, after)
        if rows:
            db.run("DELETE FROM index_queue WHERE record <= ?", rows[-1][0])
    return len(rows)


def searchable_text(arguments: str | None, text: str) -> str:
    return text if arguments is None else "\n".join([*strings_in(json.loads(arguments)), text])


def _index_of(arguments: str | None) -> str:
    """Tool calls are long and many. Apart, they do not skew how rare a word or how long a message looks."""
    return TALK_INDEX if arguments is None else TOOL_INDEX
