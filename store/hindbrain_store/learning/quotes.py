"""Finding the event that an agent quotes."""

import re

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.database.store import Store
from hindbrain_store.privacy.filter import PrivacyFilter

_RECENT_EVENTS = 10_000
_QUOTE_CHARACTERS = 2_000
# What was said, the owner's words first. Tool output is not: anyone may have written it. A plan is its call's input.
_SAID = f"""SELECT id, iif(kind = 'tool', input ->> 'plan', text) FROM (
        SELECT key, id, kind, speaker, at FROM records r WHERE {{among}} AND NOT trashed AND NOT rewound
        AND (kind IN ('prompt', 'reply') OR form IN ('answer', 'refusal', 'plan', 'ExitPlanMode'))
        ORDER BY at DESC LIMIT {_RECENT_EVENTS}
    ) CROSS JOIN texts ON record = key ORDER BY speaker = 'owner' DESC, at DESC"""


def quoted_event(store: Store, project: str, quote: str, event_key: int | None = None) -> str:
    """The id of the event that has the quote's words in a row: the one given, or else a recent one of the project."""
    words = re.findall(r"\w+", PrivacyFilter(store.settings).text(quote)[:_QUOTE_CHARACTERS])
    pattern = re.compile(r"\b" + r"\W+".join(map(re.escape, words)), re.IGNORECASE)
    among = store.scope(project) if event_key is None else f"key = {event_key:d}"
    for event_id, text in store.db.rows(_SAID.format(among=among)):
        if words and pattern.search(str(text or "")):
            return str(event_id)
    if event_key is not None:
        raise InvalidInputError("Its quote is not in that event, or that is no prompt, reply or plan")
    raise InvalidInputError("Its quote is in no recent prompt, reply or plan here. Copy it exactly, or leave it out")
