"""Finding out who spoke in sessions that were stored in format 1, and doubting what the owner did not say there."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from hindbrain_store.agents.claude_records import form_of_relayed
from hindbrain_store.agents.json_lines import JsonLines
from hindbrain_store.base.ids import EVENT, fingerprint, make_id
from hindbrain_store.database.migrations import run_script
from hindbrain_store.database.pending import Work, add_pending, mark_done, pending_items
from hindbrain_store.database.store import Progress, Store, no_progress
from hindbrain_store.events.record import Record, Sighting, usual_speaker
from hindbrain_store.events.session_row import mark_automated, mark_rewound, refresh_title
from hindbrain_store.facts.resolver import follow_events
from hindbrain_store.kinds import Kind, Note, Speaker
from hindbrain_store.states import UNSURE

_BELIEVED_IN = """SELECT DISTINCT session FROM statements CROSS JOIN records r ON r.id = event_id
    WHERE session IN (SELECT item FROM pending WHERE work = 'speakers')"""
_STATEMENTS = """SELECT s.key, words ->> 'quote', text, assent_id IS NOT NULL, form
    FROM records r CROSS JOIN statements s ON event_id = r.id CROSS JOIN texts ON record = r.key
    WHERE session = ? AND words IS NOT NULL"""
_DOUBT = f"""UPDATE statements SET shape = json_set(shape, '$.firm', json('false')),
    words = json_set(words, '$.confidence', min(words ->> 'confidence', {UNSURE})) WHERE key = ?"""


def find_speakers(store: Store, progress: Progress = no_progress, *, only_believed: bool = False) -> None:
    """With `only_believed`, just the few sessions that facts rest on, which is quick enough to do on opening."""
    sessions = store.db.column(_BELIEVED_IN) if only_believed else pending_items(store.db, Work.SPEAKERS)
    for done, session in enumerate(sessions):
        progress("Finding who spoke", done, len(sessions))
        revealed = list(_read_again(store, session))
        with store.db.transaction():
            _doubt_pasted(store, session)
            for record in revealed:
                _correct(store, session, record)
            _judge_by_text(store, session)
            mark_automated(store.db, session)
            mark_done(store.db, Work.SPEAKERS, session)
            if not store.db.value("SELECT trashed FROM sessions WHERE key = ?", session):
                refresh_title(store.db, session)
    if sessions:
        follow_events(store)


def doubt_format_1_export(store: Store) -> None:
    """Do to what an export has brought what the migration does to a store."""
    with store.db.transaction():
        run_script(store.db, "002_trust", "02_usual_speakers.sql")
        run_script(store.db, "002_trust", "60_agents_claims.sql")
    find_speakers(store)
    follow_events(store)


def _read_again(store: Store, session: int) -> Iterator[Record]:
    """What the transcript, if it is still there, shows not to be the owner's live word. None of its text is stored."""
    from hindbrain_store.agents.transcripts import head_of, parser_for

    paths = store.db.column(
        "SELECT path FROM sessions, sources WHERE key = ? AND path LIKE '%' || session_id || '.jsonl'", session
    )
    for path in map(Path, paths):
        with suppress(OSError), path.open("rb") as file:
            lines = JsonLines(file)
            head = head_of(path, lines)
            if not head:
                continue
            parser = parser_for(head, path, lines, {"at": head.started_at or 0})
            for offset, _, line in lines.read():
                for record in parser.parse(line or {}, offset):
                    if record.kind in (Kind.PROMPT, Kind.NOTE) and not record.thread:
                        record.text = ""
                        yield record


def _correct(store: Store, session: int, record: Record) -> None:
    if record.abandons is not None:
        mark_rewound(store.db, session, record.abandons, record.position)
    # Format 1 passed over the line of a scheduled prompt, so only the hook's account of that turn is stored.
    turn = fingerprint(record.turn) if record.turn and record.form == Note.SCHEDULED else None
    store.db.run(
        "UPDATE records SET kind = ?1, form = ?2, speaker = ?3 WHERE session = ?4 AND kind = 'prompt' AND speaker = ''"
        " AND (?5 IN (id, alias) OR (turn = ?6 AND standing = ?7))",
        record.kind,
        record.form,
        record.speaker,
        session,
        make_id(EVENT, record.key),
        turn,
        Sighting.PROVISIONAL,
    )


def _judge_by_text(store: Store, session: int) -> None:
    """For the prompts that no transcript accounts for."""
    events = "FROM records JOIN texts ON record = key WHERE session = ?"
    calls = store.db.column(f"SELECT input {events} AND kind = 'tool' AND instr(input, '\"prompt\"')", session)
    written_by_agent = [json.loads(call).get("prompt") for call in calls]
    for key, text in store.db.rows(f"SELECT key, text {events} AND kind = 'prompt' AND speaker = ''", session):
        form = Note.SCHEDULED if text in written_by_agent else form_of_relayed(text, {})
        if form:
            store.db.update("records", key, kind=Kind.NOTE, form=form, speaker=usual_speaker(Kind.NOTE, form))
        else:
            store.db.update("records", key, speaker=Speaker.OWNER)


def _doubt_pasted(store: Store, session: int) -> None:
    from hindbrain_store.english.own_words import is_own

    for key, quote, text, only_agreed_to, form in store.db.rows(_STATEMENTS, session):
        if only_agreed_to or (form != Note.ANSWER and not is_own(quote, text)):
            store.db.run(_DOUBT, key)
            add_pending(store.db, Work.REPLAY, key)
