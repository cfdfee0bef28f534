"""The turn around a call: what was asked for, and what the agent said of it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from hindbrain_store.changes.reasons import plan_reasons, without_code
from hindbrain_store.database.store import Store
from hindbrain_store.kinds import Kind, Note

_MOST_CHARACTERS = 700
_FEWEST_WORDS = 6
_MOST_PROMPTS_BACK = 4
_MOST_REPLIES = 40
_END = 2**63 - 1
_NAME = re.compile(r"[A-Za-z_]\w{4,}")
_REASON = re.compile(r"(?i)\b(?:because|since|so that|instead|the (?:issue|problem|bug|cause|fix)|root cause|why)\b")
_OPENS_TURN = "(kind = 'prompt' OR (kind = 'note' AND form IN ('plan', 'withheld')))"
# What is in the trash is read too: it ends the search, or an earlier request would pass for this turn's.
_REQUESTS = f"""SELECT id, kind, form, position, trashed, iif(kind = 'tool', input ->> 'plan', text) AS words
    FROM records CROSS JOIN texts ON record = key WHERE key IN (
        SELECT key FROM records WHERE session = ?1 AND kind IN ('prompt', 'note', 'tool') AND position <= ?2
        AND thread = '' AND (?3 OR NOT rewound) AND ({_OPENS_TURN} OR (form = 'ExitPlanMode' AND outcome = 'ok'))
        ORDER BY position DESC LIMIT {_MOST_PROMPTS_BACK})
    ORDER BY position DESC"""
_NEXT_TURN = f"""SELECT min(position) FROM records WHERE session = ? AND kind IN ('prompt', 'note') AND position > ?
    AND thread = '' AND {_OPENS_TURN}"""
_REPLIES = f"""SELECT text FROM texts JOIN (
        SELECT key, abs(position - ?2) AS distance FROM records WHERE session = ?1 AND kind = 'reply' AND trashed = 0
        AND position > ?3 AND position < ?4 AND thread IN ('', ?5) ORDER BY distance LIMIT {_MOST_REPLIES})
    ON record = key ORDER BY distance"""


class Turn(NamedTuple):
    prompt: str
    prompt_event: str | None
    explanation: str


def turn_around(store: Store, call: int, changed: Sequence[str]) -> Turn:
    """`changed` has the file's name and lines, by which the reply about them is told from the turn's others."""
    db = store.db
    place = "SELECT session, position, thread, rewound FROM records WHERE key = ?"
    session, position, thread, rewound = db.rows(place, call)[0]
    requests = list(db.named_rows(_REQUESTS, session, position, rewound))
    start = requests[0]["position"] if requests else -1
    end = db.value(_NEXT_TURN, session, position) or _END
    replies = db.column(_REPLIES, session, position, start, end, thread)
    said: list[str] = []
    prompt_event = None
    for request in requests:
        if request["trashed"] or request["form"] == Note.WITHHELD:
            break
        words = str(request["words"] or "")
        if words and request["kind"] != Kind.PROMPT:
            words = "Plan: " + "\n\n".join(plan_reasons(words))
        if words:
            said.insert(0, _shortened(words))
            prompt_event = request["id"]
        if len(words.split()) >= _FEWEST_WORDS:  # "Yes, go on" says nothing without what came before it.
            break
    return Turn("\n→ ".join(said), prompt_event, _explanation(replies, changed))


def _explanation(replies: Sequence[str], changed: Sequence[str]) -> str:
    """The reply that names most of the change and gives reasons; of equals, the nearest."""
    names = set(_NAME.findall("\n".join(changed)))

    def worth(reply: str) -> float:
        named = len(names.intersection(_NAME.findall(reply)))
        is_narration = reply.endswith(":")
        return float(named**0.5 + bool(_REASON.search(reply)) - is_narration)

    return max((_shortened(without_code(reply)) for reply in replies), key=worth, default="")


def _shortened(text: str) -> str:
    text = text.strip()
    if len(text) <= _MOST_CHARACTERS:
        return text
    return text[:_MOST_CHARACTERS].rsplit(maxsplit=1)[0] + "…"
