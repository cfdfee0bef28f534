"""Whether a turn has stated something. The hook asks, so this loads nothing that writes facts."""

from hindbrain_store.base.ids import SESSION, make_id
from hindbrain_store.database.store import Store
from hindbrain_store.kinds import Note

_LATEST_UNREAD = """SELECT text, form FROM sessions s CROSS JOIN pending ON work = 'extraction'
    CROSS JOIN records r ON r.key = item CROSS JOIN texts ON record = item
    WHERE s.id = ? AND r.session = s.key ORDER BY item DESC LIMIT 3"""


def has_unread_statement(store: Store, session_id: str) -> bool:
    unread = store.db.rows(_LATEST_UNREAD, make_id(SESSION, session_id))
    if not unread:
        return False
    from hindbrain_store.english.messages import read_prompt

    return any(read_prompt(text, refusing=form == Note.REFUSAL) for text, form in unread)
