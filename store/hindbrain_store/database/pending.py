"""The one list of work that waits for a deriver. Triggers add to it too, so most writers need not know of it."""

from hindbrain_store.base.text import Word
from hindbrain_store.database.connection import Database


class Work(Word):
    """What is to be done. Each comment says what a row's `item` is."""

    UPGRADE = "upgrade"  # Nothing: what format 1 believed is to be judged again.
    SPEAKERS = "speakers"  # A session of format 1, which does not say who spoke.
    PRIVATE_TURNS = "private turns"  # A Codex session that format 1 stored without its prompts.
    ERASURE = "erasure"  # Nothing: a purge has yet to clean the indexes and the copies.
    CHECKPOINT = "checkpoint"  # Nothing: a purge has yet to empty the write-ahead log.
    EXTRACTION = "extraction"  # A record to read for statements.
    REPLAY = "replay"  # A statement whose slot is to be replayed.
    EVIDENCE = "evidence"  # A fact whose evidence has gone or returned.
    REQUESTS = "requests"  # A message to read for what it asks.
    HABITS = "habits"  # A project whose requests or beliefs have changed, or 0 for every project.
    EXAMPLES = "examples"  # A habit that was reworded, or whose examples have gone or returned.
    LESSONS = "lessons"  # A session.
    SUMMARIES = "summaries"  # A session, which is not due before `at`.
    DECISIONS = "decisions"  # A session.
    EDITS = "edits"  # A session.
    STRETCHES = "stretches"  # A session.
    LEARNING = "learning"  # A session with more for a language model to read.
    INDEX = "index"  # A record. The row keeps what the index holds of it, which taking it out needs.
    VECTORS = "vectors"  # A record, with its time as `at`, so that the newest go first.
    LATER_VECTORS = "later vectors"  # A record that has a vector for its first chunk, and has more chunks.


def add_pending(db: Database, work: Work, item: int = 0) -> None:
    db.run("INSERT OR IGNORE INTO pending (work, item) VALUES (?, ?)", work, item)


def add_all_pending(db: Database, work: Work, select: str, *values: object) -> None:
    """`select` is a query that gives the items."""
    db.run(f"INSERT OR IGNORE INTO pending (work, item) SELECT '{work}', * FROM ({select})", *values)


def session_changed(db: Database, session: int) -> None:
    """Signal all the work that is done a session at a time."""
    for work in (Work.LESSONS, Work.SUMMARIES, Work.DECISIONS, Work.EDITS, Work.STRETCHES, Work.LEARNING):
        db.run("INSERT OR REPLACE INTO pending (work, item) VALUES (?, ?)", work, session)


def pending_items(db: Database, work: Work, limit: int = -1) -> list[int]:
    return db.column("SELECT item FROM pending WHERE work = ? ORDER BY item LIMIT ?", work, limit)


def count_pending(db: Database, work: Work) -> int:
    return int(db.value("SELECT count(*) FROM pending WHERE work = ?", work))


def has_pending(db: Database, work: Work) -> bool:
    return bool(pending_items(db, work, 1))


def mark_done(db: Database, work: Work, item: int = 0) -> None:
    db.run("DELETE FROM pending WHERE work = ? AND item = ?", work, item)


def pending_sql(work: Work) -> str:
    """A subquery for `IN`."""
    return f"(SELECT item FROM pending WHERE work = '{work}')"
