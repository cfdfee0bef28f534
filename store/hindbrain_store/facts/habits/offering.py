"""The deriver: making a project's proposed habits agree with what is asked for in it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from hindbrain_store.base.ids import FACT, make_id
from hindbrain_store.database.pending import Work, add_all_pending, mark_done, pending_items
from hindbrain_store.database.store import Progress, Store, as_list
from hindbrain_store.facts.habits.asking import FEWEST_SESSIONS, Asked
from hindbrain_store.facts.habits.collecting import collect, latest_requests, vectors_of
from hindbrain_store.facts.habits.keeping import UNTOUCHED, follow_examples, set_text
from hindbrain_store.facts.statements import add_fact
from hindbrain_store.ledger.journal import Change, changing
from hindbrain_store.ledger.lookup import find
from hindbrain_store.ledger.tombstones import is_purged
from hindbrain_store.states import Actor, FactKind, FactOrigin, Manner, Quoted, Status

if TYPE_CHECKING:
    from hindbrain_store.facts.habits.grouping import Group

_MOST_OFFERED = 10
_EVERY_PROJECT = 0
_LEAST_CONFIDENCE = 0.6  # What was asked for three times goes before what may have been said once.
_MOST_CONFIDENCE = 0.69
_FULL_MERIT = 2.5
_KNOWN = f"""SELECT key, id, {UNTOUCHED}, status = 'proposed' AND NOT trashed, status = 'rejected' OR trashed = 1
    FROM records r CROSS JOIN facts f ON f.record = key CROSS JOIN texts t ON t.record = key
    WHERE session IS NULL AND +project = ? AND origin = '{FactOrigin.REPEATED}' ORDER BY 3, key"""


@dataclass(frozen=True)
class _Known:
    """A habit that has been offered before."""

    key: int
    id: str
    untouched: bool
    """The owner has not accepted, reworded, rejected or forgotten it."""
    waiting: bool
    declined: bool
    quotes: frozenset[str]


class _Found(NamedTuple):
    group: Group
    settled: bool
    """It is stated already, or was purged."""
    echo: bool
    """It is like one that was declined. If the two were offered side by side, it stays."""


def find_habits(store: Store, progress: Progress) -> None:
    collect(store, progress)
    if _EVERY_PROJECT in pending_items(store.db, Work.HABITS, 1):
        with store.db.transaction():
            add_all_pending(store.db, Work.HABITS, "SELECT key FROM projects")
            mark_done(store.db, Work.HABITS, _EVERY_PROJECT)
    projects = pending_items(store.db, Work.HABITS)
    for done, project in enumerate(projects):
        progress("Looking for habits", done, len(projects))
        _look_at(store, project, progress)


def _look_at(store: Store, project: int, progress: Progress) -> None:
    path = store.db.value("SELECT path FROM projects WHERE key = ?", project)
    asked = latest_requests(store, project)
    found = []
    if len({each.conversation for each in asked}) >= FEWEST_SESSIONS:
        found = _find(store, project, path, asked, progress)
    with changing(store, Actor.SYSTEM, "learn") as change:
        if latest_requests(store, project) != asked:
            return  # Something was forgotten meanwhile. The project stays pending.
        _write(change, project, path, found)
        follow_examples(store)
        mark_done(store.db, Work.HABITS, project)


def _find(store: Store, project: int, path: str, asked: list[Asked], progress: Progress) -> list[_Found]:
    """The best first."""
    # They load numpy, which a run with nothing to compare can do without.
    from hindbrain_store.facts.habits.grouping import Grouping, distinct
    from hindbrain_store.facts.habits.stated import Stated

    groups = Grouping(asked, vectors_of(store, asked, progress)).groups()
    declined_ids = {habit.id for habit in _known(store, project) if habit.declined}
    purged = [group for group in groups if is_purged(store, _habit_id(path, group))]
    declined = purged + [group for group in groups if _habit_id(path, group) in declined_ids]
    stated = Stated(store, project)
    return [
        _Found(
            group,
            settled=stated.covers(group) or any(group.overlaps(other.quotes) for other in purged),
            echo=any(group.echoes(other) for other in declined),
        )
        for group in distinct(groups)
    ]


def _write(change: Change, project: int, path: str, found: Sequence[_Found]) -> None:
    store = change.store
    known = _known(store, project)
    room = _MOST_OFFERED - sum(habit.waiting and not habit.untouched for habit in known)
    kept: set[_Known] = set()
    for group, settled, echo in found:
        habit_id = _habit_id(path, group)
        same = [habit for habit in known if habit.id == habit_id or group.overlaps(habit.quotes)]
        ruled = [habit for habit in same if not habit.untouched]
        if ruled:
            if not ruled[0].declined:
                _add_examples(store, ruled[0].key, group)
        elif not same and (echo or find(store, habit_id)):  # That id went with a project that once had this path.
            continue
        elif not settled and room > 0 and kept.isdisjoint(same):
            room -= 1
            key = same[0].key if same else _add_habit(change, habit_id, project, group)
            _refresh(store, key, group)
            kept.update(same[:1])
    for habit in known:
        if habit.untouched and habit not in kept:
            store.db.run("DELETE FROM records WHERE key = ?", habit.key)


def _known(store: Store, project: int) -> list[_Known]:
    found = []
    for key, habit_id, untouched, waiting, declined in store.db.rows(_KNOWN, project):
        quotes = frozenset(store.db.column("SELECT quote FROM evidence WHERE fact = ?", key))
        found.append(_Known(key, habit_id, bool(untouched), bool(waiting), bool(declined), quotes))
    return found


def _habit_id(path: str, group: Group) -> str:
    return make_id(FACT, FactKind.HABIT, path, *group.anchor)


def _add_habit(change: Change, habit_id: str, project: int, group: Group) -> int:
    added = add_fact(
        change,
        habit_id,
        group.wording,
        project,
        kind=FactKind.HABIT,
        origin=FactOrigin.REPEATED,
        at=group.examples[0].at,
        status=Status.PROPOSED,
    )
    return added.key


def _refresh(store: Store, key: int, group: Group) -> None:
    share = min(1, group.merit / _FULL_MERIT)
    confidence = _LEAST_CONFIDENCE + (_MOST_CONFIDENCE - _LEAST_CONFIDENCE) * share
    store.db.update("facts", key, confidence=round(confidence, 3))
    store.db.update("records", key, at=group.examples[0].at)
    store.db.run(
        "DELETE FROM evidence WHERE fact = ? AND event_id || quote NOT IN (SELECT value FROM json_each(?))",
        key,
        as_list(each.event_id + each.quote for each in group.examples),
    )
    _add_examples(store, key, group)
    set_text(store, key, group.wording)


def _add_examples(store: Store, key: int, group: Group) -> None:
    """One from each conversation, so that their number is its count."""
    quoted = set(store.db.column("SELECT event_id FROM evidence WHERE fact = ?", key))
    counted = {each.conversation for each in group.members if each.event_id in quoted}
    for each in group.examples:
        if each.conversation not in counted:
            store.db.insert(
                "evidence",
                fact=key,
                at=each.at,
                quote=each.quote,
                event_id=each.event_id,
                speaker=Quoted.USER,
                manner=Manner.STATED,
            )
