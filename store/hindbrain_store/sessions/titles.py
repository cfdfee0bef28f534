"""A session's title follows its live events, so forgetting a prompt also takes it out of the title."""

import re

from hindbrain_store.capture.record import Note
from hindbrain_store.database.connection import Database
from hindbrain_store.text import one_line

_LENGTH = 100
_LIVE = "FROM records JOIN texts ON record = key WHERE session = ? AND NOT trashed AND NOT rewound"
_NAMED = f"""SELECT text {_LIVE} AND kind = 'note' AND form IN ('{Note.CUSTOM_TITLE}', '{Note.TITLE}')
    ORDER BY form = '{Note.TITLE}', position DESC LIMIT 1"""
_OPENING = f"""SELECT substr(text, 1, 2000), form {_LIVE} AND kind IN ('prompt', 'note')
    AND (kind = 'prompt' OR form = '{Note.PLAN}') ORDER BY position LIMIT 5"""
_FALLBACK = f"""SELECT substr(text, 1, 2000), form {_LIVE} AND kind = 'note'
    AND form IN ('{Note.BRIEF}', '{Note.SHELL}', '{Note.COMMAND}', '{Note.RECAP}', '{Note.OBSERVATION}')
    ORDER BY form = '{Note.COMMAND}', position LIMIT 1"""


def refresh_title(db: Database, session: int) -> str | None:
    title = _title(db, session)
    db.update("sessions", session, title=title)
    return title


def opening_line(text: str, form: str) -> str:
    """What a prompt or plan is about, without the wrapping around it."""
    if form == Note.PLAN:
        return text.strip().partition("\n")[0].lstrip("# ")
    text = re.sub(r"^(?:\s*\[[Ii]mage(?: #\d+)?\])+(?=\s*\S)", "", text) if text.startswith("[") else text
    typed, paste, pasted = text.partition("<pasted_content")
    return typed if typed.strip() or not paste else pasted.partition(">")[2].partition("</pasted_content")[0]


def _title(db: Database, session: int) -> str | None:
    if not db.value("SELECT 1 FROM records WHERE session = ? AND NOT trashed AND kind != 'summary' LIMIT 1", session):
        return None
    if named := db.value(_NAMED, session):
        return one_line(named, _LENGTH)
    openings = [one_line(opening_line(text, form), _LENGTH) for text, form in db.rows(_OPENING, session)]
    # "hi" and "/init" say less than what follows them.
    if title := next((line for line in openings if len(line) > 11), "".join(openings[:1])):
        return title
    for text, form in db.rows(_FALLBACK, session):
        return one_line(f"Subagent: {text}" if form == Note.BRIEF else text, _LENGTH)
    return "Untitled session"
