"""Earlier work in brief, from the summaries that `maintain` has made."""

from hindbrain_store.context.entries import EARLIER, EXCLUDED, EXCLUDED_IDS, OLDER, Entry, day
from hindbrain_store.context.turns import PastSession, heading, is_substantial, message_entries
from hindbrain_store.injection import quoted
from hindbrain_store.store import Store
from hindbrain_store.text import one_line

_LEAVES, _SHORT_SESSIONS, _LINE_CHARACTERS = 4, 3, 90
_ENDING_BYTES = 600
_SUMMARIES = f"""SELECT id, text, id IN {EXCLUDED_IDS} FROM records r CROSS JOIN summary_wordings w ON w.record = r.key
    WHERE session = ? AND kind = 'summary' AND trashed = 0 AND text != ''
    AND (author != 'extract' OR (SELECT version FROM summaries WHERE record = r.key)) ORDER BY at DESC LIMIT ?"""


def history_entries(store: Store, sessions: list[PastSession]) -> list[Entry]:
    """The latest substantial session, then the short ones since, then a line for each of the others."""
    main = next((session for session in sessions if is_substantial(store, session)), None)
    short = sessions[: sessions.index(main) if main else None][:_SHORT_SESSIONS]
    entries = summary_entries(store, main, "The latest session of more than two exchanges.") if main else []
    for session in short:
        entries += summary_entries(store, session, "A recent short session.", rank=1)
    newer: Entry | None = None
    for session in sessions:
        if session is not main and session not in short:
            line = f"- {day(session.at)} {quoted(one_line(session.title, _LINE_CHARACTERS))} [{session.id}]"
            text = line if newer or session.refusal else OLDER + line
            entries.append(Entry(session.id, EARLIER, text, "An older session.", refusal=session.refusal, order=(2,)))
            if not session.refusal:
                entries[-1].after, newer = newer, entries[-1]
    return entries


def summary_entries(store: Store, session: PastSession, why: str, rank: int = 0) -> list[Entry]:
    """A heading and the latest summaries. How it ended stands in for a summary that is not made yet."""
    first = heading(session, EARLIER, why)
    first.order = rank, -session.at, 0
    if session.refusal:
        return [first]
    entries = [first]
    for summary_id, text, excluded in store.db.rows(
        _SUMMARIES, session.key, 0 if session.withheld else 1 if rank else _LEAVES
    ):
        line, order = f"- {quoted(text, keep_lines=True)} [{summary_id}]", (rank, -session.at, 1, -len(entries))
        entries.append(Entry(summary_id, EARLIER, line, why, refusal=EXCLUDED if excluded else "", order=order))
        entries[-1].after = first
    if len(entries) == 1 or store.db.value("SELECT summarised_by <= 0 FROM sessions WHERE key = ?", session.key):
        entries += message_entries(store, session, first, _ENDING_BYTES)
    return entries
