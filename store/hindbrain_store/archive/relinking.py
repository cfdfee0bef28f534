"""Listing projects, naming them, and moving one to another folder or into another project."""

from dataclasses import dataclass
from datetime import datetime

from hindbrain_store.archive.merge import Merge
from hindbrain_store.archive.reading import merge_lines
from hindbrain_store.archive.writing import beliefs, removals
from hindbrain_store.database.lock import sole_maintainer
from hindbrain_store.errors import InvalidInputError, NotFoundError
from hindbrain_store.facts.project_files import follow_instructions
from hindbrain_store.models import ImportResult
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.projects import is_excluded, project_name
from hindbrain_store.states import LessonKind
from hindbrain_store.store import Store
from hindbrain_store.text import one_line
from hindbrain_store.times import to_datetime

_PROJECTS = """SELECT path, name, remote, count(s.key), max(updated_at),
    (SELECT count(*) FROM facts CROSS JOIN records r ON r.key = record WHERE r.project = p.key AND NOT r.trashed)
    FROM projects p LEFT JOIN sessions s ON s.project = p.key AND title IS NOT NULL AND NOT trashed
    GROUP BY p.key ORDER BY 5 DESC, path"""
_WITH_PROJECT = """SELECT t.name FROM pragma_table_list t, pragma_table_info(t.name) c
    WHERE t.type = 'table' AND c.name = 'project' AND c.type = 'INTEGER' AND t.name != 'index_sizes'"""


@dataclass(frozen=True, kw_only=True)
class Project:
    path: str
    name: str
    remote: str | None
    sessions: int
    facts: int
    updated_at: datetime | None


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
    if path := store.known_path(given) or store.known_path(store.project_at(given)):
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
        if other := store.db.value("SELECT path FROM projects WHERE name = ? AND path != ?", name, project):
            raise InvalidInputError(f"{other} is already called {name}")
        store.db.update("projects", store.project_key(project), name=name or None)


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
        db.run("INSERT OR IGNORE INTO unsettled_statements SELECT key FROM statements WHERE project = ?", old)
        db.run("UPDATE sessions SET summarised_by = 0 WHERE project = ?", old)
        for table in db.column(_WITH_PROJECT):
            db.run(f"UPDATE OR REPLACE {table} SET project = ? WHERE project = ?", new, old)
        name, remote = db.rows("DELETE FROM projects WHERE key = ? RETURNING name, remote", old)[0]
        db.run(
            "UPDATE projects SET name = ifnull(name, ?), remote = ifnull(remote, ?) WHERE key = ?", name, remote, new
        )
        db.insert("former_paths", path=project, project=new)
        follow_instructions(store, project, target)
        store.note_remote(target)
        merge_lines(Merge(store, ImportResult(), {project: target}), decided)
