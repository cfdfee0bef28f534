"""Whether capture is working."""

from dataclasses import dataclass
from datetime import datetime

from hindbrain_store.capture import spool
from hindbrain_store.database.connection import explained
from hindbrain_store.faults import read_faults
from hindbrain_store.store import Store
from hindbrain_store.times import parse_timestamp, to_datetime


@dataclass(frozen=True)
class Health:
    last_capture: datetime | None
    spooled: int
    faults: list[str]
    """Those of the last day, latest first."""
    failing: bool
    """There has been a fault since a hook last stored anything."""


def health(store: Store) -> Health:
    last = store.property(spool.LAST_DELIVERY)
    logged = [(parse_timestamp(at) or 0, f"{at} {where}: {message}") for at, where, message in read_faults(store.home)]
    recent = [(at, message) for at, message in reversed(logged) if at > store.now() - 86_400_000]
    return Health(
        last_capture=to_datetime(last) if last else None,
        spooled=len(spool.waiting(store.home)),
        faults=[message for _, message in recent],
        failing=any(at + 1000 > (last or 0) for at, _ in recent),
    )


def damage(store: Store) -> str:
    """What SQLite finds wrong with the file and its indexes; empty if nothing."""
    with explained(store.db.path):
        return "; ".join(row for row in store.db.column("PRAGMA quick_check(3)") if row != "ok")
