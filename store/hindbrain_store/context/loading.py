"""What the client loads from its own files, and so what a session need not be told."""

import os

from hindbrain_store.places import client_folder
from hindbrain_store.sources.client_settings import AT_START, NEVER, memory_is_on, moved_memory
from hindbrain_store.states import FILE_ORIGINS
from hindbrain_store.store import Store
from hindbrain_store.text import storable

_FROM_FILES = f"f.origin IN {FILE_ORIGINS}"


def loading_in(project: str, folder: str) -> str:
    """An SQL expression on `facts f`: when the client loads it, in a session launched in `folder`.

    The settings are read now, so that turning the client's memory off counts from the next session.
    """
    in_use = "0"
    if memory_is_on(project, folder):
        memory = moved_memory(project, folder) or os.path.join(client_folder(), "projects")
        prefix = storable(memory + os.sep).replace("'", "''")
        in_use = f"EXISTS (SELECT 1 FROM evidence e WHERE e.fact = f.record AND instr(e.file, '{prefix}') = 1)"
    return f"""CASE WHEN NOT {_FROM_FILES} OR (f.origin = 'memory-file' AND NOT {in_use}) THEN '{NEVER}'
        ELSE ifnull((SELECT loading FROM unloaded_facts u WHERE u.fact = f.record), '{AT_START}') END"""


def loaded_words(store: Store, project: str, loading: str) -> set[str]:
    """What the loaded entries say, as `plain` gives it. Another file may say the same."""
    rows = store.db.rows(
        "SELECT text, quote FROM facts f CROSS JOIN records r ON r.key = f.record CROSS JOIN texts USING (record)"
        f" CROSS JOIN evidence ON fact = f.record WHERE status = 'active' AND {_FROM_FILES}"
        f" AND {store.scope_with_global(project)} AND {loading} = '{AT_START}'"
    )
    return {plain(words) for row in rows for words in row}


def plain(words: str) -> str:
    return " ".join(words.lower().split()).rstrip(".")
