"""Whether capture is working."""

from dataclasses import dataclass
from datetime import datetime

from hindbrain_store.capture import spool
from hindbrain_store.database.connection import explained
from hindbrain_store.faults import read_faults
from hindbrain_store.search.index import INDEXES
from hindbrain_store.sources import known
from hindbrain_store.store import Store
from hindbrain_store.times import parse_timestamp, to_datetime

REPAIRED = "repaired_at"


@dataclass(frozen=True)
class Health:
    last_capture: datetime | None
    spooled: int
    faults: list[str]
    """Those of the last day, latest first."""
    failing: bool
    """There has been a fault since a hook last stored anything, and since the last repair."""


def health(store: Store) -> Health:
    last = store.property(spool.LAST_DELIVERY)
    logged = [(parse_timestamp(at) or 0, f"{at} {where}: {message}") for at, where, message in read_faults(store.home)]
    recent = [(at, message) for at, message in reversed(logged) if at > store.now() - 86_400_000]
    return Health(
        last_capture=to_datetime(last) if last else None,
        spooled=len(spool.waiting(store.home)),
        faults=[message for _, message in recent],
        failing=any(at >= max(last or 0, store.property(REPAIRED) or 0) for at, _ in recent),
    )


def damage(store: Store) -> list[str]:
    """What SQLite finds wrong with the file, its own indexes and the full-text ones."""
    with explained(store.db.path):
        found = store.db.column("PRAGMA integrity_check(3)")
    return [" ".join(row.split()) for row in found if row != "ok"]


def unindexed(store: Store) -> int:
    """By how many records the full-text indexes differ from what they should hold."""
    indexed = " + ".join(
        f"(SELECT count(*) FROM {index}_docsize WHERE id NOT IN (SELECT record FROM index_queue))" for index in INDEXES
    )
    live = "SELECT count(*) FROM records WHERE NOT trashed AND key NOT IN (SELECT record FROM index_queue)"
    return abs(int(store.db.value(f"SELECT {indexed} - ({live})")))


def reindex(store: Store) -> None:
    """Empty the full-text indexes, and leave all records for `maintain` to index again."""
    with store.db.transaction():
        for index in INDEXES:
            store.db.run(f"INSERT INTO {index} ({index}) VALUES ('delete-all')")
        store.db.run("DELETE FROM words; DELETE FROM index_sizes; DELETE FROM index_queue")
        store.db.run("UPDATE chunks SET record = NULL; INSERT INTO index_queue (record) SELECT key FROM records")


def unread_transcripts(store: Store) -> int:
    stamps = [(known.stamp_of(path), read) for path, read in known.stamps(store, known.TRANSCRIPT).items()]
    return sum(now is not None and now != read and not now.startswith("0:") for now, read in stamps)
