"""Reading new events for statements. Only what the owner plainly says counts."""

from typing import Any

from hindbrain_store.base.exclusions import is_excluded
from hindbrain_store.database.pending import Work, count_pending, mark_done, pending_items
from hindbrain_store.database.store import Progress, Store, as_list
from hindbrain_store.english.stack import Statement
from hindbrain_store.facts.statements import index_entities, record_statement
from hindbrain_store.kinds import Note, Speaker
from hindbrain_store.ledger.lookup import find

_BATCH = 500
_READABLE_EVENTS = f"""SELECT r.id, form, r.project, path, at, r.branch, text, speaker
    FROM records r CROSS JOIN sessions s ON s.key = session CROSS JOIN texts ON record = r.key
    CROSS JOIN projects p ON p.key = r.project
    WHERE r.key IN (SELECT value FROM json_each(?)) AND thread = '' AND NOT rewound AND NOT automated
    AND (kind = 'prompt' OR kind = 'note' AND form = '{Note.REFUSAL}')"""
_UNINDEXED = """SELECT key, text FROM facts f CROSS JOIN records r ON key = f.record JOIN texts t ON t.record = key
    WHERE f.record IN (SELECT value FROM json_each(?))
    AND NOT EXISTS (SELECT 1 FROM fact_entities WHERE fact = key)"""


def extract(store: Store, progress: Progress) -> None:
    total = count_pending(store.db, Work.EXTRACTION)
    done = 0
    while keys := pending_items(store.db, Work.EXTRACTION, _BATCH):
        progress("Reading for facts", min(done, total), total)
        # Parsed before the write lock is taken, so that hooks need not wait for it.
        excluded = store.settings.exclude_projects
        events = [event for event in readable_events(store, keys) if not is_excluded(excluded, event["path"])]
        read = [(event, statements_in(event)) for event in events]
        with store.db.transaction():
            for event, statements in read:
                if statements and find(store, event["id"]):  # A purge can come between reading and writing.
                    record_statements(store, event, statements)
            for key, text in store.db.rows(_UNINDEXED, as_list(keys)):  # Facts that came in an export.
                index_entities(store, key, text)
            for key in keys:
                mark_done(store.db, Work.EXTRACTION, key)
        done += len(keys)


def readable_events(store: Store, keys: list[int]) -> list[dict[str, Any]]:
    """Those of the records in which the owner may have stated something."""
    return list(store.db.named_rows(_READABLE_EVENTS, as_list(keys)))


def statements_in(event: dict[str, Any]) -> list[Statement]:
    from hindbrain_store.english.messages import read_prompt  # Its patterns take a while to compile.

    # A conversation through the SDK may be a person's, or may not.
    return read_prompt(
        event["text"], refusing=event["form"] == Note.REFUSAL, from_owner=event["speaker"] == Speaker.OWNER
    )


def record_statements(store: Store, event: dict[str, Any], statements: list[Statement]) -> None:
    for order, statement in enumerate(statements):
        record_statement(
            store,
            statement,
            event["project"],
            event["at"],
            source=event["id"],
            order=order,
            event_id=event["id"],
            branch=event["branch"],
        )
