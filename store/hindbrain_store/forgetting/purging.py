"""Erasing what is in the trash, for good."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from hindbrain_store.base import own_files
from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.text import counted
from hindbrain_store.database.pending import Work, add_pending, has_pending, mark_done
from hindbrain_store.database.store import Progress, Store, as_list, no_progress
from hindbrain_store.events import spool
from hindbrain_store.events.record import Sighting
from hindbrain_store.facts.resolver import follow_events
from hindbrain_store.forgetting import traces, verifying
from hindbrain_store.forgetting.traces import Waiting, erase_traces, file_holds, files_holding
from hindbrain_store.kinds import Kind
from hindbrain_store.ledger.journal import Change, Step, changing
from hindbrain_store.ledger.lookup import Ref, find
from hindbrain_store.ledger.tombstones import Tombstone, purged_key
from hindbrain_store.ledger.undo import set_trashed
from hindbrain_store.models import Receipt
from hindbrain_store.privacy.marks import PrivateMarks
from hindbrain_store.search.index import catch_up
from hindbrain_store.search.vectors import drop_stale_vectors
from hindbrain_store.states import Actor

_BRANCHES_NAMED = 5
_DOOMED = "key IN (SELECT value FROM json_each(?1)) OR session IN (SELECT value FROM json_each(?2))"
_DERIVED = """SELECT id FROM records WHERE key IN
    (SELECT record FROM facts UNION SELECT record FROM summaries UNION SELECT record FROM lessons)"""


def purge(store: Store, refs: Sequence[Ref], actor: str = Actor.PERSON) -> Receipt:
    """The rows go in one transaction, which also notes that the files have yet to be cleaned."""
    spool.drain(store)  # So that no second account of these events is left waiting there.
    finish_erasure(store)
    with store.db.transaction():
        for ref in refs:
            current = find(store, ref.id)
            if current is None or current.trashed != 1:
                raise InvalidInputError(f"{ref.id} is not in the trash; only what is there can be purged")
        phrases = traces.due(store, refs, asked=actor == Actor.PERSON)
        if not (refs or phrases):
            pending = is_pending(store)
            return Receipt(erased=[], verified=not pending, pending=pending, notes=[], out_of_reach=[])
        refs = [*refs, *_stragglers(store, refs, phrases)]
        words = verifying.vanishing_words(
            store.db.stream(f"SELECT input, text FROM records JOIN texts ON record = key WHERE {_DOOMED}", *_keys(refs))
        )
        copies = _copies(store, refs)
        files = [path for each in phrases for path in files_holding(store, each.phrase)]
        _erase_rows(store, refs, phrases, actor)
        begin_erasure(store)
    backups = own_files.database_copies(store.home)
    pending = not finish_erasure(store)
    verified, notes = _checked(store, words, phrases, backups, pending=pending)
    # A published file may have lost it by now.
    files = [path for path in files if any(file_holds(Path(path), each.phrase) for each in phrases)]
    copies += [f"Your file {path}" for path in files]
    copies += [f"Your own copy of the database, {path}" for path in verifying.owners_copies(store.home)]
    copies.append("Any export or backup that you have kept elsewhere")
    return Receipt(
        erased=[ref.id for ref in refs],
        verified=verified,
        pending=pending,
        notes=notes,
        out_of_reach=list(dict.fromkeys(copies)),
    )


def also_erased(store: Store, refs: Sequence[Ref]) -> list[str]:
    """For a preview: what purging `refs` would take besides them."""
    phrases = traces.due(store, refs)
    if not (refs or phrases):
        return []
    lines = []
    if phrases:
        lines.append(f"{counted(len(phrases), 'forgotten phrase')}, from branch names, wordings and the journal too")
    stragglers = _stragglers(store, refs, phrases)
    if stragglers:
        lines.append(f"{counted(len(stragglers), 'more record')} with such a phrase")
    return lines + [f"the backup {path}" for path in own_files.database_copies(store.home)]


def _stragglers(store: Store, refs: Sequence[Ref], phrases: list[Waiting]) -> list[Ref]:
    chosen = {ref.id for ref in refs}
    sessions = {ref.key for ref in refs if ref.kind == Kind.SESSION}
    found = dict.fromkeys(ref for each in phrases for ref in traces.stragglers(store, each))
    return [ref for ref in found if ref.id not in chosen and ref.session not in sessions]


def _erase_rows(store: Store, refs: Sequence[Ref], phrases: list[Waiting], actor: str) -> None:
    derived = set(store.db.column(_DERIVED))
    with changing(store, actor, "purge") as change:
        for ref in refs:
            set_trashed(change, ref.id, True)  # Triggers withdraw the wordings that may quote a straggler.
        change.steps.append([Step.FINAL])
        erased = delete_for_good(change, refs)
        follow_events(store)
        for each in phrases:
            store.db.run("DELETE FROM waiting_phrases WHERE entry = ?", each.entry)
            store.db.run("DELETE FROM journal_details WHERE entry = ?", each.entry)
            traces.bar(store, each.phrase.hashed(), each.project, change.at)
            erase_traces(change, each.phrase, each.project)
            if not change.targets:
                change.touch(change.id, each.project)
    _erase_mentions(store, erased | (derived - set(store.db.column(_DERIVED))))


def _checked(
    store: Store, words: set[str], phrases: list[Waiting], backups: list[str], *, pending: bool
) -> tuple[bool, list[str]]:
    """Whether the searches found nothing, and what to tell the person, which never repeats a phrase."""
    stuck = [path for path in backups if os.path.exists(path)]
    notes = []
    if len(stuck) < len(backups):
        notes.append("The backups in the store's folder were deleted with it; `hindbrain backup` makes a new one.")
    problems = [f"{path} could not be deleted." for path in stuck]
    if pending:
        return False, notes + problems
    places = dict.fromkeys(place for each in phrases for place in verifying.still_holding(store, each.phrase))
    problems += [f"The forgotten phrase is still in {place}." for place in places]
    if phrases and not places:
        notes.append("Searched the whole store for the forgotten phrase itself, in every spelling: not found.")
    left = len(traces.waiting_phrases(store))
    if left:
        notes.append(f"Still stored, until the rest of the trash is purged: {counted(left, 'forgotten phrase')}.")
    if not phrases:
        for branch in verifying.branches_naming(store, words)[:_BRANCHES_NAMED]:
            notes.append(f"The branch name {branch} has a word of it; forget that word to erase it there.")
    if not problems and verifying.a_word_remains(store, words):
        problems.append("A word of the erased text is still in the store; search for it, trash included.")
    return not problems, notes + problems


def delete_for_good(change: Change, refs: Sequence[Ref]) -> set[str]:
    """Delete the rows and leave tombstones under every id that they could return by. Returns the ids deleted."""
    db = change.store.db
    chosen = _keys(refs)
    rows = db.rows(
        "SELECT id, alias, standing, digest, session, (SELECT id FROM sessions WHERE key = session)"
        f" FROM records WHERE {_DOOMED}",
        *chosen,
    )
    barred = [ref.id for ref in refs]
    for record, alias, sighting, digest, session, session_id in rows:
        barred.append(record)
        if alias:
            barred.append(alias)
        if sighting in (Sighting.PROVISIONAL, Sighting.BORROWED):
            # Until its transcript has been read, it is known there only by its words.
            barred.append(purged_key(session_id, digest))
        if session:
            change.sessions.add(session)
    for target in barred:
        db.run("INSERT OR REPLACE INTO tombstones VALUES (?, ?, ?, ?)", target, Tombstone.PURGED, change.at, change.key)
    db.run(f"DELETE FROM records WHERE {_DOOMED}", *chosen)
    for ref in refs:
        change.touch(ref.id, ref.project)
        if ref.kind == Kind.SESSION:
            clients_id = db.value("SELECT session_id FROM sessions WHERE key = ?", ref.key)
            PrivateMarks(change.store.home, clients_id or "").drop_secrets()
            change.rebuild(ref.key)
            change.sessions.discard(ref.key)
            db.run("DELETE FROM records WHERE session = ?", ref.key)
            db.run("DELETE FROM usage WHERE session = ?", ref.key)
            db.run("DELETE FROM sessions WHERE key = ?", ref.key)
    return set(barred)


def _keys(refs: Sequence[Ref]) -> tuple[str, str]:
    """The parameters of `_DOOMED`."""
    records = as_list(ref.key for ref in refs if ref.kind != Kind.SESSION)
    sessions = as_list(ref.key for ref in refs if ref.kind == Kind.SESSION)
    return records, sessions


def _erase_mentions(store: Store, erased: set[str]) -> None:
    """Reasons and undo contents go; who did what, by id, stays. Any saved query may have sought the words."""
    for entry, targets in store.db.rows("SELECT key, targets FROM journal JOIN journal_details ON entry = key"):
        if not erased.isdisjoint(json.loads(targets)):
            store.db.run("DELETE FROM journal_details WHERE entry = ?", entry)
    store.db.run("DELETE FROM queries")


def _copies(store: Store, refs: Sequence[Ref]) -> list[str]:
    """For the receipt: where else their words are, out of a purge's reach."""
    names = store.db.column(
        "SELECT session_id FROM sessions WHERE key IN (SELECT value FROM json_each(?))",
        as_list(ref.session for ref in refs),
    )
    transcripts = [path for path in store.db.column("SELECT path FROM sources") if any(name in path for name in names)]
    files = store.db.column(
        "SELECT DISTINCT file FROM evidence WHERE file NOT NULL AND fact IN (SELECT value FROM json_each(?1))"
        " AND fact NOT IN (SELECT key FROM records JOIN retired_text t ON t.fact = id)",
        _keys(refs)[0],
    )
    turns = store.db.column(
        "SELECT DISTINCT id FROM evidence JOIN records r ON id = event_id"
        " WHERE fact IN (SELECT value FROM json_each(?1)) AND r.key NOT IN (SELECT value FROM json_each(?1))"
        " AND session NOT IN (SELECT value FROM json_each(?2))",
        *_keys(refs),
    )
    copies = [f"The turn in which it was said, {turn}, which is still stored: forget that too" for turn in turns]
    copies += [f"The client's own transcript, {path}" for path in transcripts if os.path.exists(path)]
    if names:
        copies.append("The client's history.jsonl, which lists typed prompts")
    copies += [f"Your file {path}" for path in files if os.path.exists(path)]
    return copies


def begin_erasure(store: Store) -> None:
    """Call in the transaction that deletes the rows."""
    add_pending(store.db, Work.ERASURE)


def is_pending(store: Store) -> bool:
    return has_pending(store.db, Work.ERASURE) or has_pending(store.db, Work.CHECKPOINT)


def finish_erasure(store: Store, progress: Progress = no_progress) -> bool:
    """Clean the indexes, the copies and the log. False while a reader holds the write-ahead log.

    The log is pending apart from the rest: once only it is left, a new backup is clean, and must not be deleted.
    """
    if not is_pending(store):
        return True
    from hindbrain_store.memory_files.publishing import refresh_published

    catch_up(store, progress)
    drop_stale_vectors(store)
    if has_pending(store.db, Work.ERASURE):
        refresh_published(store)
        with store.db.transaction():  # So that of two runs that get here, the slower deletes no newer backup.
            if has_pending(store.db, Work.ERASURE):
                _drop_copies(store.home)
                mark_done(store.db, Work.ERASURE)
                add_pending(store.db, Work.CHECKPOINT)
    patience = store.db.patience
    store.db.patience = 1
    try:
        busy = store.db.value("PRAGMA wal_checkpoint(TRUNCATE)")
    finally:
        store.db.patience = patience
    if not busy:
        mark_done(store.db, Work.CHECKPOINT)
    return not busy


def _drop_copies(home: str) -> None:
    for path in own_files.database_copies(home) + own_files.leftovers(home):
        with suppress(OSError):  # The receipt names what is still there.
            os.unlink(path)
