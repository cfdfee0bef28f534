"""Filtered events that wait in files because the database could not take them."""

import json
import os
import time
from contextlib import suppress

from hindbrain_store.capture.record import Origin, Record
from hindbrain_store.capture.writer import write_records
from hindbrain_store.database.connection import BAD_VALUE
from hindbrain_store.faults import log_fault
from hindbrain_store.places import AtomicFile, private_folder
from hindbrain_store.store import Store

LAST_DELIVERY = "last_delivery"
_FOLDER = "spool"


def deliver(store: Store, origin: Origin, records: list[Record], transcript: str | None) -> None:
    """Store what a hook saw, and note the transcript for `maintain` to read."""
    with store.db.transaction():
        write_records(store, origin, records)
        store.set_property(LAST_DELIVERY, store.now())
        if transcript:
            store.db.run(
                "INSERT OR IGNORE INTO sources (path, format, project) VALUES (?, 'transcript', ?)",
                transcript,
                origin.project,
            )


def put(home: str, origin: Origin, records: list[Record], transcript: str | None) -> None:
    parcel = {"origin": vars(origin), "records": [vars(record) for record in records], "transcript": transcript}
    with AtomicFile(os.path.join(private_folder(home, _FOLDER), f"{time.time_ns()}-{os.getpid()}.json")) as file:
        file.write(json.dumps(parcel).encode())


def waiting(home: str) -> list[str]:
    from hindbrain_store.own_files import PARCEL, files_named  # Hooks only add to the spool.

    return files_named(os.path.join(home, _FOLDER), PARCEL)


def drain(store: Store) -> None:
    for path in waiting(store.home):
        with suppress(FileNotFoundError):  # Another process got there first.
            try:
                with open(path, "rb") as file:
                    parcel = json.load(file)
                origin, records = Origin(**parcel["origin"]), [Record(**fields) for fields in parcel["records"]]
                deliver(store, origin, records, parcel.get("transcript"))
            except (ValueError, TypeError, KeyError, AttributeError, *BAD_VALUE) as error:
                log_fault(store.home, f"spool file {os.path.basename(path)}", error)
                os.replace(path, path + ".unreadable")
                continue
            os.unlink(path)
