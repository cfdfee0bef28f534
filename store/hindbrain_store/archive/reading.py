"""Merging an export into the store. Doing it twice changes nothing."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import groupby, islice
from pathlib import Path

from hindbrain_store.archive import layout
from hindbrain_store.archive.merge import LeftOut, Merge
from hindbrain_store.archive.merge_derived import DerivedMerger
from hindbrain_store.archive.merge_facts import FactMerger
from hindbrain_store.archive.merge_phrases import PhraseMerger
from hindbrain_store.archive.merge_sessions import SessionMerger
from hindbrain_store.archive.merge_tombstones import TombstoneMerger
from hindbrain_store.archive.writing import Line
from hindbrain_store.database.connection import BAD_VALUE
from hindbrain_store.derived import after_import
from hindbrain_store.errors import InvalidInputError
from hindbrain_store.facts.upgrading import doubt_format_1_export
from hindbrain_store.facts.upkeep import settle_queued
from hindbrain_store.journal import Change, changing
from hindbrain_store.models import ImportResult
from hindbrain_store.sources.json_lines import JsonLines
from hindbrain_store.states import Actor
from hindbrain_store.store import Store, no_progress
from hindbrain_store.summaries.tree import settle

_BATCH = 500
_ACTION = "import"


def is_archive(path: Path) -> bool:
    with path.open("rb") as file:
        return JsonLines(file).first_object().get("type") == layout.FORMAT


def import_archive(
    store: Store,
    path: Path,
    result: ImportResult,
    reached: Callable[[int], None],
    moves: Mapping[str, str] | None = None,
    here: str | None = None,
) -> None:
    last: Line = {}

    def lines() -> Iterator[Line]:
        nonlocal last
        for _, end, line in read:
            reached(end)
            last = line or last
            yield line or {}

    with path.open("rb") as file:
        read, version = JsonLines(file).read(), JsonLines(file).first_object().get("version")
        if version not in range(1, layout.VERSION + 1):
            raise InvalidInputError(f"{path} is an export of version {version!r}; upgrade Hindbrain to read it")
        merge_lines(Merge(store, result, moves or {}, here), lines())
    if version == 1:
        doubt_format_1_export(store)
    if last.get("type") != layout.END:
        raise InvalidInputError(f"{path} was cut short; what it has was taken in")


def merge_lines(merge: Merge, lines: Iterable[Line]) -> None:
    store, count_facts = merge.store, "SELECT count(*) FROM facts"
    facts_before = store.db.value(count_facts)
    tombstones, sessions = TombstoneMerger(merge), SessionMerger(merge)
    facts, derived = FactMerger(merge), DerivedMerger(merge)
    phrases = PhraseMerger(merge)
    takers: dict[str, Callable[[Change, Line], None]] = {
        "project": lambda _, line: merge.take_project(line),
        "derived-id": lambda _, line: merge.take_derived_id(line),
        "tombstone": tombstones.take,
        "barred-phrase": phrases.take,
        "session": sessions.take_session,
        "event": sessions.take_event,
        "usage": sessions.take_usage,
        "fact": facts.take_fact,
        "statement": facts.take_statement,
        "conflict": facts.take_conflict,
        "context-choice": facts.take_choice,
        "lesson": derived.take_lesson,
        "summary": derived.take_summary,
        "proposal": derived.take_proposal,
    }
    for kind, group in groupby(lines, lambda line: str(line.get("type"))):
        # A later release may add types of line; a line without a type is unreadable.
        while batch := list(islice(group, _BATCH)):
            if kind not in takers:
                merge.result.skipped += sum("type" not in line for line in batch)
                continue
            with changing(store, Actor.SYSTEM, _ACTION) as change:
                for line in batch:
                    try:
                        with suppress(LeftOut), store.db.savepoint():
                            takers[kind](change, phrases.admitted(line))
                    except (LookupError, TypeError, ValueError, AttributeError, *BAD_VALUE):
                        merge.result.skipped += 1
                sessions.save()
        tombstones.erase_purged()
    with changing(store, Actor.SYSTEM, _ACTION) as change:  # As one, so that nothing ruled out there ever shows here.
        while facts.apply_waiting(change) | tombstones.apply_waiting(change):
            pass
        derived.link_summaries()
        phrases.trash_arrivals(change)
    settle_queued(store, no_progress)
    after_import(store, no_progress)
    with changing(store, Actor.SYSTEM, _ACTION) as change:
        settle(store)
        derived.reword_summaries(change)
    merge.result.facts += max(0, store.db.value(count_facts) - facts_before)
