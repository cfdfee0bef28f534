"""One summary for each session, kept in step with its events."""

from hindbrain_store.ids import SUMMARY, make_id
from hindbrain_store.sessions.outline import outline
from hindbrain_store.sessions.reading import get_events
from hindbrain_store.store import Progress, Store, to_json
from hindbrain_store.summaries.extract import summarise
from hindbrain_store.text import estimate_tokens, strings_in

VERSION = 1


def summarise_changed(store: Store, progress: Progress) -> None:
    sessions = store.db.column("SELECT key FROM sessions WHERE summarised_by < ? AND NOT trashed", VERSION)
    for done, session in enumerate(sessions):
        progress("Summarising", done, len(sessions))
        with store.db.transaction():
            summarise_session(store, session)


def summarise_session(store: Store, session: int) -> None:
    db = store.db
    session_id, project, at, trashed = db.rows(
        "SELECT id, project, updated_at, trashed * 2 FROM sessions WHERE key = ?", session
    )[0]
    events = get_events(store, [entry.id for entry in outline(store, session_id)])
    summary_id, text = make_id(SUMMARY, session_id), summarise(events)
    key = db.value("SELECT key FROM records WHERE id = ?", summary_id)
    db.update("sessions", session, summarised_by=VERSION)
    if not text:
        db.run("DELETE FROM records WHERE key = ?", key)
        return
    if key:
        db.update("records", key, at=at)
        db.update("texts", key, text=text)
    else:
        key = db.insert(
            "records", id=summary_id, kind="summary", project=project, session=session, at=at, trashed=trashed
        )
        db.insert("texts", record=key, text=text)
    tokens = sum(estimate_tokens(part) for event in events for part in (event.text, *strings_in(event.input)))
    db.run("INSERT OR REPLACE INTO summaries VALUES (?, 0, ?, ?)", key, tokens, to_json([event.id for event in events]))
