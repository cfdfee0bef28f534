"""A session's card: what was asked, what was decided, how it ended, and what it left behind."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from hindbrain_store.base.times import to_millis
from hindbrain_store.database.store import Store
from hindbrain_store.events.items import as_item, inline, session_as_markdown, whole_item
from hindbrain_store.events.session_row import refresh_title
from hindbrain_store.events.sessions import get_session
from hindbrain_store.kinds import Kind, Note
from hindbrain_store.ledger.lookup import Ref
from hindbrain_store.models import Item, Session
from hindbrain_store.repository.branches import MainLine
from hindbrain_store.repository.git import Git
from hindbrain_store.summaries.commands import commit_made, tests_verdict
from hindbrain_store.summaries.ending import ending
from hindbrain_store.summaries.outcomes import Outcomes, SessionWork, pull_requests_of
from hindbrain_store.summaries.steps import Step
from hindbrain_store.summaries.todos import open_todos

_MOST_ITEMS = 6
_GIT_SECONDS = 2
_FRESH_SECONDS = 20
_MERGE_STATES = {True: "merged", False: "not merged", None: ""}
_LEAVES = "SELECT id FROM records WHERE session = ? AND kind = 'summary' AND NOT trashed ORDER BY at"


@dataclass(frozen=True)
class Card:
    session: Session
    branch: str
    merge_state: str
    """Empty if there is nothing to merge, or that cannot be told."""
    fields: dict[str, list[str]]
    """By label. One with nothing to say is left out."""
    leaves: list[str]


def name_session(store: Store, session: int, work: SessionWork) -> None:
    """Note the commits that it made, and title it by its work. Call inside a transaction."""
    db = store.db
    db.run("DELETE FROM session_commits WHERE session = ? AND NOT from_git", session)
    for step in work.steps:
        made = commit_made(step, work.project, work.folder)
        if made:
            db.run("INSERT INTO session_commits VALUES (?, ?, ?, ?, ?, 0, 0)", step.key, session, *made, step.at)
    db.update("sessions", session, work_title=work.outcomes(work.steps).title or None)
    refresh_title(db, session)


def card_of(store: Store, session_id: str) -> Card:
    session = get_session(store, session_id)
    key = store.db.value("SELECT key FROM sessions WHERE id = ?", session_id)
    work = SessionWork(store, key)
    found = work.outcomes(work.steps)
    fields = {
        "Asked" if found.is_owners else "Prompt": [found.asked],
        "Planned": found.plans,
        "Why": [found.why],
        "Decided": found.decided,
        "Ended": [ending(work.steps, 280), _interruption(work.steps)],
        "Open": open_todos(work.steps),
        "Tests": [_last_test_result(work.steps)],
        "Pull request": pull_requests_of(work.steps, found),
        "Commits": [f"{commit.hash[:7]} {commit.subject}".strip() for commit in found.commits],
        "Files": found.files,
    }
    filled = {label: _capped([item for item in items if item]) for label, items in fields.items() if any(items)}
    branch = found.branch or session.branch or ""
    return Card(session, branch, merge_state(session, found), filled, store.db.column(_LEAVES, key))


def _capped(items: list[str]) -> list[str]:
    if len(items) <= _MOST_ITEMS + 1:
        return items
    return [*items[:_MOST_ITEMS], f"and {len(items) - _MOST_ITEMS} more"]


def _interruption(steps: Sequence[Step]) -> str:
    return "The last turn was interrupted." if steps and steps[-1].form == Note.INTERRUPT else ""


def _last_test_result(steps: Sequence[Step]) -> str:
    return next(filter(None, map(tests_verdict, reversed(steps))), "")


def merge_state(session: Session, found: Outcomes) -> str:
    if not found.branch or not (found.files or found.commits):
        return ""
    subjects = [*found.pull_requests, *(commit.subject for commit in found.commits[-1:])]
    main_line = _main_line(session.project, int(time.monotonic() / _FRESH_SECONDS))
    return _MERGE_STATES[main_line.has_merged(found.branch, to_millis(session.started_at), subjects)]


@lru_cache(maxsize=8)
def _main_line(project: str, _period: int) -> MainLine:
    """Kept for a moment, so that moving down a list of sessions does not run git for each."""
    return MainLine(Git(project, _GIT_SECONDS))


def shown_item(store: Store, ref: Ref) -> Item:
    """Any record in full. A session has its card above its events."""
    if ref.kind != Kind.SESSION or ref.trashed:
        return whole_item(store, ref)
    card = card_of(store, ref.id)
    return as_item(store, ref, session_as_markdown(store, card.session, _as_markdown(card)))


def _as_markdown(card: Card) -> str:
    fields = dict(card.fields)
    if card.merge_state:
        fields["Branch"] = [f"{card.branch}, {card.merge_state}"]
    lines = []
    for label, items in fields.items():
        if len(items) == 1:
            lines.append(f"- {label}: {inline(items[0])}")
        else:
            lines += [f"- {label}:", *(f"  - {inline(item)}" for item in items)]
    return "\n".join(lines)
