"""Gathering summaries into the week and the month that they belong to, once those have ended."""

import json
from collections import defaultdict
from typing import NamedTuple

from hindbrain_store.base.ids import SUMMARY, make_id
from hindbrain_store.database.store import Progress, Store, to_json
from hindbrain_store.ledger.tombstones import is_purged
from hindbrain_store.states import Actor
from hindbrain_store.summaries.periods import MONTH, WEEK, period_of
from hindbrain_store.summaries.tree import KEPT_APART, add_node, refresh_tree

_WAITING = """SELECT r.project, r.at, r.key, r.id FROM summaries m JOIN records r ON r.key = m.record
    WHERE m.parent IS NULL AND NOT r.trashed AND m.depth < ?
    AND NOT EXISTS (SELECT 1 FROM pending WHERE work = 'summaries' AND item = r.session) ORDER BY r.at, r.id"""
_OF_PERIOD = """SELECT key FROM summaries JOIN records ON key = record
    WHERE project = ? AND depth = ? AND period = ? ORDER BY parent IS 0, key"""
# Format 1 condensed by count. Such a summary stays only for what a person did to it.
_OUTDATED = f"""SELECT key FROM summaries JOIN records r ON key = record
    WHERE depth AND period = '' AND parent IS NULL AND trashed != 1 AND NOT dissolved
    AND NOT EXISTS (SELECT 1 FROM revisions WHERE summary = record AND author = '{Actor.PERSON}')"""
# What was transplanted, whole or within a month, stays apart.
_TWINS = f"""SELECT json_group_array(json_array(
        NOT EXISTS (SELECT 1 FROM revisions WHERE summary = m.record AND author = '{Actor.PERSON}'), id, key
    )) FROM summaries m JOIN records ON key = m.record LEFT JOIN summaries above ON above.record = m.parent
    WHERE m.depth AND m.period != '' AND trashed != 1 AND NOT m.dissolved
    AND m.parent IS NOT {KEPT_APART} AND above.parent IS NOT {KEPT_APART}
    GROUP BY project, m.depth, m.period HAVING count(*) > 1"""


class _Period(NamedTuple):
    project: int
    depth: int
    start: str


def condense_all(store: Store, progress: Progress) -> int:
    """Returns how many weeks and months were made."""
    while outdated := store.db.column(_OUTDATED):
        with store.db.transaction():
            for key in outdated:
                store.db.run("DELETE FROM records WHERE key = ?", key)
    made = 0
    for depth in (WEEK, MONTH):
        waiting = _waiting(store, depth)
        for done, (period, members) in enumerate(waiting.items()):
            if len(members) == 1 and not store.db.value(_OF_PERIOD, *period):  # It would only repeat its one member.
                continue
            progress("Condensing", done, len(waiting))
            with store.db.transaction():
                if _gather(store, period, members):
                    made += 1
                refresh_tree(store)
    return made


def join_twins(store: Store) -> None:
    """Two machines, or two projects that became one, may each have a summary of the same period."""
    db = store.db
    if not db.value(_TWINS):
        return
    with db.transaction():
        for twins in db.column(_TWINS):
            (_, _, kept), *others = sorted(json.loads(twins))  # One that a person has worded comes first.
            for is_unworded, _, key in others:
                if is_unworded:
                    if db.value("SELECT 1 FROM summaries WHERE parent = ?", key):  # A model worded it without them.
                        db.run("DELETE FROM revisions WHERE summary = ? AND author != ?", kept, Actor.PERSON)
                    db.run("UPDATE summaries SET parent = ? WHERE parent = ?", kept, key)
                    db.run("DELETE FROM records WHERE key = ?", key)
        refresh_tree(store)


def _waiting(store: Store, depth: int) -> dict[_Period, dict[int, str]]:
    """For each period that has ended, the ids of those that belong in it, by their keys."""
    current = period_of(store.now(), depth)
    found: dict[_Period, dict[int, str]] = defaultdict(dict)
    for project, at, key, summary_id in store.db.rows(_WAITING, depth):
        start = period_of(at, depth)
        if start < current:
            found[_Period(project, depth, start.isoformat())][key] = summary_id
    return found


def _gather(store: Store, period: _Period, members: dict[int, str]) -> bool:
    """Whether a summary was made for them. Latecomers join the one that there is."""
    db = store.db
    keys = to_json(list(members))
    still_waiting = db.value(
        "SELECT count(*) FROM summaries JOIN records ON key = record"
        " WHERE record IN (SELECT value FROM json_each(?)) AND parent IS NULL AND project = ?",
        keys,
        period.project,
    )
    if still_waiting != len(members):
        return False
    existing = db.value(_OF_PERIOD, *period)
    parent = existing or _add_period(store, period, list(members.values()))
    db.run("UPDATE summaries SET parent = ? WHERE record IN (SELECT value FROM json_each(?))", parent, keys)
    if existing:  # A model worded it without them.
        db.run("DELETE FROM revisions WHERE summary = ? AND author != ?", existing, Actor.PERSON)
    return not existing and parent != KEPT_APART


def _add_period(store: Store, period: _Period, members: list[str]) -> int:
    summary_id = make_id(SUMMARY, period.start, *members)
    while store.db.value("SELECT 1 FROM records WHERE id = ?", summary_id):  # Its members were moved out from under it.
        summary_id = make_id(SUMMARY, summary_id)
    if is_purged(store, summary_id):
        return KEPT_APART
    key = add_node(store, summary_id, period.project, period.depth)
    store.db.update("summaries", key, period=period.start)
    return key
