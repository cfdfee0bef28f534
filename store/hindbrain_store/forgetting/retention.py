"""Keeping the store within its size by evicting old tool output, in sweeps that are bounded in time."""

import json
import time
from collections.abc import Sequence
from dataclasses import asdict
from typing import NamedTuple

from hindbrain_store.base.errors import HindbrainError, StoreError
from hindbrain_store.base.paths import log_fault
from hindbrain_store.base.text import Word, counted
from hindbrain_store.database.connection import sole_maintainer, store_errors
from hindbrain_store.database.store import Progress, Store, as_list, no_progress, to_json
from hindbrain_store.kinds import Outcome
from hindbrain_store.ledger.journal import Step, changing
from hindbrain_store.lessons.signatures import error_line
from hindbrain_store.models import Storage, Sweep
from hindbrain_store.search.index import TALK_INDEX, TOOL_INDEX, catch_up
from hindbrain_store.states import Actor
from hindbrain_store.summaries.commands import COMMIT_LINE


class Level(Word):
    """How hard a sweep works."""

    ROUTINE = "routine"
    FIRM = "firm"
    URGENT = "urgent"


SECONDS = {Level.ROUTINE: 2.0, Level.FIRM: 10.0, Level.URGENT: 40.0}
GRACE_MS = 86_400_000
"""From the warning to the first eviction for size."""
# Shares of the limit.
_WARN_AT = 0.8
_FAR_OVER = 1.2
_TARGETS = {Level.FIRM: 0.9, Level.URGENT: 0.8}
_BATCH = 20
_WARNED = "size_warned_at"
_LAST_SWEEP = "last_sweep"
_STUCK = "nothing_to_evict_at"

HALF_LIFE_MS = 90 * 86_400_000
FLOOR = 0.05
NOTICE = "[Output evicted to save space]"
_STUB_BYTES = 500
_OLD_SESSIONS = """SELECT key FROM (
    SELECT key, row_number() OVER (PARTITION BY project ORDER BY updated_at DESC, key DESC) AS place
    FROM sessions WHERE NOT trashed AND title IS NOT NULL
) WHERE place > ? AND key NOT IN (SELECT item FROM pending WHERE work = 'summaries')"""
_EVICTABLE = f"""FROM json_each(?) wanted CROSS JOIN records r ON r.session = wanted.value AND r.kind = 'tool'
    CROSS JOIN texts t ON t.record = r.key WHERE r.trashed = 0 AND octet_length(t.text) > {_STUB_BYTES}
    AND r.id NOT IN (SELECT event_id FROM evidence WHERE event_id IS NOT NULL)"""


class _Sizes(NamedTuple):
    """Of the database file, in bytes."""

    used: int
    free: int


def storage(store: Store) -> Storage:
    used, free = _sizes(store)
    limit = _limit(store)
    last = store.property(_LAST_SWEEP)
    warning = ""
    if limit and used > limit * _WARN_AT:
        warning = (
            f"The store has reached {used / limit:.0%} of its limit of {store.settings.max_store_mb:,} MB. "
            "Over the limit, old tool output is evicted; raise max_store_mb to keep it"
        )
    last_sweep = Sweep(**json.loads(last)) if last else None
    return Storage(used=used, limit=limit, reclaimable=free, warning=warning, last_sweep=last_sweep)


def routine_sweep(store: Store, progress: Progress) -> None:
    problems = sweep(store, progress).problems
    if problems:
        raise HindbrainError("; ".join(problems))


def sweep(store: Store, progress: Progress = no_progress, *, asked: bool = False) -> Sweep:
    """One that a person `asked` for does not wait out the day after the warning."""
    before = storage(store)
    warned_at = _warn(store, before)
    grace_is_over = asked or store.now() - warned_at >= GRACE_MS
    over = bool(before.warning) and before.used > before.limit and grace_is_over
    behind = bool(before.last_sweep and not before.last_sweep.finished)
    if over and (behind or before.used > before.limit * _FAR_OVER):
        level = Level.URGENT
    elif over or behind:
        level = Level.FIRM
    else:
        level = Level.ROUTINE
    sweeper = _Sweeper(store, progress, level)
    stuck_at = store.property(_STUCK) or 0
    steps = {}
    if store.settings.evict_old_tool_output:
        steps["old sessions"] = sweeper.evict_old_sessions
    if over and (asked or store.now() - stuck_at > GRACE_MS):
        steps["size limit"] = sweeper.evict_to_size
    steps["free space"] = sweeper.release_pages
    try:
        for name, step in steps.items():
            try:
                step()
            except Exception as error:  # One failing step must not stop the others.
                log_fault(store.home, f"sweep: {name}", error)
                cause = error if isinstance(error, HindbrainError) else type(error).__name__
                sweeper.result.problems.append(f"{name}: {cause}")
    except BaseException:  # The run's own time limit.
        sweeper.result.finished = False
        raise
    finally:
        if sweeper.result.evicted or sweeper.result.problems or behind or not sweeper.result.finished:
            sweeper.record()
    return sweeper.result


class _Sweeper:
    def __init__(self, store: Store, progress: Progress, level: Level) -> None:
        self._store = store
        self._level = level
        self._progress = progress
        self._deadline = time.monotonic() + SECONDS[level]
        self._sessions: dict[str, int] = {}
        self.result = Sweep(level=level)

    def evict_old_sessions(self) -> None:
        db = self._store.db
        waiting = db.rows(
            "SELECT key, updated_at FROM sessions s WHERE key IN (SELECT value FROM json_each(?)) AND NOT EXISTS"
            " (SELECT 1 FROM swept_sessions WHERE session = s.key AND updated_at = s.updated_at) ORDER BY updated_at",
            as_list(old_sessions(self._store)),
        )
        for session, updated_at in waiting:
            self._evict(evictable(self._store, [session]), down_to=0)
            if not self.result.finished:
                return
            with db.transaction():
                db.run("INSERT OR REPLACE INTO swept_sessions VALUES (?, ?)", session, updated_at)

    def evict_to_size(self) -> None:
        store = self._store
        self._evict(evictable(store, old_sessions(store)), down_to=int(_limit(store) * _TARGETS[self._level]))
        if self.result.finished and _sizes(store).used > _limit(store):
            store.set_property(_STUCK, store.now())  # So that it is not searched for, and said, after every turn.
            raise StoreError("the store is over max_store_mb, and all that is left in it is never evicted")

    def release_pages(self) -> None:
        while self.result.evicted and _sizes(self._store).free and time.monotonic() < self._deadline:
            free = _sizes(self._store).free
            with self._store.db.transaction():
                self._store.db.run("PRAGMA incremental_vacuum(2000)")
            if _sizes(self._store).free >= free:
                return

    def record(self) -> None:
        result = self.result
        article = "An" if self._level == Level.URGENT else "A"
        calls = counted(result.evicted, "tool call")
        reason = f"{article} {self._level} sweep evicted the output of {calls} ({result.freed / 1e6:.1f} MB)."
        with changing(self._store, Actor.SYSTEM, "evict", reason) as change:
            change.targets.update(self._sessions)
            change.steps.append([Step.FINAL])
            self._store.set_property(_LAST_SWEEP, to_json(asdict(result)))

    def _evict(self, keys: list[int], down_to: int) -> None:
        for start in range(0, len(keys), _BATCH):
            if _sizes(self._store).used <= down_to:
                return
            if self.result.evicted and time.monotonic() > self._deadline:
                self.result.finished = False
                return
            self._progress("Evicting old tool output", start, len(keys))
            batch = keys[start : start + _BATCH]
            count, freed = evict(self._store, batch)
            self.result.evicted += count
            self.result.freed += freed
            self._sessions.update(
                self._store.db.rows(
                    "SELECT s.id, s.project FROM records r JOIN sessions s ON s.key = r.session"
                    " WHERE r.key IN (SELECT value FROM json_each(?))",
                    as_list(batch),
                )
            )
            catch_up(self._store, self._progress)  # Until then the index's queue holds a copy.


def compact(store: Store) -> int:
    """Rewrite the file without its free space. Returns the bytes given back."""
    with sole_maintainer(store.home), store_errors(store.db.path):
        before = sum(_sizes(store))
        catch_up(store)
        for index in (TALK_INDEX, TOOL_INDEX):
            store.db.run(f"INSERT INTO {index} ({index}) VALUES ('optimize')")
        store.db.run("VACUUM")
        store.db.run("PRAGMA wal_checkpoint(TRUNCATE)")
    return max(0, before - sum(_sizes(store)))


def _warn(store: Store, state: Storage) -> int:
    """Says it once, where `doctor` and the app show it. Returns when that was."""
    warned_at = store.property(_WARNED)
    if state.warning and not warned_at:
        log_fault(store.home, "size", HindbrainError(state.warning))
        warned_at = store.now()
        store.set_property(_WARNED, warned_at)
    elif warned_at and not state.warning:
        store.set_property(_WARNED, None)
    return int(warned_at or 0)


def _limit(store: Store) -> int:
    return store.settings.max_store_mb * 1_000_000


def _sizes(store: Store) -> _Sizes:
    pages = store.db.value("PRAGMA page_count")
    free = store.db.value("PRAGMA freelist_count")
    size = store.db.value("PRAGMA page_size")
    return _Sizes(used=(pages - free) * size, free=free * size)


def decayed(relevance: float, age_ms: int) -> float:
    """Computed from age and never stored, so that running it again changes nothing."""
    return float(max(FLOOR, relevance * 0.5 ** (max(0, age_ms) / HALF_LIFE_MS)))


def old_sessions(store: Store) -> list[int]:
    """Those beyond each project's latest, once they are summarised."""
    return store.db.column(_OLD_SESSIONS, store.settings.keep_sessions)


def evictable(store: Store, sessions: Sequence[int]) -> list[int]:
    """Their calls whose output may go: the least relevant first, then the oldest."""
    now = store.now()
    rows = store.db.stream(f"SELECT r.key, ifnull(relevance, 0), at {_EVICTABLE}", as_list(sessions))
    return [key for _, _, key in sorted((decayed(relevance, now - at), at, key) for key, relevance, at in rows)]


def evict(store: Store, keys: Sequence[int]) -> tuple[int, int]:
    """Returns how many outputs went, and their bytes."""
    with store.db.transaction():
        # Looked at again under the lock: one may have been trashed, or become evidence, since it was chosen.
        rows = store.db.rows(
            "SELECT r.key, outcome, text FROM records r JOIN texts ON record = r.key"
            " WHERE r.key IN (SELECT value FROM json_each(?)) AND trashed = 0"
            " AND id NOT IN (SELECT event_id FROM evidence WHERE event_id IS NOT NULL)",
            as_list(keys),
        )
        freed = 0
        for key, outcome, text in rows:
            stub = _stub(outcome, text)
            size = len(text.encode())
            store.db.run(
                "UPDATE texts SET text = ?, meta = json_set(ifnull(meta, '{}'), '$.evicted', ?) WHERE record = ?",
                stub,
                size,
                key,
            )
            freed += size - len(stub.encode())
    return len(rows), freed


def _stub(outcome: str, text: str) -> str:
    """Keeps the lines that lessons and summaries are made from, so that they can be made again."""
    lines = [NOTICE]
    if outcome == Outcome.FAILED:
        lines.append(error_line(text))
    else:
        lines += [found[0] for found in COMMIT_LINE.finditer(text)]
    stub = "\n".join(line for line in lines if line)
    return stub.encode()[:_STUB_BYTES].decode(errors="ignore")
