"""Keeping facts in step with memory and instruction files."""

import os
from pathlib import Path

from hindbrain_store.facts.reading import leads_to
from hindbrain_store.facts.rows import add_fact, close_fact
from hindbrain_store.facts.status import ACTIVE, FILE, MEMORY_FILE, SUPERSEDED
from hindbrain_store.forgetting.trash import set_trashed
from hindbrain_store.ids import FACT, fingerprint, make_id
from hindbrain_store.journal import SYSTEM, Change, changing
from hindbrain_store.lookup import Ref, find, resolve
from hindbrain_store.privacy.filter import PrivacyFilter
from hindbrain_store.projects import UNLINKED, is_excluded, project_of
from hindbrain_store.sources import known
from hindbrain_store.sources.claude_layout import folder_with_slug, slug
from hindbrain_store.sources.memory_files import MemoryEntry, markdown_files, read_folder
from hindbrain_store.store import Store, to_json
from hindbrain_store.text import storable
from hindbrain_store.tombstones import is_purged, mark_purged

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
    source.project, source.stamp = project, stamp
    return sync_entries(store, source, folder, read_folder(folder, PrivacyFilter(store.settings)), MEMORY_FILE)


def entry_hash(text: str, origin: str, file: str = "") -> str:
    """With its project, this makes a fact's id. The same words in files of two origins are two facts, for the audit."""
    return f"{fingerprint(text, origin, file):x}"


def sync_entries(store: Store, source: known.Source, folder: Path, read: list[MemoryEntry], origin: str) -> int:
    """Make the facts of `source` those that were `read` from its files."""
    entries: dict[str, MemoryEntry] = {}
    for entry in read:
        hashed = entry_hash(entry.text, origin)
        entries[entry_hash(entry.text, origin, entry.file) if entry.topic and hashed in entries else hashed] = entry
    # By each entry's hash, that of its own words, which stay the same under another heading.
    now = {hashed: fingerprint(*entry.quote.split()) for hashed, entry in entries.items()}
    before: dict[str, int] = source.state.get("entries", {})
    gone = {hashed: words for hashed, words in (source.state.get("gone", {}) | before).items() if hashed not in now}
    ids = {hashed: make_id(FACT, source.project, hashed) for hashed in (*now, *gone)}
    formerly = {words: ids[hashed] for hashed, words in gone.items()}
    with changing(store, SYSTEM, f"read {origin.replace('-', ' ')}s") as change:
        key = store.project_key(source.project) if source.project else None
        added = 0
        for hashed, entry in entries.items():
            fact_id, path, former = ids[hashed], folder / entry.file, formerly.get(now[hashed], "")
            if not (fact := find(store, fact_id)) and is_purged(store, former):
                mark_purged(store, fact_id, change.at)
            if is_purged(store, fact_id):
                continue
            written = min(change.at, int(path.stat().st_mtime * 1000))
            if not fact:
                added += 1
                fact = add_fact(change, fact_id, entry.text, key, kind=entry.kind, origin=origin, at=written)
                _inherit_rulings(change, fact, former)
            elif hashed not in before:
                _reopen(change, fact)
            store.db.run("DELETE FROM evidence WHERE fact = ? AND file IS NOT NULL", fact.key)
            where = {"file": storable(str(path)), "line": entry.line, "speaker": FILE}
            store.db.insert("evidence", fact=fact.key, at=written, quote=entry.quote, **where)
            store.db.update("texts", fact.key, input=to_json({"body": entry.quote}) if entry.topic else None)
        arrivals = {ids[new]: entries[new] for new in now.keys() - before if find(store, ids[new])}
        for hashed in sorted(before.keys() - now):
            _retract(change, folder, ids[hashed], arrivals)
        source.state = {"entries": now, "gone": gone}
        known.save(store, source)
    return added


def _inherit_rulings(change: Change, fact: Ref, former_id: str) -> None:
    """What a person decided of an entry holds when it moves, or when its heading is reworded."""
    store = change.store
    if not (former := find(store, former_id)):
        return
    [old] = store.db.named_rows("SELECT * FROM facts WHERE record = ?", former.key)
    ruling = ("status", "valid_to", "superseded_by", "closed_at") if old["closed_at"] else ()
    change.set("facts", fact.key, **{name: old[name] for name in ("pinned", *ruling)})
    store.db.run(
        "INSERT OR IGNORE INTO context_choices (id, excluded) SELECT ?, excluded FROM context_choices WHERE id = ?",
        *(fact.id, former.id),
    )
    if former.trashed == 1:
        set_trashed(change, fact.id, True)


def _reopen(change: Change, fact: Ref) -> None:
    """A line that has come back to its file holds again, unless a person closed it."""
    if change.store.db.value(
        "SELECT status = ? AND closed_at IS NULL FROM facts WHERE record = ?", SUPERSEDED, fact.key
    ):
        change.set("facts", fact.key, status=ACTIVE, valid_to=None, superseded_by=None)
        change.touch(fact.id, fact.project)


def _retract(change: Change, folder: Path, fact_id: str, arrivals: dict[str, MemoryEntry]) -> None:
    """Close a fact that has left the files. An arrival in the same file that reads like it is its new version."""
    from rapidfuzz import fuzz

    fact = find(change.store, fact_id)
    row = fact and change.store.db.row(
        "SELECT text, file, pinned FROM facts f JOIN texts USING (record) JOIN evidence ON fact = record"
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
    follows = likeness >= _SAME_ENTRY_SCORE and not leads_to(change.store, successor, fact_id)
    close_fact(change, fact, change.at, successor if follows else None)
    if follows and row[2]:
        change.set("facts", resolve(change.store, successor).key, pinned=1)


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
