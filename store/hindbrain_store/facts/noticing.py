"""Whether a turn has stated something. The hook asks, so this loads nothing that writes facts."""

from hindbrain_store.base.ids import SESSION, make_id
from hindbrain_store.database.store import Store
from hindbrain_store.kinds import Note

_SIGNS = frozenset(
    "always anymore avoid chose convention decided default don't dont dropped every forward instead longer "
    "migrated moved must never only our prefer remember replaced rule stop switch switched use uses using "
    "we we'll we're we've whenever".split()
)
_ANY_UNREAD = """SELECT 1 FROM pending CROSS JOIN records ON key = item
    WHERE work = 'extraction' AND kind = 'prompt' LIMIT 1"""
_LATEST_UNREAD = """SELECT text, form FROM sessions s CROSS JOIN pending ON work = 'extraction'
    CROSS JOIN records r ON r.key = item CROSS JOIN texts ON record = item
    WHERE s.id = ? AND r.session = s.key ORDER BY item DESC LIMIT 3"""


def has_unread_prompt(store: Store) -> bool:
    return bool(store.db.value(_ANY_UNREAD))


def _may_state_something(text: str) -> bool:
    """A glance, since the full rules take longer to load than the rest of the hook. What it misses is read later."""
    return any(word.strip(".,:;!?") in _SIGNS for word in text.lower().replace("’", "'").split())


def has_unread_statement(store: Store, session_id: str) -> bool:
    rows = store.db.rows(_LATEST_UNREAD, make_id(SESSION, session_id))
    unread = [(text, form) for text, form in rows if _may_state_something(text)]
    if not unread:
        return False
    from hindbrain_store.english.messages import read_prompt

    return any(read_prompt(text, refusing=form == Note.REFUSAL) for text, form in unread)
