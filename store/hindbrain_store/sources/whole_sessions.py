"""Storing a session that its source gives whole, not line by line."""

from hindbrain_store.capture.gate import Gate
from hindbrain_store.capture.record import Origin, Record
from hindbrain_store.capture.writer import write_records
from hindbrain_store.models import ImportResult
from hindbrain_store.privacy.exclusions import Visits
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.privacy.marks import PrivateMarks
from hindbrain_store.projects import is_excluded
from hindbrain_store.store import Store

_BATCH = 500


def take_session(store: Store, origin: Origin, records: list[Record], result: ImportResult) -> bool:
    """`records` are in reading order. False if the project is excluded."""
    if is_excluded(store.settings.exclude_projects, origin.project, origin.folder):
        return False
    visits = Visits(store.home, origin.session_id, store.settings.exclude_projects)
    records = [record for record in records if not visits.bar(record.at)]
    position = 0
    for record in records:
        record.position = position = max(position + 1, record.at * 1000)
    gate = Gate(PrivateMarks(store.home, origin.session_id), PrivacyFilter(store.settings), private=False)
    admitted = list(filter(None, map(gate.admit, records)))
    for start in range(0, len(admitted), _BATCH):
        sessions, events = write_records(store, origin, admitted[start : start + _BATCH])
        result.sessions += sessions
        result.events += events
    return True
