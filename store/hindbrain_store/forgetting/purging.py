"""Erasing what is in the trash, for good."""

import json
import os
from collections.abc import Sequence

from hindbrain_store.capture import spool
from hindbrain_store.capture.record import BORROWED, PROVISIONAL
from hindbrain_store.errors import InvalidInputError
from hindbrain_store.facts.upkeep import follow_events
from hindbrain_store.forgetting.erasure import erase_remains, vanishing_words
from hindbrain_store.forgetting.models import Receipt
from hindbrain_store.journal import FINAL, PERSON, Change, changing
from hindbrain_store.lookup import Ref, find
from hindbrain_store.store import Store, as_list
from hindbrain_store.tombstones import PURGED, purged_key

_DOOMED = "key IN (SELECT value FROM json_each(?1)) OR session IN (SELECT value FROM json_each(?2))"
_DERIVED = """SELECT id FROM records WHERE key IN
    (SELECT record FROM facts UNION SELECT record FROM summaries UNION SELECT record FROM lessons)"""


def purge(store: Store, refs: Sequence[Ref], actor: str = PERSON) -> Receipt:
    spool.drain(store)  # So that no second account of these events is left waiting there.
    with changing(store, actor, "purge") as change:
        for ref in refs:
            if (current := find(store, ref.id)) is None or current.trashed != 1:
                raise InvalidInputError(f"{ref.id} is not in the trash; only what is there can be purged")
        chosen = _keys(refs)
        words = vanishing_words(
            store.db.stream(f"SELECT input, text FROM records JOIN texts ON record = key WHERE {_DOOMED}", *chosen)
        )
        copies = _copies(store, refs)
        derived = set(store.db.column(_DERIVED))
        change.steps.append([FINAL])
        erased = delete_for_good(change, refs)
        follow_events(store)
    with store.db.transaction():
        _erase_mentions(store, erased | (derived - set(store.db.column(_DERIVED))))
    verified, pending, notes = erase_remains(store, words) if refs else (True, False, [])
    return Receipt(
        erased=[ref.id for ref in refs], verified=verified, pending=pending, notes=notes, out_of_reach=copies
    )


def delete_for_good(change: Change, refs: Sequence[Ref]) -> set[str]:
    """Delete the rows and leave tombstones under every id that they could return by. Returns the ids deleted."""
    db, chosen = change.store.db, _keys(refs)
    rows = db.rows(
        "SELECT id, alias, standing, digest, session, (SELECT id FROM sessions WHERE key = session)"
        f" FROM records WHERE {_DOOMED}",
        *chosen,
    )
    barred = [ref.id for ref in refs]
    for record, alias, standing, digest, session, session_id in rows:
        # Until its transcript has been read, it is known there only by its words.
        by_words = purged_key(session_id, digest) if standing in (PROVISIONAL, BORROWED) else None
        barred += filter(None, (record, alias, by_words))
        change.sessions.update(filter(None, [session]))
    for target in barred:
        db.run("INSERT OR REPLACE INTO tombstones VALUES (?, ?, ?, ?)", target, PURGED, change.at, change.key)
    db.run(f"DELETE FROM records WHERE {_DOOMED}", *chosen)
    for ref in refs:
        change.touch(ref.id, ref.project)
        if ref.kind == "session":
            change.rebuild(ref.key)
            change.sessions.discard(ref.key)
            db.run("DELETE FROM records WHERE session = ?", ref.key)
            db.run("DELETE FROM usage WHERE session = ?", ref.key)
            db.run("DELETE FROM sessions WHERE key = ?", ref.key)
    return set(barred)


def _keys(refs: Sequence[Ref]) -> tuple[str, str]:
    """The parameters of `_DOOMED`."""
    return as_list(r.key for r in refs if r.kind != "session"), as_list(r.key for r in refs if r.kind == "session")


def _erase_mentions(store: Store, erased: set[str]) -> None:
    """Reasons and undo contents go; who did what, by id, stays."""
    for entry, targets in store.db.rows("SELECT key, targets FROM journal JOIN journal_details ON entry = key"):
        if not erased.isdisjoint(json.loads(targets)):
            store.db.run("DELETE FROM journal_details WHERE entry = ?", entry)
    store.db.run("DELETE FROM queries")


def _copies(store: Store, refs: Sequence[Ref]) -> list[str]:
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
    return [
        *(f"The turn in which it was said, {turn}, which is still stored: forget that too" for turn in turns),
        *(f"The client's own transcript, {path}" for path in transcripts if os.path.exists(path)),
        *(["The client's history.jsonl, which lists typed prompts"] if names else []),
        *(f"Your file {path}" for path in files if os.path.exists(path)),
        *(["Any export or backup that you have kept elsewhere"] if refs else []),
    ]
