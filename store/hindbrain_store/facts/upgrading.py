"""Finding out who spoke in sessions that were stored in format 1, and judging anew what was read from them."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from hindbrain_store.agents.claude_records import form_of_relayed
from hindbrain_store.agents.json_lines import JsonLines, UnknownFormatError
from hindbrain_store.base.ids import EVENT, fingerprint, make_id
from hindbrain_store.database.migrations import run_script
from hindbrain_store.database.pending import Work, add_all_pending, mark_done, pending_items
from hindbrain_store.database.store import Progress, Store, no_progress
from hindbrain_store.events.record import Record, Sighting, usual_speaker
from hindbrain_store.events.session_row import mark_automated, mark_rewound, refresh_title
from hindbrain_store.facts.extraction import readable_events, record_statements, statements_in
from hindbrain_store.facts.resolver import follow_events, replay_all
from hindbrain_store.kinds import Kind, Note, Speaker
from hindbrain_store.ledger.journal import changing
from hindbrain_store.states import Actor

_BELIEVED_IN = """SELECT DISTINCT session FROM statements CROSS JOIN records r ON r.id = event_id
    WHERE session IN (SELECT item FROM pending WHERE work = 'speakers')"""
_RULED_ON = """SELECT id FROM facts CROSS JOIN records ON key = record
    WHERE approved_at NOT NULL OR closed_at NOT NULL OR pinned OR status = 'rejected' OR trashed = 1
        OR key IN (SELECT fact FROM evidence WHERE speaker = 'user' AND event_id IS NULL)
    UNION SELECT superseded_by FROM facts WHERE closed_at NOT NULL AND superseded_by NOT NULL
    UNION SELECT earlier FROM conflicts WHERE state = 'settled'
    UNION SELECT later FROM conflicts WHERE state = 'settled'
    UNION SELECT kept FROM proposals WHERE state = 'approved' AND kept NOT NULL
    UNION SELECT value FROM proposals, json_each(targets) WHERE state = 'approved'"""
# A fact's id counts the earlier periods in which its claim held, so a ruling on one period needs them all to stay.
_SETTLED = f"""WITH ruled AS (SELECT * FROM statements WHERE words IS NULL OR fact IN ({_RULED_ON}))
    SELECT key FROM ruled UNION SELECT s.key FROM ruled CROSS JOIN statements s ON s.project IS ruled.project
        AND (s.slot = ruled.slot OR s.value = ruled.value OR s.replaces = ruled.value)
    WHERE EXISTS (SELECT 1 FROM statements again WHERE again.slot = ruled.slot AND again.project IS ruled.project
        AND again.value = ruled.value AND again.fact != ruled.fact)"""
_EXTRACTED = f"""SELECT s.key, s.fact, r.key AS event_key, r.id AS event_id, words ->> 'value' AS value
    FROM statements s CROSS JOIN records r ON r.id = ifnull(assent_id, event_id)
    WHERE words ->> 'origin' = 'extracted' AND s.key NOT IN ({_SETTLED})"""
_NEIGHBOURS = """SELECT other.key FROM statements s CROSS JOIN statements other ON other.project IS s.project
    AND (other.slot = s.slot OR other.value IN (s.value, s.replaces) OR other.replaces = s.value) WHERE s.key = ?"""
_DELETE_UNSUPPORTED = "DELETE FROM records WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM statements WHERE fact = ?1)"
_UNREAD = """SELECT key FROM records r WHERE (kind = 'prompt' OR form = 'refusal')
    AND NOT EXISTS (SELECT 1 FROM statements WHERE event_id = r.id)"""


def find_speakers(store: Store, progress: Progress = no_progress, *, only_believed: bool = False) -> None:
    """With `only_believed`, just the few sessions that facts rest on, which is quick enough to do on opening."""
    sessions = store.db.column(_BELIEVED_IN) if only_believed else pending_items(store.db, Work.SPEAKERS)
    for done, session in enumerate(sessions):
        progress("Finding who spoke", done, len(sessions))
        revealed = list(_read_again(store, session))
        with store.db.transaction():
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
    judge_statements_again(store)


def judge_statements_again(store: Store) -> None:
    """Put today's reading of each event in place of format 1's. What a person has ruled on stays as it is."""
    db = store.db
    with changing(store, Actor.SYSTEM, "upgrade") as change:
        outdated = list(db.named_rows(_EXTRACTED))
        for old in outdated:
            add_all_pending(db, Work.REPLAY, _NEIGHBOURS, old["key"])
            mark_done(db, Work.REPLAY, old["key"])
            db.run("DELETE FROM statements WHERE key = ?", old["key"])
        read_before = {(old["event_id"], old["value"]) for old in outdated}
        for event in readable_events(store, [old["event_key"] for old in outdated]):
            found = statements_in(event)
            if db.value("SELECT 1 FROM statements WHERE event_id = ?", event["id"]):
                # What the owner has rejected must not come back in another reading.
                found = [each for each in found if (event["id"], each.value) in read_before]
            record_statements(store, event, found)
        replay_all(change)
        for old in outdated:
            db.run(_DELETE_UNSUPPORTED, old["fact"])
        add_all_pending(db, Work.EXTRACTION, _UNREAD)
    follow_events(store)


def _read_again(store: Store, session: int) -> Iterator[Record]:
    """What the transcript, if it is still there, shows not to be the owner's live word. None of its text is stored."""
    from hindbrain_store.agents.batches import head_of, parser_for

    paths = store.db.column(
        "SELECT path FROM sessions, sources WHERE key = ? AND path LIKE '%' || session_id || '.jsonl'", session
    )
    for path in map(Path, paths):
        with suppress(OSError, UnknownFormatError), path.open("rb") as file:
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
