"""What a session's later lines reveal about its earlier ones: that a script ran it, or that turns were rewound."""

import json

from hindbrain_store.capture.record import Note, Speaker
from hindbrain_store.database.connection import Database

# People also type through programs that are built on the SDK, and then they go on talking.
_PROMPTS_OF_A_CONVERSATION = 3
_AUTOMATED = f"""SELECT count(*) AND NOT total(speaker != '{Speaker.SCRIPT}')
    AND count(DISTINCT digest) < {_PROMPTS_OF_A_CONVERSATION} FROM records WHERE session = ?1 AND kind = 'prompt'"""
_IS_ABANDONED = "EXISTS (SELECT 1 FROM json_each(?2) WHERE position >= value ->> 0 AND position < value ->> 1)"


def mark_automated(db: Database, session: int) -> None:
    db.run(f"UPDATE sessions SET automated = ({_AUTOMATED}) WHERE key = ?1", session)


def mark_rewound(db: Database, session: int, abandoned: list[list[int]], until: int) -> None:
    """Of the events before `until`, exactly those in the `abandoned` ranges of positions are rewound."""
    db.run(
        f"UPDATE records SET rewound = NOT rewound WHERE session = ?1 AND position < ?3 AND kind != 'summary'"
        f" AND form NOT IN ('{Note.TITLE}', '{Note.CUSTOM_TITLE}', '{Note.LINK}') AND rewound != {_IS_ABANDONED}",
        session,
        json.dumps(abandoned),
        until,
    )
