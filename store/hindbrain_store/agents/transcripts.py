"""Storing any agent's session file, on from where the last read stopped."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

from hindbrain_store.agents import known
from hindbrain_store.agents.batches import UNFINISHED, Batch, Reading, batches_of
from hindbrain_store.agents.foreign_database import opened
from hindbrain_store.agents.table import DatabaseReader, DocumentReader, agent_of_path, subagent_files
from hindbrain_store.base.exclusions import require_known
from hindbrain_store.base.import_result import ImportResult
from hindbrain_store.base.text import storable
from hindbrain_store.database.store import Store
from hindbrain_store.events.session_row import unlist
from hindbrain_store.events.whole_sessions import take_session
from hindbrain_store.events.writer import write_records


def import_transcript(store: Store, path: Path, result: ImportResult, reached: Callable[[int], None]) -> None:
    """Import any agent's file. Adds to `result`, and tells `reached` the offset after each batch."""
    require_known(store.settings.exclude_projects)
    source = source_of(store, path)
    if is_read(source, path):
        return
    agent = agent_of_path(path)
    if agent and isinstance(agent.reader, DatabaseReader):
        _import_database(store, path, agent.reader, source, result, reached)
    elif agent and isinstance(agent.reader, DocumentReader):
        _import_document(store, path, agent.name, agent.reader, source, result)
    else:
        for batch in batches_of(reading_of(store, path, source)):
            store_batch(store, batch, result)
            reached(batch.source.state.get("offset", 0))


def read_briefly(store: Store, transcript: str, seconds: float) -> None:
    """A session's file, then its subagents'. Raises TimeoutError after the batch in which the time ran out."""
    deadline = time.monotonic() + seconds

    def keep_time(offset: int) -> None:
        if time.monotonic() > deadline:
            raise TimeoutError

    for path in (transcript, *subagent_files(transcript)):
        import_transcript(store, Path(path), ImportResult(), keep_time)


def source_of(store: Store, path: Path) -> known.Source:
    return known.load(store, storable(str(path)), known.TRANSCRIPT)


def is_read(source: known.Source, path: Path) -> bool:
    return bool(source.stamp) and source.stamp == known.stamp_of(path) and not source.state.get(UNFINISHED)


def reading_of(store: Store, path: Path, source: known.Source) -> Reading:
    subagents = subagent_files(str(path)) if store.settings.exclude_projects else []
    states = {file: source_of(store, Path(file)).state for file in subagents}
    return Reading(store.home, store.settings, path, source, states)


def store_batch(store: Store, batch: Batch, result: ImportResult, keys: Iterator[int] | None = None) -> None:
    """`keys` are for its new records."""
    with store.db.transaction():
        unlist(store.db, batch.origin.session_id)
        sessions, events = write_records(store, batch.origin, batch.records, keys)
        known.save(store, batch.source)
        store.note_remote(batch.origin.project, batch.remote)
    result.sessions += sessions
    result.events += events
    result.skipped += batch.skipped


def _import_document(
    store: Store, path: Path, agent: str, reader: DocumentReader, source: known.Source, result: ImportResult
) -> None:
    source.stamp = known.stamp_of(path)
    if not path.stat().st_size:  # Its program has only just made it.
        return
    origin, records = reader.read(store, path)
    origin.agent = agent
    if take_session(store, origin, records, result):
        source.project = origin.project
        with store.db.transaction():
            known.save(store, source)


def _import_database(
    store: Store,
    path: Path,
    reader: DatabaseReader,
    source: known.Source,
    result: ImportResult,
    reached: Callable[[int], None],
) -> None:
    source.stamp = known.stamp_of(path)
    source.state[UNFINISHED] = True  # Its stamp does not show what is still in its write-ahead log.
    stamps = source.state.setdefault("sessions", {})
    with opened(path) as database:
        for session in reader.read(database, stamps):
            if take_session(store, session.origin, session.records, result):
                stamps[session.own_id] = session.stamp
            reached(0)
    with store.db.transaction():
        known.save(store, source)
