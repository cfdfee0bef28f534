"""Reading new events for statements. Only the user's words count, and suggestions that they agreed to."""

from dataclasses import replace
from typing import Any

from hindbrain_store.capture.record import Note, Speaker
from hindbrain_store.facts.entities import index_entities
from hindbrain_store.facts.statements import Statement, record_statement
from hindbrain_store.facts.upgrading import find_speakers
from hindbrain_store.kinds import Kind
from hindbrain_store.projects import is_excluded
from hindbrain_store.states import UNSURE
from hindbrain_store.store import Progress, Store

_CURSOR = "facts read to"
_BATCH = 2000
_WORDS = f"""SELECT r.key, r.id, kind, form, r.project, path, session, position, at, r.branch, text, speaker
    FROM records r CROSS JOIN sessions s ON s.key = session CROSS JOIN texts ON record = r.key
    CROSS JOIN projects p ON p.key = r.project
    WHERE r.key > ? AND r.key <= ? AND thread = '' AND NOT rewound AND NOT automated
    AND (kind = 'prompt' OR kind = 'note' AND form IN ('{Note.REFUSAL}', '{Note.ANSWER}'))"""
_TURN_BEFORE = """SELECT id, kind, text FROM records CROSS JOIN texts ON record = key WHERE key = (
    SELECT key FROM records WHERE session = ? AND kind IN ('prompt', 'reply') AND position < ? AND thread = ''
    AND NOT rewound    ORDER BY position DESC LIMIT 1)"""
_UNINDEXED = """SELECT key, text FROM facts f CROSS JOIN records r ON key = f.record JOIN texts t ON t.record = key
    WHERE f.record > ? AND f.record <= ? AND NOT EXISTS (SELECT 1 FROM fact_entities WHERE fact = key)"""


def extract(store: Store, progress: Progress) -> None:
    find_speakers(store, progress)
    first = done = store.property(_CURSOR) or 0
    last = store.db.value("SELECT max(key) FROM records") or 0
    while done < last:
        progress("Reading for facts", done - first, last - first)
        end = min(done + _BATCH, last)
        # Parsed before the write lock is taken, so that hooks need not wait for it.
        read = [(event, *_read(store, event)) for event in list(store.db.named_rows(_WORDS, done, end))]
        with store.db.transaction():
            for event, statements, reply_id in read:
                _record(store, event, statements, reply_id)
            for key, text in store.db.rows(_UNINDEXED, done, end):  # Facts that came in an export.
                index_entities(store, key, text)
            store.set_property(_CURSOR, done := end)


def _read(store: Store, event: dict[str, Any]) -> tuple[list[Statement], str | None]:
    """The statements, and the reply that they are from if the event only agrees to it."""
    from hindbrain_store.facts.language import messages, own_words  # Their patterns take a while to compile.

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
        if before and before[1] == Kind.REPLY:
            return messages.read_agreed(before[2], text), before[0]
    return found, None


def _in_doubt(statement: Statement) -> Statement:
    return replace(statement, confidence=min(statement.confidence, UNSURE))


def _record(store: Store, event: dict[str, Any], statements: list[Statement], reply_id: str | None) -> None:
    still_stored = "SELECT count(*) FROM records WHERE id IN (?, ?)"
    if not statements or store.db.value(still_stored, event["id"], reply_id) < 1 + bool(reply_id):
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
