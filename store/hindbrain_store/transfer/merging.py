"""Merging an export into the store; and listing, renaming and moving projects, since a move is a merge."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import groupby, islice
from pathlib import Path

from hindbrain_store.agents.json_lines import JsonLines
from hindbrain_store.base.errors import InvalidInputError, NotFoundError
from hindbrain_store.base.exclusions import is_excluded
from hindbrain_store.base.projects import project_name, project_of
from hindbrain_store.base.text import one_line
from hindbrain_store.base.times import to_datetime
from hindbrain_store.database.connection import BAD_VALUE, sole_maintainer
from hindbrain_store.database.pending import Work, add_all_pending, session_changed
from hindbrain_store.database.store import Store, no_progress
from hindbrain_store.database.tables import TABLES, Holds
from hindbrain_store.facts.resolver import replay_pending
from hindbrain_store.facts.upgrading import doubt_format_1_export
from hindbrain_store.ledger.derivers import after_import
from hindbrain_store.ledger.journal import Change, changing
from hindbrain_store.memory_files.project_files import follow_instructions
from hindbrain_store.models import ImportResult, Project
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.states import Actor, LessonKind
from hindbrain_store.summaries.tree import refresh_tree
from hindbrain_store.transfer.export import END, EXPORT_VERSION, FORMAT, Line, beliefs, removals
from hindbrain_store.transfer.merge import LeftOut, Merge, PhraseMerger, TombstoneMerger
from hindbrain_store.transfer.merge_facts import FactMerger
from hindbrain_store.transfer.merge_sessions import DerivedMerger, SessionMerger

_BATCH = 500
_ACTION = "import"

_PROJECTS = """SELECT path, p.name, remote, count(s.key), max(updated_at),
    (SELECT count(*) FROM facts CROSS JOIN records r ON r.key = record WHERE r.project = p.key AND NOT r.trashed)
    FROM projects p LEFT JOIN sessions s ON s.project = p.key AND title IS NOT NULL AND NOT trashed
    GROUP BY p.key ORDER BY 5 DESC, path"""


def is_archive(path: Path) -> bool:
    with path.open("rb") as file:
        return JsonLines(file).first_object().get("type") == FORMAT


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
        read = JsonLines(file).read()
        version = JsonLines(file).first_object().get("version")
        if version not in range(1, EXPORT_VERSION + 1):
            raise InvalidInputError(f"{path} is an export of version {version!r}; upgrade Hindbrain to read it")
        merge_lines(Merge(store, result, moves or {}, here), lines())
    if version == 1:
        doubt_format_1_export(store)
    if last.get("type") != END:
        raise InvalidInputError(f"{path} was cut short; what it has was taken in")


def merge_lines(merge: Merge, lines: Iterable[Line]) -> None:
    store = merge.store
    count_facts = "SELECT count(*) FROM facts"
    facts_before = store.db.value(count_facts)
    tombstones = TombstoneMerger(merge)
    sessions = SessionMerger(merge)
    facts = FactMerger(merge)
    derived = DerivedMerger(merge)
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
    for line_type, group in groupby(lines, lambda line: str(line.get("type"))):
        while batch := list(islice(group, _BATCH)):
            if line_type not in takers:  # A later release may add types of line; a line without one is unreadable.
                merge.result.skipped += len([line for line in batch if "type" not in line])
                continue
            with changing(store, Actor.SYSTEM, _ACTION) as change:
                for line in batch:
                    try:
                        with suppress(LeftOut), store.db.savepoint():
                            takers[line_type](change, phrases.admitted(line))
                    except (LookupError, TypeError, ValueError, AttributeError, *BAD_VALUE):
                        merge.result.skipped += 1
                sessions.save()
        tombstones.erase_purged()
    with changing(store, Actor.SYSTEM, _ACTION) as change:  # As one, so that nothing ruled out there ever shows here.
        while True:
            ruled = facts.apply_waiting(change)
            trashed = tombstones.apply_waiting(change)
            if not (ruled or trashed):
                break
        derived.link_summaries()
        phrases.trash_arrivals(change)
    replay_pending(store, no_progress)
    after_import(store, no_progress)
    with changing(store, Actor.SYSTEM, _ACTION) as change:
        refresh_tree(store)
        derived.reword_summaries(change)
    merge.result.facts += max(0, store.db.value(count_facts) - facts_before)


def list_projects(store: Store) -> list[Project]:
    """The most recently active first."""
    return [
        Project(
            path=path,
            name=name or project_name(path),
            remote=remote,
            sessions=sessions,
            facts=facts,
            updated_at=to_datetime(at) if at else None,
        )
        for path, name, remote, sessions, at, facts in store.db.rows(_PROJECTS)
    ]


def existing(store: Store, given: str) -> str:
    """A project by its folder or its given name, or by its folder's name if no other has that."""
    path = store.known_path(given) or store.known_path(store.project_at(given))
    if path:
        return path
    namesakes = [project.path for project in list_projects(store) if project.name == given]
    if len(namesakes) > 1:
        raise InvalidInputError(f"{given} could be {' or '.join(namesakes)}; give the path")
    if not namesakes:
        raise NotFoundError(f"There is no project {given}; `hindbrain projects` lists them")
    return namesakes[0]


def rename(store: Store, project: str, name: str) -> None:
    """An empty name goes back to the folder's."""
    name = one_line(PrivacyFilter(store.settings).text(name), 60)
    with store.db.transaction():
        other = store.db.value("SELECT path FROM projects WHERE name = ? AND path != ?", name, project)
        if other:
            raise InvalidInputError(f"{other} is already called {name}")
        store.db.update("projects", store.project_key(project), name=name or None)


def link(store: Store, project: str, folder: str) -> str:
    """Say that a project is now in `folder`, which has no history of its own. Returns the project's new path."""
    target = project_of(folder)
    if not os.path.isdir(target):
        raise InvalidInputError(f"{target} is not a folder")
    if store.known_path(target) not in (None, project):
        raise InvalidInputError(f"{target} has a history of its own; `hindbrain projects --merge` joins the two")
    move(store, project, target)
    return target


def move(store: Store, project: str, target: str) -> None:
    """All of `project` becomes `target`'s, which need not exist yet. What arrives under the old path follows it."""
    if project == target:
        raise InvalidInputError(f"That project is at {target} already")
    if is_excluded(store.settings.exclude_projects, target):
        raise InvalidInputError(f"{target} is excluded from memory")
    db = store.db
    with sole_maintainer(store.home), db.transaction():
        old = store.project_key(project)
        # Extracted facts and mined lessons get new ids, so what a person decided of them is merged back in.
        decided = [*removals(store, f"x.project = {old}"), *beliefs(store, f"x.project = {old}")]
        db.run("DELETE FROM former_paths WHERE path = ?", target)
        new = store.project_key(target)
        db.run("DELETE FROM records WHERE project = ? AND kind = 'lesson' AND form = ?", old, LessonKind.FIX)
        add_all_pending(db, Work.REPLAY, "SELECT key FROM statements WHERE project = ?", old)
        for session in db.column("SELECT key FROM sessions WHERE project = ?", old):
            session_changed(db, session)
        for table in TABLES.values():
            for column in table.holding(Holds.PROJECT):
                db.run(f"UPDATE OR REPLACE {table.name} SET {column} = ? WHERE {column} = ?", new, old)
        name, remote = db.rows("DELETE FROM projects WHERE key = ? RETURNING name, remote", old)[0]
        db.run(
            "UPDATE projects SET name = ifnull(name, ?), remote = ifnull(remote, ?) WHERE key = ?", name, remote, new
        )
        db.insert("former_paths", path=project, project=new)
        follow_instructions(store, project, target)
        store.note_remote(target)
        merge_lines(Merge(store, ImportResult(), {project: target}), decided)
