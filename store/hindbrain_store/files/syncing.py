"""Reading edited files back into facts."""

from contextlib import suppress
from pathlib import Path

from hindbrain_store.errors import InvalidInputError
from hindbrain_store.facts.memory_sync import sync_memory_folder
from hindbrain_store.sources import known
from hindbrain_store.store import Store


def sync_memory_files(store: Store) -> None:
    for folder in known.stamps(store, known.MEMORY):
        with suppress(InvalidInputError, OSError):  # `maintain` reports a folder that cannot be read.
            sync_memory_folder(store, Path(folder), None)
