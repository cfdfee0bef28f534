"""Reading new events for statements. Only the user's words count, and suggestions that they agreed to."""

from dataclasses import replace
from typing import Any

from hindbrain_store.base.exclusions import is_excluded
from hindbrain_store.database.pending import Work, count_pending, mark_done, pending_items
from hindbrain_store.database.store import Progress, Store, as_list
from hindbrain_store.english.stack import Statement
from hindbrain_store.facts.statements import index_entities, record_statement
from hindbrain_store.kinds import Kind, Note, Speaker
from hindbrain_store.ledger.lookup import find
from hindbrain_store.states import UNSURE

_BATCH = 500
_READABLE_EVENTS = f"""SELECT r.key, r.id, kind, form, r.project, path, session, position, at, r.branch, text, speaker
    FROM records r CROSS JOIN sessions s ON s.key = session CROSS JOIN texts ON record = r.key
    CROSS JOIN projects p ON p.key = r.project
    WHERE r.key IN (SELECT value FROM json_each(?)) AND thread = '' AND NOT rewound AND NOT automated
    AND (kind = 'prompt' OR kind = 'note' AND form IN ('{Note.REFUSAL}', '{Note.ANSWER}'))"""
_TURN_BEFORE = """SELECT id, kind, text FROM records CROSS JOIN texts ON record = key WHERE key = (
    SELECT key FROM records WHERE session = ? AND kind IN ('prompt', 'reply') AND position < ? AND thread = ''
    AND NOT rewound ORDER BY position DESC LIMIT 1)"""
_UNINDEXED = """SELECT key, text FROM facts f CROSS JOIN records r ON key = f.record JOIN texts t ON t.record = key
    WHERE f.record IN (SELECT value FROM json_each(?))
    AND NOT EXISTS (SELECT 1 FROM fact_entities WHERE fact = key)"""


def extract(store: Store, progress: Progress) -> None:
    total = count_pending(store.db, Work.EXTRACTION)
    done = 0
    while keys := pending_items(store.db, Work.EXTRACTION, _BATCH):
        progress("Reading for facts", min(done, total), total)
        # Parsed before the write lock is taken, so that hooks need not wait for it.
        read = [(event, *_read(store, event)) for event in list(store.db.named_rows(_READABLE_EVENTS, as_list(keys)))]
        with store.db.transaction():
            for event, statements, reply_id in read:
                _record(store, event, statements, reply_id)
            for key, text in store.db.rows(_UNINDEXED, as_list(keys)):  # Facts that came in an export.
                index_entities(store, key, text)
            for key in keys:
                mark_done(store.db, Work.EXTRACTION, key)
        done += len(keys)


def _read(store: Store, event: dict[str, Any]) -> tuple[list[Statement], str | None]:
    """The statements, and the reply that they are from if the event only agrees to it."""
    # Their patterns take a while to compile.
    from hindbrain_store.english import messages, own_words

    text = event["text"]
    if is_excluded(store.settings.exclude_projects, event["path"]):
        return [], None
    if event["form"] == Note.ANSWER:
        found = messages.read_answers(text)
    else:
        found = messages.read_message(own_words.unpasted(text), refusing=event["form"] == Note.REFUSAL)
        found = [each if own_words.is_own(each.quote, text) else _in_doubt(each) for each in found]
    if event["speaker"] != Speaker.OWNER:  # A conversation through the SDK may be a person's, or may not.
        found = [_in_doubt(each) for each in found]
    if not found and event["kind"] == Kind.PROMPT and messages.is_assent(text):
        before = store.db.row(_TURN_BEFORE, event["session"], event["position"])
        if before:
            before_id, kind, suggestion = before
            if kind == Kind.REPLY:
                return messages.read_agreed(suggestion, text), before_id
    return found, None


def _in_doubt(statement: Statement) -> Statement:
    return replace(statement, confidence=min(statement.confidence, UNSURE))


def _record(store: Store, event: dict[str, Any], statements: list[Statement], reply_id: str | None) -> None:
    sources = [event["id"], reply_id] if reply_id else [event["id"]]
    if not (statements and all(find(store, source) for source in sources)):
        return  # A purge can come between reading and writing.
    for order, statement in enumerate(statements):
        record_statement(
            store,
            statement,
            event["project"],
            event["at"],
            source=event["id"],
            order=order,
            event_id=reply_id or event["id"],
            assent_id=event["id"] if reply_id else None,
            branch=event["branch"],
        )
