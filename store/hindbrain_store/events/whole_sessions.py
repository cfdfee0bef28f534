"""Storing a session that its source gives whole, not line by line."""

from hindbrain_store.base.exclusions import Visits, is_excluded
from hindbrain_store.database.store import Store
from hindbrain_store.events.gate import Gate
from hindbrain_store.events.record import Origin, Record
from hindbrain_store.events.writer import write_records
from hindbrain_store.models import ImportResult
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.privacy.marks import PrivateMarks

_BATCH = 500


def take_session(store: Store, origin: Origin, records: list[Record], result: ImportResult) -> bool:
    """`records` are in reading order. False if the project is excluded."""
    if is_excluded(store.settings.exclude_projects, origin.project, origin.folder):
        return False
    visits = Visits(store.home, origin.session_id, store.settings.exclude_projects)
    records = [record for record in records if not visits.bar(record.at)]
    position = 0
    for record in records:
        position = max(position + 1, record.at * 1000)
        record.position = position
    marks = PrivateMarks(store.home, origin.session_id)
    is_subagent = all(record.thread for record in records)
    gate = Gate(marks, PrivacyFilter(store.settings), private=False, subagent=is_subagent)
    admitted = gate.admit_all(records)
    for start in range(0, len(admitted), _BATCH):
        sessions, events = write_records(store, origin, admitted[start : start + _BATCH])
        result.sessions += sessions
        result.events += events
    return True
