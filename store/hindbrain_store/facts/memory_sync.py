"""Keeping facts in step with a memory folder."""

import os
from pathlib import Path

from hindbrain_store.facts.rows import add_fact, close_fact, is_purged
from hindbrain_store.facts.status import ACTIVE, MEMORY_FILE, SUPERSEDED
from hindbrain_store.ids import FACT, fingerprint, make_id
from hindbrain_store.journal import SYSTEM, Change, changing
from hindbrain_store.lookup import find
from hindbrain_store.privacy.filter import PrivacyFilter, storable
from hindbrain_store.projects import UNLINKED, is_excluded, project_of
from hindbrain_store.sources import known
from hindbrain_store.sources.claude_layout import folder_with_slug, slug
from hindbrain_store.sources.memory_files import MemoryEntry, markdown_files, read_folder
from hindbrain_store.store import Store

_SAME_ENTRY_SCORE = 70


def sync_memory_folder(store: Store, folder: Path, fallback_project: str | None) -> int:
    """Add what is new in the files and close what has left them. Returns how many facts are new."""
    source = known.load(store, storable(str(folder)), known.MEMORY)
    stamp = str(fingerprint(*(f"{path}:{known.stamp_of(path)}" for path in markdown_files(folder))))
    if stamp == source.stamp or not folder.is_dir():  # A folder that is gone retracts nothing.
        return 0
    in_client_folder = folder.name == "memory" and folder.parent.parent.name == "projects"
    project = source.project or (_project_of_folder(store, folder) if in_client_folder else fallback_project)
    if not project or is_excluded(store.settings.exclude_projects, project):
        return 0
    entries = {
        make_id(FACT, project, entry.text): entry for entry in read_folder(folder, PrivacyFilter(store.settings))
    }
    before = set(source.state.get("facts", []))
    with changing(store, SYSTEM, "read memory files") as change:
        key = store.project_key(project)
        added = [fact_id for fact_id, entry in entries.items() if _assert(change, folder, key, fact_id, entry, before)]
        for fact_id in sorted(before - entries.keys()):
            _retract(change, folder, fact_id, {new: entries[new] for new in entries.keys() - before})
        source.project, source.stamp, source.state = project, stamp, {"facts": list(entries)}
        known.save(store, source)
    return len(added)


def _assert(change: Change, folder: Path, project: int, fact_id: str, entry: MemoryEntry, before: set[str]) -> bool:
    db, path = change.store.db, folder / entry.file
    written = int(path.stat().st_mtime * 1000)
    if is_purged(change.store, fact_id):
        return False
    known_fact = find(change.store, fact_id)
    fact = known_fact or add_fact(change, fact_id, entry.text, project, kind=entry.kind, origin=MEMORY_FILE, at=written)
    left = db.value("SELECT status = ? AND closed_at IS NULL FROM facts WHERE record = ?", SUPERSEDED, fact.key)
    if fact_id not in before and left:
        change.set("facts", fact.key, status=ACTIVE, valid_to=None, superseded_by=None)
        change.touch(fact_id, project)
    db.run("DELETE FROM evidence WHERE fact = ? AND file IS NOT NULL", fact.key)
    db.insert("evidence", fact=fact.key, at=written, quote=entry.quote, file=storable(str(path)), line=entry.line)
    return not known_fact


def _retract(change: Change, folder: Path, fact_id: str, arrivals: dict[str, MemoryEntry]) -> None:
    """Close a fact that has left the files. An arrival in the same file that reads like it is its new version."""
    from rapidfuzz import fuzz

    fact = find(change.store, fact_id)
    row = fact and change.store.db.row(
        "SELECT text, file FROM facts f JOIN texts USING (record) JOIN evidence ON fact = record"
        " WHERE record = ? AND status = ? AND file IS NOT NULL",
        *(fact.key, ACTIVE),
    )
    if not fact or not row:
        return
    likeness, successor = max(
        [
            (100 if entry.topic else fuzz.ratio(row[0], entry.text), new)
            for new, entry in arrivals.items()
            if str(folder / entry.file) == row[1]
        ],
        default=(0, ""),
    )
    close_fact(change, fact, change.at, successor if likeness >= _SAME_ENTRY_SCORE else None)


def _project_of_folder(store: Store, folder: Path) -> str | None:
    """`projects/<slug>/memory` belongs to the project with that slug."""
    name = folder.parent.name
    for path in store.db.column("SELECT path FROM projects"):
        if slug(path) == name:
            return str(path)
    beside = store.db.value(
        "SELECT project FROM sources WHERE path > ?1 || '/' AND path < ?1 || '0' AND project NOT LIKE ?2 || '%'",
        *(storable(str(folder.parent)), UNLINKED),
    )
    if beside:
        return str(beside)
    if on_disk := folder_with_slug(name):
        return project_of(on_disk)
    # The folder is gone, so the slug is all that an exclusion can be held against.
    excluded = any(
        name.startswith(slug(os.path.expanduser(path).rstrip("/*"))) for path in store.settings.exclude_projects
    )
    return None if excluded else storable(UNLINKED + name)
