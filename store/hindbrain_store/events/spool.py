"""Taking in an event as it happens. If the database cannot take it at once, it waits, filtered, in a file."""

from __future__ import annotations

import json
import os
import re
import time
from contextlib import suppress

from hindbrain_store.base.errors import StoreBusyError
from hindbrain_store.base.exclusions import Visits
from hindbrain_store.base.paths import AtomicFile, log_fault, private_folder
from hindbrain_store.base.projects import project_of
from hindbrain_store.base.settings import Settings
from hindbrain_store.base.text import storable
from hindbrain_store.database.connection import BAD_VALUE
from hindbrain_store.database.store import Store, system_clock
from hindbrain_store.events.gate import Gate
from hindbrain_store.events.record import Origin, Record, Sighting
from hindbrain_store.events.writer import write_records
from hindbrain_store.kinds import Note
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.privacy.marks import PrivateMarks
from hindbrain_store.privacy.spans import file_has_private_tag

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


LAST_DELIVERY = "last_delivery"

_FOLDER = "spool"
_PATIENCE_SECONDS = 0.25
_TAIL_BYTES = 4 * 1024 * 1024
_LATEST_TRANSCRIPTS = 100


def capture(home: str, settings: Settings, origin: Origin, records: list[Record], transcript: str | None) -> None:
    """Filter and store `records`; if the database cannot take them at once, spool them."""
    now = system_clock()
    marks = PrivateMarks(home, origin.session_id)
    gate = Gate(marks, PrivacyFilter(settings), private=marks.open_at(now))
    for order, record in enumerate(records):
        record.at = now
        record.position = now * 1000 + order
        record.sighting = Sighting.PROVISIONAL
    admitted = gate.admit_all(records)
    if settings.stopped:  # The gate has noted any private turn, which may outlast the stop.
        return
    if transcript and any(record.form == Note.COMPACTION for record in admitted) and file_has_private_tag(transcript):
        admitted = []  # A fork or a resumed session may have private turns that no hook saw. The transcript decides.
    try:
        with open_for_hook(home, settings) as store:
            deliver(store, origin, admitted, transcript)
    except Exception as error:  # Whatever is wrong with the database, the event must outlive it.
        put(home, origin, admitted, transcript)
        if not isinstance(error, StoreBusyError):
            log_fault(home, "capture", error)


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


def unread_part(store: Store, transcript: str, most_bytes: int) -> bytes:
    """What the file has gained since it was last read to its end."""
    stamp = store.db.value("SELECT stamp FROM sources WHERE path = ?", transcript)
    with open(transcript, "rb") as file:
        file.seek(_size_in(stamp))
        return file.read(most_bytes)


def unread_transcripts(store: Store) -> list[str]:
    """Of those last noted or read, the ones that have grown. Looking at every one would slow a session's start."""
    sql = "SELECT path, stamp FROM sources WHERE format = 'transcript' ORDER BY rowid DESC LIMIT ?"
    grown = []
    for path, stamp in store.db.rows(sql, _LATEST_TRANSCRIPTS):
        with suppress(OSError, ValueError):
            if os.path.getsize(path) > _size_in(stamp):
                grown.append(path)
    return grown


def _size_in(stamp: str | None) -> int:
    size = (stamp or "").partition(":")[0]
    return int(size) if size.isdecimal() else 0


def put(home: str, origin: Origin, records: list[Record], transcript: str | None) -> None:
    parcel = {"origin": vars(origin), "records": [vars(record) for record in records], "transcript": transcript}
    with AtomicFile(os.path.join(private_folder(home, _FOLDER), f"{time.time_ns()}-{os.getpid()}.json")) as file:
        file.write(json.dumps(parcel).encode())


def waiting(home: str) -> list[str]:
    from hindbrain_store.base.own_files import PARCEL, files_named  # Hooks only add to the spool.

    return files_named(os.path.join(home, _FOLDER), PARCEL)


def drain(store: Store) -> None:
    for path in waiting(store.home):
        with suppress(FileNotFoundError):  # Another process got there first.
            try:
                with open(path, "rb") as file:
                    parcel = json.load(file)
                origin = Origin(**parcel["origin"])
                records = [_record_from(fields) for fields in parcel["records"]]
                deliver(store, origin, records, parcel.get("transcript"))
            except (ValueError, TypeError, KeyError, AttributeError, *BAD_VALUE) as error:
                log_fault(store.home, f"spool file {os.path.basename(path)}", error)
                os.replace(path, path + ".unreadable")
                continue
            os.unlink(path)


def _record_from(fields: dict[str, Any]) -> Record:
    if "standing" in fields:  # As the first release wrote it.
        fields["sighting"] = fields.pop("standing")
    return Record(**fields)


def open_for_hook(home: str, settings: Settings) -> Store:
    store = Store(home, settings=settings, patience=_PATIENCE_SECONDS)
    store.db.leave_short_log()
    return store


def is_kept_out(home: str, settings: Settings, origin: Origin, cwd: str, transcript: str) -> bool:
    """Whether the session is, or has been, in an excluded folder. The end of `transcript` is looked at, if given."""
    patterns = settings.exclude_projects
    if not patterns:
        return False
    visits = Visits(home, origin.session_id, patterns)
    if visits.first_at is None:
        now = system_clock()
        for folder in {origin.folder, cwd, *_folders_named_in(transcript)} - {""}:
            visits.note(now, folder, project_of(folder))
    return visits.first_at is not None


def _folders_named_in(transcript: str) -> list[str]:
    """A fork or a resumed session may have been where no hook of its own saw it."""
    if not os.path.isfile(transcript):
        return []
    with open(transcript, "rb") as file:
        file.seek(max(0, os.path.getsize(transcript) - _TAIL_BYTES))
        quoted = set(re.findall(rb'"cwd": ?("(?:[^"\\\n]|\\.){1,4096}")', file.read(_TAIL_BYTES)))
    folders = []
    for each in quoted:
        with suppress(ValueError):
            folders.append(storable(json.loads(each)))
    return folders
