"""Taking in files of any format. A long import shares the reading out, and makes what it has stored searchable."""

import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from hindbrain_store.agents.batches import Batch
from hindbrain_store.agents.foreign_database import is_database
from hindbrain_store.agents.jobs import Job, batches_in, noting_failure, read_whole
from hindbrain_store.agents.table import agent_of_path
from hindbrain_store.agents.transcripts import import_transcript, reading_of, store_batch
from hindbrain_store.base.exclusions import require_known
from hindbrain_store.base.ids import SESSION, make_id
from hindbrain_store.database.store import Progress, Store
from hindbrain_store.events.record import USAGE
from hindbrain_store.models import ImportResult
from hindbrain_store.search.index import catch_up, index_talk
from hindbrain_store.transfer import backfill
from hindbrain_store.transfer.merging import import_archive, is_archive
from hindbrain_store.transfer.peers import import_peer
from hindbrain_store.transfer.planning import Family, families_of, list_sessions, most_useful_first

LONG_IMPORT_BYTES = 8 << 20
_WHOLE_BYTES = 24 << 20
"""A child gives back a family's records all at once, so a larger one is read here, batch by batch."""
_LEAST_BYTES_A_RECORD = 300
_INDEXING_SECONDS = 1
"""Indexing after every session would cost twice as much."""


def take_in(
    store: Store, files: list[Path], project: str | None, progress: Progress, moves: Mapping[str, str] | None = None
) -> ImportResult:
    """`files` are in reading order."""
    own = {path for path in files if _is_the_store(store, path)}
    families = families_of(store, [path for path in files if path not in own])
    intake = _Intake(store, project, moves, progress, sum(family.size for family in families))
    intake.result.problems += [f"{path} is the store itself" for path in own]
    transcripts = [family for family in families if family.origin]
    if sum(family.size for family in transcripts) >= LONG_IMPORT_BYTES and not store.settings.stopped:
        intake.read_long(transcripts)
        families = [family for family in families if not family.origin]
    for family in families:
        intake.read(family)
    return intake.result


def _is_the_store(store: Store, path: Path) -> bool:
    """Opening it would drop our locks."""
    with suppress(OSError):
        return path.samefile(store.db.path)
    return False


class _Intake:
    def __init__(
        self, store: Store, project: str | None, moves: Mapping[str, str] | None, progress: Progress, total: int
    ) -> None:
        self._store = store
        self._project = project
        self._moves = moves
        self._progress = progress
        self._total = total
        self._done = 0
        self._unindexed: set[str] = set()
        self._indexed_at = 0.0
        self.result = ImportResult()

    def read(self, family: Family) -> None:
        for path in family.sources:
            with noting_failure(path, self.result.problems) as failures:
                self._read_file(path)
            if failures and path == family.main:
                break
        self._finish(family)

    def read_long(self, families: list[Family]) -> None:
        from hindbrain_store.base.workers import Workers

        store = self._store
        require_known(store.settings.exclude_projects)
        list_sessions(store, families)
        backfill.set_aside(store, sum(family.size for family in families) // _LEAST_BYTES_A_RECORD)
        ordered = most_useful_first(families, self._project)
        jobs = ((self._job(each), each.size) if each.size <= _WHOLE_BYTES else (None, 0) for each in ordered)
        with Workers() as workers:
            for family, (_, outcome) in zip(ordered, workers.in_order(read_whole, jobs), strict=True):
                if outcome:
                    batches, problems = outcome
                    self._store_history(family, batches)
                    self.result.problems += problems
                else:
                    for batch in batches_in(self._job(family), self.result.problems):
                        self._store_history(family, [batch])
                self._finish(family)
            self._index_talk()
            catch_up(store, self._progress, workers)

    def _job(self, family: Family) -> Job:
        return Job([reading_of(self._store, path, source) for path, source in family.sources.items()], family.main)

    def _store_history(self, family: Family, batches: list[Batch]) -> None:
        keys = None
        # More lines of a session that is known already are new, and go on top.
        if not any(source.state.get("offset") for source in family.sources.values()):
            events = {record.key for batch in batches for record in batch.records if record.kind != USAGE}
            keys = backfill.take_keys(self._store, len(events))
        for batch in batches:
            store_batch(self._store, batch, self.result, keys)
            self._reached(0)
        self._unindexed |= {make_id(SESSION, batch.origin.session_id) for batch in batches}
        if time.monotonic() - self._indexed_at > _INDEXING_SECONDS:
            self._index_talk()

    def _index_talk(self) -> None:
        index_talk(self._store, self._unindexed)
        self._unindexed.clear()
        self._indexed_at = time.monotonic()

    def _read_file(self, path: Path) -> None:
        store = self._store
        if is_database(path) and not agent_of_path(path):
            import_peer(store, path, self._project, self.result, lambda: self._reached(0))
        elif is_archive(path):
            import_archive(store, path, self.result, self._reached, self._moves, self._project)
        else:
            import_transcript(store, path, self.result, self._reached)

    def _finish(self, family: Family) -> None:
        self._done += family.size
        self._reached(0)

    def _reached(self, offset: int) -> None:
        self._progress("Reading", min(self._done + offset, self._total), self._total)
